"""Counts of the rows that were left out or read in a way that the user should know of."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from .._util.words import counted

# The noun that is counted, and what is said of it.
_WORDING = {
    "no end": ("row", "without a source or a target left out"),
    "bad": ("bad row", "skipped"),
    "no amount": ("missing amount", "counted as 0"),
    "list": ("row", "with a list of ids split into an event for each"),
    "in order": ("event", "in the hour that the clocks repeated placed by the order of the rows"),
    "shared": (
        "event",
        "in the hour that the clocks repeated shared evenly between its two passes, "
        "since the rows are not in order of time",
    ),
}


class Tally(NamedTuple):
    size: int
    first: str
    """Where the first is."""
    amount: float = 0


Tallies: TypeAlias = Mapping[str, Tally]


def added(earlier: Tallies, later: Tallies) -> dict[str, Tally]:
    both = {
        kind: Tally(own.size + later[kind].size, own.first, own.amount + later[kind].amount)
        for kind, own in earlier.items()
        if kind in later
    }
    return {**earlier, **later, **both}


def in_words(tallies: Tallies) -> list[str]:
    def clause(noun: str, fate: str, tally: Tally) -> str:
        amount = f", with an amount of {round(tally.amount, 6):,.15g}" * bool(tally.amount)
        return f"{counted(tally.size, noun)} {fate}{amount} (first: {tally.first})"

    return [clause(*words, tallies[kind]) for kind, words in _WORDING.items() if kind in tallies]
