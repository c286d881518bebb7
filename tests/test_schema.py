"""A log means the same in a frame, in a file, on disk and in a stream."""

import tempfile
import warnings
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import oddgraph as og
from oddgraph._cli import main
from traffic_logs import assert_same, chatter


def unix(moment):
    return int(moment.replace(tzinfo=UTC).timestamp())


def formatted(form):
    return lambda moment: moment.strftime(form)


TIMES = {
    "integers": lambda moment: moment.toordinal() - 738_000,
    "seconds": unix,
    "milliseconds": lambda moment: 1000 * unix(moment),
    "nanoseconds as text": lambda moment: str(10**9 * unix(moment)),
    "20240113": lambda moment: int(moment.strftime("%Y%m%d")),
    "20240113 as text": formatted("%Y%m%d"),
    "20240113235900": lambda moment: int(moment.strftime("%Y%m%d%H%M%S")),
    "day first": formatted("%d/%m/%Y %H:%M"),
    "month first": formatted("%m/%d/%Y"),
    "short year": formatted("%d.%m.%y %H:%M"),
}
AMOUNTS = {
    "numbers": float,
    "points": "{:,.12g}".format,
    "commas": lambda amount: f"{amount:,.12g}".translate(str.maketrans(",.", ".,")),
}


def contents(series):
    return [
        {(u, v): weight for (u, v), weight in zip(g.edges.tolist(), g.weights, strict=True)}
        for g in series
    ]


def fed(monitor, log, cuts, state):
    results = []
    for start, stop in pairwise([0, *sorted(cuts), len(log["time"])]):
        with warnings.catch_warnings(action="ignore"):
            results.append(monitor.update({name: log[name][start:stop] for name in log}))
        monitor.save(state)
        monitor = og.Monitor.load(state)
    return [*results, monitor.flush()]


@pytest.mark.parametrize("time_form", TIMES)
@settings(max_examples=settings().max_examples // 25)
@given(
    seed=st.integers(0, 10**6),
    first_day=st.dates(datetime(2023, 1, 1).date(), datetime(2025, 1, 1).date()),
    amount_form=st.sampled_from(list(AMOUNTS)),
    cuts=st.lists(st.integers(0, 12) | st.integers(0, 400), max_size=12),
    fragment_rows=st.integers(40, 400),
)
def test_every_way_in_gives_the_same_windows(
    time_form, seed, first_day, amount_form, cuts, fragment_rows
):
    rows = chatter(seed, windows=45, events=8, width=24)
    start = datetime.combine(first_day, datetime.min.time())
    moments = [start + timedelta(hours=row[2]) for row in rows]
    # The first amounts, such as 2.500, can be read in two ways.
    amounts = [row[3] * 1250 if i < 8 else row[3] * 312.5 + 0.25 for i, row in enumerate(rows)]
    ends = {"source": [f"n{row[0]}" for row in rows], "target": [f"n{row[1]}" for row in rows]}
    log = ends | {
        "time": list(map(TIMES[time_form], moments)),
        "amount": list(map(AMOUNTS[amount_form], amounts)),
    }
    days = [Counter() for _ in range(rows[0][2] // 24, rows[-1][2] // 24 + 1)]
    for row, u, v, amount in zip(rows, *ends.values(), amounts, strict=True):
        days[row[2] // 24 - rows[0][2] // 24].update({(u, v): amount} if u != v else {})
    window, times = (1, log["time"]) if time_form == "integers" else ("1d", moments)
    plain = og.GraphSeries(ends | {"time": times, "amount": amounts}, window=window)

    with (
        tempfile.TemporaryDirectory() as folder,
        patch("oddgraph._io.parquet.FRAGMENT_ROWS", fragment_rows),
        patch("oddgraph._events.reading._SAMPLE", 3),
    ):
        csv, parquet, frame = Path(folder, "log.csv"), Path(folder, "log.pq"), pl.DataFrame(log)
        frame.write_csv(csv, separator=";" if seed % 2 else ",")
        frame.write_parquet(parquet)
        for series in [
            *(og.GraphSeries(own, window=window) for own in (log, frame, pd.DataFrame(log))),
            og.read_series(csv, window=window),
            *(og.read_series(parquet, window=window, in_memory=m) for m in (True, False)),
            *(og.read_events(path).series(window) for path in (csv, parquet)),
        ]:
            assert series.start.tolist() == plain.start.tolist()
            assert contents(series) == days
        results = fed(og.Monitor(window, alpha=0.5), log, cuts, Path(folder, "state"))
        assert_same(results, og.scan(plain, alpha=0.5))
        options = ["--window", str(window), "-o", "-"]
        watched = CliRunner().invoke(main, ["watch", *options], csv.read_bytes())
        assert watched.stdout == CliRunner().invoke(main, ["scan", str(csv), *options]).stdout != ""


def events(*times, **columns):
    return {"source": ["a"] * len(times), "target": ["b"] * len(times), "time": times, **columns}


def days_of(*results):
    return [str(day) for result in results for day in result.start.astype("M8[D]")]


@pytest.mark.parametrize("origin", [20240201, "20240201", "01/02/2024", "2024-02-01"])
def test_an_option_is_read_as_the_column_is(origin, tmp_path):
    log = events("31/01/2024", "01/02/2024", "02/02/2024")
    pl.DataFrame(log).write_parquet(path := tmp_path / "log.parquet")
    options = {"window": "1d", "origin": origin}
    for series in og.GraphSeries(log, **options), og.read_series(path, in_memory=False, **options):
        assert (days_of(series), series.dropped_early) == (["2024-02-01", "2024-02-02"], 1)
    monitor = og.Monitor(**options, day_first=True)
    assert days_of(monitor.update(log), monitor.flush()) == ["2024-02-01", "2024-02-02"]


def test_clean_until_is_read_as_the_column_is():
    days = [f"{datetime(2024, 1, 1) + timedelta(day):%m/%d/%Y}" for day in range(70)]
    result = og.scan(og.GraphSeries(events(*days), window="1d"), clean_until="03/01/2024")
    assert np.isnan(result.p_value).sum() == 60


def test_digits_are_numbers_beside_a_window_that_is_one():
    log = events(20240131, 20240201)
    assert og.GraphSeries(log).start.dtype.kind == "M"
    assert days_of(og.GraphSeries(log, window="1d")) == ["2024-01-31", "2024-02-01"]
    assert len(og.GraphSeries(log, window=1)) == len(og.EventLog(log).series(1)) == 71


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (events("01/02/2024", "03/02/2024"), "no date in the column shows the order"),
        (events(45380, 45381), "a spreadsheet's count of days"),
        (events(2023, 2024), "looks like a year"),
        (events(20240228, 20240229, 20240230), "has '?20240230'?; the others are dates"),
        (events(0, 1, amount=["1,200", "7"]), "could be thousands or decimals"),
    ],
)
@pytest.mark.filterwarnings("ignore:Events are held")
def test_every_way_in_refuses_alike(log, message, tmp_path):
    pl.DataFrame(log).write_csv(csv := tmp_path / "log.csv")
    pl.DataFrame(log).write_parquet(parquet := tmp_path / "log.parquet")
    for read in [
        lambda: og.GraphSeries(log, window="1d"),
        lambda: og.read_series(csv, window="1d"),
        lambda: og.read_series(parquet, window="1d", in_memory=False),
        lambda: fed(og.Monitor("1d"), log, [1, 2], tmp_path / "state"),
    ]:
        with pytest.raises(og.InputError, match=message):
            read()


def test_seconds_of_the_day_in_a_frame_are_no_spreadsheet_s_days():
    log = events(30_000, 30_030, 30_130)
    assert len(og.GraphSeries(log, window="1min")) == 3
    with tempfile.TemporaryDirectory() as folder:
        results = fed(og.Monitor("1min"), log, [1, 2], Path(folder, "state"))
    assert sum(map(len, results)) == 3


def test_doubtful_events_are_held_until_one_decides():
    monitor = og.Monitor("1d")
    with pytest.warns(UserWarning, match="held.*'11/02/2024'.*day_first="):
        assert len(monitor.update(events("11/02/2024", "12/02/2024"))) == 0
    assert monitor.summary().endswith("2 events waiting; 2 of them held as doubtful")
    with pytest.raises(og.InputError, match="day_first="):
        monitor.flush()
    with pytest.raises(og.InputError, match="'soon'"):
        monitor.update(events("13/02/2024", "soon"))
    assert (monitor.waiting, monitor.schema.date_orders) == (2, ("day", "month"))
    assert days_of(monitor.update(events("13/02/2024"))) == ["2024-02-11", "2024-02-12"]
    assert days_of(monitor.update(events("01/03/2024")), monitor.flush())[-1] == "2024-03-01"
    with pytest.raises(og.InputError, match="'03/14/2024'"):
        monitor.update(events("03/14/2024"))


@pytest.mark.filterwarnings("ignore:Events are held")
def test_an_option_settles_held_events():
    monitor = og.Monitor("1d")
    monitor.update(events("02/11/2024", "02/12/2024"))
    assert days_of(monitor.settle(day_first=False), monitor.flush()) == ["2024-02-11", "2024-02-12"]


@pytest.mark.filterwarnings("ignore:Events are held")
def test_three_decimals_hold_a_stream_only_for_a_while():
    monitor = og.Monitor(10)
    closed = [len(monitor.update(events(time, amount=["1.250"]))) for time in range(1001)]
    assert (sum(closed[:999]), closed[999:], monitor.schema.weight_marks) == (0, [99, 1], (".",))


@pytest.mark.filterwarnings("ignore:Events are held")
def test_held_events_have_a_limit(monkeypatch):
    monkeypatch.setattr("oddgraph._events.batches._MOST_HELD", 2)
    monitor = og.Monitor("1d")
    monitor.update(events("01/02/2024", "01/02/2024"))
    with pytest.raises(og.InputError, match="day_first="):
        monitor.update(events("01/02/2024"))
    assert monitor.waiting == 2


def test_a_clock_that_starts_near_1970_does_not_settle_the_unit():
    monitor = og.Monitor("1d")
    monitor.update(events(35))
    monitor.update(events(1_700_000_000_000, 1_700_000_000_001))
    assert (monitor.schema.time_unit, days_of(monitor.flush())[-1]) == ("ms", "2023-11-14")


def test_a_stream_keeps_its_columns():
    monitor = og.Monitor(10)
    monitor.update({"source": [1], "target": [2], "ts": [3]})
    monitor.update({"source": [1], "target": [2], "ts": [4], "time": [9000]})
    for batch, message in [
        ({"source": [1], "target": [2], "when": [5]}, "no column 'ts'"),
        (events(5, ts=[5], amount=[2]), "earlier events had no weights"),
    ]:
        with pytest.raises(og.InputError, match=message):
            monitor.update(batch)
    monitor.update({"source": [], "target": []})
    monitor.update({"SRC": [1], "DST": [2], "Time": [6]})
    assert (monitor.waiting, monitor.flush().start.tolist()) == (3, [0])


def weight_of(*batches, **options):
    """Of the events that a monitor has let into its open window."""
    monitor = og.Monitor("1y", **options)
    for batch in batches:
        monitor.update(batch)
    return sum(own.weights.sum() for own in monitor._stream.pending)


@pytest.mark.filterwarnings("ignore:Events are held")
def test_holding_for_dates_changes_no_amount():
    doubtful, decisive = ["01/02/2024"] * 1500, events("13/02/2024", amount=["12,50"])
    assert weight_of(events(*doubtful, amount=["5"] * 1500), decisive) == 7512.5
    assert weight_of(events(*doubtful[:2], amount=[1, 1.125]), decisive, decimal=",") == 14.625
    assert weight_of(events(*doubtful, amount=["1,250"] * 1500), decisive) == 1887.5


@pytest.mark.filterwarnings("ignore:Events are held")
@pytest.mark.parametrize("stray", [0, "2024"])
@pytest.mark.parametrize("days", [("2024-01-01", "2024-01-02"), (20240101, 20240102)])
def test_a_stray_first_number_blocks_no_dates(stray, days):
    monitor = og.Monitor("1d", origin="2024-01-01")
    monitor.update(events(stray))
    assert days_of(monitor.update(events(*days)), monitor.flush()) == ["2024-01-01", "2024-01-02"]
    assert monitor.dropped_early == 1


def test_an_option_cannot_overturn_what_the_cells_have_shown():
    monitor = og.Monitor("1d")
    monitor.update(events("13/01/2024", amount=["2,5"]))
    for option, message in ({"day_first": False}, "day first"), ({"decimal": "."}, "as ','"):
        with pytest.raises(og.InputError, match=message):
            monitor.settle(**option)


@pytest.mark.parametrize("first", [1000, 20_000])
def test_seconds_that_only_start_like_years_or_days_are_seconds(first, tmp_path):
    times = range(first, 200_000, 1 if first == 1000 else 50)
    pl.DataFrame(events(*times)).write_parquet(path := tmp_path / "log.parquet")
    counts = [len(og.read_series(path, window="1d", in_memory=m)) for m in (True, False)]
    assert counts == [3, 3]
