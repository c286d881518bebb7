"""The default detector, as `docs/detect.md` states it."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._graph.graph import as_graph
from .._methods.communities.result import KINDS
from .._methods.detect.reasons import Community
from .._methods.detect.result import DetectResult, NodeEvidence
from .._methods.detect.settings import detect_input
from .._util.jobs import running
from ._communities import NONE, labels_of, members_of, misfits
from ._extremes import Extreme, combinations, single_values
from ._likeness import likeness
from ._odds import NEVER, first_largest, log_sum, snap
from ._plain import AttributedGraph, plain_graph
from ._profiles import Bags
from ._rings import find_rings, join_rings


def detect(
    graph: Any,
    *,
    prior: float = 0.05,
    ignore: Iterable[Any] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> DetectResult:
    """As `oddgraph.detect`."""
    with running(n_jobs, progress):
        graph = as_graph(graph)
        given = detect_input(graph, prior, ignore)
        g = plain_graph(given.graph, given.attributes, len(given.kept))
    n, threshold, tokens = len(g.order), given.threshold, graph._tokens.telling
    sides = [given.second_side is not None and v >= given.second_side for v in g.order]
    bags = Bags(
        list(map(sorted, g.values)), list(map(tokens.field_number, range(tokens.firsts[-1])))
    )

    ratio, evidence = likeness(g)
    misfit = misfits(g, bags, evidence, threshold)
    label = [own.home(own.score > threshold) for own in misfit]
    density, found_in = find_rings(g, ratio, label, sides if graph.bipartite else None)
    single = single_values(g, given.amounts, sides)
    combined = combinations(g, given.amounts, sides)

    def conclude(v: int) -> tuple[float, str, list[int]]:
        extremes = single[v], combined.get(v, Extreme(NEVER, []))
        others = [density.get(v, NEVER), *(extreme.evidence for extreme in extremes)]
        terms = [misfit[v].score, *(term - math.log(3) for term in others)]
        score = snap(log_sum(terms))
        if score <= threshold:
            return score, "normal", []
        strongest = 1 if snap(terms[1]) > threshold else first_largest(terms)
        if strongest < 2:
            return score, (misfit[v].kind, "dense")[strongest], []
        return score, "extreme", extremes[strongest - 2].amounts

    conclusions = list(map(conclude, range(n)))
    kind = [own[1] for own in conclusions]
    old_label = [misfit[v].home(kind[v] == misfit[v].kind) for v in range(n)]
    members = sorted(members_of(old_label), key=len, reverse=True)
    label = labels_of(members, n)
    renumbered = dict(zip(old_label, label, strict=True))
    rings = join_rings({v for v in range(n) if kind[v] == "dense"}, found_in)
    ring_of = {v: number for number, (dense, _) in enumerate(rings) for v in dense}

    def verdict(v: int) -> list[int]:
        near = g.neighbours[v]
        links = Counter(label[u] for u in near if label[u] != NONE)
        inside = links[label[v]] if label[v] != NONE else max(links.values(), default=0)
        if v in ring_of:
            inside = len(rings[ring_of[v]][1].intersection(near))
        alike = sum(snap(math.log(ratio[v, u])) > 0 for u in near)
        places = renumbered.get(misfit[v].resembles, NONE), ring_of.get(v, NONE)
        amounts = [*conclusions[v][2], NONE, NONE][:2]
        return [KINDS.index(kind[v]), label[v], len(near), inside, alike, *places, *amounts]

    table = np.array(list(map(verdict, g.rank)), np.int64).reshape(n, len(NodeEvidence._fields))
    have_field = Counter(field for own in bags.sizes for field in own)
    holders = Counter(t for own in g.values for t in own)
    overall = {t: count / have_field[bags.field[t]] for t, count in holders.items()}
    return DetectResult(
        graph,
        given,
        np.array([conclusions[v][0] for v in g.rank], float),
        NodeEvidence(*table.T.astype(np.uint32, order="C")),
        [describe(g, bags, own, kind, overall) for own in members],
        [sorted(g.order[v] for v in everyone) for _, everyone in rings],
    )


def describe(
    g: AttributedGraph, bags: Bags, members: list[int], kind: list[str], overall: dict[int, float]
) -> Community:
    normal, inside = [v for v in members if kind[v] == "normal"], set(members)
    links = [u in inside for v in normal for u in g.neighbours[v]]
    holders = Counter(t for v in normal for t in g.values[v])
    have_field = Counter(field for v in normal for field in bags.sizes[v])
    share = {t: count / have_field[bags.field[t]] for t, count in holders.items() if count >= 2}
    ranked = sorted(share, key=lambda t: (-snap(holders[t] * math.log(share[t] / overall[t])), t))
    markers = [(t, share[t], overall[t]) for i, t in enumerate(ranked) if i < 20 or share[t] > 0.5]
    return Community(len(members), sum(links) / max(len(links), 1), markers)
