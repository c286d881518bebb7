"""A real Dask cluster of two processes, on loopback."""

import os
import signal
from functools import partial

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import oddgraph as og
from oddgraph._cli import main
from oddgraph._methods.scan import blocks as alerts
from oddgraph._methods.scan_statistic import method as statistic
from test_blocks import LOG, assert_same_alerts, assert_same_statistics, small_blocks  # noqa: F401

# Dask leaves the sockets of a killed worker to the garbage collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client():
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(**shape, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def path(tmp_path):
    LOG.write_parquet(tmp_path / "log.parquet")
    return tmp_path / "log.parquet"


@pytest.mark.parametrize(
    ("method", "module", "assert_same"),
    [(og.scan, alerts, assert_same_alerts), (og.scan_statistic, statistic, assert_same_statistics)],
)
def test_a_worker_may_die_midway(client, path, monkeypatch, method, module, assert_same):
    held, series = (og.read_series(path, window="1h", executor=own) for own in (None, client))
    client.wait_for_workers(2)
    victims, killed_at = list(client.run(os.getpid).values())[:1], []

    def kill_once(_, done, total):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)
            killed_at.append(done / total)

    monkeypatch.setattr(module, "report", kill_once)
    assert_same(method(series, executor=client), method(held))
    assert killed_at[0] < 0.5


def test_monte_carlo_power_is_the_same(client):
    model = og.simulate.BlockModel.heterogeneous(sizes=(40, 5, 5), p=0.1, h=0.5, q=0.6)
    here, there = (
        og.theory.monte_carlo_power(model, replicates=600, executor=executor)
        for executor in (None, client)
    )
    assert (here.power, here.critical_value) == (there.power, there.critical_value)


def test_the_command_line_takes_a_scheduler(client, path):
    for command in "scan", "scan-statistic":
        arguments = [command, str(path), "--window", "1h", "-o", "-"]
        on_cluster = CliRunner().invoke(main, [*arguments, "--scheduler", client.scheduler.address])
        assert "left on disk" in " ".join(on_cluster.stderr.split())
        assert on_cluster.stdout == CliRunner().invoke(main, arguments).stdout


def test_workers_detect_in_graphs_that_they_read_or_are_sent(client, path):
    makers = [partial(og.read_graph, path, directed=is_directed) for is_directed in (True, False)]
    graphs = [make() for make in makers]
    for ours, graph in zip(
        og.detect_many(makers + graphs, executor=client), graphs * 2, strict=True
    ):
        assert ours.to_polars().equals(og.detect(graph).to_polars())
