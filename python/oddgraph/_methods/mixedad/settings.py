"""The checked arguments, which the core and the reference both start from."""

from typing import NamedTuple

from ..._graph.attributes.tokens import Tokens
from ..._graph.graph import Graph
from ..._util.errors import InputError, check_count, check_share


class MixedADSettings(NamedTuple):
    alpha: float
    theta: float
    gamma: float
    merge_overlap: float
    min_size: int


def mixedad_settings(
    graph: Graph, alpha: float, theta: float, gamma: float, overlap: float, min_size: int | None
) -> MixedADSettings:
    if min_size is None:
        # Seven dissolves one or two bare cores, but would leave nothing of a toy graph.
        min_size = 7 if graph.n_nodes >= 100 else 3
    return MixedADSettings(
        check_share("alpha", alpha, above=0),
        check_share("theta", theta, above=0.5),
        check_share("gamma", gamma, above=0),
        check_share("merge_overlap", overlap, above=0),
        check_count("min_size", min_size, least=1),
    )


def require_tokens(graph: Graph) -> Tokens:
    if not graph._tokens.fields:
        raise InputError(
            "MixedAD needs node attributes, and this graph has none; detect needs none"
        )
    return graph._tokens
