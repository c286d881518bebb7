"""Whether nodes resemble those near them any more than they resemble strangers."""

import math
from collections import Counter
from typing import NamedTuple

from ._odds import Fit, correlation, corrupted, damping, fit, moments, snap
from ._plain import AttributedGraph, mix

Pair = tuple[int, int]

MOST_EVIDENCE = 2.0


class Likeness(NamedTuple):
    ratio: dict[Pair, float]
    """How much more usual an arc's likeness is between neighbours than between strangers."""
    evidence: list[float]


def likeness(g: AttributedGraph) -> Likeness:
    n = len(g.values)
    holders = Counter(a for own in g.values for a in own)
    squared = {a: math.log((n + 1) / (count + 1)) ** 2 for a, count in holders.items()}
    norms = [math.sqrt(sum(squared[a] for a in own)) for own in g.values]

    def cosines(pairs: list[Pair]) -> list[tuple[Pair, float]]:
        return [
            (
                (u, v),
                snap(sum(squared[a] for a in g.values[u] & g.values[v]) / (norms[u] * norms[v])),
            )
            for u, v in pairs
            if u != v and norms[u] * norms[v] > 0
        ]

    arcs = [(u, v) for u in range(n) for v in g.neighbours[u]]
    picked = [(u, arcs[mix(j) % len(arcs)][1]) for j, (u, _) in enumerate(arcs)]
    strangers = sorted((cosine for _, cosine in cosines(picked)), reverse=True)
    near = ratios(cosines(arcs), strangers)
    further = ratios(
        cosines([(u, w) for u in range(n) for w in second_neighbours(g, u)]), strangers
    )

    evidence = []
    for a, b in zip(fits(near, n), fits(further, n), strict=True):
        both = (a[0] + b[0], a[1] + b[1], a[2] + b[2])
        evidence.append(min(MOST_EVIDENCE, corrupted(both) - both[0]))
    return Likeness(dict.fromkeys(arcs, 1.0) | near, evidence)


def second_neighbours(g: AttributedGraph, u: int) -> set[int]:
    """Enough to bring a node's comparisons to 16, taken from its neighbours in turn."""
    own, found = g.neighbours[u], set()
    for turn in range(16 - len(own) if own else 0):
        theirs = g.neighbours[own[turn % len(own)]]
        found.add(theirs[((mix(u) >> 32) + turn // len(own)) % len(theirs)])
    return found


def ratios(real: list[tuple[Pair, float]], strangers: list[float]) -> dict[Pair, float]:
    if not strangers:
        return {}
    cuts = [strangers[len(strangers) >> i] for i in range(1, 8)]

    def cell(cosine: float) -> int:
        return sum(cut < cosine for cut in cuts)

    ours, theirs = Counter(cell(cosine) for _, cosine in real), Counter(map(cell, strangers))
    ratio = {c: (ours[c] + 1) / len(real) / ((theirs[c] + 1) / len(strangers)) for c in ours}
    return {pair: ratio[cell(cosine)] for pair, cosine in real}


def fits(ratio: dict[Pair, float], n: int) -> list[Fit]:
    bags: list[list[float]] = [[] for _ in range(n)]
    for (u, _), q in ratio.items():
        bags[u].append(q)
    mean, variance = moments([math.log(q) for q in ratio.values()])
    rho = correlation(
        (fit(bag)[0] - len(bag) * mean, len(bag) * variance, len(bag)) for bag in bags
    )
    return [fit(bag, damping(rho, len(bag))) for bag in bags]
