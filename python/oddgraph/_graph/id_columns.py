"""Chooses the column of a node table that holds the ids, by how well it matches the edges."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from .._table.columns import Column
from .._table.factorize import MISSING, factorize
from .._table.ids import canonical_ids
from .._table.names import usual_names
from .._table.table import Table
from .._util.errors import InputError

Linked = Callable[[], Sequence[Column]]
"""Gives the ids in the edges. Few tables call for them, and they take a pass to find."""


def id_name(table: Table, linked: Linked) -> Hashable | None:
    """The column that is named as ids. Of several, the one that clearly matches the edges."""
    names = usual_names(table.names, "id")
    if len(names) < 2 or table.roles:
        return table.find("id")
    ids = factorize(*linked())[0]
    counts = {name: known_count(table[name], ids) for name in names}
    best, *others = sorted(names, key=lambda name: -counts[name])
    # Row numbers match most of the ids 1 to n, so to match all of them is a clear lead too.
    least = len(ids) if counts[best] == len(ids) else counts[best] // 2 + 1
    for other in others:
        if counts[other] >= max(least, 1) and not _are_copies(table[best], table[other]):
            remedy = "choose one with the id option (--id)" if table.is_file else "rename one"
            table.fail(f"the ids could be {best!r} or {other!r}; {remedy}")
    return best


def known_count(column: Column, ids: Column) -> int:
    """How many of the distinct `ids` the column holds, as text or as numbers."""
    try:
        _, [own, wanted] = factorize(canonical_ids(column), canonical_ids(ids))
    except InputError:
        # Lists, for one, are no ids.
        return 0
    return int(np.isin(wanted, own[own != MISSING]).sum())


def _are_copies(one: Column, other: Column) -> bool:
    _, [own, others] = factorize(one, other)
    return np.array_equal(own, others)
