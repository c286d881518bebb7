"""The names by which columns usually go."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

# In order of preference.
_ENDS = [
    *(("source", "target"), ("src", "dst"), ("from", "to"), ("sender", "recipient")),
    *(("sender", "receiver"), ("source", "destination"), ("src", "dest"), ("payer", "payee")),
    *(("caller", "callee"), ("start_id", "end_id"), ("_start", "_end"), ("node1", "node2")),
    *(("node_1", "node_2"), ("id_1", "id_2"), ("fromnodeid", "tonodeid")),
]
_SUFFIXES = ("", "_id", "_node", "_ip", "_account", "_address")
USUAL_NAMES = {
    **{
        role: (*(pair[end] + suffix for suffix in _SUFFIXES for pair in _ENDS), letter)
        for end, (role, letter) in enumerate([("source", "u"), ("target", "v")])
    },
    "time": ("time", "timestamp", "datetime", "date_time", "date", "ts", "created_at"),
    "weight": ("weight", "amount"),
    "side": ("side",),
    "id": ("id", "node", "node_id", "nodeid", "_id"),
}

# As in "personId:ID(Person)" and "age:int".
_NEO4J = re.compile(
    r"([^:]*):(?:(ID|START_ID|END_ID|LABEL|TYPE|IGNORE)(?:\((.*)\))?"
    r"|(?:int|long|float|double|boolean|byte|short|char|string|date|(?:local)?datetime)(?:\[])?)",
    re.IGNORECASE,
)


@lru_cache(4096)
def spelling(name: Hashable) -> str:
    text = str(name).strip()
    if typed := _NEO4J.fullmatch(text):
        text = typed[2] or typed[1]
    return re.sub(r"[ -]", "_", text.lower())


def usual_name(names: Sequence[Hashable], role: str) -> Hashable | None:
    """The first of the role's usual names that is among `names`, in any letter case."""
    by_spelling = {spelling(name): name for name in reversed(names)}
    usual = USUAL_NAMES.get(role, ())
    return next((by_spelling[name] for name in usual if name in by_spelling), None)


def without_neo4j_type(name: str) -> str:
    typed = _NEO4J.fullmatch(name)
    return typed[1] if typed and typed[1] and not typed[2] else name


def neo4j_id_space(name: Hashable) -> str | None:
    typed = _NEO4J.fullmatch(str(name))
    return typed[3] if typed else None
