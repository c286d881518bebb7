"""English for messages and summaries, and a user's text made safe to show and made to fit."""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate, islice, takewhile
from unicodedata import east_asian_width

_MOST_LISTED = 6
_WIDTH = 80
# Control codes, halves of surrogate pairs, and marks that reverse the text after them.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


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
    return that_apply(notes)


def that_apply(notes: Mapping[str, object]) -> list[str]:
    return [note for note, count in notes.items() if count]


def attribute_name(attribute: object) -> str:
    return f"column {attribute}" if isinstance(attribute, int) else str(attribute)


def node_name(node: object) -> str:
    return ":".join(map(str, node)) if isinstance(node, tuple) else str(node)


def listed(texts: Iterable[str], most: int = _MOST_LISTED) -> str:
    rest = len(items := list(texts)) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def rounded(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def visible(value: object) -> str:
    """Text in which the characters that a page cannot show are spelled out."""
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], str(value))


def is_wide(character: str) -> bool:
    """Whether it takes the room of two letters, as Chinese does."""
    return east_asian_width(character) in "WF"


def printable(value: object) -> str:
    """Text that cannot move the cursor or recolour a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def wrapped(text: str, lead: str = "") -> list[str]:
    """Lines that fit a terminal, hanging from `lead`."""
    # textwrap counts characters, so a wide one gets a filler, which a line may end just before.
    padded = "".join(c + "\0" * is_wide(c) for c in printable(text))
    lines = textwrap.wrap(
        padded,
        _WIDTH - ("\0" in padded),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )
    return [line.replace("\0", "") for line in lines]


def shortened(value: object, room: int) -> str:
    """Text as wide as `room` letters at most. Ids often differ at the end, so the middle goes."""

    def fitting(characters: str, width: int) -> str:
        widths = accumulate(1 + is_wide(character) for character in characters)
        return characters[: len(list(takewhile(width.__ge__, widths)))]

    text = visible(value)
    if fitting(text, room) == text:
        return text
    return f"{fitting(text, room // 2)}…{fitting(text[::-1], (room - 1) // 2)[::-1]}"
