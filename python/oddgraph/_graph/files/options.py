"""What the caller of `read_graph` said that bears on reading a whole graph."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from ..._table.schema import Schema


class Options(NamedTuple):
    schema: Schema
    id: str | None
    directed: bool | None
    bipartite: bool | None
    typed: Collection[Hashable]
    """The attributes that `types` names, which are never left out."""
