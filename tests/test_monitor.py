import tempfile
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddgraph as og
from traffic_logs import assert_same, chatter, steady, table

UNIX = 1_709_000_000
STORED = Path(__file__).parent / "stored"
FEWER = settings(max_examples=settings().max_examples // 3)
cuts = st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=8)


def stream(monitor, rows, cuts=(), name=lambda node: node):
    """Feeds the rows in batches, saving and loading where a cut says so."""
    places = [(0, False), *sorted((int(at * len(rows)), saves) for at, saves in cuts)]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for (start, saves), (end, _) in pairwise([*places, (len(rows), False)]):
            if saves:
                monitor.save(Path(folder, "state"))
                monitor = og.Monitor.load(Path(folder, "state"))
            results.append(monitor.update(table(rows[start:end], name)) if end > start else None)
    return monitor, [result for result in [*results, monitor.flush()] if result is not None]


@FEWER
@given(
    st.integers(0, 10**6),
    cuts,
    st.sampled_from([int, str, "user {}".format]),
    st.sampled_from([("1d", 8640), ("6h", 2160), (10, 1), (2.5, 0.25), ("1mo", 263_000)]),
    st.fixed_dictionaries(
        {},
        optional={
            "directed": st.booleans(),
            "bipartite": st.booleans(),
            "by": st.just("topic"),
            "tz": st.just("America/New_York"),
            "origin": st.just(UNIX + 3),
        },
    ),
    st.fixed_dictionaries({}, optional={"period": st.just(4), "ignore": st.just([1, "user 1"])}),
)
def test_any_batching_equals_scan(seed, cuts, name, timing, shape, options):
    window, tick = timing
    rows = [(u, v, UNIX + time * tick, *rest) for u, v, time, *rest in chatter(seed)]
    series = og.GraphSeries(table(rows, name), window=window, **shape)
    monitor, results = stream(og.Monitor(window, alpha=0.1, **shape, **options), rows, cuts, name)
    assert_same(results, og.scan(series, alpha=0.1, **options))
    assert (monitor.waiting, monitor.dropped_late) == (0, 0)
    assert monitor.dropped_early == series.dropped_early


def disordered(rows, seed, most):
    delays = np.random.default_rng(seed).uniform(0, most, len(rows))
    return [rows[i] for i in np.argsort([row[2] for row in rows] + delays)]


@FEWER
@given(st.integers(0, 10**6), cuts, st.sampled_from([5, 45, 2000]))
def test_events_within_the_allowance_all_count(seed, cuts, lateness):
    rows = chatter(seed)
    monitor, results = stream(
        og.Monitor(10, lateness=lateness), disordered(rows, seed, lateness), cuts
    )
    assert_same(results, og.scan(og.GraphSeries(table(rows), window=10)))
    assert monitor.dropped_late == 0


@FEWER
@given(st.integers(0, 10**6), cuts, st.sampled_from([None, 0]))
def test_the_same_events_are_late_in_any_batching(seed, cuts, origin):
    rows = disordered(chatter(seed), seed, 60)
    whole, expected = stream(og.Monitor(10, origin=origin, lateness=5), rows)
    monitor, results = stream(og.Monitor(10, origin=origin, lateness=5), rows, cuts)
    assert monitor.dropped_late == whole.dropped_late > 0
    np.testing.assert_array_equal(*(np.hstack([r.score for r in rs]) for rs in (results, expected)))


def test_late_events_are_counted():
    monitor = og.Monitor(10, origin=0, lateness=5)
    times = [-1, 3, 14, 9, 15, 9, 10]
    assert monitor.update(table([(1, 2, time) for time in times])).start.tolist() == [0]
    assert monitor.summary() == (
        "1 window of 10 closed; 3 events waiting; 1 late event dropped; "
        "1 event before the origin dropped"
    )


@pytest.mark.parametrize("place", [0, 1, 500])
@pytest.mark.parametrize("future", [UNIX + 10**6, 9_999_999_999, UNIX * 10, 2**62])
def test_a_far_future_time_closes_nothing(place, future):
    rows = [(u, v, UNIX + 6 * time) for u, v, time, *_ in chatter(2)]
    with_stray = [*rows[:place], *[(1, 2, future), (1, 3, future)], *rows[place:]]
    monitor, results = stream(og.Monitor("1min"), with_stray, [(0.5, True)])
    assert_same(results, og.scan(og.GraphSeries(table(rows), window="1min")))
    assert (monitor.waiting, monitor.dropped_late) == (2, 0)


def test_a_real_silence_is_believed_once_events_confirm_it():
    monitor = og.Monitor(1, origin=0)
    monitor.update(table(steady(40)))
    assert len(monitor.update(table([(1, 2, 10**9)]))) == 0
    result = monitor.update(table([(1, 2, 10**9 + step) for step in range(30)]))
    assert result.start.tolist() == [39, *range(10**9, 10**9 + 29)]


def test_memory_is_bounded_by_the_look_back(tmp_path):
    monitor, sizes = og.Monitor(1), []
    for time in np.arange(3000 * 20).reshape(6, -1):
        monitor.update({"source": 2 * time, "target": 2 * time + 1, "time": time // 20})
        monitor.save(tmp_path / "state")
        sizes.append((tmp_path / "state").stat().st_size)
    assert max(sizes) < 1.1 * sizes[1]


def test_a_bad_batch_changes_nothing_and_arrays_may_be_reused():
    rows, monitor = chatter(4), og.Monitor(10)
    batch = {name: np.array(cells, float) for name, cells in table(rows[:700]).items()}
    results = [monitor.update(batch)]
    for cells in batch.values():
        cells[:] = -1
    with pytest.raises(og.InputError, match="row 0: column 'weight' has -1"):
        monitor.update(batch)
    results += stream(monitor, rows[700:])[1]
    assert_same(results, og.scan(og.GraphSeries(table(rows), window=10)))


def test_an_interrupted_monitor_is_not_saved(tmp_path, monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monitor = og.Monitor(1)
    monkeypatch.setattr("oddgraph._methods.scan.stream.WindowScores", interrupt)
    with pytest.raises(KeyboardInterrupt):
        monitor.update(table(steady(5)))
    with pytest.raises(og.InputError, match="interrupted"):
        monitor.save(tmp_path / "state")


def test_a_format_1_file_opens_and_goes_on():
    """It was saved after the first 1100 of these rows, in the middle of an incident."""
    attack = [(2, 50 + leaf, 10 * t, 1, 0) for t in range(55, 70) for leaf in range(60)]
    rows = sorted(chatter(11, nodes=8) + attack, key=lambda row: row[2])
    rows = [(u, v, UNIX + 360 * time, *rest) for u, v, time, *rest in rows]
    name, shape = "user {}".format, {"tz": "Europe/Paris", "by": "topic"}
    options = {"alpha": 0.05, "period": 2, "ignore": ["user 5"]}
    whole = og.scan(og.GraphSeries(table(rows, name), window="1h", **shape), **options)
    monitor = og.Monitor.load(STORED / "monitor-format-1.state")
    closed = monitor.closed_windows
    assert (closed > 40, monitor.waiting > 0) == (True, True)
    results = stream(monitor, rows[1100:], name=name)[1]
    p_value = np.concatenate([result.p_value for result in results])
    np.testing.assert_allclose(p_value, whole.p_value[closed:], rtol=1e-9)
    [ongoing] = [each for each in whole.incidents if {closed - 1, closed} <= set(each.windows)]
    assert results[0].incidents[0].number == ongoing.number


def doubtful_rows():
    """Of which the first 1100 have whole amounts, and the next 20 amounts such as 2.000."""
    amounts = ["{}"] * 1100 + ["{}.000"] * 20 + ["{},5"] * 10**4
    rows = chatter(11, nodes=8)
    return [
        (u, v, f"{datetime(2024, 3, 13) + timedelta(minutes=6 * time):%d/%m/%Y %H:%M}", a.format(w))
        for (u, v, time, w, _), a in zip(rows, amounts, strict=False)
    ]


def test_a_format_2_file_opens_and_goes_on():
    """It was saved after the first 1120 of these rows, with the last 20 of them held."""
    rows, name = doubtful_rows(), "user {}".format
    whole = og.scan(og.GraphSeries(table(rows, name), window="1h", tz="Europe/Paris"), alpha=0.05)
    monitor = og.Monitor.load(STORED / "monitor-format-2.state")
    closed = monitor.closed_windows
    assert (closed > 40, monitor.schema.date_orders) == (True, ("day",))
    assert "20 of them held" in monitor.summary()
    p_value = np.concatenate([own.p_value for own in stream(monitor, rows[1120:], name=name)[1]])
    np.testing.assert_allclose(p_value, whole.p_value[closed:], rtol=1e-9)


@pytest.mark.parametrize("version", [1, 2])
def test_damaged_and_newer_files_are_refused(write, version):
    good = (STORED / f"monitor-format-{version}.state").read_bytes()
    for place in [*range(90), *range(90, len(good), 997), len(good) - 1]:
        flipped = good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]
        for content in good[:place], flipped:
            is_newer = content.startswith(b"oddgraph-monitor 3")
            with pytest.raises(og.InputError, match="newer" if is_newer else "damaged"):
                og.Monitor.load(write("state", content))
    with pytest.raises(og.InputError, match=r"format 3, from a newer oddgraph"):
        og.Monitor.load(write("state", good.replace(b"monitor %d" % version, b"monitor 3", 1)))


def test_saving_spares_other_files_and_a_failure_spares_the_last_state(write, monkeypatch):
    with pytest.raises(og.InputError, match="not a monitor's state"):
        og.Monitor().save(write("events.csv", "source,target,time\n"))

    def fail(_):
        raise OSError(28, "No space left on device")

    og.Monitor(7).save(state := write("state", ""))
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(og.InputError, match="No space left"):
        og.Monitor(8).save(state)
    assert "of 7 closed" in og.Monitor.load(state).summary()
    assert sorted(file.name for file in state.parent.iterdir()) == ["events.csv", "state"]
