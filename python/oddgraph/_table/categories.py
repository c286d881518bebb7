"""Categories, which are the same in any letter case where they are plain words."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from .._util.arrays import Array, Codes
from .ids import respelled

_WORDS = re.compile(r"[^\W\d_]+([ '&.,_-]+[^\W\d_]+)*\.?")


def folded(category: Any) -> Any:
    """What all its spellings have in common."""
    return category.casefold() if type(category) is str and _WORDS.fullmatch(category) else category


def in_one_spelling(labels: Array, codes: Codes, preferred: Collection[str] = ()) -> list[Any]:
    """Tidy, and plain words in the commonest of their letter cases."""
    cells: list[Any] = labels.tolist()
    for position, text in respelled(labels).items():
        cells[position] = text
    texts = [cell for cell in cells if type(cell) is str]
    if len(set(map(str.casefold, texts))) == len(texts):
        return cells
    counts = Counter[str]()
    for cell, count in zip(
        cells, np.bincount(codes[codes < len(cells)], minlength=len(cells)).tolist(), strict=True
    ):
        if type(cell) is str and _WORDS.fullmatch(cell):
            counts[cell] += count + len(codes) * (cell in preferred)
    commonest = {
        cell.casefold(): cell for cell in sorted(counts, key=lambda c: (counts[c], c.istitle(), c))
    }
    return [commonest[cell.casefold()] if cell in counts else cell for cell in cells]
