"""A watcher that is left running: wrong clocks, silence, broken lines and shared files."""

import json
import random
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import oddgraph as og
from oddgraph._cli import main
from oddgraph._cli.watch import locked
from oddgraph._methods.scan.alarm import KEPT, DropAlarm
from test_monitor import stream
from test_watch import HEADER, LINES, OPTIONS, in_pieces, said, watch
from traffic_logs import assert_same, chatter, table

STORED, DAY = Path(__file__).with_name("stored"), 86_400
ROWS = chatter(7, windows=150)


def burst(start, size, step):
    return [(900 + event % 3, 999, start + event * step, 1, 0) for event in range(size)]


@pytest.mark.parametrize(
    "wrong",
    [
        burst(DAY, 12, 1),
        burst(DAY, 5000, 0),
        burst(DAY, 150, 1),
        burst(2 * DAY, 40, 1) + burst(DAY, 40, 1) + burst(400 * DAY, 40, 1),
        [(900, 999, random.Random(own).randrange(DAY, 900 * DAY), 1, 0) for own in range(60)],
    ],
    ids=["few", "many", "long", "several hosts", "scattered"],
)
@pytest.mark.parametrize("cuts", [[], [(own / 40, own % 4 == 0) for own in range(40)]])
def test_a_burst_of_wrong_dates_changes_nothing(wrong, cuts):
    monitor, results = stream(og.Monitor(10), [*ROWS[:900], *wrong, *ROWS[900:]], cuts)
    assert_same(results, og.scan(og.GraphSeries(table(ROWS), window=10)))
    assert (monitor.dropped_late, monitor.waiting) == (0, len(wrong))


@pytest.mark.parametrize("wrong", [burst(DAY, 300, 1), burst(500, 40, 29)], ids=["jump", "climb"])
@pytest.mark.parametrize("place", [0, 900])
def test_a_burst_that_was_believed_is_undone(wrong, place, caplog):
    rows = [*ROWS[:place], *wrong, *ROWS[place:]]
    monitor, results = stream(og.Monitor(10), rows, [(own / 60, True) for own in range(60)])
    assert "the feed carries on from" in caplog.text
    assert monitor.dropped_late < 25
    judged = {start: p for own in results for start, p in zip(own.start, own.p_value, strict=True)}
    assert judged[1040] < 0.01


def test_a_burst_that_was_undone_leaves_no_trace_in_later_verdicts():
    rows = [*ROWS[:900], *burst(DAY, 1000, 1), *ROWS[900:]]
    _, results = stream(og.Monitor(10), rows, [(own / 60, True) for own in range(60)])
    judged = {start: p for own in results for start, p in zip(own.start, own.p_value, strict=True)}
    # The window that was open at the jump closed without its last events.
    last = ROWS[899][2] // 10
    in_time = ROWS[:900] + [row for row in ROWS[900:] if row[2] // 10 > last]
    expected = og.scan(og.GraphSeries(table(in_time), window=10))
    np.testing.assert_array_equal([judged[start] for start in expected.start], expected.p_value)


@pytest.mark.parametrize("wrong", [burst(-DAY, 3000, 1), burst(-DAY, 5000, 0.01)])
def test_a_burst_of_past_dates_is_only_late(wrong):
    rows = [*ROWS[:900], *wrong, *ROWS[900:]]
    monitor, results = stream(og.Monitor(10), rows, [(own / 20, False) for own in range(20)])
    assert_same(results, og.scan(og.GraphSeries(table(ROWS), window=10)))
    assert monitor.dropped_late == len(wrong)


def test_one_slow_clock_cannot_lead_from_the_start():
    rows = [
        own
        for at, row in enumerate(ROWS)
        for own in [(9, 8, row[2] - DAY, 1, 0)] * (at % 9 == 0) + [row]
    ]
    assert og.Monitor(10).update(table(rows)).start[-1] == 1480


def test_old_events_that_come_again_are_only_late(caplog):
    monitor = og.Monitor(10)
    monitor.update(table(ROWS))
    assert len(monitor.update(table(ROWS[:1500]))) == 0
    assert monitor.dropped_late == 1500
    assert "Most events are being dropped" in caplog.text


def test_a_real_jump_is_followed_past_a_stuck_clock():
    later = [(u, v, time + DAY, *rest) for u, v, time, *rest in ROWS]
    stuck = [own for row in later for own in (row, ROWS[-1])]
    monitor = og.Monitor(10)
    assert monitor.update(table(ROWS + stuck)).start[-1] == DAY + 1480


def test_a_jump_as_long_as_the_real_silence_is_soon_believed(monkeypatch):
    def closed_after(silence):
        monitor = og.Monitor("1min")
        for real, times in (0, range(120)), (silence, range(DAY, DAY + 20)):
            monkeypatch.setattr("oddgraph._methods.scan.stream.time_ns", lambda t=real: t * 10**9)
            monitor.update(table([(1, 2, time) for time in times]))
        return monitor.closed_windows

    assert (closed_after(5), closed_after(DAY)) == (1, 1440)


@pytest.mark.parametrize("name", ["watch-blinded-format-1", "watch-blinded-long-format-1"])
@pytest.mark.parametrize("is_replayed", [False, True])
def test_a_state_that_is_blinded_already_recovers(name, is_replayed, tmp_path):
    """Release 0.1.0 wrote each from 900 of the lines, some dated a day ahead, and 300 more."""
    shutil.copy(STORED / f"{name}.state", tmp_path / "state")
    times = range(DAY, DAY + 60) if "long" in name else np.arange(18) / 2 + DAY
    earlier = [*LINES[:900], *(f"clock,x,{time},1,0\n" for time in times), *LINES[900:1200]]
    outcome = watch(earlier * is_replayed + LINES[1200:], "--state", tmp_path / "state")
    assert "the feed carries on from" in said(outcome)
    assert re.search(r"^1040  p = .* u1 contacted 24", outcome.stdout, re.MULTILINE)


def test_distant_events_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("oddgraph._methods.scan.stream._MOST_AHEAD", 50)
    monitor = og.Monitor(10)
    monitor.update(table([*ROWS[:900], *burst(DAY, 80, 0), *ROWS[900:]]))
    assert "30 events dated far ahead dropped" in monitor.summary()


def test_the_alarm_sounds_at_once_and_again(monkeypatch):
    seconds = count(step=0.5)
    monkeypatch.setattr("time.monotonic", lambda: next(seconds))
    alarm = DropAlarm({})
    assert alarm.check({KEPT: 500, "late": 40}) is None
    sounded = [
        own for own in range(1, 30) if alarm.check({KEPT: 500, "late": 40, "bad": 100 * own})
    ]
    assert sounded == [1, 5, 13, 29]


def test_a_quiet_feed_closes_each_window_when_its_end_has_passed(monkeypatch):
    clock, closed = [0.0], {}
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr(
        "oddgraph._cli.watch.Watcher._publish",
        lambda _, result: closed.update(dict.fromkeys(map(str, result.start), clock[0])),
    )

    def arrivals(*_):
        yield b"source,target,time\na,b,2024-01-13 10:00:10\n"
        for clock[0] in range(1, 115):
            yield b""

    monkeypatch.setattr("oddgraph._cli.watch.arriving_lines", arrivals)
    for idle, first in ("5s", 50), ("70s", 70):
        clock[0] = 0
        watch([], "--window", "1min", "--idle", idle)
        assert list(closed.values()) == [first, 110]


def test_a_second_watcher_is_refused_and_a_new_state_is_private(tmp_path):
    state = tmp_path / "state"
    with locked(str(state)):
        assert "another watcher" in watch(LINES, *OPTIONS, "--state", state, status=1).stderr
    watch(LINES[:9], *OPTIONS, "--state", state)
    assert state.stat().st_mode & 0o077 == 0


def test_the_output_is_only_appended_to(tmp_path, monkeypatch):
    files = "--state", tmp_path / "state", "-o", (output := tmp_path / "out.csv")
    expected = watch(LINES, *OPTIONS, "-o", "-").stdout
    watch(LINES[:500], *OPTIONS, *files)
    ours = output.read_text()
    output.write_text(ours + "another's row")
    watch(LINES[500:900], *files)
    assert expected.startswith(output.read_text().replace("another's row\n", ""))
    assert output.read_text().startswith(ours + "another's row\n")

    def arrivals(*_):
        yield (HEADER + "".join(LINES[900:1000])).encode()
        output.rename(tmp_path / "out.1")
        yield "".join(LINES[1000:]).encode()

    monkeypatch.setattr("oddgraph._cli.watch.arriving_lines", arrivals)
    watch([], *files, "--flush")
    header, _, rows = output.read_text().partition("\n")
    assert (expected.startswith(header), expected.endswith(rows)) == (True, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full disk")
def test_a_full_disk_gives_one_line():
    command = [sys.executable, "-m", "oddgraph", "watch", *OPTIONS, "-o", "-"]
    with Path("/dev/full").open("w") as full:
        given = HEADER + "".join(LINES)
        done = subprocess.run(command, input=given, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "Error: cannot write standard output: No space left on device\n"


@pytest.mark.parametrize("size", [7, 1000, 10**8])
def test_quoted_line_breaks_and_bad_lines_in_any_pieces(size, monkeypatch):
    monkeypatch.setattr("oddgraph._cli.arrivals._CHUNK", size)
    monkeypatch.setattr("oddgraph._cli.arrivals._MOST_CHUNKS", 1)
    monkeypatch.setattr("oddgraph._cli.arrivals.LONGEST_LINE", 500)
    lines = [
        f'a,b,{time},"one, two\nthree"\n' if time % 9 == 0 else f"a,b,{time},x\n"
        for time in range(40)
    ]
    lines[10:10], lines[30:30] = ['a,b,10,"stray\n'], ["x" * 2000 + ",b,29,x\n"]
    options = "--window", 100, "--skip-bad-lines"
    summary = said(watch(lines, *options, header="from,to,time,note\n"))
    assert re.findall(r"line (\d+): (a quote|it is longer)", summary) == [
        ("14", "a quote"),
        ("36", "it is longer"),
    ]
    assert "2 bad lines skipped" in summary


def test_zeek_and_suricata_as_they_are(monkeypatch):
    expected = watch(LINES, *OPTIONS, "--unweighted", "-o", "-").stdout
    cells = [line.split(",")[:3] for line in LINES]
    zeek = ["#separator \\x09\n", "#fields\tid.orig_h\tid.resp_h\tts\n", "#types\taddr\n"]
    zeek += ["\t".join(own) + "\n" for own in cells[:900]]
    zeek += ["#close\tsoon\n", "#fields\tts\tid.resp_h\tid.orig_h\n"]
    zeek += ["\t".join(own[::-1]) + "\n" for own in cells[900:]]
    names = "src_ip", "dest_ip", "timestamp"
    suricata = [json.dumps(dict(zip(names, own, strict=True))) + "\n" for own in cells]
    suricata[:0] = suricata[500:500] = ['{"timestamp": 0, "event_type": "stats", "stats": {}}\n']
    for lines in zeek, suricata:
        for pieces in (
            ["".join(lines)],
            [*lines[:5], "".join(lines[5:501]), *lines[501:503], "".join(lines[503:])],
        ):
            in_pieces(monkeypatch, *pieces)
            assert watch([], *OPTIONS, "-o", "-").stdout == expected
    in_pieces(monkeypatch, '{"who": 1, "whom": 2, "time": 3}\n')
    assert "found no source column" in watch([], *OPTIONS, status=1).stderr


def test_a_header_may_be_remembered_or_absent(tmp_path):
    expected, state = watch(LINES, *OPTIONS).stdout, ("--state", tmp_path / "state")
    first = watch(LINES[:900], *OPTIONS, *state).stdout
    assert first + watch(LINES[900:], *state, "--flush", header="").stdout == expected
    columns = "--source", 1, "--target", 2, "--time", 3, "--weight", 4
    assert watch(LINES, *OPTIONS, "--no-header", *columns, header="").stdout == expected


def test_threads_share_a_monitor():
    monitor = og.Monitor(10, origin=0, lateness=10**6, n_jobs=1)
    batches = [ROWS[start : start + 20] for start in range(0, len(ROWS), 20)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda own: monitor.update(table(own)), batches))
    assert_same([monitor.flush()], og.scan(og.GraphSeries(table(ROWS), window=10)))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("seed", range(4))
def test_a_bad_week(seed, tmp_path, monkeypatch):
    """Wrong clocks, bad lines, late events, kills and replays in one feed."""
    rng, feed = random.Random(seed), []
    for row in chatter(seed, windows=120):
        feed.append(("true", ",".join(map(str, row))))
        if (chance := rng.random()) < 0.003:
            start = row[2] + DAY * rng.randint(1, 9)
            feed += [("wrong", f"clock,x,{start + own},1,0") for own in range(rng.randint(1, 60))]
        elif chance < 0.02:
            feed.append(("bad", rng.choice(["a,b", "a,b,soon,1,0", "\udcff,b,1,1,0"])))
        elif chance < 0.03:
            feed.append(("no end", f"-,b,{row[2]},1,0"))
        elif chance < 0.05 and row[2] > 100:
            feed.append(("late", f"slow,b,{row[2] - rng.randint(20, 90)},{len(feed)},0"))
    lines = [f"{line}\n".encode(errors="surrogateescape") for _, line in feed]
    state, output, saved = tmp_path / "state", tmp_path / "out.csv", 0

    def run(first, stop, *more):
        def arrivals(*_):
            yield HEADER.encode()
            cuts = [first, *sorted(rng.sample(range(first, stop), 6)), stop]
            yield from (b"".join(lines[a:b]) for a, b in pairwise(cuts))
            if not more:
                raise Killed

        monkeypatch.setattr("oddgraph._cli.watch.arriving_lines", arrivals)
        return watch([], *OPTIONS, "--skip-bad-lines", "--state", state, "-o", output, *more)

    for stop in sorted(rng.sample(range(200, len(lines), 100), 4)):
        earlier = state.read_bytes() if state.exists() else None
        with pytest.raises(Killed):
            run(rng.randint(0, saved), stop)
        if earlier and rng.random() < 0.5:
            # As if the kill had come between the rows and the state.
            state.write_bytes(earlier)
        else:
            saved = max(stop - 200, 0) if og.Monitor.load(state).closed_windows else 0
    summary = said(run(0, len(lines), "--flush"))

    (events := tmp_path / "true.csv").write_text(
        HEADER + "".join(f"{own}\n" for kind, own in feed if kind == "true")
    )
    assert (
        output.read_text()
        == CliRunner().invoke(main, ["scan", str(events), *OPTIONS, "-o", "-"]).stdout
    )
    kinds, last = [kind for kind, _ in feed], summary[summary.rindex("windows of 10 closed") :]
    words = {
        "wrong": "events? waiting",
        "late": "late",
        "no end": "rows? without",
        "bad": "bad line",
    }
    for kind, own in words.items():
        assert re.search(rf"\b{kinds.count(kind)} {own}", last)
