from . import datasets, reference, simulate, theory
from . import estimators as estimators
from . import plot as plot
from ._events.log import EventLog
from ._events.reading import read_events, read_series
from ._events.series import GraphSeries
from ._graph.files.reading import read_graph
from ._graph.graph import Graph, as_graph
from ._methods.communities.explanation import (
    CommunitySummary,
    Explanation,
    ExtremeValue,
    Mismatch,
    TypicalValue,
)
from ._methods.detect.method import detect, detect_many
from ._methods.detect.result import DetectResult
from ._methods.mixedad.method import mixedad
from ._methods.mixedad.result import MixedADResult
from ._methods.scan.method import scan
from ._methods.scan.monitor import Monitor
from ._methods.scan.result import Incident, ScanResult
from ._methods.scan.suspects import Edge, Suspect
from ._methods.scan_statistic.method import locality, scan_statistic
from ._methods.scan_statistic.result import ScanStatisticResult
from ._table.schema import Schema
from ._util.errors import InputError

__version__: str
__all__ = [
    "CommunitySummary",
    "DetectResult",
    "Edge",
    "EventLog",
    "Explanation",
    "ExtremeValue",
    "Graph",
    "GraphSeries",
    "Incident",
    "InputError",
    "Mismatch",
    "MixedADResult",
    "Monitor",
    "ScanResult",
    "ScanStatisticResult",
    "Schema",
    "Suspect",
    "TypicalValue",
    "as_graph",
    "datasets",
    "detect",
    "detect_many",
    "locality",
    "mixedad",
    "read_events",
    "read_graph",
    "read_series",
    "reference",
    "scan",
    "scan_statistic",
    "simulate",
    "theory",
]
