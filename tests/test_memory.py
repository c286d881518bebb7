"""A job that cannot fit in memory is refused, and one that can is not."""

import subprocess
import sys

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

import oddgraph as og
from oddgraph._cli import commands
from oddgraph._events import blocks
from oddgraph._util import memory

MB = 10**6
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the limits are those of Linux")


def leave_free(monkeypatch, size):
    monkeypatch.setattr(memory, "_system_rooms", lambda: [memory.Room(size, "here")])


def random_log(nodes, events, windows):
    source, target = np.random.default_rng(0).integers(nodes, size=(2, events))
    return {"source": source, "target": target, "time": np.arange(events) * windows // events}


@pytest.fixture(scope="module")
def graph():
    return og.Graph([(0, 1)], {"id": np.arange(MB), "odd": np.arange(MB) % 2})


@pytest.fixture(scope="module")
def log():
    return random_log(400_000, 2 * MB, 40)


@pytest.fixture(scope="module")
def series(log):
    return og.GraphSeries(log, window=1)


def test_the_message_gives_the_job_its_need_what_is_free_and_a_remedy(graph, monkeypatch):
    leave_free(monkeypatch, 20 * MB)
    with pytest.raises(og.InputError) as caught:
        og.detect(graph)
    assert str(caught.value) == (
        "detect on 1,000,000 nodes and 1 edge needs about 330 MB of memory, but 20 MB is free "
        "here; give it more memory, or take a part of the graph"
    )


def test_every_large_job_asks_first(graph, log, series, monkeypatch):
    leave_free(monkeypatch, 20 * MB)
    jobs = {
        "mixedad on": lambda: og.mixedad(graph),
        "locality on": lambda: og.locality(graph),
        "scan of": lambda: og.scan(series),
        "scan_statistic of": lambda: og.scan_statistic(series),
        "a series of": lambda: og.GraphSeries(log, window=1),
        "a graph of 1,000,000 nodes": lambda: og.Graph([], nodes=MB),
        "2,000,000 edges": lambda: og.Graph(log),
        "simulating": lambda: og.simulate.event_log(windows=100, events_per_window=MB),
    }
    for words, job in jobs.items():
        with pytest.raises(og.InputError, match=f"{words}.* needs about"):
            job()


def test_kept_scores_count(series, monkeypatch):
    leave_free(monkeypatch, 150 * MB)
    og.scan_statistic(series, n_jobs=1)
    with pytest.raises(og.InputError, match="leave out keep_scores"):
        og.scan_statistic(series, keep_scores=True, n_jobs=1)


def test_pairs_that_recur_are_remembered_once(monkeypatch):
    log = {name: np.tile(cells, 40) for name, cells in random_log(5000, 50_000, 1).items()}
    series = og.GraphSeries(log | {"time": np.arange(2 * MB) // 50_000}, window=1)
    leave_free(monkeypatch, 0)
    og.scan(series)


def test_a_log_on_disk_is_not_refused_for_its_total_size(tmp_path, monkeypatch):
    path = tmp_path / "log.parquet"
    pytest.importorskip("pandas").DataFrame(random_log(1000, 2 * MB, 200)).to_parquet(path)
    monkeypatch.setattr(blocks, "EVENTS", MB // 4)
    leave_free(monkeypatch, 20 * MB)
    with pytest.raises(og.InputError, match="in_memory=False"):
        og.read_series(path, window=1, in_memory=True)
    og.scan(og.read_series(path, window=1, in_memory=False))


def test_small_jobs_do_not_look(monkeypatch):
    monkeypatch.delattr(memory, "_system_rooms")
    og.detect(og.Graph([(0, 1)], nodes=1000))
    og.scan(og.GraphSeries(random_log(100, 50_000, 50), window=1))


def test_nodes_that_are_never_built_take_no_memory(monkeypatch):
    leave_free(monkeypatch, 0)
    og.simulate.BlockModel([400 * MB], [[0.1]], [[0.1]])


def test_the_check_can_be_turned_off(graph, monkeypatch):
    leave_free(monkeypatch, 0)
    monkeypatch.setenv("ODDGRAPH_CHECK_MEMORY", "0")
    assert og.locality(graph).sum() == 2


def test_a_command_refuses_a_short_file_that_declares_many_nodes(tmp_path, monkeypatch):
    path = tmp_path / "huge.mtx"
    path.write_text("%%MatrixMarket matrix coordinate real general\n400000000 400000000 1\n1 2 1\n")
    leave_free(monkeypatch, 16_000 * MB)
    result = CliRunner().invoke(commands.main, ["detect", str(path)])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "400,000,000 nodes needs about 28.0 GB of memory, but 16.0 GB" in result.output


def test_a_command_gives_one_line_for_a_memory_error(monkeypatch):
    monkeypatch.setattr(commands, "_analyse", lambda *_, **__: np.empty(2**60, np.uint8))
    result = CliRunner().invoke(commands.main, ["detect", "edges.csv"])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert result.output.startswith("Error: ran out of memory (Unable to allocate")


V2 = {"max": 900, "current": 700, "stat": "anon 9\nactive_file 30\ninactive_file 20"}
V1 = {"limit_in_bytes": 900, "usage_in_bytes": 700, "stat": "total_inactive_file 50"}


@pytest.mark.parametrize(
    ("line", "folder", "files", "free"),
    [
        ("0::/pod/box", "pod/box", V2, 1250),
        ("0::/pod/box", "pod", V2 | {"swap.max": 0, "swap.current": 0}, 250),
        ("0::/", "", V2 | {"swap.max": "max", "swap.current": 0}, 1250),
        ("0::/", "", V2 | {"max": "max"}, None),
        ("4:memory:/docker/unseen", "memory", V1, 1250),
        (
            "4:memory:/box",
            "memory/box",
            V1 | {"memsw.limit_in_bytes": 1000, "memsw.usage_in_bytes": 740},
            310,
        ),
        ("3:cpu:/box", "cpu/box", V1, None),
    ],
)
def test_the_limits_of_containers(tmp_path, monkeypatch, line, folder, files, free):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (tmp_path / folder / f"memory.{name}").write_text(f"{content}\n")
    (tmp_path / "own").write_text(f"{line}\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    swap = psutil.swap_memory()._replace(free=1000)
    monkeypatch.setattr(psutil, "swap_memory", lambda: swap)
    _, *rooms = memory._system_rooms()
    assert [room.free for room in rooms] == ([] if free is None else [free])


def test_a_system_that_tells_nothing_refuses_nothing(tmp_path, monkeypatch):
    def withheld():
        raise PermissionError

    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "absent")
    for name in ("virtual_memory", "swap_memory", "Process"):
        monkeypatch.setattr(psutil, name, withheld)
    memory.require_memory(1e15, "a job", [], "do less")


CAPPED = """
import resource, sys, numpy as np, psutil, oddgraph as og
graph = og.Graph(np.random.default_rng(0).integers(0, 100_000, (200_000, 2)))
kind, detect = getattr(resource, sys.argv[1]), og.detect
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for spare in (1, 40, 50, 400):
    used = getattr(psutil.Process().memory_info(), sys.argv[2])
    resource.setrlimit(kind, (used + spare * 10**6, resource.getrlimit(kind)[1]))
    try:
        detect(graph, n_jobs=1)
        print("ran")
    except og.InputError as error:
        print(error)
"""


@on_linux
@pytest.mark.parametrize("limit", [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_capped_process_gets_an_error_and_can_go_on(limit):
    done = subprocess.run([sys.executable, "-c", CAPPED, *limit], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    _, *refused, last = done.stdout.splitlines()
    assert all("ulimit" in line for line in refused)
    assert last == "ran"
