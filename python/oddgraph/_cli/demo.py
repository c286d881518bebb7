"""Writes generated files, analyses them as a user would, and compares with the truth."""

import shlex
import tempfile
from pathlib import Path

import numpy as np

from .. import simulate
from .._events.reading import read_series
from .._graph.files.reading import read_graph
from .._io.writing import write_table
from .._methods.communities.phrases import KIND_NAMES
from .._methods.detect.method import detect
from .._methods.mixedad.method import mixedad
from .._methods.scan.method import scan
from .._methods.scan_statistic.method import scan_statistic
from .._table.times import window_names
from .._util.arrays import Array, objects
from .._util.errors import InputError
from .._util.words import wrapped

_ATTRIBUTES = (
    *("bank", "browser", "carrier", "city", "club", "course", "device", "employer", "forum"),
    *("game", "gym", "hobby", "insurer", "job", "language", "music", "newspaper", "podcast"),
    *("school", "shop", "sport", "station", "team", "union"),
)
_NOISE = 0.05
_FIRST_DAY = np.datetime64("2025-01-01", "us")


def run_demo(folder: Path | None, seed: int) -> list[str]:
    folder = folder or Path(tempfile.mkdtemp(prefix="oddgraph-demo-"))
    edges, nodes, events = (folder / name for name in ("edges.csv", "nodes.csv", "events.csv"))
    for file in edges, nodes, events:
        if file.exists():
            raise InputError(f"{file} exists already; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}") from None
    return [
        *_attributed_demo(edges, nodes, seed),
        "",
        *_events_demo(events, seed),
        "",
        "Run the same analyses yourself; --report needs matplotlib and jinja2:",
        f"  cd {shlex.quote(str(folder))}",
        f"  oddgraph detect {edges.name} --nodes {nodes.name} --report nodes.html",
        f"  oddgraph mixedad {edges.name} --nodes {nodes.name}",
        f"  oddgraph scan {events.name} --report events.html",
        f"  oddgraph scan-statistic {events.name} --window 1d",
    ]


def _named(prefix: str, numbers: Array) -> Array:
    return objects([f"{prefix}{number}" for number in numbers.tolist()])


def _write_graph(edges: Path, nodes: Path, seed: int) -> Array:
    """Returns the kind that was planted at each node."""
    planted = simulate.attributed_graph(
        1000, columns=len(_ATTRIBUTES), anomalies=0.024, noise=_NOISE, seed=seed
    )
    kind, rng = planted.kind.astype(object), np.random.default_rng(seed)
    ring, spenders = np.split(rng.permutation(np.flatnonzero(kind == "normal"))[:14], [10])
    kind[ring], kind[spenders] = "dense", "extreme"
    links = np.vstack([planted.edges, ring[np.column_stack(np.triu_indices(len(ring), 1))]])
    spend = np.round(rng.gamma(4, 20, len(kind)) + 20_000 * (kind == "extreme"), 2)

    people = _named("user", np.arange(len(kind)))
    write_table({"source": people[links[:, 0]], "target": people[links[:, 1]]}, edges)
    cells = zip(_ATTRIBUTES, planted.attributes.T, strict=True)
    named = {name: _named(name[0].upper(), codes) for name, codes in cells}
    write_table({"id": people, **named, "spend": spend}, nodes)
    return kind


def _attributed_demo(edges: Path, nodes: Path, seed: int) -> list[str]:
    truth = _write_graph(edges, nodes, seed)
    graph = read_graph(edges, nodes)
    result, published, contents = detect(graph), mixedad(graph), graph.summary().splitlines()[0]
    lines = [
        "Which nodes are odd? (detect)",
        *wrapped(f"{contents}. {_NOISE:.0%} of the usual values are wrong.", "  "),
        "",
        f"  {'':<8}{'planted':>8}{'found':>8}{'correct':>9}",
    ]
    for kind in KIND_NAMES:
        planted, found = truth == kind, result.kind == kind
        lines.append(f"  {kind:<8}{planted.sum():>8}{found.sum():>8}{(planted & found).sum():>9}")
    flags = truth[published.is_anomaly]
    planted_flags = np.count_nonzero(flags != "normal")
    lines += ["", f"  MixedAD as published flags {len(flags)} nodes; {planted_flags} were planted."]
    for kind, name in KIND_NAMES.items():
        if (found := result.kind == kind).any():
            why = result.explain(result.nodes[np.argmax(result.score * found)])
            lines += ["", f"  {kind}, {name}", *wrapped(why.reason, f"    {why.node}: ")]
    return lines


def _events_demo(events: Path, seed: int) -> list[str]:
    planted = simulate.event_log(seed=seed)
    ends = {end: _named("user", planted.events[end]) for end in ("source", "target")}
    write_table(ends | {"time": _FIRST_DAY + planted.events["time"].astype("m8[D]")}, events)

    series = read_series(events, window="1d")
    result, published = scan(series), scan_statistic(series)
    [planted_day] = window_names(series.start[[planted.window]], result.zone)
    group = ", ".join(_named("user", planted.group))
    lines = [
        "When did something odd happen, and around whom? (scan)",
        *wrapped(f"{series.summary().splitlines()[0]}.", "  "),
        "",
        *wrapped(f"{planted_day}, chatter among {group}", "  planted  "),
    ]
    for incident in result.incidents:
        [day] = window_names(series.start[incident.windows[:1]], result.zone)
        suspects = ", ".join(map(str, incident.nodes))
        lines += wrapped(f"{day}, p = {incident.p_value:.2g}, around {suspects}", "  alert    ")
        lines += wrapped(incident.reason, " " * 11)
    [best] = published.top(1)
    [day] = window_names(series.start[[best]], result.zone)
    peak = f"The scan statistic as published peaks on {day}, around {published.node[best]}."
    return [*lines, "", *wrapped(peak, "  ")]
