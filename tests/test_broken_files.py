"""What cannot be read gets one line that names the file, the place and the remedy."""

import gzip
import io
import os
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from click.testing import CliRunner

import oddgraph as og
from oddgraph._cli import main

EDGES = "source,target\n"
LONG = gzip.compress(EDGES.encode() + b"".join(b"%d,%d\n" % (i, i * i) for i in range(50_000)))
MATRIX = "%%MatrixMarket matrix coordinate pattern general\n"


def saved(save):
    save(content := io.BytesIO())
    return content.getvalue()


PARQUET = saved(pl.DataFrame({"source": [1], "target": [2]}).write_parquet)
NPZ = saved(lambda file: np.savez(file, edges=[[0, 1]]))
OBJECTS = saved(lambda file: np.savez(file, edges=np.array([[0, None]])))
HUGE = saved(lambda file: np.savez(file, edges=[[0, 1]], n=10**12))


def assert_refused(arguments, name, message):
    outcome = CliRunner().invoke(main, list(map(str, arguments)))
    assert isinstance(outcome.exception, SystemExit)
    assert outcome.exit_code == 1
    [line] = outcome.output.splitlines()
    assert name in line
    assert message in line


def names(value):
    return value[:30] if isinstance(value, str) else "bytes"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.csv", "", "is empty; export it again"),
        ("e.csv", "\n \n", "is empty; export it again"),
        ("e.csv", EDGES, "no edges below the header"),
        ("e.csv", "ann,bo\ncy,di\ncy,ed\n", "if that line is an edge, give --no-header"),
        ("e.csv", "from,kind,size\na,b,1\n", "no target column among 'from', 'kind', 'size'"),
        ("e.csv", EDGES + "a,b\n\na,b,c\n", "row 4: more cells ('a', 'b', 'c') than the 2"),
        ("e.csv", EDGES + "a,b\nc", "row 3: fewer cells"),
        ("e.csv", "Title\n" + EDGES + ",c\n", "e.csv, row 3)"),
        ("e.csv", EDGES + 'a,"b\nc,d\n', "row 2: a quote is not closed"),
        ("e.csv", EDGES + "a,1.23457E+19\n", "a spreadsheet has rounded that id"),
        ("e.csv", "from,to,weight\na,b,$5\na,c,€5\n", "row 3: column 'weight' has '€5'"),
        ("e.csv", "from,to,weight\na,b,n/a\n", "row 2: column 'weight' has 'n/a'"),
        ("e.tsv", "from\tto\tweight\na\tb\t1,200\n", "could be thousands or decimals"),
        ("e.csv", "source,target,source\na,b,c\n", "could be 'source (column 1)' and"),
        ("e.csv", pickle.dumps([]), "is a pickle"),
        ("e.pt", NPZ, "is a pickle"),
        ("e.csv", HUGE, "is an archive"),
        ("e.csv.gz", LONG[:-5000], "cut short"),
        ("e.parquet", PARQUET[:-20], "cut short"),
        ("e.jsonl", '{"from": 1, "to": 2}\n{"from": 1, "t', "not JSON, or is cut short"),
        ("e.xlsx", NPZ[:-20], "cut short"),
        ("e.graphml", "<graphml><graph>", "cut short"),
        ("e.gml", "graph [ node [ id 1", "cut short"),
        ("e.mat", b"MATLAB 5.0 MAT-file", "cut short"),
        ("e.npz", NPZ[:-20], "cut short"),
        ("e.npz", OBJECTS, "allow_pickle=False"),
        ("e.npz", HUGE, "0 to 500,000,000 nodes"),
        ("e.mtx", MATRIX + "3 3 2\n1 2\n", "cut short"),
        ("e.mtx", MATRIX + f"3 3 {10**12}\n1 2\n", "cut short"),
        ("e.mtx", MATRIX + f"{10**12} {10**12} 1\n1 2\n", "0 to 500,000,000 nodes"),
    ],
    ids=names,
)
def test_broken_graphs(write, name, content, message):
    assert_refused(["detect", write(name, content)], name, message)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,x\na,1.5\nb,2.5\nc,#REF!\n", "row 4: column 'x' has '#REF!'"),
        ("id,x\na,1\n,2\n", "row 3: column 'id' is empty"),
        ("id,x\na,1\nb,2\na,3\n", "node 'a' is listed twice, with different values of 'x'"),
        ("id,x\nA,1\n", "its ids ('A') match almost none of those in"),
        ("id,day\na,01/02/2024\n", "row 2: column 'day' has '01/02/2024'; no date in the column"),
    ],
)
def test_broken_node_tables(write, content, message):
    edges = write("e.csv", EDGES + "a,b\n")
    assert_refused(["detect", edges, "--nodes", write("n.csv", content)], "n.csv", message)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["2024-01-01", "soon"], "row 3: column 'date' has 'soon'; write times as"),
        (["2024-01-01", "2024-02-30"], "row 3: column 'date' has '2024-02-30'"),
        (["2024-01-01", ""], "row 3: column 'date' is empty"),
        (["01/01/2024", "01/02/2024"], "row 3: column 'date' has '01/02/2024'; no date in the"),
        (["13/01/2024", "01/14/2024"], "write times as"),
        (["2024-01-01", "24-01-02"], "row 3: column 'date' has '24-01-02'"),
        (["45306", "45307"], "a spreadsheet's count of days"),
    ],
)
def test_a_doubtful_time_is_never_guessed(write, times, message):
    path = write("log.csv", "from,to,date\n" + "".join(f"a,b,{time}\n" for time in times))
    assert_refused(["scan", path, "--window", "1d"], "log.csv", message)


def test_paths_that_hold_no_table(tmp_path):
    assert_refused(["detect", tmp_path / "absent.csv"], "absent.csv", "No such file")
    assert_refused(["detect", tmp_path], tmp_path.name, "holds no file of data")


def test_a_pickle_is_never_run(write, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    trapped = saved(lambda file: np.savez(file, edges=np.array([Trap()])))
    for name, content in ("e.pkl", pickle.dumps(Trap(), 0)), ("e.npz", trapped):
        with pytest.raises(og.InputError):
            og.read_graph(write(name, content))
    assert not (tmp_path / "ran").exists()


def test_sizes_past_the_limits_are_refused(write):
    fifty_years = write("log.csv", "from,to,time\na,b,1975-01-01\na,b,2025-01-01\n")
    for call, message in [
        (lambda: og.Graph([(0, 1)], nodes=10**12), "500,000,000 nodes"),
        (lambda: og.as_graph(sp.coo_array((10**12, 10**12))), "500,000,000 nodes"),
        (lambda: og.read_series(fifty_years, window="1s"), "10,000,000"),
    ]:
        with pytest.raises(og.InputError, match=message):
            call()


def test_a_terminal_without_unicode_gets_the_same_findings(write):
    path = write("e.csv", EDGES + "".join(f"东{i % 9},é{i}\n" for i in range(60)))
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    command = [sys.executable, "-m", "oddgraph", "detect", path, "-o", "-"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert "东0," in done.stdout.decode()
