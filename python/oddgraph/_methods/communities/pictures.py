"""A node's neighbours by community, and its values beside its community's."""

import numpy as np

from ..._findings.pictures import COLOURS, Group, Share, ValueTables
from ..._graph.attributes.tokens import Tokens
from ..._util.arrays import Array
from ..._util.words import attribute_name, counted, listed, node_name, shortened
from .explanation import Explanation
from .phrases import LACKS, Profile

_MOST_ROWS = 9


def neighbour_groups(
    why: Explanation, neighbours: Array, community_of: Array, ring: Array | None
) -> list[Group]:
    """Its ring, its own community, the others with the most of its neighbours, and the rest."""
    groups, styles = [], range(1, COLOURS)
    if ring is not None:
        is_in_ring, styles = np.isin(neighbours, ring), styles[:-1]
        groups.append(Group(f"ring {why.ring}, its own", neighbours[is_in_ring], COLOURS - 1))
        neighbours = neighbours[~is_in_ring]
    community = community_of[neighbours]
    if why.community >= 0:
        own = neighbours[community == why.community]
        groups.append(Group(f"community {why.community}, its own", own, 0))
    is_other = (community >= 0) & (community != why.community)
    others, counts = np.unique(community[is_other], return_counts=True)
    named = others[np.argsort(-counts, kind="stable")[: len(styles)]]
    for other, style in zip(named.tolist(), styles, strict=False):
        groups.append(Group(f"community {other}", neighbours[community == other], style))
    if rest := len(others) - len(named):
        members = neighbours[is_other & ~np.isin(community, named)]
        name = (
            f"{rest:,} other communities" if rest > 1 else f"community {community_of[members[0]]}"
        )
        groups.append(Group(name, members, COLOURS))
    if (community < 0).any():
        groups.append(Group("no community", neighbours[community < 0], COLOURS + 1))
    return groups


def value_tables(
    why: Explanation, community: int, profile: Profile, tokens: Tokens, held: list[int]
) -> ValueTables:
    comparisons = list(profile.beside(held))
    beside = f", beside community {community}'s" if community >= 0 else ""
    if comparisons:
        usual = counted(len(comparisons), "typical value")
        whose = "its community" if community == why.community else "the one it links to most"
        note = f"It has {sum(bool(c.is_same) for c in comparisons):,} of the {usual} of {whose}"
    elif not tokens.fields:
        note = "The nodes have no values to compare"
    else:
        note = "No value marks this community" if beside else "It has no community to compare with"
    shown = _most_telling(comparisons)
    head = f"{len(shown)} of those values" if len(shown) < len(comparisons) else "Value"
    compared = profile.single_attributes
    others = [
        (attribute_name(name), listed(map(str, own), 4) if isinstance(own, list) else own)
        for name, own in tokens.named(held).items()
        if name not in compared
    ]
    return ValueTables(
        f"Values of {shortened(node_name(why.node), 24)}{beside}",
        note,
        [((head, "Members with it", "This node"), shown)] if shown else [],
        "Its other values" if compared else "Its own values",
        others,
    )


def _most_telling(shares: list[Share]) -> list[Share]:
    """Other values come first and then absent ones, but leave room for some that it has."""
    held, lacked = [s for s in shares if s.is_same], [s for s in shares if not s.is_same]
    lacked.sort(key=lambda share: share.is_same is None or share.own == LACKS)
    return (lacked[: _MOST_ROWS - min(len(held), 3)] + held)[:_MOST_ROWS]
