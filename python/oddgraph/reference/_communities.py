"""Communities from MixedAD's groups, and how badly each node fits them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from .._methods.mixedad.settings import MixedADSettings
from ._likeness import MOST_EVIDENCE
from ._mixedad import find_groups
from ._odds import corrupted, first_largest, log_mean, log_sum, snap
from ._plain import AttributedGraph
from ._profiles import Bags, Profile, Profiles

NONE = -1
MIN_SIZE = 5
ODD_KINDS = ("GA", "LSA", "LAA")


class Misfit(NamedTuple):
    score: float
    by_kind: dict[str, float]
    homes: dict[str, int]
    """Its community, for each kind that it may be."""
    resembles: int

    @property
    def kind(self) -> str:
        """The kind that it is if it is odd."""
        return ODD_KINDS[first_largest([self.by_kind[kind] for kind in ODD_KINDS])]

    def home(self, is_odd: bool) -> int:
        return self.homes.get(self.kind if is_odd else "normal", NONE)


def members_of(label: list[int], min_size: int = 1) -> list[list[int]]:
    """The communities that are large enough, by their lowest member."""
    members = defaultdict(list)
    for v, c in enumerate(label):
        members[c].append(v)
    return [own for c, own in members.items() if c != NONE and len(own) >= min_size]


def labels_of(members: list[list[int]], n: int) -> list[int]:
    label = {v: c for c, own in enumerate(members) for v in own}
    return [label.get(v, NONE) for v in range(n)]


def misfits(
    g: AttributedGraph, bags: Bags, evidence: list[float], threshold: float
) -> list[Misfit]:
    label, scores = seeds(g), list(map(snap, evidence))
    passes = []
    for _ in range(2):
        label = merge(g, bags, label)
        for _ in range(2):
            members = members_of(label, MIN_SIZE)
            passes.append(node_pass(g, bags, members, scores, evidence, threshold))
            scores = [misfit.score for misfit in passes[-1]]
            label = [misfit.home(misfit.score > threshold) for misfit in passes[-1]]
    return [
        own[-1]._replace(
            score=snap(fmean(misfit.score for misfit in own)),
            by_kind={kind: fmean(misfit.by_kind[kind] for misfit in own) for kind in ODD_KINDS},
        )
        for own in zip(*passes, strict=True)
    ]


def seeds(g: AttributedGraph) -> list[int]:
    """Louvain's local moves, from MixedAD's groups, with edges weighted by their patterns."""
    label = list(range(len(g.values)))
    for group in find_groups(g, MixedADSettings(0.9, 0.8, 0.9, 0.5, 7)):
        lowest = min(group.members)
        for v in group.members:
            label[v] = lowest
    shared = [
        {v: len(g.values[u] & g.values[v]) for v in own} for u, own in enumerate(g.neighbours)
    ]
    arcs, all_shared = sum(map(len, shared)), max(sum(sum(own.values()) for own in shared), 1)
    weight = [{v: 1 + 4 * size * arcs // all_shared for v, size in own.items()} for own in shared]
    strength = [sum(own.values()) for own in weight]
    total = sum(strength)
    volume: Counter[int] = Counter()
    for v, c in enumerate(label):
        volume[c] += strength[v]

    unsettled = set(range(len(label)))
    for _ in range(10):
        for u, own in enumerate(label):
            if u not in unsettled:
                continue
            unsettled.remove(u)
            link = Counter({own: 0})
            for v, w in weight[u].items():
                link[label[v]] += w
            volume[own] -= strength[u]
            gain = {c: link[c] * total - strength[u] * volume[c] for c in link}
            label[u] = -max((gain[c], c == own, -c) for c in gain)[2]
            volume[label[u]] += strength[u]
            if label[u] != own:
                unsettled.update(g.neighbours[u])
    return label


def merge(g: AttributedGraph, bags: Bags, label: list[int]) -> list[int]:
    """A community joins the larger one that its links favour, if that explains its attributes."""
    arcs = sum(map(len, g.neighbours))
    for _ in range(8):
        members = members_of(label)
        label = labels_of(members, len(label))
        profiles = [Profile(bags, own) for own in members]
        volume = [sum(len(g.neighbours[v]) for v in own) for own in members]
        joined: dict[int, int] = {}
        for a in sorted(range(len(members)), key=lambda c: -len(members[c])):
            edges = Counter(label[u] for v in members[a] for u in g.neighbours[v])
            gains = {b: edges[b] * arcs - volume[a] * volume[b] for b in edges if b in joined}
            joined[a] = a
            for b in most({b: gain for b, gain in gains.items() if gain > 0}, 1):
                explained = sum(profiles[b].fit(v)[0] for v in members[a])
                is_explained = snap(explained - profiles[a].gain / 4) >= 0
                if joined[b] == b and (len(members[a]) < MIN_SIZE or is_explained):
                    joined[a] = b
        label = [joined.get(c, NONE) for c in label]
        if all(a == b for a, b in joined.items()):
            break
    return label


def most(totals: Mapping[int, float], count: int) -> list[int]:
    return sorted(totals, key=lambda key: (-totals[key], key))[:count]


def node_pass(
    g: AttributedGraph,
    bags: Bags,
    members: list[list[int]],
    last_scores: list[float],
    evidence: list[float],
    threshold: float,
) -> list[Misfit]:
    label = labels_of(members, len(evidence))
    link_bags = Bags(
        [[label[u] for u in own if label[u] != NONE] for own in g.neighbours], [0] * len(members)
    )
    counted = [
        [
            v
            for v in own
            if last_scores[v] <= threshold and (evidence[v] < MOST_EVIDENCE or len(own) >= 64)
        ]
        for own in members
    ]
    values, links = Profiles(bags, counted, 0), Profiles(link_bags, counted, 0.01)
    voters = {v for v, score in enumerate(last_scores) if score >= -4}
    ballots = values.ballots(32 * len(label) // max(len(voters), 1))
    labelled = sum(map(len, members))

    def judge(v: int) -> Misfit:
        votes: dict[int, float] = defaultdict(float)
        for t in bags.of_node[v] if v in voters else []:
            for strength, c in ballots.get(t, []):
                votes[c] += strength
        linked = most(link_bags.counts[v], 4 if v in voters else 1)
        candidates = sorted({label[v], *linked, *most(votes, 2)} - {NONE})
        if not candidates:
            return Misfit(snap(evidence[v]), dict.fromkeys(ODD_KINDS, 0), {}, NONE)

        rows = [
            (math.log(len(members[c]) / labelled), values.fit(v, c), links.fit(v, c))
            for c in candidates
        ]
        foreign = log_sum(prior + a[0] for prior, a, _ in rows)

        def wrong_values(share: float) -> list[float]:
            """`share` of the time they are another community's."""
            return [
                prior
                + log_sum([corrupted(a) + math.log(1 - share), foreign + math.log(share)])
                + b[0]
                for prior, a, b in rows
            ]

        h = {
            "normal": [prior + a[0] + b[0] for prior, a, b in rows],
            "GA": [prior + corrupted(a) + corrupted(b) for prior, a, b in rows],
            "LSA": [prior + a[0] + corrupted(b) for prior, a, b in rows],
            "LAA": wrong_values(1 / 4),
        }
        odd = log_mean([log_sum(h["GA"]), log_sum(h["LSA"]), log_sum(wrong_values(3 / 4))])
        by_kind = {kind: log_sum(h[kind]) - log_sum(h["normal"]) for kind in ODD_KINDS}
        homes = {kind: candidates[first_largest(h[kind])] for kind in h if kind != "GA"}
        best = first_largest([a[0] for _, a, _ in rows])
        resembles = candidates[best] if snap(rows[best][1][0]) > 0 else NONE
        return Misfit(snap(evidence[v] + odd - log_sum(h["normal"])), by_kind, homes, resembles)

    return list(map(judge, range(len(label))))
