"""Pajek's networks. networkx would misread lists, mixed sections and vertices without labels."""

import html
import math
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from ..._io.data_file import DataFile, with_line_feeds
from ..._util.errors import InputError
from ..attributes.fields import is_float
from .records import Link, Record, Records, is_directed

# A word, a quoted text, or the times at which something is present, such as [1-5, 9].
_WORD = re.compile(r'"([^"]*)"|(\[[\d\s,*-]*]|\S+)')
_TIMES = re.compile(r"\[[\d\s,*-]*]")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_DRAWING: tuple[str, ...] = ("x", "y", "z", "shape", "s_size", "size", "x_fact", "y_fact", "phi")
_DRAWING += ("r", "q", "ic", "bc", "bw", "lc", "la", "lr", "lphi", "fos", "font", "sh")
_LINKS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")
# Vertices need no lines, so a few bytes could ask for all the memory there is.
_MOST_UNLISTED = 1_000_000


class _Line(NamedTuple):
    place: str
    words: list[str]

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.place}: {problem}")


def read_pajek(file: DataFile) -> Records:
    text = with_line_feeds(file.in_utf8().content or b"").decode()
    sections = _sections(text, file.origin)
    if sections and sections[0].name == "*network":
        del sections[0]
    if not sections or sections[0].name != "*vertices":
        file.fail("a Pajek network starts with *Vertices; export it again")
    count, sources = _sizes(sections[0].head, len(text))
    vertices = _vertices(sections[0].lines, count, sources)
    numbers, links, has_matrix = list(vertices), list[Link](), False
    for name, head, lines in sections[1:]:
        if name not in _LINKS:
            head.fail(f"{head.words[0]} is not read; save one network alone, as a .net file")
        if name == "*matrix":
            has_matrix = True
            links += _matrix(head, lines, numbers[: sources or count], numbers[sources:])
        else:
            links += (link for line in lines for link in _links(line, name, vertices))
    return Records(
        ["Pajek"],
        list(vertices.items()),
        links,
        has_matrix or is_directed(links, by_default=False),
        bipartite=sources > 0,
        id_attributes=["label"],
        drawing=_DRAWING,
    )


class _Section(NamedTuple):
    name: str
    head: _Line
    lines: list[_Line]


def _sections(text: str, origin: str) -> list[_Section]:
    sections: list[_Section] = []
    for row, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content.startswith("%"):
            continue
        line = _Line(f"{origin}, row {row}", list(map("".join, _WORD.findall(content))))
        if content.startswith("*"):
            sections.append(_Section(line.words[0].lower(), line, []))
        elif sections:
            sections[-1].lines.append(line)
    return sections


def _sizes(head: _Line, length: int) -> tuple[int, int]:
    """The number of vertices, and how many of them form the first of two modes, or 0."""
    sizes = [int(word) for word in head.words[1:3] if word.isdecimal() and len(word) < 20]
    if not sizes or sizes[-1] > sizes[0]:
        head.fail("write the number of vertices, and then perhaps that of the first mode")
    if sizes[0] > max(_MOST_UNLISTED, length):
        head.fail(f"it promises {sizes[0]:,} vertices, too many for its size; list them")
    return sizes[0], sizes[1] if len(sizes) > 1 else 0


def _vertices(lines: list[_Line], count: int, sources: int) -> dict[str, Record]:
    listed: dict[str, Record] = {}
    for line in lines:
        if (number := _number(line.words[0])) in listed:
            line.fail(f"vertex {number} is listed twice; keep one of its rows")
        listed[number] = _vertex(line.words[1:])
    numbers = list(map(str, range(1, count + 1)))
    if strays := listed.keys() - numbers:
        # networkx writes an attribute `id` as the number, whatever it is.
        if len(listed) != count:
            stray = next(line for line in lines if _number(line.words[0]) in strays)
            stray.fail(f"vertices are numbered from 1 to {count:,}; correct this or that count")
        numbers = list(listed)
    vertices = {number: listed.get(number, {}) for number in numbers}
    has_labels = any("label" in data for data in listed.values())
    for place, (number, data) in enumerate(vertices.items()):
        data |= {"label": data.get("label") or number} if has_labels else {}
        data |= {"bipartite": int(place >= sources)} if sources else {}
    return vertices


def _number(word: str) -> str:
    return word.lstrip("0") or word


def _vertex(words: list[str]) -> Record:
    """A label, coordinates, a shape, and pairs of a name and a value. Any may be left out."""
    if not words:
        return {}
    # igraph writes a quote as &#34;.
    data: Record = {"label": re.sub(r"&#\d{1,7};", lambda own: html.unescape(own[0]), words[0])}
    rest = [word for word in words[1:] if not _TIMES.fullmatch(word)]
    for axis in "xyz":
        if rest and is_float(rest[0]):
            data[axis] = float(rest.pop(0))
    if rest and (rest[0].lower() in _SHAPES or len(rest) % 2):
        data["shape"] = rest.pop(0)
    return dict(zip(rest[::2], rest[1::2], strict=False)) | data


def _links(line: _Line, section: str, vertices: dict[str, Record]) -> list[Link]:
    # A row may start with the number of its relation, as in "2: 5 7".
    words = line.words[line.words[0].endswith(":") :]
    is_list, data = section.endswith("list"), {}
    ends = list(map(_number, words if is_list else words[:2]))
    if len(ends) < (1 if is_list else 2):
        line.fail("an edge needs two vertices; if the file is cut short, copy it again")
    for end in (end for end in ends if end not in vertices):
        line.fail(f"there is no vertex {end!r}; write the number of one under *Vertices")
    # What follows the ends may also be a word on how to draw the edge, or its times.
    if not is_list and len(words) > 2 and (is_float(words[2]) or not _is_option(words[2])):
        data = {"weight": _weight(line, words[2])}
    return [Link(ends[0], end, data, section.startswith("*edges")) for end in ends[1:]]


def _is_option(word: str) -> bool:
    return word.isidentifier() or bool(_TIMES.fullmatch(word))


def _weight(line: _Line, word: str) -> float | None:
    """igraph writes NaN for an edge without one."""
    if not is_float(word):
        line.fail(f"{word!r} is no weight; write a number, such as 1.5")
    return None if math.isnan(weight := float(word)) else weight


def _matrix(head: _Line, lines: list[_Line], rows: list[str], columns: list[str]) -> Iterator[Link]:
    cells = [_weight(line, word) for line in lines for word in line.words]
    if len(cells) != len(rows) * len(columns):
        head.fail(f"the matrix needs {len(rows):,} rows of {len(columns):,} cells; export it again")
    places = (divmod(place, len(columns)) for place, cell in enumerate(cells) if cell != 0)
    weights = {(row, column): cells[row * len(columns) + column] for row, column in places}
    # A symmetric matrix lists each undirected edge twice.
    is_symmetric = rows == columns and all(
        weights.get((j, i), 0) == own for (i, j), own in weights.items()
    )
    for (row, column), weight in weights.items():
        if not is_symmetric or row <= column:
            yield Link(rows[row], columns[column], {"weight": weight}, is_symmetric)
