"""The distribution of the scan statistic for k=0, tau=1 and ell=0, in a large block model.

A node's score is a sum of binomials. Two nodes share only one pair, so they are taken to be
independent, and the distribution of the maximum is a product over the nodes.
"""

import math
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._util.arrays import Floats
from .._util.errors import InputError, check_choice, check_level
from ..simulate._blocks import BlockModel, check_model

Locality = Literal["us", "them"]
Method = Literal["exact", "gumbel"]

# The convolutions cost about the number of nodes for each pair of blocks.
_MOST_EXACT_NODES = 10_000_000


class Binomial(NamedTuple):
    trials: int
    chance: float
    sign: int


class Counts(NamedTuple):
    """A distribution on consecutive whole numbers."""

    first: int
    masses: Floats


class ExactProduct:
    """The maximum of independent nodes, each with its exact distribution."""

    def __init__(self, sizes: tuple[int, ...], scores: list[list[Binomial]]) -> None:
        if sum(sizes) > _MOST_EXACT_NODES:
            raise InputError(f"past {_MOST_EXACT_NODES:,} nodes, use method='gumbel'")
        blocks = [reduce(_added, map(_counts, terms)) for terms in scores]
        first = max(block.first for block in blocks)
        self.values = np.arange(first, max(block.first + len(block.masses) for block in blocks))
        """The whole numbers that the maximum can take."""
        self._log_cdf = np.zeros(len(self.values))
        for size, block in zip(sizes, blocks, strict=True):
            # Summed from the top, since the tail is what the power of `size` magnifies.
            at_least = np.append(block.masses[::-1].cumsum()[::-1], 0).clip(0, 1)
            above = at_least.take(self.values + 1 - block.first, mode="clip")
            with np.errstate(divide="ignore"):
                self._log_cdf += size * np.log1p(-above)

    def cdf(self, x: ArrayLike) -> Floats:
        """P(S <= x)."""
        steps = np.append(0, np.exp(self._log_cdf))
        return np.where(np.isnan(x), np.nan, steps[self.values.searchsorted(x, "right")])[()]

    def critical_value(self, alpha: float) -> float:
        """The least value that is exceeded with a chance of at most ``alpha``."""
        return float(
            self.values[self._log_cdf.searchsorted(math.log1p(-check_level("alpha", alpha)))]
        )


class GumbelProduct:
    """The maximum over blocks, each of whose own maxima is Gumbel."""

    def __init__(self, sizes: tuple[int, ...], scores: list[list[Binomial]]) -> None:
        trials, chance, sign = np.moveaxis(np.array(scores), 2, 0)
        mean = (sign * trials * chance).sum(axis=1)
        deviation = np.sqrt((trials * chance * (1 - chance)).sum(axis=1))
        if min(sizes) < 2 or not deviation.all():
            raise InputError(
                "the Gumbel form needs blocks of 2 or more nodes whose scores vary; "
                "use method='exact'"
            )
        root = np.sqrt(2 * np.log(sizes))
        self.location: Floats = mean + deviation * (root - np.log(2 * np.pi * root**2) / (2 * root))
        self.scale: Floats = deviation / root

    def _hazards(self, x: ArrayLike) -> Floats:
        """Minus the logarithm of each block's cdf, along a new last axis."""
        exponents = (self.location - np.asarray(x)[..., None]) / self.scale
        return np.asarray(np.exp(np.minimum(exponents, 100)))

    def cdf(self, x: ArrayLike) -> Floats:
        """P(S <= x)."""
        return np.asarray(np.exp(-self._hazards(x).sum(axis=-1)))[()]

    def critical_value(self, alpha: float) -> float:
        """The value that is exceeded with chance ``alpha``."""
        hazard = -math.log1p(-check_level("alpha", alpha))
        # There one block has all of that hazard, and here none has more than its share.
        shares = hazard, hazard / len(self.scale)
        low, high = (float((self.location - self.scale * math.log(h)).max()) for h in shares)
        while low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if self._hazards(middle).sum() > hazard else (low, middle)
        return high

    @property
    def weights(self) -> Floats:
        """The mixture weights: the chance that each block holds the maximum."""
        z = np.linspace(-4, 30, 3401)
        blocks = zip(self.location, self.scale, strict=True)
        return np.array([np.trapezoid(np.exp(-z) * self.cdf(a + b * z), z) for a, b in blocks])


@dataclass(frozen=True)
class Limit:
    """The statistic without a change, and in the window of the change."""

    null: ExactProduct | GumbelProduct
    alternative: ExactProduct | GumbelProduct

    def critical_value(self, alpha: float = 0.05) -> float:
        """The test rejects above this value."""
        return self.null.critical_value(alpha)

    def power(self, alpha: float = 0.05) -> float:
        """The chance of rejecting in the window of the change.

        The exact product takes whole values, so its test is randomised to have size ``alpha``.
        """
        critical = self.critical_value(alpha)
        if isinstance(self.null, GumbelProduct):
            return float(1 - self.alternative.cdf(critical))
        values = [critical - 1, critical]
        return randomised_power(1 - self.null.cdf(values), 1 - self.alternative.cdf(values), alpha)


def limit(model: BlockModel, *, locality: Locality = "us", method: Method = "exact") -> Limit:
    """The distribution of ``scan_statistic(k=0, tau=1, ell=0)`` on a block model.

    Parameters
    ----------
    locality
        ``"us"`` scores a node by the change in its degree, and ``"them"`` by its new edges.
    method
        ``"gumbel"`` is the limit as the blocks grow. ``"exact"`` is closer at any real size.

    Examples
    --------
    >>> model = BlockModel.heterogeneous(p=0.43, h=0.95, q=0.98)
    >>> limit(model).critical_value(0.05), round(limit(model).power(0.05), 3)
    (86.0, 0.508)
    >>> limit(model, method="gumbel").alternative.weights.round(2).tolist()
    [0.08, 0.01, 0.91]
    """
    check_choice("locality", locality, ("us", "them"))
    check_choice("method", method, ("exact", "gumbel"))
    product = ExactProduct if method == "exact" else GumbelProduct
    hypotheses = check_model(model).null, model.alternative
    return Limit(*(product(model.sizes, _scores(model, now, locality)) for now in hypotheses))


def _scores(model: BlockModel, now: Floats, locality: Locality) -> list[list[Binomial]]:
    """The terms of the score of a node of each block."""
    parts = [(now, 1), (model.null, -1)] if locality == "us" else [(now * (1 - model.null), 1)]
    return [
        [
            Binomial(trials, chance, sign)
            for chances, sign in parts
            for trials, chance in zip(partners, chances[block].tolist(), strict=True)
        ]
        for block, partners in enumerate(model.partners.tolist())
    ]


@lru_cache(256)
def _counts(term: Binomial) -> Counts:
    """Without the tails that hold under about 1e-25."""
    trials, chance, sign = term
    if chance in (0, 1):
        return Counts(sign * trials * int(chance), np.ones(1))
    mean, reach = trials * chance, 11 * math.sqrt(trials * chance * (1 - chance)) + 40
    low, high = max(int(mean - reach), 0), min(int(mean + reach), trials)
    k = np.arange(low, high)
    odds = math.log(chance) - math.log1p(-chance)
    logs = np.append(0, (np.log((trials - k) / (k + 1)) + odds).cumsum())
    masses = np.exp(logs - logs.max())
    return Counts(low if sign > 0 else -high, masses[::sign] / masses.sum())


def _added(one: Counts, other: Counts) -> Counts:
    return Counts(one.first + other.first, np.convolve(one.masses, other.masses))


def randomised_power(null_tail: Floats, alternative_tail: Floats, size: float) -> float:
    """Each tail is P(S > x) at the same ascending values.

    The test rejects above the critical value, and at it with the chance that makes its size exact.
    """
    sizes, powers = (np.append(tail[::-1], 1) for tail in (null_tail, alternative_tail))
    return float(np.interp(size, sizes, powers))
