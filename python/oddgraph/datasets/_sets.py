"""Where each data set is, who made it, and how to read it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from .._events.series import GraphSeries
from .._graph.files.reading import read_graph
from .._graph.graph import Graph
from .._util.arrays import Array
from .._util.errors import optional
from .._util.files import FilePath
from ._cache import Cache, Source

_GITHUB = "https://raw.githubusercontent.com"
_PAICAN = f"{_GITHUB}/abojchevski/paican/8032dd63572ec3a5c8f6ad59d230f334e4dee5a0/data"
_PAICAN_CREDIT = "Bojchevski and Günnemann, Bayesian Robust Attributed Graph Clustering, AAAI 2018"

SOURCES = {
    "enron": Source(
        f"{_GITHUB}/igraph/igraphdata/289b9c7bad9681c2789458b7be4a501820073c88/data",
        {"enron.rda": "68df616583a009c323131574c833f615443756087dda9a97e27a0ad8d658fd5a"},
        "Priebe, Conroy, Marchette and Park, Scan Statistics on Enron Graphs, 2005; "
        "through Gábor Csárdi's igraphdata",
    ),
    "parliament": Source(
        _PAICAN,
        {
            "parliament/A.mtx": "06331b8d2cf72704b69b30dfd250870114c680a803421afbcd1532f738524094",
            "parliament/X.mtx": "c4298d1c687b8a3b5e20c17048c3484467662e35954819f43232f10e72fb9768",
            "parliament/z.npy": "77c431d5668e8f9965dfeb36d42b5b0e0fa366bfa90b15a9754e75a56c13f6fb",
        },
        _PAICAN_CREDIT,
    ),
    "cora": Source(
        _PAICAN,
        {
            "cora/A.mtx": "d046bf55640ae73d2caad93a236053332c0335306c33ce5b2fe6ec8e0227cac7",
            "cora/X.mtx": "55778037218009753d46942bed4362af9d4ff355a286b878523b72a007924a02",
            "cora/z.npy": "678581a12047fa3b882e16638a9f41580017a85de2b0d554aa11360c956fad02",
        },
        f"Sen et al. 2008; as prepared for {_PAICAN_CREDIT}",
    ),
}


@dataclass(frozen=True, eq=False)
class GraphData:
    graph: Graph
    """Undirected, with a bag of attributes."""
    community: Array = field(repr=False)
    """The authors' class of each of ``graph.nodes``. It is no label of anomalies."""
    credit: str


@dataclass(frozen=True, eq=False)
class EventData:
    events: dict[str, Array] = field(repr=False)
    """Every row: ``source``, ``target``, ``time`` in UTC, ``field`` (to, cc, bcc) and ``topic``."""
    people: dict[str, Array] = field(repr=False)
    """The columns ``id``, ``name`` and ``note``."""
    credit: str

    @cached_property
    def series(self) -> GraphSeries:
        """The 189 weeks of the papers, which leave out the rows wrongly dated 1979."""
        return GraphSeries(self.events, window="1w", origin="1998-11-12")


def enron(
    *, folder: FilePath | None = None, mirror: str | None = None, progress: bool | None = None
) -> EventData:
    """125,409 mails among 184 addresses at Enron. The first call spends about 15 s converting.

    Parameters
    ----------
    folder
        The cache. By default ``ODDGRAPH_CACHE``, or else ``oddgraph`` in the user's cache folder.
    mirror
        An address to download from instead of GitHub. The checksums still apply.
    progress
        Whether to draw a progress bar for a download. By default, only on a terminal.
    """
    source = SOURCES["enron"]
    arrays = Cache(folder, mirror, progress).converted(source, "enron.rda", _enron_arrays)
    ends = {end: arrays["id"][arrays[end]] for end in ("source", "target")}
    events = ends | {name: arrays[name] for name in ("time", "field", "topic")}
    return EventData(events, {name: arrays[name] for name in ("id", "name", "note")}, source.credit)


def _enron_arrays(path: Path) -> dict[str, Array]:
    # An igraph object is a list: its edges come third and fourth, and its attributes ninth.
    graph = optional("rdata").read_rda(path, constructor_dict={"igraph": lambda parts, _: parts})
    tails, heads, (_, _, people, mails) = (graph["enron"][place] for place in (2, 3, 8))
    return {
        "source": tails.astype(np.int32),
        "target": heads.astype(np.int32),
        "time": mails["Time"].astype("M8[s]"),
        "field": mails["Reciptype"],
        "topic": mails["Topic"],
        "id": people["Email"],
        "name": np.where(people["Name"] == "NA", "", people["Name"]),
        "note": np.where(people["Note"] == "NA", "", people["Note"]),
    }


def parliament(
    *, folder: FilePath | None = None, mirror: str | None = None, progress: bool | None = None
) -> GraphData:
    """451 members of a parliament, with one of 108 values each. Options are as in `enron`."""
    return _attributed_graph("parliament", Cache(folder, mirror, progress))


def cora(
    *, folder: FilePath | None = None, mirror: str | None = None, progress: bool | None = None
) -> GraphData:
    """2,708 papers, their citations and their words. Options are as in `enron`."""
    return _attributed_graph("cora", Cache(folder, mirror, progress))


def _attributed_graph(name: str, cache: Cache) -> GraphData:
    source = SOURCES[name]
    links, attributes, classes = (cache.file(source, file) for file in source.sha256)
    graph = read_graph(links, attributes, directed=False, weight=False)
    return GraphData(graph, np.load(classes, allow_pickle=False).astype(np.int64), source.credit)
