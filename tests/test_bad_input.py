"""Bad arguments give an InputError that names the cause, and never anything else."""

import tempfile
from contextlib import suppress
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import oddgraph as og
from oddgraph import _core
from oddgraph._methods.scan_statistic.settings import LocalitySettings
from oddgraph._util.jobs import Job

PAIR = [(0, 1)]
GRAPH = og.Graph(PAIR, [[1], [2]])
EVENTS = {"source": [0, 1], "target": [1, 0], "time": [0, 1_600_000_000]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: og.Graph(np.zeros((2, 5), int)), r"shape \(2, 5\); transpose"),
        (lambda: og.Graph([(0, 1), (1, 2, 0.5)]), "row 1: .* not a pair"),
        (lambda: og.Graph(["ab"]), "not a pair"),
        (lambda: og.Graph("edges.csv"), "read_graph"),
        (lambda: og.Graph([(0, None)]), "no event remains"),
        (lambda: og.Graph(np.array([[0, 2.0**60]])), "lost digits"),
        (lambda: og.Graph([(0, 1), (2, 0)], nodes=2), "row 1: column 'source' has 2; .* 0 to 1"),
        (lambda: og.Graph([(0, -1)], np.eye(2)), "has -1; ids here are row numbers"),
        (lambda: og.Graph(PAIR, nodes=10**12), "500,000,000 nodes"),
        (lambda: og.Graph(sp.coo_array((10**12, 10**12))), "500,000,000 nodes"),
        (lambda: og.Graph(sp.eye(2, 3)), "must be square"),
        (lambda: og.Graph(sp.eye(2), nodes=3), "do not fit"),
        (lambda: og.Graph(sp.eye(2), nodes=["a", "a"]), "twice"),
        (lambda: og.Graph(PAIR, weights=[np.inf]), "row 0: .* no larger than"),
        (lambda: og.Graph(PAIR, weights=[1e300]), "a weight must be no larger"),
        (lambda: og.Graph(PAIR, weights=[1, 2]), "2 weights for 1 edge"),
        (lambda: og.Graph(PAIR, np.eye(3), nodes=2), "3 rows of attributes for 2 nodes"),
        (lambda: og.Graph(PAIR, np.zeros((2, 2, 2))), "one row for each node"),
        (lambda: og.Graph(PAIR, [[1, 2], [3]]), "one row for each node"),
        (lambda: og.Graph(PAIR, {"id": [0, 0], "x": [1, 2]}), "node 0 is listed twice.*'x'"),
        (lambda: og.Graph(PAIR, {"id": [0, 0], "x": [[1], [2]]}), "listed twice"),
        (lambda: og.Graph(PAIR, {"id": [0], "x": [1]}, types={"y": "bag"}), "no column 'y'"),
        (lambda: og.Graph(PAIR, {"id": [0], "x": ["a"]}, types="numeric"), "'x' has 'a'"),
        (lambda: og.Graph(pl.LazyFrame(EVENTS)), "collect it first"),
        (lambda: og.Graph([(0, 0)], {"id": [0], "x": [1]}, bipartite=True), "column 'side'"),
        (lambda: og.Graph(PAIR, {"id": [0], "side": ["left"]}, bipartite=True), "'source' or"),
        (lambda: og.GraphSeries.from_graphs([og.Graph(PAIR, bipartite=True)]), "two-sided"),
        (lambda: og.detect(PAIR, prior=1), "prior must be"),
        (lambda: og.detect(PAIR, ignore=["hub"]), "no node 'hub'"),
        (lambda: og.detect(PAIR).describe(0), "no community 0; none was found"),
        (lambda: og.mixedad(PAIR), "needs node attributes"),
        (lambda: og.mixedad(GRAPH, theta=0.5), "theta must be above 0.5"),
        (lambda: og.mixedad(GRAPH, alpha=float("nan")), "alpha must be"),
        (lambda: og.locality(PAIR, k=-1), "k must be a whole number"),
        (lambda: og.locality(PAIR, n_jobs=0), "n_jobs must be"),
        (lambda: og.locality(PAIR, mode="both"), "'out', 'in', 'all'"),
        (lambda: og.locality(PAIR, nodes=[5]), "no node 5"),
        (lambda: og.locality(PAIR, count_in=og.Graph(PAIR, directed=True)), "both directed"),
        (lambda: og.GraphSeries(EVENTS, window=5, origin="2020-01-01"), "needs a window"),
        (lambda: og.GraphSeries(EVENTS, window="1s"), "1,600,000,001 windows"),
        (lambda: og.GraphSeries(EVENTS, window="1M"), "'1mo'"),
        (lambda: og.GraphSeries(EVENTS, window=0), "positive"),
        (lambda: og.GraphSeries(EVENTS, window="1w", origin="2030-01-01"), "before the origin"),
        (lambda: og.GraphSeries(EVENTS, window="1w", origin="May"), "cannot read origin"),
        (lambda: og.GraphSeries(EVENTS, window="1w", tz="Mars"), "unknown time zone"),
        (lambda: og.GraphSeries(EVENTS | {"time": [0, np.nan]}), "row 1: column 'time' is empty"),
        (lambda: og.GraphSeries(EVENTS | {"Date": [5, 7], "time": [0, 1]}), "has both 'Date'"),
        (lambda: og.GraphSeries(EVENTS | {"time": [0]}), "differ in length"),
    ],
)
def test_the_message_names_the_cause(call, message):
    with pytest.raises(og.InputError, match=message):
        call()


JUNK = [
    *(None, True, -1, 0, 2, 2**63, -(2**63), 10**400, 0.5, 1e-320, 1e300, np.nan, np.inf, 1j),
    *("", "x", "1w", "\ud800", b"x", object(), timedelta(0), timedelta.max, np.timedelta64(1, "Y")),
    *([], [[]], [None, None], [0, 1], ["a", 1], [[0, 1], [1, 0]], [[[0]], [[1]]], [{}, {}], {0, 1}),
    *(
        [2**63 - 2, -(2**63) + 2],
        [10**400, 1],
        [1e18, -1e18],
        [1j, 2j],
        [b"a", b"b"],
        ["\ud800", "a"],
    ),
    *({}, {"id": [0, 1]}, {"id": 5}, {"x": "bag"}, {0: [0, 1], "source": [1, 0]}, range(2)),
    *(np.array(3), np.zeros((2, 0)), np.zeros((0, 2)), np.eye(2, dtype=np.float16), np.eye(2) * 1j),
    *(np.array([True, False]), np.array([1, 2], "m8[s]"), np.array([0, 2**62], "M8[D]")),
    *(np.zeros(2, "i4,f8"), np.ma.masked_equal([[0, 1], [1, 2]], 2), np.array([["a", "b"]] * 2)),
    *(
        sp.eye(2),
        sp.csr_array((0, 0)),
        sp.coo_array([1, 0]),
        sp.eye(2, dtype=complex),
        sp.dok_array((2, 20)),
    ),
    *(
        pd.DataFrame(),
        pd.DataFrame([[0, 1]] * 2, columns=["a", "a"]),
        pd.Series([0, 1]),
        pd.NaT,
        pd.NA,
    ),
    *(pd.DataFrame(np.eye(2), index=[[0, 1], [0, 1]]), pl.DataFrame({"a": [{"b": 1}] * 2})),
    *(pl.Series(["a", None]), pl.Series([timedelta(1)] * 2), GRAPH),
]
junk = st.sampled_from(JUNK)


def events_with(time=(0, 1), source=(0, 1), weight=(1, 1), **options):
    events = {"source": source, "target": [1, 0], "time": time, "weight": weight}
    return og.scan_statistic(og.GraphSeries(events, **options), tau=1, ell=0)


def graph_with(edges=PAIR, attributes=((1,), (2,)), **options):
    graph = og.Graph(edges, attributes, **options)
    return og.detect(graph).to_pandas(), og.mixedad(graph).to_pandas()


def monitor_with(time=(0, 1), source=(0, 1), weight=(1, 1), **options):
    monitor = og.Monitor(**options)
    events = {"source": source, "target": [1, 0], "time": time, "weight": weight}
    with tempfile.TemporaryDirectory() as folder:
        monitor.update(events).to_pandas()
        monitor.save(f"{folder}/state")
        monitor = og.Monitor.load(f"{folder}/state")
    return monitor.update(events), monitor.flush()


MONITOR_OPTIONS = "time source weight window origin lateness period ignore clean_until"
CALLS = [
    (monitor_with, f"{MONITOR_OPTIONS} alpha tz directed bipartite by weights"),
    (lambda **k: monitor_with(**{"window": 1} | k), MONITOR_OPTIONS),
    (lambda **k: monitor_with(**{"window": "1mo"} | k), MONITOR_OPTIONS),
    (lambda **k: og.scan([[("u", "v")]] * 40, **k), "alpha ignore"),
    (graph_with, "edges attributes nodes weights directed bipartite missing types"),
    (
        lambda **k: graph_with(**{"attributes": None, "bipartite": True} | k),
        "edges attributes nodes",
    ),
    (lambda graph=GRAPH, **k: og.detect(graph, **k).to_pandas(), "graph prior ignore"),
    (
        lambda x=(1, 2), id=(0, 1), **k: graph_with(PAIR, {"id": id, "x": x}, **k),
        "x id types missing",
    ),
    (events_with, "time source weight window origin tz bipartite by weights"),
    (lambda **k: events_with(**{"window": "1d"} | k), "time origin tz"),
    (lambda graph=GRAPH, **k: og.locality(graph, **k), "graph k mode weighted count_in nodes"),
    (
        lambda **k: og.mixedad(GRAPH, **k),
        "alpha theta gamma merge_overlap min_size n_jobs progress",
    ),
    (lambda series=(PAIR,), **k: og.scan_statistic(series, **k), "series tau ell locality"),
    (lambda node=0, count=1: (r := og.mixedad(GRAPH)).top(count) and r.explain(node), "node count"),
]


@pytest.mark.parametrize(
    ("call", "name"), [(f, name) for f, names in CALLS for name in names.split()]
)
def test_junk_in_one_argument(call, name):
    refused = 0
    for value in JUNK:
        try:
            call(**{name: value})
        except og.InputError:
            refused += 1
    assert refused > 0


@given(st.sampled_from(CALLS), st.data())
def test_junk_in_several_arguments_raises_nothing_else(entry, data):
    call, names = entry
    with suppress(og.InputError):
        call(
            **data.draw(
                st.dictionaries(st.sampled_from(names.split()), junk, min_size=2, max_size=3)
            )
        )


def test_the_core_checks_what_it_is_given():
    job, ids = Job(1, None), np.array([0, 9], np.uint32)
    for call in [
        lambda: _core.Graph(2, True, (ids, ids, None), job),
        lambda: _core.Graph(10, True, (ids, ids[:1], None), job),
        lambda: _core.Attributes(2, [(3, ids, None)], job),
        lambda: _core.Attributes(1, [(10, ids, ids)], job),
        lambda: _core.Series(10, True, (ids, ids, None), ids, 5, job),
        lambda: _core.locality(
            GRAPH._core, GRAPH._core, ids, LocalitySettings(1, "out", False), job
        ),
    ]:
        with pytest.raises(og.InputError):
            call()
