"""Small pieces of English for messages and summaries."""

from collections.abc import Collection
from itertools import islice

MOST_LISTED = 6


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some(values: Collection[object], most: int = 3) -> str:
    """The first few values, quoted."""
    return ", ".join(map(repr, islice(values, most))) + (", ..." if len(values) > most else "")


def describe_cleaning(loops: int, repeats: int, noun: str) -> list[str]:
    notes = {
        f"{counted(loops, 'self-loop')} dropped": loops,
        f"{counted(repeats, f'repeated {noun}')} merged": repeats,
    }
    return [note for note, count in notes.items() if count]


def attribute_name(attribute: object) -> str:
    return f"column {attribute}" if isinstance(attribute, int) else str(attribute)


def node_name(node: object) -> str:
    return ":".join(map(str, node)) if isinstance(node, tuple) else str(node)


def listed(items: list[str], most: int = MOST_LISTED) -> str:
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def rounded(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
