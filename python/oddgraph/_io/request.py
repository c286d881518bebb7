"""What the caller wants from a table, which decides its header and the columns to load."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .._table.columns import Dialect
from .._table.names import usual_name
from .._table.schema import Schema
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
    keeps_rows: bool = False
    """Whether to load the columns that play no role. Events then need no times."""
    id: str | None = None
    is_node: Callable[[str], bool] = _is_no_node

    def __post_init__(self) -> None:
        if self.header is not None:
            check_flag("header", self.header)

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
            return usual_name(words, role) is not None

        return has("id") if self.kind == "nodes" else has("source") and has("target")

    def select(self, outline: Table) -> tuple[list[Hashable], list[Hashable]]:
        """The columns to factorize together as ids, and the others that matter."""
        if self.kind == "nodes":
            return [], outline.names
        schema = self.schema.bound_to(outline)
        if self.kind == "events" and not self.keeps_rows:
            outline.require("time", schema.time)
        wanted = outline.names if self.keeps_rows else schema.columns.values()
        ends = [schema.source, schema.target]
        return ends, [name for name in outline.names if name in wanted and name not in ends]
