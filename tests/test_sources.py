"""Folders, patterns, archives, encodings and JSON lose no row, and double none."""

import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile
from unittest.mock import patch

import polars as pl
import pyarrow as pa
import pytest

import oddgraph as og
from logs import command, read

EVENTS = [("a", "b", 1), ("b", "c", 2), ("c", "d", 3)]
RECORDS = [dict(zip(("from", "to", "time"), event, strict=True)) for event in EVENTS]
FIRST, REST = b"from,to,time\na,b,1\n", b"b,c,2\nc,d,3\n"
FRAME = pl.DataFrame(RECORDS)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in members.items():
            archive.writestr(name, own)
    return content.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def put(path, frame=FRAME):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.write_parquet(path)


@pytest.mark.parametrize(
    "pack", [gzip.compress, lzma.compress, zstd, lambda own: bz2.compress(own, 1)]
)
def test_later_streams_are_read_or_refused(write, pack):
    assert read(write("log", pack(FIRST) + bytes(4) + pack(REST))) == EVENTS
    for damaged in b"?" + pack(REST)[1:], pack(REST)[:-3]:
        with pytest.raises(og.InputError, match="damaged or cut short"):
            read(write("log", pack(FIRST) + damaged))


def test_archives(write):
    assert (
        read(write("log.zip", zipped(**{"a/log.csv": FIRST + REST, "__MACOSX/._": "x"}))) == EVENTS
    )
    with pytest.raises(og.InputError, match=r"archive.*'one', 'two'"):
        read(write("logs.zip", zipped(one=FIRST, two=REST)))
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.add(write("log.csv", FIRST))
    with pytest.raises(og.InputError, match="this is an archive"):
        read(write("log.tar.gz", content.getvalue()))


def test_several_files_are_one_log(write, tmp_path):
    paths = [
        write("day-1.csv", FIRST),
        write("day-2.csv.gz", gzip.compress(b"time;dst;src\n2;c;b\n")),
        write("day-3.csv", "from,to,time\n"),
        write("day-4.csv", ""),
        write("day-10.jsonl", json.dumps(RECORDS[2])),
    ]
    write("README.md", "About these")
    (tmp_path / "current").symlink_to(paths[0])
    for given in tmp_path, tmp_path / "day-*", [*paths, paths[0]]:
        assert read(given) == EVENTS
    assert "4 files, left out README.md" in og.read_events(tmp_path).summary()
    assert "Read 3 directed events" in command("scan", *paths)[1]
    assert "is an input" in command("scan", tmp_path, "-o", paths[0])[2]
    write("day-11.csv", "from,to,time\na,b,4\na,b,soon\n")
    with pytest.raises(og.InputError, match=r"day-11\.csv, row 3"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("notes.txt", b"Call the bank\n", r"notes\.txt: there is no column"),
        ("a.csv.gz", gzip.compress(FIRST, mtime=0), "would count twice"),
        ("b.csv", b"from,to,time,amount\na,b,1,5\n", "no weights"),
    ],
)
def test_a_member_that_does_not_fit_is_named(write, tmp_path, name, content, named):
    write("a.csv", FIRST)
    write(name, content)
    with pytest.raises(og.InputError, match=named):
        read(tmp_path)


@pytest.mark.parametrize("in_memory", [True, False])
def test_every_part_of_a_lake_is_read_once(tmp_path, in_memory):
    lake = tmp_path / "from=crm" / "events"
    for time, name in enumerate(["x.parquet", "y.PQ", "000000_0"], 1):
        put(lake / f"time={time}" / name, FRAME[time - 1].drop("time"))
    (lake / "time=3").rename(tmp_path / "archive")
    (lake / "time=3").symlink_to(tmp_path / "archive")
    (lake / "_SUCCESS").touch()
    series = og.read_series(lake, window=1, in_memory=in_memory)
    assert [graph.edges.tolist() for graph in series] == [[[a, b]] for a, b, _ in EVENTS]
    (lake / "_delta_log").mkdir()
    for given in lake, lake / "time=1", lake / "*/*.parquet":
        with pytest.raises(og.InputError, match="is a Delta table"):
            og.read_series(given, window=1, in_memory=in_memory)


def test_a_log_that_is_rewritten_in_use_is_refused(write, tmp_path):
    put(path := tmp_path / "log.parquet")
    series = og.read_series(path, window=1, in_memory=False)
    put(path, FRAME.with_columns(time=pl.Series([3, 2, 1])))
    os.utime(path, (0, 0))
    with pytest.raises(og.InputError, match="changed since it was opened"):
        series[0]

    path, load = write("log.csv", FIRST + REST), og._core.read_delimited
    rotating = patch("oddgraph._core.read_delimited", lambda *a: os.truncate(path, 0) or load(*a))
    with rotating, pytest.raises(og.InputError, match="rewritten while"):
        read(path)


def test_no_ids_merge_in_decoding(write):
    longer = "Ш\N{CYRILLIC SMALL LETTER A}\N{CYRILLIC SMALL LETTER A}"
    text = f"from,to\n{longer[:2]},x\n{longer},y\n"
    for name in "cp866", "utf-16-le":
        with pytest.raises(og.InputError, match="encoding="):
            read(write("log.csv", text.encode(name)))
        assert read(write("log.csv", text.encode(name)), encoding=name)[1] == (longer, "y")
    with pytest.raises(og.InputError, match="not all text in"):
        read(write("log.csv", "from,to\nJosé,x\n".encode() + "José,y\n".encode("cp1252")))
    with pytest.raises(og.InputError, match="not all text in utf-8"):
        read(write("log.csv", "from,to\nJosé,x\n".encode("cp1252")), encoding="utf8")
    given = "from,to,time\n东,x,1\n".encode("utf-16")
    assert (
        "1 window of 1 closed"
        in command("watch", "--window", 1, "--encoding", "utf-16", given=given)[2]
    )


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
        "".join(map(json.dumps, RECORDS)),
        json.dumps({"Records": RECORDS}),
        json.dumps({"Records": RECORDS[:1]}) + "\n" + json.dumps({"Records": RECORDS[1:]}),
        json.dumps({"errors": [{"code": 1}], "hits": {"hits": [{"_source": r} for r in RECORDS]}}),
        "\n".join(json.dumps({"preview": False, "result": record}) for record in RECORDS),
        "\n".join(map(json.dumps, [{"time": 0, "stats": [{"up": float("nan")}]}, *RECORDS])),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    ],
    ids=range(9),
)
def test_json_in_any_layout(write, text):
    assert read(write("log", text)) == read(write("log.json", text.encode("utf-16"))) == EVENTS


def test_nested_fields_by_dotted_path(write, tmp_path):
    records = [{"actor": {"id": a}, "on": {"host": {"name": b}}, "at": t} for a, b, t in EVENTS]
    pl.DataFrame(records).write_parquet(tmp_path / "log.parquet")
    for path in write("log.json", json.dumps({"value": records})), tmp_path / "log.parquet":
        assert read(path, source="actor.id", target="on.host.name", time="at") == EVENTS
        with pytest.raises(og.InputError, match=r"choose among 'actor\.id'"):
            read(path, source="actor", target="on.host.name")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (json.dumps({"monday": RECORDS, "tuesday": RECORDS}), "both 'monday' and 'tuesday'"),
        (json.dumps({"Records": RECORDS})[:-9], "cut short"),
        (json.dumps(RECORDS[0]) + "\n\n[1]\n", "row 3: this is not JSON"),
        ('{"from":"' + "a" * 3_000_000, "longer than 2,000,000 bytes"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_json_that_would_lose_rows_is_refused(write, text, named):
    with pytest.raises(og.InputError, match=named):
        read(write("log.json.gz", gzip.compress(text.encode())))


def test_a_result_is_synced_before_it_replaces_a_file(write):
    path, seen = write("found.csv", "old"), []
    with patch("os.fsync", lambda _: seen.append(path.read_text())):
        og.detect([(0, 1)]).write(path)
    assert seen[0] == "old" != path.read_text()


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ("Amount (EUR)\na,b,5", "Amount (JPY)\na,b,900", r"no column 'Amount \(EUR\)'"),
        ("Date (UTC)\na,b,2024-01-13", "Date (UTC+9)\na,b,2024-01-13", "no column 'Date"),
        ("date\na,b,2024-01-13 09:00", "date,time\na,b,2024-01-13,09:00", "a second time column"),
        ('amount\na,b,"1,200"', "amount\na,b,1§5", "could be thousands or decimals"),
    ],
)
def test_one_file_does_not_speak_for_another(write, tmp_path, first, second, named):
    write("1.csv", f"from,to,{first}\n")
    write("2.csv", f"from,to,{second}\n".replace(",", ";").replace("§", ","))
    with pytest.raises(og.InputError, match=named):
        read(tmp_path)


def test_json_values_inside_lists(write):
    record = {"from": ["a"], "target": [{"id": "b"}, {"id": "c"}], "time": ["7"], "amount": [1.234]}
    events = read(write("log.json", json.dumps([record] * 2)), target="target.id", decimal=",")
    assert events == [("a", "b", 7, 0.617), ("a", "c", 7, 0.617)] * 2


@pytest.mark.parametrize("in_memory", [True, False])
def test_parquet_files_with_other_columns_are_read_each_by_its_own(tmp_path, in_memory):
    noon = pl.datetime(2024, 1, 13, 12)
    put(tmp_path / "1.parquet", pl.select(source=pl.lit("a"), target=pl.lit("b"), time=noon))
    put(
        tmp_path / "2.parquet",
        pl.select(src=pl.lit("b"), dst=pl.lit("c"), ts=noon.dt.replace_time_zone("UTC")),
    )
    series = og.read_series(tmp_path, window="1h", tz="Asia/Tokyo", in_memory=in_memory)
    assert [str(start)[11:13] for start in series.start[[0, -1]]] == ["03", "12"]


def test_a_wrapper_is_no_event(write, tmp_path):
    write("1.json", '{"Records": []}')
    write("2.json", json.dumps({"from": "Monday", "to": "Friday", "time": 9, "data": RECORDS}))
    assert read(tmp_path) == EVENTS
