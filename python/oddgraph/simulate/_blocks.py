"""Series of independent graphs from a stochastic block model, with a change point."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._util.arrays import Floats, Integers
from .._util.errors import InputError, check_share
from .._util.jobs import current_job, running
from . import _settings
from ._truth import Plant, SimulatedSeries


class BlockModel:
    """An undirected stochastic block model, before and after a change.

    Parameters
    ----------
    sizes
        The number of nodes in each block. Blocks are runs of consecutive ids.
    null
        A symmetric matrix: the chance of an edge for each pair of blocks.
    alternative
        The same from the change point on. By default nothing changes.
    """

    def __init__(
        self, sizes: Iterable[int], null: ArrayLike, alternative: ArrayLike | None = None
    ) -> None:
        self.sizes = _settings.check_sizes(sizes)
        self.null = self._checked("null", null)
        self.alternative = self._checked(
            "alternative", null if alternative is None else alternative
        )

    @classmethod
    def homogeneous(cls, *, p: float, q: float, sizes: Iterable[int] = (935, 65)) -> Self:
        """Every pair has chance ``p``, until that within the second block becomes ``q``."""
        return cls._with_diagonal(sizes, p, [p], q)

    @classmethod
    def heterogeneous(
        cls, *, p: float, h: float, q: float, sizes: Iterable[int] = (870, 65, 65)
    ) -> Self:
        """As `homogeneous`, with a middle block that is always busy: within it the chance is ``h``.

        Examples
        --------
        >>> BlockModel.heterogeneous(p=0.1, h=0.5, q=0.3).alternative.diagonal().tolist()
        [0.1, 0.5, 0.3]
        """
        return cls._with_diagonal(sizes, p, [p, check_share("h", h)], q)

    @classmethod
    def _with_diagonal(cls, sizes: Iterable[int], p: float, steady: list[float], q: float) -> Self:
        null, alternative = np.full((2, len(steady) + 1, len(steady) + 1), check_share("p", p))
        np.fill_diagonal(null, [*steady, p])
        np.fill_diagonal(alternative, [*steady, check_share("q", q)])
        return cls(sizes, null, alternative)

    def _checked(self, name: str, values: ArrayLike) -> Floats:
        chances, blocks = _settings.numbers(name, values), len(self.sizes)
        if chances.shape != (blocks, blocks):
            raise InputError(
                f"sizes lists {blocks} blocks, but {name} has chances of shape {chances.shape}"
            )
        if chances.min() < 0 or chances.max() > 1 or not np.allclose(chances, chances.T):
            raise InputError(f"{name} must be a symmetric matrix of chances from 0 to 1")
        return chances

    @property
    def block(self) -> Integers:
        """The block of each node."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def partners(self) -> Integers:
        """How many nodes of block ``j`` a node of block ``i`` can link to."""
        return np.asarray(self.sizes - np.eye(len(self.sizes), dtype=np.int64))

    def _edges_in(self, before: int, after: int) -> float:
        """The expected edges of so many windows on each side of the change."""
        chances = before * self.null + after * self.alternative
        return float((self.partners * chances).sum(axis=1) @ self.sizes / 2)

    def __repr__(self) -> str:
        return f"BlockModel({self.sizes}, {self.null.tolist()}, {self.alternative.tolist()})"


def check_model(model: BlockModel) -> BlockModel:
    if not isinstance(model, BlockModel):
        raise InputError(f"model must be a simulate.BlockModel, not {type(model).__name__}")
    return model


def block_edges(
    sizes: Iterable[int], chances: Floats, windows: range, rng: np.random.Generator
) -> Integers:
    """Three rows: sources, targets and windows."""
    span, seed = (windows.start, windows.stop), _settings.core_seed(rng)
    columns = _core.block_edges([*sizes], chances.ravel().tolist(), *span, seed, current_job())
    return np.array(columns, np.int64)


def block_series(
    model: BlockModel,
    *,
    windows: int = 60,
    at: int | None = None,
    seed: _settings.Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> SimulatedSeries:
    """Independent graphs from a model's null, and from its alternative from window ``at`` on.

    ``at`` is five sixths of the way through by default. The plant is the blocks that change
    within themselves or, if none does, all that change.

    Examples
    --------
    >>> import oddgraph as og
    >>> simulated = block_series(BlockModel.homogeneous(p=0.02, q=0.9, sizes=(180, 20)))
    >>> og.scan_statistic(simulated.series).top(1), simulated.plants[0].windows
    ([50], range(50, 60))
    """
    rng, windows = _settings.rng_of(seed), _settings.check_windows(windows)
    at = _settings.change_point(at, windows)
    _settings.check_size(check_model(model)._edges_in(at, windows - at), "edges", bytes_each=50)
    with running(n_jobs, progress):
        before = block_edges(model.sizes, model.null, range(at), rng)
        after = block_edges(model.sizes, model.alternative, range(at, windows), rng)
    events = dict(zip(("source", "target", "time"), np.hstack([before, after]), strict=True))
    differs = model.null != model.alternative
    is_changed = differs.diagonal() if differs.diagonal().any() else differs.any(axis=1)
    group = np.flatnonzero(is_changed[model.block]).tolist()
    plants = [Plant(range(at, windows), "group", group)] if group else []
    return SimulatedSeries(events, plants, model.block, windows, directed=False)
