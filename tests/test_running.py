"""Threads, signals, progress and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import oddgraph as og
from oddgraph._io.database import connect, wait_for
from oddgraph._methods.scan_statistic.settings import LocalitySettings
from oddgraph._util.jobs import Job

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")

# Every ball is a long stretch of one path, so this would run for hours.
ENDLESS = """
import numpy as np, oddgraph as og
path = og.Graph(np.column_stack([np.arange(2_000_000), np.arange(2_000_000) + 1]))
try:
    og.{call}
except KeyboardInterrupt:
    print("stopped", og.locality([(0, 1)]).tolist())
"""


@posix
@pytest.mark.parametrize(
    "call",
    [
        "locality(path, k=500_000, progress=True)",
        "scan_statistic([path] * 2, k=500_000, tau=1, locality='them', progress=True)",
    ],
)
def test_ctrl_c_stops_a_kernel_that_shows_progress(call):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS.format(call=call)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts background jobs with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            shown = b""
            while not (b"counting edges:" in shown or b"scanning windows:" in shown):
                more = child.stderr.read1()
                assert more, shown
                shown += more
            child.send_signal(signal.SIGINT)
            output, _ = child.communicate(timeout=120)
        finally:
            child.kill()
    assert output == b"stopped [1, 1]\n"


@posix
def test_ctrl_c_stops_the_table_reader():
    def interrupt(*_):
        raise KeyboardInterrupt

    database = connect()
    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        endless = database.sql("SELECT max(hash(range)) FROM range(100_000_000_000_000)")
        with pytest.raises(KeyboardInterrupt):
            wait_for(database, endless.fetchall)
    finally:
        signal.signal(signal.SIGALRM, before)


def test_no_bar_is_drawn_off_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("oddgraph._util.jobs._QUIET_SECONDS", 0)
    og.locality(np.random.default_rng(0).integers(40_000, size=(200_000, 2)), k=3)
    assert capsys.readouterr() == ("", "")


def test_python_runs_while_a_kernel_does():
    nodes = np.arange(1_000_000)
    path = og.Graph(np.column_stack([nodes, nodes + 1]))
    other_thread_ran, kernel_is_running = threading.Event(), threading.Event()

    class DoneError(Exception):
        pass

    def progress(*_):
        # Never blocks, so the other thread can run only while the core has let go of the GIL.
        if other_thread_ran.is_set():
            raise DoneError
        kernel_is_running.set()

    thread = threading.Thread(target=lambda: kernel_is_running.wait() and other_thread_ran.set())
    thread.start()
    interval, far = sys.getswitchinterval(), LocalitySettings(5000, "all", False)
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(DoneError):
            og._core.locality(path._core, path._core, None, far, Job(1, progress))
    finally:
        sys.setswitchinterval(interval)
        kernel_is_running.set()
        thread.join()


def analyse(path):
    planted = og.simulate.attributed_graph(3000, columns=10)
    series = og.read_series(path)
    return (
        og.mixedad(planted.graph).score.tolist(),
        og.detect(planted.graph).score.tolist(),
        og.locality(planted.graph, k=2).tolist(),
        og.scan_statistic(series, tau=0, ell=0).stat.tolist(),
    )


@pytest.fixture
def log(write):
    return write("log.csv", "source,target,time\na,b,1\nb,c,2\n")


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_child_can_compute(log):
    expected = analyse(log)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(analyse, [log]).get(timeout=120) == expected


def test_threads_can_compute_at_once(log):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyse, [log] * 4)) == [analyse(log)] * 4


def test_importing_loads_no_heavy_library():
    code = "import sys, oddgraph._cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"duckdb", "narwhals", "pandas", "scipy", "tqdm"}
