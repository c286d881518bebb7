"""The checked arguments, which the core and the reference both start from."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ... import _core
from ..._graph.attributes.amounts import Amount, flow_amounts
from ..._graph.graph import Graph, renumbered
from ..._util.arrays import Codes
from ..._util.errors import check_level
from ..._util.jobs import current_job


class DetectInput(NamedTuple):
    """The graph without its ignored nodes."""

    kept: Codes
    graph: _core.Graph
    attributes: _core.Attributes
    amounts: list[Amount]
    second_side: int | None
    threshold: float


def detect_input(graph: Graph, prior: float, ignore: Any) -> DetectInput:
    prior = check_level("prior", prior)
    kept = np.arange(graph.n_nodes, dtype=np.uint32)
    core, attributes, amounts = graph._core, graph._tokens.telling.core, graph._amounts
    if ignore is not None and len(ignored := graph._ids.locate(ignore)):
        kept, numbers = np.delete(kept, ignored), np.full(len(kept), len(kept), np.uint32)
        numbers[kept] = np.arange(len(kept))
        core, attributes = (
            renumbered(graph, numbers, len(kept)),
            attributes.select(kept, current_job()),
        )
        amounts = [replace(amount, values=amount.values[kept]) for amount in amounts]
    has_direction, has_weights = graph.directed or graph.bipartite, graph._has_weights
    if has_direction or has_weights:
        flows = flow_amounts(
            core.edges(), len(kept), has_direction=has_direction, has_weights=has_weights
        )
        amounts = [*amounts, *flows]
    split = graph._ids.second_side
    second_side = None if split is None else int(kept.searchsorted(split))
    threshold = math.log1p(-prior) - math.log(prior)
    return DetectInput(kept, core, attributes, amounts, second_side, threshold)
