"""Tells the attributes with which Gephi, D3 and the like draw a node from the user's own."""

from collections.abc import Mapping
from typing import Any

from ..._util.errors import is_number

_POSITION, _COLOUR = {"x", "y"}, {"r", "g", "b"}
# D3's simulation leaves these on each node.
_MOTION = {"vx", "vy", "fx", "fy", "px", "py"}


def drawing_attributes(
    columns: Mapping[str, Mapping[str, Any]], is_from_drawing_tool: bool
) -> set[str]:
    """Each of these names could be the user's, so it takes two signs of a drawing."""
    numeric = {name for name, cells in columns.items() if all(map(is_number, cells.values()))}
    has_position, has_colour = numeric >= _POSITION, numeric >= _COLOUR
    has_other_sign = is_from_drawing_tool or "size" in numeric or bool(numeric & _MOTION)
    if has_position + has_colour + has_other_sign < 2:
        return set()
    names = {"size", *(_COLOUR if has_colour else ())}
    if not has_position:
        return names & numeric
    return (names | _POSITION | _MOTION | {"z", "index"}) & numeric | {"color"}
