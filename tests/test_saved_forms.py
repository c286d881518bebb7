"""A table gives one result however it was saved or typed."""

import bz2
import gzip
import io
import json
from datetime import datetime
from unittest.mock import patch

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddgraph as og

LONG_ID = "12345678901234567890"
ROWS = [("007", "7", 1.5), ("NA", "Zoë M", 1200.25), ("1.10", "7", 1), (LONG_ID, "NA", 2)]
BODY = "".join(f"{source},{target},{weight}\n" for source, target, weight in ROWS)
EDGES = "source,target,weight\n" + BODY
EUROPEAN = EDGES.replace(",", ";").replace("1.5", "1,5").replace("1200.25", "1.200,25")
RECORDS = [dict(zip(("source", "target", "weight"), row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def parquet(frame):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def rows_of(graph):
    return [(*ends, weight) for ends, weight in zip(graph.edges, graph.weights, strict=True)]


FORMS = {
    "plain.csv": EDGES,
    "packed.csv.gz": gzip.compress(EDGES.encode()),
    "packed.csv.bz2": bz2.compress(EDGES.encode()),
    "unpacked.csv.gz": EDGES,
    "it's [1]*.csv": EDGES,
    "bom.csv": "\ufeff" + EDGES,
    "utf16.txt": EDGES.replace(",", "\t").encode("utf-16"),
    "windows.csv": EDGES.encode("cp1252"),
    "crlf.csv": EDGES.replace("\n", "\r\n"),
    "cr.csv": EDGES.replace("\n", "\r"),
    "decomposed.csv": EDGES.replace("ë", "e\u0308"),
    "no-break.csv": EDGES.replace(" ", "\u00a0"),
    "unended.csv": EDGES.strip(),
    "tabs.tsv": EDGES.replace(",", "\t"),
    "european.csv": EUROPEAN,
    "declared.csv": "sep=;\n" + EUROPEAN,
    "euros.csv": EUROPEAN.replace("\n", " €\n").replace("weight €", "amount"),
    "dollars.csv": EDGES.replace("1.5", "$1.50").replace("1200.25", '"$1,200.25"'),
    "titled.csv": "Payments in May\nExported by finance,,\n\n" + EDGES,
    "spaced.csv": EDGES.replace(",", " , "),
    "blank.csv": "\n\n" + EDGES.replace("\n", "\n\n,,\n"),
    "quoted.csv": "".join('"' + row.replace(",", '","') + '"\n' for row in EDGES.splitlines()),
    "bare.csv": BODY,
    "joined.csv": EDGES.replace("\n1.10", "\nsource,target,weight\n1.10"),
    "named.csv": "From,To,WEIGHT\n" + BODY,
    "mail.csv": "Sender,Recipient,Amount\n" + BODY,
    "indexed.csv": "," + EDGES.strip().replace("\n", "\n0,"),
    "gephi.csv": "Source,Target,Weight,Type,Id\n" + BODY.replace("\n", ",Directed,1\n"),
    "neo4j.csv": ":START_ID,:END_ID,weight:float,:TYPE\n" + BODY.replace("\n", ",PAID\n"),
    "lines.jsonl": JSON_LINES,
    "lines.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "bom.jsonl": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "unquoted.jsonl": JSON_LINES.replace(f'"{LONG_ID}"', LONG_ID).replace('"7"', "7"),
    "array.json": json.dumps(RECORDS, indent=2),
    "it's [1]*.parquet": parquet(pl.DataFrame(RECORDS)),
    "book.xlsx": workbook(Notes=[["Draft"]], May=[["Payments"], [], [*RECORDS[0]], *ROWS]),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_of_one_edge_list(write, name):
    assert rows_of(og.read_graph(write(name, FORMS[name]), directed=True)) == sorted(ROWS)


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n2 3\n1 3\n",
        "# Directed graph\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n1\t3\n",
        "% asym unweighted\n% 3 3 3\n1 2 \n2\t3\n1  3\n",
    ],
)
def test_snap_and_konect_lists(write, content):
    graph = og.read_graph(write("out.network", content))
    assert graph.edges.tolist() == [["1", "2"], ["1", "3"], ["2", "3"]]


def test_konect_gives_sides_weights_and_times(write):
    path = write("out.ratings", "% bip posweighted\n1 1 4 1700000000\n1 2 5 1700090000\n")
    series = og.read_series(path, window="1d")
    assert series.side.tolist() == ["source", "target", "target"]
    assert [graph.weights.tolist() for graph in series] == [[4], [5]]


def test_a_folder_of_parquet_files(tmp_path):
    frame = pl.DataFrame(RECORDS)
    frame.write_parquet(tmp_path / "edges", partition_by="target")
    (tmp_path / "edges" / "_SUCCESS").touch()
    graph = og.read_graph(tmp_path / "edges", directed=True)
    assert rows_of(graph) == sorted(ROWS)
    assert "Parquet, 3 files" in graph.summary()


NODES = "id,city,height,age\n12,Zürich,1.5,31\n13,NA,n/a,NA\n14,Oslo,1.75,40\n"
CELLS = [[12, "Zürich", 1.5, 31], [13, "NA", None, None], [14, "Oslo", 1.75, 40]]
NAMES = ["id", "city", "height", "age"]
NODE_FORMS = {
    "plain.csv": NODES,
    "windows.csv": ("People\n" + NODES.replace(",", ";").replace(".", ",")).encode("cp1252"),
    "pandas.csv": pd.DataFrame(CELLS, columns=NAMES).to_csv(),
    "neo4j.csv": NODES.replace("id,city,height,age", "key:ID,city,height:float,age:int"),
    "totals.csv": NODES + "Total,,3.25,71\n",
    "book.xlsx": workbook(People=[NAMES, *CELLS]),
    "lines.jsonl": pl.DataFrame(CELLS, NAMES, orient="row").write_ndjson(),
    "table.parquet": parquet(pl.DataFrame(CELLS, NAMES, orient="row")),
}


@pytest.mark.parametrize("name", NODE_FORMS)
def test_forms_of_one_node_table(write, name):
    graph = og.read_graph(write("e.csv", "from,to\n12,13\n13,15\n"), write(name, NODE_FORMS[name]))
    assert list(map(str, graph.nodes)) == ["12", "13", "14", "15"]
    assert graph.types == {"age": "category", "city": "category", "height": "numeric"}
    assert graph.attributes_of("12") == {"age": 31, "city": "Zürich", "height": 1.5}
    assert graph.attributes_of("13") == {"city": "NA"}
    assert "1 node without a row of attributes; 1 node in no edge" in graph.summary()


def test_a_node_table_without_a_header_keeps_its_first_row(write):
    graph = og.read_graph(write("e.csv", "from,to\na,b\n"), write("n.csv", "a,Oslo\nb,Rome\n"))
    assert graph.attributes_of("a") == {"column 2": "Oslo"}


def test_one_workbook_holds_both_tables(write):
    sheets = {"Nodes": [NAMES, *CELLS], "Edges": [["Source", "Target"], [12, 14]]}
    graph = og.read_graph(write("book.xlsx", workbook(**sheets)))
    assert (graph.edges.tolist(), graph.attributes_of("14")["city"]) == ([["12", "14"]], "Oslo")


MOMENTS = [datetime(2024, 2, 13, 15, 4), datetime(2024, 1, 2, 9, 30), datetime(2024, 3, 1)]
SECONDS = [int((moment - datetime(1970, 1, 1)).total_seconds()) for moment in MOMENTS]
TIMES = {
    **{
        form: [moment.strftime(form) for moment in MOMENTS]
        for form in [
            "%Y-%m-%d %H:%M:%S",
            "%Y-%m-%dT%H:%M:%S.000Z",
            "%d/%m/%Y %H:%M",
            "%d.%m.%y %H:%M",
            "%m/%d/%Y %I:%M %p",
            "%a, %d %b %Y %H:%M:%S +0000",
            "%Y%m%d%H%M%S",
        ]
    },
    "offsets": ["2024-02-13T16:04+01:00", "2024-01-02 04:30:00 -0500", "2024-03-01T05:30+05:30"],
    "seconds": SECONDS,
    "milliseconds": [1000 * second for second in SECONDS],
}


def moments_of(path, **options):
    series = og.read_series(path, window="1min", origin="2024-01-01", **options)
    active = series.start[og.scan_statistic(series, k=0, tau=0, ell=0).stat > 0]
    return active.astype("M8[s]").tolist()


def log(times):
    return "src,dst,Timestamp\n" + "".join(f'a,b,"{time}"\n' for time in times)


@pytest.mark.parametrize("form", TIMES)
def test_forms_of_one_column_of_times(write, form):
    assert moments_of(write("log.csv", log(TIMES[form]))) == sorted(MOMENTS)


def test_times_in_other_files(write):
    rows = [("a", "b", moment) for moment in MOMENTS]
    split = "from,to,date,time\n" + "".join(f"a,b,{m:%d/%m/%Y,%H:%M}\n" for m in MOMENTS)
    for name, content in {
        "split.csv": split,
        "bare.csv": "".join(f"{m},a,b\n" for m in MOMENTS),
        "book.xlsx": workbook(Log=[["from", "to", "date"], *rows]),
        "log.parquet": parquet(pl.DataFrame(rows, ["from", "to", "date"], orient="row")),
    }.items():
        assert moments_of(write(name, content)) == sorted(MOMENTS), name


def test_options_settle_what_a_file_leaves_in_doubt(write):
    dates = write("log.csv", log(["01/02/2024", "03/02/2024"]))
    assert moments_of(dates, day_first=True) == [datetime(2024, 2, 1), datetime(2024, 2, 3)]
    assert moments_of(dates, day_first=False) == [datetime(2024, 1, 2), datetime(2024, 3, 2)]
    amounts = write("e.tsv", "from\tto\tamount\na\tb\t1,200\n")
    assert [og.read_graph(amounts, decimal=mark).weights[0] for mark in ".,"] == [1200, 1.2]
    words = write("w.csv", "ann,bo\ncy,di\ncy,ed\n")
    assert [og.read_graph(words, header=header).n_edges for header in (False, True)] == [3, 2]


def test_the_summary_says_how_a_file_was_read(write):
    content = ("Report\nPayer;Payee\nzoë;bo\nbo;zoë\nbo;bo\n").encode("cp1252")
    contents, reading = og.read_graph(write("e.csv", content)).summary().splitlines()
    assert contents.endswith("1 self-loop dropped; 1 repeated edge merged")
    assert reading.endswith(
        "e.csv: text with semicolons, Windows-1252, 1 title row skipped; "
        "source is 'Payer', target is 'Payee'"
    )


def test_rows_that_span_blocks_are_neither_lost_nor_misplaced(write):
    rows = "".join(f'n{i},"n{i + 1}","two\nlines"\n' for i in range(40_000))
    assert og.read_graph(write("e.csv", "from,to,note\n" + rows)).n_edges == 40_000
    assert "row 80002)" in repr(og.read_graph(write("e.csv", f"from,to,note\n{rows}a,,c\n")))


@given(st.lists(st.text('ab,"\n é', min_size=1).map("[{}]".format), min_size=2), st.integers(1, 40))
def test_a_block_may_end_inside_a_quoted_cell(tmp_path_factory, cells, block):
    path = tmp_path_factory.mktemp("blocks") / "log.csv"
    # The layout is found in the first block.
    memos = ["x" * 40, *cells]
    pl.DataFrame({"from": "a", "to": "b", "memo": memos}).write_csv(path)
    with patch("oddgraph._io.data_file.BLOCK", 14 + block):
        assert og.read_events(path, quotes=True).rows(range(len(memos)))["memo"].tolist() == memos


def test_a_record_batch_is_a_table():
    assert og.Graph(pa.record_batch({"from": ["a"], "to": ["b"]})).edges.tolist() == [["a", "b"]]
