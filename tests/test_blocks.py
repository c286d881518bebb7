"""A log on disk, and an executor's workers, give exactly what memory gives."""

import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl
import pytest

import oddgraph as og
from oddgraph._events import blocks, survey
from oddgraph._io import parquet

HOUR = 3600


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "EVENTS", 2000)
    monkeypatch.setattr(blocks, "_OWN_SHARE", 1)
    monkeypatch.setattr(parquet, "FRAGMENT_ROWS", 6000)
    for module in survey, blocks:
        monkeypatch.setattr(module, "STRIP", 16)


def traffic(hours=range(160), seed=0):
    """Ids come and go, and one node bursts now and then."""
    rng, hours = np.random.default_rng(seed), np.array(hours)
    turn = np.repeat(np.arange(len(hours)), 60)
    source, target = rng.zipf(1.5, (2, len(turn))) % 40 + turn // 20
    is_burst = (turn % 37 == 36) & (rng.random(len(turn)) < 0.5)
    source[is_burst], target[is_burst] = 5, rng.integers(100, 200, is_burst.sum())
    seconds = 1_700_000_000 // HOUR * HOUR + hours[turn] * HOUR + rng.integers(HOUR, size=len(turn))
    columns = {"source": source, "target": target, "time": seconds}
    extras = {"amount": rng.integers(1, 9, len(turn)) / 3, "topic": rng.integers(2, size=len(turn))}
    return pl.DataFrame(columns | extras).sort("time")


def assert_same_alerts(ours, expected):
    assert expected.alert.any()
    assert ours.to_polars().equals(expected.to_polars())
    assert ours.incidents == expected.incidents
    for window in np.flatnonzero(expected.alert)[[0, -1]]:
        assert ours.explain(window) == expected.explain(window)
        assert ours.explain(window)[0].edges == expected.explain(window)[0].edges


def assert_same_statistics(ours, expected):
    assert ours.to_polars().equals(expected.to_polars())
    np.testing.assert_array_equal(ours.maximum, expected.maximum)


LOG = traffic()
AS_TEXT = pl.format("n{}", "source").alias("source"), pl.format("n{}", "target").alias("target")
MOMENTS = pl.from_epoch("time")
ONLY_IGNORED = pl.when(pl.int_range(pl.len()) // 60 % 50 > 20).then(0).otherwise("source")
CASES = {
    "plain": (LOG, {}, {}),
    "shuffled text": (
        LOG.with_columns(*AS_TEXT, MOMENTS).sample(fraction=1, shuffle=True, seed=0),
        {},
        {},
    ),
    "times as text": (LOG.with_columns(MOMENTS.dt.strftime("%Y%m%d%H%M%S")), {}, {}),
    "two sides, by topic": (LOG, {"bipartite": True, "by": "topic"}, {}),
    "undirected, late origin": (LOG, {"directed": False, "origin": "2023-11-16"}, {}),
    "cycle": (
        LOG,
        {"tz": "Asia/Tokyo", "weight": False},
        {"period": 4, "clean_until": "2023-11-18"},
    ),
    "ignored for long": (LOG.with_columns(ONLY_IGNORED.alias("source")), {}, {"ignore": [0]}),
    "restarts": (traffic([*range(27), *range(400, 428), *range(900, 1000)]), {}, {}),
}


@pytest.mark.parametrize("case", CASES)
def test_blocks_change_nothing(tmp_path, case):
    log, reading, options = CASES[case]
    log.write_parquet(path := tmp_path / "log.parquet", row_group_size=500)
    held, on_disk = (
        og.read_series(path, window="1h", in_memory=m, **reading) for m in (True, False)
    )
    assert (held.in_memory, on_disk.in_memory) == (True, False)
    for name in "nodes", "start", "side", "dropped_early", "dropped_loops", "merged_repeats":
        np.testing.assert_array_equal(getattr(on_disk, name), getattr(held, name))
    for window in 0, -1, 3:
        assert on_disk[window].edges.tolist() == held[window].edges.tolist()

    options, statistic = options | {"alpha": 0.2}, {"tau": 5, "ell": 3, "weighted": True}
    alerts, statistics = og.scan(held, **options), og.scan_statistic(held, **statistic)
    with ThreadPoolExecutor(2) as pool:
        for series, executor in (on_disk, None), (on_disk, pool), (held, pool):
            assert_same_alerts(og.scan(series, executor=executor, **options), alerts)
            ours = og.scan_statistic(series, executor=executor, **statistic)
            assert_same_statistics(ours, statistics)


@pytest.mark.parametrize(("tau", "ell"), [(0, 0), (1, 20), (40, 0), (160, 1), (500, 1)])
def test_every_node_keeps_its_score(tmp_path, tau, ell):
    LOG.write_parquet(path := tmp_path / "log.parquet")
    options = {"k": 2, "locality": "them", "tau": tau, "ell": ell, "keep_scores": True}
    ours, expected = (
        og.scan_statistic(og.read_series(path, window="1h", in_memory=is_held), **options)
        for is_held in (False, True)
    )
    assert_same_statistics(ours, expected)
    np.testing.assert_array_equal(ours.scores(100), expected.scores(100))


@pytest.fixture
def folder(tmp_path):
    by_day = LOG.with_columns(day=pl.col("time") // (24 * HOUR))
    by_day.write_parquet(tmp_path / "log", partition_by="day")
    return tmp_path / "log"


def test_other_processes_read_a_folder_themselves(folder):
    held = og.read_series(folder, window="1h")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        series = og.read_series(folder, window="1h", executor=pool)
        assert (held.in_memory, series.in_memory) == (True, False)
        assert_same_alerts(og.scan(series, executor=pool), og.scan(held))
        graphs = [held[window] for window in (0, 36)]
        for ours, graph in zip(og.detect_many(graphs, executor=pool), graphs, strict=True):
            assert ours.to_polars().equals(og.detect(graph).to_polars())


def test_a_large_log_stays_on_disk_by_default(folder, monkeypatch):
    monkeypatch.setattr("oddgraph._events.reading._MOST_ROWS_IN_MEMORY", len(LOG) - 1)
    summary = og.read_series(folder, window="1h").summary()
    assert summary.startswith("9,600 directed events")
    assert "left on disk" in summary


def test_faults_in_a_log_on_disk(tmp_path, write):
    path, row = tmp_path / "log.parquet", pl.int_range(pl.len()) == 8999

    def opened(log, **options):
        log.write_parquet(path)
        return og.read_series(path, **{"window": "1h", "in_memory": False} | options)

    with pytest.raises(og.InputError, match="row 9000: column 'time' is empty"):
        opened(LOG.with_columns(time=pl.when(~row).then("time")))
    negative = opened(LOG.with_columns(amount=pl.when(row).then(-1).otherwise("amount")))
    with pytest.raises(og.InputError, match="row 9000: column 'amount' has -1"):
        og.scan(negative)
    for options, message in [
        ({"window": None}, "needs a window"),
        ({"origin": "2030-01-01"}, "before the origin"),
    ]:
        with pytest.raises(og.InputError, match=message):
            opened(LOG, **options)
    with pytest.raises(og.InputError, match="save the log as Parquet"):
        og.read_series(write("log.csv", "from,to,time\na,b,1\n"), window=1, in_memory=False)
    for changed in LOG.head(5000), LOG.with_columns(pl.col("source") + 1000):
        series = opened(LOG)
        changed.write_parquet(path)
        with pytest.raises(og.InputError, match="changed since it was opened"):
            og.scan(series)


def test_graphs_and_results_survive_pickling(folder):
    def copied(value):
        return pickle.loads(pickle.dumps(value))

    planted = og.simulate.attributed_graph(300, columns=12)
    graph = og.Graph(planted.edges, planted.attributes)
    held, on_disk = (og.read_series(folder, window="1h", in_memory=m) for m in (True, False))
    for method, given in [
        (og.detect, graph),
        (og.mixedad, graph),
        (og.scan_statistic, held),
        (og.scan, held),
        (og.scan, on_disk),
    ]:
        result = method(given)
        for other in copied(result), method(copied(given)):
            assert other.to_polars().equals(result.to_polars())
        explained = [result.explain(top) for top in result.top(1) if hasattr(result, "explain")]
        assert copied(explained) == explained
    monitor = og.Monitor("1h")
    monitor.update(LOG.head(5000))
    assert_same_alerts(copied(monitor).update(LOG[5000:]), monitor.update(LOG[5000:]))
