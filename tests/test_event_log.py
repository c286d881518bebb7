import json
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import oddgraph as og
from oddgraph.estimators import Detector
from traffic_logs import assert_same, chatter, table

PAYMENTS = {
    "ref": ["p1", "p2", "p3", "p4"],
    "payer": ["bo", "ann", "ann", "cy"],
    "payee": ["cy", "bo", "bo", "cy"],
    "date": ["15/01/2024", "13/01/2024", "13/01/2024", "14/01/2024"],
    "amount": ["1.200,5", "50", "25", "7"],
    "memo": ["two\nlines", None, "a, b", "self"],
}
LOG = table(chatter(3), "n{}".format)


def as_lists(rows):
    return pa.table(rows).select(list(PAYMENTS)).to_pydict()


def test_single_events_stay_in_the_order_of_their_rows():
    log = og.EventLog(PAYMENTS, tz="Asia/Tokyo")
    assert (log.sources.tolist(), log.targets.tolist()) == (PAYMENTS["payer"], PAYMENTS["payee"])
    assert (len(log), log.weights.tolist()) == (4, [1200.5, 50, 25, 7])
    assert log.times[:2].tolist() == [datetime(2024, 1, 14, 15), datetime(2024, 1, 12, 15)]
    roles = {"source": "payer", "target": "payee", "weight": "amount", "time": "date"}
    assert log.schema.columns == roles
    assert (log.schema.date_orders, log.schema.weight_marks) == (("day",), (",",))
    assert log.summary().startswith("4 directed events, 3 ids, from 2024-01-13 to 2024-01-15\n")


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_rows_come_back_as_they_were_given(kind):
    rows = og.EventLog(kind(PAYMENTS), weights=[1, 2, 3, 4]).rows([2, 0, 2])
    assert isinstance(rows, type(kind(PAYMENTS)))
    expected = {name: [cells[2], cells[0], cells[2]] for name, cells in PAYMENTS.items()}
    assert as_lists(rows) == expected


@pytest.mark.parametrize("name", ["log.csv", "log.parquet", "log.jsonl"])
def test_a_file_s_rows_count_from_below_its_header(name, write):
    frame = pl.DataFrame(PAYMENTS)
    path = write(name, "Payments\n\n" + frame.write_csv().replace("\np3", "\n\np3"))
    if name != "log.csv":
        (frame.write_parquet if name == "log.parquet" else frame.write_ndjson)(path)
    log = pickle.loads(pickle.dumps(og.read_events(path)))
    assert list(log.rows(0)) == list(PAYMENTS)
    assert as_lists(log.rows(range(4))) == PAYMENTS
    assert as_lists(log.rows([])) == {name: [] for name in PAYMENTS}
    assert "source is 'payer', target is 'payee', weight is 'amount'" in log.summary()
    with pytest.raises(og.InputError, match="is an input"):
        og.detect(log).write(path)


def test_later_changes_to_the_input_do_not_show():
    arrays, frame = {name: np.array(cells) for name, cells in LOG.items()}, pd.DataFrame(LOG)
    logs = og.EventLog(arrays), og.EventLog(frame)
    arrays["time"][:] = arrays["weight"][:] = frame.loc[:, ["time", "weight"]] = 0
    for log in logs:
        assert log.times.tolist() == list(log.rows(range(len(log)))["time"]) == LOG["time"]
        assert log.weights.tolist() == LOG["weight"]


@pytest.mark.parametrize("shape", [{}, {"directed": False}, {"bipartite": True}])
def test_what_takes_a_graph_or_a_series_takes_a_log(shape):
    log, shape = og.EventLog(LOG, **shape), {"directed": True} | shape
    graph, series = og.Graph(LOG, **shape), og.GraphSeries(LOG, **shape)
    for own in log.graph(), og.Graph(log), og.as_graph(log):
        assert (repr(own), own.weights.tolist()) == (repr(graph), graph.weights.tolist())
    for method, plain in [
        *((method, graph) for method in (og.detect, og.reference.detect)),
        *((method, series) for method in (og.scan, og.scan_statistic)),
        (lambda given: og.detect_many([given])[0], graph),
        (lambda given: Detector().fit(given).result_, graph),
        (lambda given: og.scan(og.simulate.plant_events(given, size=4).series), series),
    ]:
        assert method(log).to_polars().equals(method(plain).to_polars())
    assert og.locality(log, count_in=log).tolist() == og.locality(graph).tolist()
    expected = og.scan(og.GraphSeries(LOG, window=10, by="topic", **shape))
    assert_same([og.scan(log.series(10, by="topic"))], expected)


def test_a_log_takes_attributes_and_other_weights():
    log = og.EventLog(PAYMENTS)
    graph = log.graph({"id": ["ann", "bo", "cy"], "city": ["Oslo"] * 3}, weights=False)
    assert (graph.weights.tolist(), og.mixedad(graph).nodes.tolist()) == (
        [2, 1],
        ["ann", "bo", "cy"],
    )
    assert [own.weights.sum() for own in log.series("1d", weights=False)] == [2, 0, 1]
    assert str(log.series("1d", tz="Asia/Tokyo").start[0]).startswith("2024-01-12T15")


def test_times_are_optional(write):
    lines = [json.dumps({"from": "a", "to": "b", "time": "noon"})]
    path = write("log.jsonl", "\n".join(lines))
    for log in og.EventLog({"from": ["a"], "to": ["b"]}), og.read_events(path, time=False):
        assert (log.times, log.weights, log.graph().n_edges) == (None, None, 1)
        with pytest.raises(og.InputError, match=r"no time column|times were left out"):
            og.scan(log)


def test_bad_arguments_say_what_is_wrong():
    log = og.EventLog(PAYMENTS)
    for call, message in [
        (lambda: log.rows([4]), "no row 4; they run from 0 to 3"),
        (lambda: log.rows([-1]), "no row -1"),
        (lambda: log.rows([True]), "whole numbers"),
        (lambda: log.series(source="payee"), "both the source and the target"),
        (lambda: log.series(day_first=False), "settled as day first"),
        (lambda: og.EventLog("log.csv"), "read_events"),
        (lambda: og.EventLog(PAYMENTS, time="when"), "no column 'when'"),
        (lambda: og.EventLog(PAYMENTS, weights="memo"), "row 0: column 'memo' has"),
    ]:
        with pytest.raises(og.InputError, match=message):
            call()
    with pytest.raises(TypeError, match="no option 'windw'"):
        log.series(windw="1d")


def test_the_user_s_own_columns_and_index_are_left_alone():
    frame = pd.DataFrame(PAYMENTS | {"weights": list("abcd")}, index=[0, "x", 2, 3])
    for given in frame, frame.to_dict("list"):
        assert list(og.EventLog(given, weights=[4] * 4).rows([1])["weights"]) == ["b"]


def test_choosing_the_date_leaves_out_the_time_of_day():
    log = og.EventLog({"from": [1], "to": [2], "date": ["2024-01-13"], "time": ["10:00"]})
    starts = [str(log.series("1h", **chosen).start[0])[11:16] for chosen in ({}, {"time": "date"})]
    assert starts == ["10:00", "00:00"]
