"""What the caller wants from a table, which decides its header and the columns to load."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from .._table.columns import Dialect
from .._table.names import tails, usual_names
from .._table.roles import candidates, end_candidates
from .._table.schema import ROLES, Schema
from .._table.table import Table
from .._util.errors import check_flag


def _is_no_node(_: str) -> bool:
    return False


@dataclass(frozen=True)
class Request:
    kind: Literal["edges", "events", "nodes"]
    schema: Schema
    header: bool | None = None
    sheet: str | None = None
    quotes: bool | None = None
    keeps_rows: bool = False
    """Whether to load the columns that play no role. Events then need no times."""
    id: str | None = None
    is_node: Callable[[str], bool] = _is_no_node
    more_names: tuple[str, ...] = ()
    """Of columns that come from elsewhere than the file."""
    may_be_empty: bool = False
    is_stream: bool = False

    def __post_init__(self) -> None:
        for name, value in ("header", self.header), ("quotes", self.quotes):
            if value is not None:
                check_flag(name, value)

    @property
    def skips_bad_rows(self) -> bool:
        """A node without its row would pass for one without attributes."""
        return self.schema.skip_bad_rows and self.kind != "nodes"

    @property
    def chosen(self) -> dict[str, Any]:
        """The column that the user named for each role."""
        return {"id": self.id} if self.kind == "nodes" else self.schema.columns

    def dialect(self, *, prefers_comma: bool = False) -> Dialect:
        """Attributes have no role, so their columns carry the schema's options themselves."""
        marks, orders = self.schema.weight_marks, self.schema.date_orders
        decimal = marks[0] if self.kind == "nodes" and len(marks) == 1 else None
        order = orders[0] if self.kind == "nodes" and len(orders) == 1 else None
        return Dialect(True, decimal, prefers_comma, order)

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether the cells name the columns of ids. Single letters could as well be ids."""
        words = [cell for cell in cells if len(cell) > 1]

        def has(role: str) -> bool:
            chosen = self.chosen.get(role)
            if isinstance(chosen, str):
                return chosen in cells and not chosen.isdecimal()
            return bool(usual_names(words, role))

        return has("id") if self.kind == "nodes" else has("source") and has("target")

    def may_want(self, name: str) -> bool:
        """Whether a column could play a role, whatever others there are."""
        if self.kind == "nodes" or self.keeps_rows:
            return True
        roles = (role for role in ROLES if getattr(self.schema, role) is not False)
        # A chosen path may lead into a list of objects.
        is_chosen = any(f"{own}.".startswith(f"{name}.") for own in self.chosen.values())
        return is_chosen or any(usual_names(tails(name), own) for own in roles)

    def select(self, outline: Table) -> tuple[list[Hashable], list[Hashable]]:
        """The columns to factorize together as ids, and the others that may matter."""
        if self.kind == "nodes":
            return [], outline.names
        named = replace(outline, names=[*outline.names, *self.more_names])
        pairs = end_candidates(named, self.schema)
        found = {role: candidates(named, self.schema, role) for role in ROLES[2:]}
        if self.kind == "events" and not (self.keeps_rows or found["time"]):
            named.require("time")
        wanted = {name for names in [*pairs, *found.values()] for name in names}
        ends = [name for name in pairs[0] if len(pairs) == 1 and name in outline.names]
        others = (name for name in outline.names if self.keeps_rows or name in wanted)
        return ends, [name for name in others if name not in ends]
