from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._util.arrays import Codes, Floats

__all__ = [
    "FORMULA_STARTS",
    "MAX_EDGES",
    "MAX_NODES",
    "MAX_WEIGHT",
    "MAX_WINDOWS",
    "MEASURES",
    "PAIR_MEMORY",
    "VERSION",
    "Alert",
    "Attributes",
    "BadLine",
    "Cells",
    "Digest",
    "Engine",
    "Graph",
    "Series",
    "against_earlier",
    "block_edges",
    "detect",
    "factorize_integers",
    "factorize_text",
    "first_rows",
    "keys_of",
    "keys_within",
    "locality",
    "measure_history",
    "mixedad",
    "read_delimited",
    "replicate_statistics",
    "scan_statistic",
]

# The core reads these by attribute: `threads` and `progress` of a job, and the fields of the
# structs that derive `FromPyObject` in rust/bindings. Those that derive `IntoPyObject` are dicts.
_Job: TypeAlias = object
_Settings: TypeAlias = object
_Run: TypeAlias = object
_Fields: TypeAlias = dict[str, Any]
_Rows: TypeAlias = tuple[Codes, Codes, Floats | None]
_Longs: TypeAlias = NDArray[np.uint64]
_MarkedEdges: TypeAlias = tuple[tuple[Codes, Codes, Floats], NDArray[np.bool_]]

VERSION: str
FORMULA_STARTS: list[str]
MAX_EDGES: int
MAX_NODES: int
MAX_WEIGHT: float
MAX_WINDOWS: int
MEASURES: list[str]
PAIR_MEMORY: int

class BadLine(ValueError): ...

@final
class Cells:
    def __new__(cls, cells: Sequence[str]) -> Cells: ...
    @staticmethod
    def from_arrow(table: object, job: _Job) -> Cells: ...
    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> str: ...
    def to_list(self) -> list[str]: ...
    def head(self, count: int) -> Cells: ...
    def take(self, rows: Codes) -> Cells: ...
    def joined(self, other: Cells) -> Cells: ...
    def numbers(
        self, decimal_comma: bool, blanks: Sequence[str], job: _Job
    ) -> tuple[Floats, NDArray[np.uint8]]: ...
    def dates(self, first: str, job: _Job) -> tuple[NDArray[np.int64], NDArray[np.uint8]]: ...

@final
class Graph:
    def __new__(cls, nodes: int, directed: bool, rows: _Rows, job: _Job) -> Graph: ...
    @property
    def loops(self) -> int: ...
    @property
    def repeats(self) -> int: ...
    @property
    def edge_count(self) -> int: ...
    def edges(self) -> tuple[Codes, Codes, Floats]: ...

@final
class Attributes:
    def __new__(
        cls, nodes: int, fields: Sequence[tuple[int, Codes, Codes | None]], job: _Job
    ) -> Attributes: ...
    def select(self, nodes: Codes, job: _Job) -> Attributes: ...
    def tokens_of(self, nodes: Codes, job: _Job) -> tuple[Codes, Codes]: ...

@final
class Series:
    def __new__(
        cls, nodes: int, directed: bool, rows: _Rows, window_of: Codes, windows: int, job: _Job
    ) -> Series: ...
    @property
    def loops(self) -> int: ...
    @property
    def repeats(self) -> int: ...
    def sizes(self) -> NDArray[np.int64]: ...
    def part(self, first: int, stop: int) -> Series: ...
    def totals(self) -> tuple[int, int]: ...
    def edges(self, window: int) -> tuple[Codes, Codes, Floats]: ...

@final
class Alert:
    @property
    def position(self) -> int: ...
    @property
    def incident(self) -> int: ...
    @property
    def suspects(self) -> list[_Fields]: ...
    @property
    def edges(self) -> _MarkedEdges: ...

@final
class Engine:
    def __new__(cls, saved: bytes | None = None) -> Engine: ...
    def to_bytes(self) -> bytes: ...
    @staticmethod
    def midstream() -> Engine: ...
    @property
    def is_settled(self) -> bool: ...
    def judge(self, series: Series, run: _Run, job: _Job) -> _Fields: ...
    def remember(self, series: Series, run: _Run, job: _Job) -> tuple[int, _MarkedEdges | None]: ...
    def digest(self, series: Series, run: _Run, job: _Job) -> Digest: ...
    def judge_digest(self, digest: Digest, run: _Run, job: _Job) -> _Fields: ...

@final
class Digest: ...

def against_earlier(maxima: Floats, ell: int, job: _Job) -> Floats: ...
def keys_of(ids: Sequence[object]) -> _Longs: ...
def keys_within(parts: _Longs, keys: _Longs) -> _Longs: ...
def factorize_integers(
    columns: Sequence[NDArray[np.int64]], job: _Job
) -> tuple[NDArray[np.int64], list[Codes]]: ...
def factorize_text(columns: Sequence[Cells], job: _Job) -> tuple[Cells, list[Codes]]: ...
def first_rows(text: str, delimiter: str, most: int) -> list[tuple[int, int, list[str]]]: ...
def read_delimited(
    blocks: Iterator[bytes],
    *,
    delimiter: str,
    comment: str | None,
    width: int,
    header: Sequence[str],
    ids: Sequence[int],
    texts: Sequence[int],
    job: _Job,
) -> _Fields: ...
def mixedad(graph: Graph, attributes: Attributes, settings: _Settings, job: _Job) -> _Fields: ...
def detect(
    graph: Graph,
    attributes: Attributes,
    amounts: Sequence[tuple[str, Floats]],
    second_side: int | None,
    threshold: float,
    job: _Job,
) -> _Fields: ...
def locality(
    graph: Graph, counted: Graph, sources: Codes | None, settings: _Settings, job: _Job
) -> Floats: ...
def scan_statistic(series: Series, settings: _Settings, job: _Job) -> _Fields: ...
def measure_history(series: Series, node: int, job: _Job) -> dict[str, Floats]: ...
def block_edges(
    sizes: Sequence[int], chances: Sequence[float], first: int, stop: int, seed: int, job: _Job
) -> tuple[Codes, Codes, Codes]: ...
def replicate_statistics(
    sizes: Sequence[int],
    null: Sequence[float],
    alternative: Sequence[float],
    settings: _Settings,
    first: int,
    stop: int,
    seed: int,
    job: _Job,
) -> Floats: ...
