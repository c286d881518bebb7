"""MixedAD, following Algorithms 1 to 3 of Zhu and Zhu (2020)."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .._graph.graph import as_graph
from .._methods.communities.result import KINDS
from .._methods.mixedad.result import Assignments, MixedADResult, PrincipalValues
from .._methods.mixedad.settings import MixedADSettings, mixedad_settings, require_tokens
from .._util.jobs import running
from ._plain import AttributedGraph, Values, plain_graph

LEADERS = 16
WIDTH = 16


class Group(NamedTuple):
    members: set[int]
    principal: Values


def mixedad(
    graph: Any,
    *,
    alpha: float = 0.9,
    theta: float = 0.8,
    gamma: float = 0.9,
    merge_overlap: float = 0.5,
    min_size: int | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> MixedADResult:
    """As `oddgraph.mixedad`."""
    with running(n_jobs, progress):
        graph = as_graph(graph)
        settings = mixedad_settings(graph, alpha, theta, gamma, merge_overlap, min_size)
        g = plain_graph(graph._core, require_tokens(graph).core, graph.n_nodes)

    label = propagate_labels(g, merge_groups(find_groups(g, settings), settings))
    communities = describe_communities(g, label, settings.theta)
    principal = [frozenset(community.principal) for community in communities]
    verdicts = [judge(g, v, label, principal, settings.alpha) for v in g.rank]
    columns = np.array(verdicts, np.int64).reshape(-1, 5).T.astype(np.uint32, order="C")
    return MixedADResult(graph, Assignments(*columns), communities)


def need(share: float, whole: int) -> int:
    """The least count that is at least `share` of `whole`."""
    return max(math.ceil(share * whole - 1e-9), min(whole, 1))


def jaccard(a: Values, b: Values) -> float:
    both = len(a & b)
    return both / (len(a) + len(b) - both) if both else 0.0


def is_normal(values: Values, principal: Values, alpha: float) -> bool:
    """Definition 12: attribute normality reaches alpha."""
    return len(values & principal) >= need(alpha, len(principal))


def entropy(g: AttributedGraph, u: int) -> int:
    """Definition 11, negated and in units of 2^-20. Similar edge patterns count as one."""
    sizes: dict[Values, int] = {}
    for v in g.neighbours[u]:
        pattern = g.values[u] & g.values[v]
        leader = next((leader for leader in sizes if jaccard(leader, pattern) >= 0.5), None)
        if leader is not None:
            sizes[leader] += 1
        elif pattern and len(sizes) < LEADERS:
            sizes[pattern] = 1

    def f(count: int) -> int:
        return math.floor(count * math.log(count) * 2**20 + 0.5)

    degree = len(g.neighbours[u])
    return (f(degree) - sum(map(f, sizes.values()))) // degree


def find_groups(g: AttributedGraph, settings: MixedADSettings) -> list[Group]:
    """Algorithm 1, lines 1 to 5."""
    unvisited = set(range(len(g.values)))
    pivots = [u for u in unvisited if len(g.neighbours[u]) >= 2]
    groups = []
    for pivot in sorted(pivots, key=lambda u: (entropy(g, u), -len(g.neighbours[u]), u)):
        if pivot in unvisited and (core := initiate_core(g, pivot, unvisited)):
            groups.append(expand_core(g, core, unvisited, settings))
            unvisited -= groups[-1].members
    return groups


def initiate_core(g: AttributedGraph, pivot: int, unvisited: set[int]) -> list[int]:
    """Algorithm 2: the pivot, and the two neighbours with the most similar edge patterns."""
    pattern = {v: g.values[pivot] & g.values[v] for v in g.neighbours[pivot] if v in unvisited}
    shortlist = sorted(pattern, key=lambda v: (-len(pattern[v]), v))[:WIDTH]
    pairs = [(v, w) for v, w in combinations(shortlist, 2) if pattern[v] & pattern[w]]

    def similarity(pair: tuple[int, int]) -> tuple[float, int]:
        a, b = (pattern[v] for v in pair)
        return jaccard(a, b), len(a & b)

    return [pivot, *max(pairs, key=similarity)] if pairs else []


def expand_core(
    g: AttributedGraph, core: list[int], unvisited: set[int], settings: MixedADSettings
) -> Group:
    """Algorithm 3."""
    group: set[int] = set()
    holders: Counter[int] = Counter()
    links: Counter[int] = Counter()
    candidates: set[int] = set()
    principal: Values = frozenset()
    inner = cut = 0

    def edges_with(v: int) -> tuple[int, int]:
        """|E(S)| and |delta(S)| once v has joined."""
        return inner + links[v], cut + len(g.neighbours[v]) - 2 * links[v]

    def conductance_with(v: int) -> float:
        inside, leaving = edges_with(v)
        return leaving / (inside + leaving)

    def add(v: int) -> None:
        nonlocal inner, cut, principal
        inner, cut = edges_with(v)
        group.add(v)
        candidates.discard(v)
        for w in g.neighbours[v]:
            if w in unvisited and w not in group:
                links[w] += 1
                candidates.add(w)
        holders.update(g.values[v])
        size = len(group)
        # Equation 5, as a count.
        bound = settings.theta * size - math.sqrt(size * -math.log(settings.gamma))
        least = max(size // 2 + 1, math.ceil(bound - 1e-9))
        principal = frozenset(a for a in principal | g.values[v] if holders[a] >= least)

    for v in core:
        add(v)
    while principal and candidates:
        best = min(candidates, key=lambda v: (conductance_with(v), v))
        if conductance_with(best) >= cut / (inner + cut):
            break
        if is_normal(g.values[best], principal, settings.alpha):
            add(best)
        else:
            candidates.remove(best)
    return Group(group, principal)


def merge_groups(groups: list[Group], settings: MixedADSettings) -> dict[int, int]:
    """Each group, largest first, joins the most similar leader or becomes one."""
    leaders: list[Group] = []
    for members, principal in sorted(groups, key=lambda group: -len(group.members)):
        if not principal:
            continue
        similar = [
            leader
            for leader in leaders
            if (both := len(leader.principal & principal))
            and both >= need(settings.merge_overlap, len(leader.principal | principal))
        ]
        if similar:
            max(similar, key=lambda leader: jaccard(leader.principal, principal)).members.update(
                members
            )
        else:
            leaders.append(Group(set(members), principal))
    kept = [leader.members for leader in leaders if len(leader.members) >= settings.min_size]
    return {v: c for c, members in enumerate(kept) for v in members}


def propagate_labels(g: AttributedGraph, label: dict[int, int]) -> dict[int, int]:
    """In rounds, a node takes the label of more than half of its neighbours."""
    while True:
        gained = {}
        for v, neighbours in enumerate(g.neighbours):
            if v not in label:
                votes = Counter(label[u] for u in neighbours if u in label)
                for c, count in votes.items():
                    if 2 * count > len(neighbours):
                        gained[v] = c
        if not gained:
            return label
        label = label | gained


def describe_communities(
    g: AttributedGraph, label: dict[int, int], theta: float
) -> list[PrincipalValues]:
    """Definition 6."""
    members: list[list[int]] = [[] for _ in set(label.values())]
    for v, c in label.items():
        members[c].append(v)
    communities = []
    for nodes in members:
        holders = Counter(a for v in nodes for a in g.values[v])
        least = max(need(theta, len(nodes)), len(nodes) // 2 + 1)
        principal = sorted(a for a in holders if holders[a] >= least)
        communities.append(PrincipalValues(len(nodes), principal, [holders[a] for a in principal]))
    return communities


def judge(
    g: AttributedGraph, v: int, label: dict[int, int], principal: list[Values], alpha: float
) -> tuple[int, int, int, int, int]:
    """Definitions 7 to 9: kind, community, values held, links, and links inside."""
    own, degree = g.values[v], len(g.neighbours[v])
    links = Counter(label[u] for u in g.neighbours[v] if u in label)
    if v in label:
        c = label[v]
        kind = "normal" if is_normal(own, principal[c], alpha) else "LAA"
    elif fitting := [c for c, p in enumerate(principal) if p and is_normal(own, p, alpha)]:
        held = {c: len(own & principal[c]) for c in fitting}
        kind, c = "LSA", max(held, key=lambda c: (Fraction(held[c], len(principal[c])), held[c]))
    else:
        return KINDS.index("GA"), -1, 0, degree, max(links.values(), default=0)
    return KINDS.index(kind), c, len(own & principal[c]), degree, links[c]
