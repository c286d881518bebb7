"""Times as tools spell them, the hour that comes twice, and stray dates."""

from datetime import UTC, datetime
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddgraph as og

AT = "2024-03-14T09:05:00"


def times_of(times, name="time", more=None, **options):
    ends = {"source": ["a"] * len(times), "target": ["b"] * len(times)}
    log = og.EventLog(ends | {name: times} | (more or {}), **options)
    return log.times.astype("M8[s]").astype(str).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024-03-14 09:05:00,123",
            "2024-03-14t09:05:00z",
            "20240314T0905Z",
            "20240314T090500.5Z",
        ),
        *(
            "Mar 14, 2024 @ 09:05:00.000",
            "Thu Mar 14 09:05:00 2024",
            "Thu Mar 14 10:05:00 CET 2024",
        ),
        *("Thu Mar 14 10:05:00 +0100 2024", "03/14/2024-09:05", "14-MAR-24 09.05.00.000000 AM"),
        *("2024-03-14 10:05:00 +0100 CET", "Mar-14-2024 09:05:00 AM +UTC", "/Date(1710407100000)/"),
        *("[14/Mar/2024:04:05:00 -0500]", "2024-03-14T10:05+01:00[Europe/Paris]"),
        *("Thu Mar 14 2024 10:05:00 GMT+0100 (Central European Time)", "2024-03-14 02:05:00 PDT"),
        *("2024-03-14 10:05 Europe/Paris", "2024-03-14 17:05 UTC+8", "2024-03-14 14:35:00+05:30"),
        *(202403140905, 20240314090500, 20240314090500123, 133548807000000000, 13354880700000000),
    ],
)
def test_spellings(cell):
    assert times_of([cell]) == times_of([str(cell)]) == [AT]


@pytest.mark.parametrize(
    ("cell", "time_format"),
    [
        (240314090500, "%y%m%d%H%M%S"),
        ("2403140905", "%y%m%d%H%M"),
        ("09h05 14|03|2024", "%Hh%M %d|%m|%Y"),
        ("2024-074 09:05:00:250", "%Y-%j %H:%M:%S:%f"),
        ("05:05 2024-03-14 EDT", "%H:%M %Y-%m-%d %Z"),
        (638460039000000000, "ticks"),
    ],
)
def test_a_time_format_settles_the_rest(cell, time_format):
    frame = {"source": ["a"], "target": ["b"], "time": [cell]}
    for window in None, "1min":
        with pytest.raises(og.InputError, match="time_format"):
            og.GraphSeries(frame, window=window)
    assert times_of([cell], time_format=time_format) == [AT]
    monitor = og.Monitor("1min", time_format=time_format)
    monitor.update(frame)
    assert monitor.flush().start.astype("M8[s]").astype(str).tolist() == [AT]


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("Mar 14 09:05:00", "has no year"),
        ("2024-03-14 09:05 CST", "different things in different countries"),
        ("2024-03-14 09:05 +01:00 PM", "write times as"),
        (14032024, "'%d%m%Y'"),
        (240314, "'%y%m%d'"),
        (201203140905, "'%y%m%d%H%M%S'"),
    ],
)
def test_what_cannot_be_known_is_refused(cell, named):
    with pytest.raises(og.InputError, match=named):
        times_of([cell])


@given(st.datetimes(datetime(2002, 1, 1), datetime(2030, 1, 1)), st.sampled_from([0, 3, 6, 9]))
def test_a_lone_unix_time_is_one(moment, digits):
    seconds = int(moment.replace(tzinfo=UTC).timestamp())
    assert times_of([seconds * 10**digits]) == [moment.isoformat()[:19]]


def test_unix_times_that_look_like_dates_and_mixed_units():
    assert times_of([1710140905]) == ["2024-03-11T07:08:25"]
    assert times_of([1710407100 * 1000**power for power in (1, 0, 3, 2)]) == [AT] * 4
    assert times_of([240314090500], time_format="ms") == ["1977-08-13T09:54:50"]


def test_zones_in_columns_and_names():
    zones = {"TimeZone": ["PDT", "+01:00", "Asia/Tokyo", "CST"]}
    clocks = [f"2024-03-14 {hour}:05" for hour in ("02", "10", "18", "17")]
    assert times_of(clocks, more=zones, tz="Asia/Shanghai") == [AT] * 4
    assert times_of(pd.to_datetime(clocks), more=zones, tz="Asia/Shanghai") == [AT] * 4
    assert times_of([AT] * 4, more=zones, zone=False) == times_of([AT + "Z"] * 4, more=zones)
    assert times_of([AT], "DateTime (UTC)", tz="Asia/Tokyo") == [AT]
    assert times_of(["2024-03-14 17:05"], "Time (UTC+8)") == [AT]
    assert times_of(["2024-03-14 10:05"], "Date (CET)") == [AT]
    assert times_of(["2024-03-14 02:05"], "Date (PST)", tz="America/Los_Angeles") == [AT]
    with pytest.raises(og.InputError, match="give that as tz"):
        times_of([AT], "TimeGenerated [Pacific Time (US & Canada)]")
    assert times_of(["20240314"], "date", {"time": ["090500"]}) == [AT]
    with pytest.raises(og.InputError, match=r"TimeZone.*zone=False"):
        times_of([AT], more={"TimeZone": ["Pacific Standard Time"]})


@pytest.mark.parametrize(
    "how", [{"use_deprecated_int96_timestamps": True, "store_schema": False}, {}]
)
def test_instants_are_not_shifted(tmp_path, how):
    times = pa.array([datetime.fromisoformat(AT + "Z")], pa.timestamp("ns", "UTC"))
    table = pa.table({"source": ["a"], "target": ["b"], "time": times})
    pq.write_table(table, path := tmp_path / "log.parquet", **how)
    for log in (
        og.read_events(path, tz="Asia/Tokyo"),
        og.EventLog(table.to_batches()[0], tz="Japan"),
    ):
        assert log.times.astype("M8[s]").astype(str).tolist() == [AT]


def autumn(count):
    rng = np.random.default_rng(count)
    seconds = np.sort(rng.integers(0, 60 * 3600, count))
    times = pd.Timestamp("2024-10-25", tz="UTC") + pd.to_timedelta(seconds, unit="s")
    ends = {"source": rng.integers(0, 9, count), "target": rng.integers(10, 30, count)}
    return pd.DataFrame(ends | {"time": times.tz_convert("Europe/Paris").tz_localize(None)}), times


def sizes(series):
    return [int(graph.weights.sum()) for graph in series]


@pytest.mark.parametrize("count", [600, 9000])
@pytest.mark.parametrize("step", [1, -1])
def test_the_repeated_hour_follows_the_order_of_the_rows(tmp_path, count, step):
    frame, times = autumn(count)
    options = {"window": "10min", "tz": "Europe/Paris"}
    expected = sizes(og.GraphSeries(frame.assign(time=times), **options))
    series = og.GraphSeries(frame[::step], **options)
    assert sizes(series) == expected
    assert "placed by the order of the rows" in series.summary()
    frame[::step].to_parquet(path := tmp_path / "log.parquet")
    with patch("oddgraph._io.parquet.FRAGMENT_ROWS", count // 25):
        assert sizes(og.read_series(path, in_memory=False, **options)) == expected


def test_a_monitor_follows_the_repeated_hour_across_saves(tmp_path):
    frame, times = autumn(3000)
    options = {"window": "10min", "tz": "Europe/Paris"}
    monitor, scores = og.Monitor(**options), []
    for start in range(0, len(frame), 37):
        scores += monitor.update(frame[start : start + 37]).score.tolist()
        monitor.save(tmp_path / "state")
        monitor = og.Monitor.load(tmp_path / "state")
    expected = og.scan(og.GraphSeries(frame.assign(time=times), **options)).score
    np.testing.assert_array_equal([*scores, *monitor.flush().score], expected)
    assert monitor.dropped_late == 0


def test_the_repeated_hour_of_a_shuffled_log_is_shared_and_named():
    frame, _ = autumn(9000)
    series = og.GraphSeries(frame.sample(frac=1, random_state=0), window="1h", tz="Europe/Paris")
    first, second = sizes(series)[48:50]
    assert first - second in (0, 1)
    assert (
        f"{first + second} events in the hour that the clocks repeated shared" in series.summary()
    )


@pytest.mark.parametrize("window", [None, "7min", "1d"])
@pytest.mark.parametrize(
    "strays", [["1970-01-01"], ["2099-12-31"] * 9, ["1900-01-01", "9998-01-01"]]
)
def test_stray_dates_change_no_verdict(tmp_path, window, strays):
    rng, span = np.random.default_rng(0), 150 * 86_400 if window == "1d" else 60_000
    ends = {end: rng.integers(0, 40, 20_000) for end in ("source", "target")}
    clean = pd.DataFrame(
        ends | {"time": (1735689600 + rng.integers(0, span, 20_000)).astype("M8[s]")}
    )
    attack = {"source": 99, "target": range(40), "time": clean.time.quantile(0.7).floor("s")}
    clean = pd.concat([clean, pd.DataFrame(attack)]).astype({"time": "M8[s]"})
    wrong = {"source": 7, "target": 100 + np.arange(len(strays)), "time": np.array(strays, "M8[s]")}
    pd.concat([clean[:5], pd.DataFrame(wrong), clean[5:]]).to_parquet(
        path := tmp_path / "log.parquet"
    )

    def alerts(series):
        result = og.scan(series)
        return (
            series.window,
            result.start[result.alert].tolist(),
            result.p_value[result.alert].tolist(),
        )

    expected = alerts(og.GraphSeries(clean, window=window))
    assert expected[1]
    for in_memory in {True, window is None}:
        series = og.read_series(path, window=window, in_memory=in_memory)
        assert alerts(series) == expected
        assert len(series) < 1_000_000
        assert f"which scan does not judge ({path}, row 6" in series.summary()
        assert 100 in np.append(series[0].edges, series[-1].edges)


def test_a_spreadsheets_days_are_read_only_on_request(write):
    path = write("log.csv", "from,to,date\na,b,45365.3784722\n")
    with pytest.raises(og.InputError, match="time_format='spreadsheet'"):
        og.read_series(path)
    log = og.read_events(path, time_format="spreadsheet")
    assert len(log.series("1d", origin=45364)) == 2
    assert log.times.astype("M8[s]").astype(str).tolist() == [AT]
