"""One id for each party, an event for each recipient, and none where an end is missing."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddgraph as og
from logs import command, events_of, read
from test_monitor import stream
from traffic_logs import chatter

ANN, BO = "ann@x.org", "bo@x.org"


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("Ann <Ann@X.org>", [ANN]),
        (f"<{ANN}>", [ANN]),
        (f"Lee, Ann <{ANN}>", [ANN]),
        (f"{ANN} <{ANN}>", [ANN]),
        (f"{BO} <{ANN}>", [ANN]),
        (f"{ANN}##Receive, Deliver;{BO}##Receive", [ANN, BO]),
        (f"{ANN}, {BO}", [ANN, BO]),
        (f"{ANN};{BO};", [ANN, BO]),
        (f"{ANN}\n{BO}", [ANN, BO]),
        (f"{ANN} {BO}", [ANN, BO]),
        (f'"Lee, Ann" <{ANN}>,\n\tBo <{BO}>', [ANN, BO]),
        (f"Lee, Ann <{ANN}>; Ray, Bo <{BO}>", [ANN, BO]),
        (f"['{ANN}', 'Bo <{BO}>']", [ANN, BO]),
        (f'["{ANN}","{BO}"]', [ANN, BO]),
        (f"{ANN}, ANN@x.org", [ANN]),
        ([ANN, "BO@x.org", None], [ANN, BO]),
        (["a", 7], ["a", 7]),
        *((whole, [whole]) for whole in ["Acme, Inc.", f"Acme, {ANN}", "a;b", "Ann", "Ann@CORP"]),
        ("0xAbC1", ["0xabc1"]),
        ("AA:BB:CC:00:11:2F", ["aa:bb:cc:00:11:2f"]),
        ("AA-BB-CC-00-11-2F", ["aa-bb-cc-00-11-2f"]),
        ("AABB.CC00.112F", ["aabb.cc00.112f"]),
        ("2001:DB8::1", ["2001:db8::1"]),
        (" Zoe\u0308\u00a0M ", ["Zoë M"]),
    ],
)
def test_what_a_cell_names(cell, ids):
    log = og.EventLog({"from": ["z"], "to": [cell], "amount": [6]})
    assert events_of(log) == [("z", own, 6 / len(ids)) for own in ids]
    assert log.positions.tolist() == [0] * len(ids)


CELLS = [ANN, "ANN@x.org", f"Bo <{BO}>", f"{ANN}, {BO}", "-", "", "NULL", " c ", "c", "0xA", "0xa"]
MEANS = [[ANN], [ANN], [BO], [ANN, BO], [], [], [], ["c"], ["c"], ["0xa"], ["0xa"]]
KINDS = st.integers(0, len(CELLS) - 1)


@settings(max_examples=settings().max_examples // 4)
@given(st.lists(st.tuples(KINDS, KINDS), max_size=8), st.integers(1, 4))
def test_every_way_in_gives_the_same_events(tmp_path_factory, pairs, size):
    pairs, folder = [*pairs, (0, 2)], tmp_path_factory.mktemp("logs")
    rows = [
        {"from": CELLS[a], "to": CELLS[b], "time": row, "amount": 4.0 * (row + 1)}
        for row, (a, b) in enumerate(pairs)
    ]
    expected = [
        (tail, head, row, 4 * (row + 1) / len(MEANS[a]) / len(MEANS[b]))
        for row, (a, b) in enumerate(pairs)
        for tail in MEANS[a]
        for head in MEANS[b]
    ]
    frame = pl.DataFrame(rows)
    frame.write_csv(folder / "log.csv")
    frame.write_parquet(folder / "log.parquet")
    frame.write_ndjson(folder / "log.jsonl")
    for log in frame, pd.DataFrame(rows, dtype=object), frame.to_dict(as_series=False):
        assert events_of(og.EventLog(log)) == expected
    for path in folder.iterdir():
        assert read(path) == expected

    whole = og.GraphSeries(frame, window=1)
    stored = og.read_series(folder / "log.parquet", window=1, in_memory=False)
    assert stored.nodes.tolist() == whole.nodes.tolist()
    assert [g.weights.tolist() for g in stored] == [g.weights.tolist() for g in whole]
    monitor = og.Monitor(window=100)
    for start in range(0, len(rows), size):
        monitor.update(frame[start : start + size])
    assert monitor.waiting == len(expected)
    left_out = len(pairs) - len({time for _, _, time, _ in expected})
    for summary in whole.summary(), stored.summary(), monitor.summary():
        assert (f"; {left_out} row" in summary) >= bool(left_out)


def test_rows_without_an_end_are_counted_with_their_amount(write):
    rows = "ann,bo,2024-01-13,5\nann,\\N,,1200.5\n-,bo,soon,2\nbo,cy,2024-01-14,-\n"
    path = write("paid.csv", "payer,payee,date,amount\n" + rows)
    log = og.read_events(path)
    assert (log.positions.tolist(), log.weights.tolist()) == ([0, 3], [5, 0])
    assert log.rows(log.positions)["payee"].tolist() == ["bo", "cy"]
    for summary in log.summary(), log.graph().summary(), log.series("1d").summary():
        assert f"left out, with an amount of 1,202.5 (first: {path}, row 3)" in summary
        assert f"1 missing amount counted as 0 (first: {path}, row 5)" in summary
    assert log.graph().nodes.tolist() == ["ann", "bo", "cy"]
    assert og.Graph([(0, 1), (1, 2), ("-", 2)], missing_ids=[0]).nodes.tolist() == [1, 2, "-"]
    with pytest.raises(og.InputError, match="no event remains; 1 row without"):
        og.Graph([("a", "NULL")])


def test_other_bad_rows_are_skipped_only_on_request(write):
    rows = "a,b,2024-01-13,5\na,b\na,c,soon,7\na,d,2024-01-14,many\nb,c,2024-01-15,1\n"
    path = write("paid.csv", "payer,payee,date,amount\n" + rows)
    with pytest.raises(og.InputError, match=r"row 3: .*skip_bad_rows"):
        og.read_events(path)
    log = og.read_events(path, skip_bad_rows=True)
    assert (log.positions.tolist(), log.weights.tolist()) == ([0, 4], [5, 1])
    assert f"3 bad rows skipped, with an amount of 7 (first: {path}, row 3" in log.summary()
    status, printed, _ = command("scan", path, "--window", "1d", "--skip-bad-rows")
    assert (status, "3 bad rows skipped" in " ".join(printed.split())) == (0, True)


@pytest.mark.parametrize("cell", [{"ip": "a"}, [{"ip": "a"}], '{"ip": "a"}'])
def test_an_object_is_never_an_id(write, cell):
    records = [{"from": "a", "to": "b"}, {"from": "a", "to": cell}]
    with pytest.raises(og.InputError, match="a JSON object is no id"):
        og.Graph({"from": ["a", "a"], "to": ["b", cell]})
    with pytest.raises(og.InputError, match="a JSON object is no id"):
        og.read_graph(write("log.json", json.dumps(records)))


def test_questions_take_any_spelling_of_an_address():
    star = [("Ann@X.org", f"u{i}") for i in range(9)]
    graph = og.Graph(star, {"id": ["Ann <ANN@x.org>"], "role": ["boss"]})
    assert graph.attributes_of("ann@X.ORG") == {"role": "boss"}
    result = og.detect(graph, ignore=["ANN@X.ORG"])
    assert result.explain("Ann@x.org").reason == "it was ignored"
    assert "score" in og.detect(graph).to_networkx(nx.Graph(star)).nodes["Ann@X.org"]
    quiet = [[("a", "b")]] * 50
    assert og.scan([*quiet, star]).alert.any()
    assert not og.scan([*quiet, star], ignore=["ANN@x.org"]).alert.any()


def test_other_ids_keep_their_case_and_are_counted():
    pairs = [("Ann", "ann"), ("Ann@x.org", ANN), ("b", "c")]
    assert "2 ids differ only in case and are kept apart ('Ann', 'ann')" in repr(og.Graph(pairs))
    assert (og.Graph(pairs).n_nodes, og.Graph(pairs, verbatim=True).n_nodes) == (5, 6)
    assert og.as_graph(nx.Graph([("-", "a")])).n_edges == 1


def test_plain_words_show_their_commonest_spelling():
    people = {
        "id": range(5),
        "city": ["LYON", "lyon ", "lyon", "Oslo", " "],
        "key": [*"aAaa", "a1"],
    }
    people["code"] = ["x1", "X1", "x1", "x1", "x1"]
    graph = og.Graph([(0, 1)], people)
    assert [graph.attributes_of(node).get("city") for node in range(5)] == [
        *["lyon"] * 3,
        "Oslo",
        None,
    ]
    assert graph.attributes_of(1) == {"city": "lyon", "code": "X1", "key": "a"}
    assert og.Graph([(0, 1)], people, verbatim=True).attributes_of(0)["city"] == "LYON"


def test_a_monitor_of_format_1_keeps_its_ids_as_spelled(tmp_path):
    og.Monitor.load(Path(__file__).parent / "stored/monitor-format-1.state").save(tmp_path / "new")
    schema = og.Monitor.load(tmp_path / "new").schema
    assert (schema.verbatim, schema.missing_ids) == (True, ())


def test_integers_that_pandas_saved_as_floats(write):
    assert read(write("log.csv", "from,to\n1,2.0\n2,\n2,1.0\n")) == [("1", "2"), ("2", "1")]
    assert read(write("log.csv", "from,to\n1,2.0\n2,1.10\n")) == [("1", "2.0"), ("2", "1.10")]
    with pytest.raises(og.InputError, match="has rounded that id"):
        read(write("log.csv", "from;to\n1,23457E+15;b\n"))


def test_a_file_may_say_what_stands_for_no_id(write):
    header = "#empty_field\t(empty)\n#fields\tmailfrom\trcptto\n"
    assert read(write("smtp.log", f"{header}a\t(empty)\na\tb\n")) == [("a", "b")]


def test_bad_cells_at_the_top_take_no_good_rows_with_them():
    log = {"from": range(30), "to": range(1, 31), "time": ["n/a"] * 9 + ["1710407100"] * 21}
    assert len(og.EventLog(log, skip_bad_rows=True)) == 21


def test_the_values_of_by_are_categories():
    def scores(spellings):
        rows = [(u, v, time, 1, spellings[time % 3]) for u, v, time, *_ in chatter(3)]
        return stream(og.Monitor(10, by="topic"), rows, [(0.3, True), (0.6, False)])[1]

    mixed, plain = ([r.score for r in scores(own)] for own in (["tcp", "TCP", "tcp "], ["tcp"] * 3))
    np.testing.assert_array_equal(np.hstack(mixed), np.hstack(plain))
