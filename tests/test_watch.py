import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from oddgraph._cli import main
from oddgraph._methods.scan.state_file import read_state, write_state
from traffic_logs import chatter

HEADER = "source,target,time,weight,topic\n"
ROWS = [(f"u{u}", f"u{v}", *rest) for u, v, *rest in chatter(7, windows=150)]
LINES = [",".join(map(str, row)) + "\n" for row in ROWS]
OPTIONS = ["--window", "10", "--alpha", "0.05"]


def watch(lines, *arguments, header=HEADER, status=0):
    outcome = CliRunner().invoke(main, ["watch", *map(str, arguments)], header + "".join(lines))
    assert outcome.exit_code == status, outcome.output
    return outcome


def said(outcome):
    return " ".join(outcome.stderr.split())


@pytest.fixture
def scanned(write):
    """What `oddgraph scan` writes for the same events."""
    events = write("events.csv", HEADER + "".join(LINES))
    return CliRunner().invoke(main, ["scan", str(events), *OPTIONS, "-o", "-"]).stdout


def test_csv_and_json_lines_give_what_scan_gives(scanned):
    assert watch(LINES, *OPTIONS, "-o", "-").stdout == scanned
    objects = [
        json.dumps(dict(zip(HEADER.strip().split(","), row, strict=True))) + "\r\n" for row in ROWS
    ]
    assert watch(objects, *OPTIONS, "-o", "-", header="\ufeff\n").stdout == scanned
    alerts = list(map(json.loads, watch(LINES, *OPTIONS, "--json").stdout.splitlines()))
    starts = [int(line.split(",")[0]) for line in scanned.splitlines() if ",true," in line]
    assert [alert["start"] for alert in alerts] == starts != []


@pytest.mark.parametrize("again_from", [0, 1190, 1199, 1200])
def test_it_resumes_with_or_without_a_replay(again_from, scanned, tmp_path):
    files = "--state", tmp_path / "state", "-o", tmp_path / "out.csv"
    first = watch(LINES[:1200], *OPTIONS, *files)
    assert "--flush closes them" in " ".join(first.stderr.split())
    second = watch(LINES[again_from:], *files, "--flush")
    assert (tmp_path / "out.csv").read_text() == scanned
    assert first.stdout + second.stdout == watch(LINES, *OPTIONS).stdout
    assert "late" not in second.stderr


@pytest.mark.parametrize(
    ("again", "options", "waiting"),
    [
        ("cd", [], 4),
        ("dc", [], 4),
        ("xdyc", [], 6),
        ("bcdd", [], 5),
        ("xc", [], 6),
        ("cd", ["--no-replay"], 6),
    ],
)
def test_a_replay_of_the_last_time_is_told_from_new_events(again, options, waiting, tmp_path):
    state = "--state", tmp_path / "state"
    lines = {name: f"{name},z,{1 if name in 'ab' else 2},1,0\n" for name in "abcdxy"}
    watch(map(lines.get, "abcd"), "--window", 10, *state)
    assert f"{waiting} events waiting" in said(watch(map(lines.get, again), *state, *options))


def test_partitions_may_be_replayed_one_after_the_other(tmp_path, monkeypatch):
    def lines(name, start, stop):
        return "".join(f"{name},z,{time},1,0\n" for time in range(start, stop))

    options = "--window", 1000, "--state", tmp_path / "state"
    watch([lines("a", 10, 100), lines("b", 10, 100)], *options)
    in_pieces(monkeypatch, HEADER + lines("a", 0, 150), lines("a", 150, 200), lines("b", 50, 200))
    assert "390 events waiting" in said(watch([], *options))


def test_an_event_that_differs_is_never_called_replayed(tmp_path):
    state = "--state", tmp_path / "state"
    watch(LINES[:1200], *OPTIONS, *state)
    summary = said(watch(["never,seen,5,1,0\n", *LINES[:1200]], *state))
    assert "1 late event dropped; 1,200 replayed events skipped." in summary


def test_a_replay_may_start_before_what_the_state_remembers(scanned, tmp_path, monkeypatch):
    monkeypatch.setattr("oddgraph._methods.scan.seen._MOST", 300)
    files = "--state", tmp_path / "state", "-o", tmp_path / "out.csv"
    watch(LINES[:1200], *OPTIONS, *files)
    summary = said(watch(LINES, *files, "--flush"))
    assert "300 replayed events skipped; 900 events of closed windows skipped" in summary
    assert (tmp_path / "out.csv").read_text() == scanned


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_no_window_is_lost_or_repeated_after_a_kill(stop, scanned, tmp_path):
    files = ["--state", tmp_path / "state", "-o", tmp_path / "out.csv"]
    command = [sys.executable, "-m", "oddgraph", "watch", *OPTIONS, *files]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    printed = []
    for sent in 1000, 1800:
        with subprocess.Popen(command, text=True, **pipes) as process:
            process.stdin.write(HEADER + "".join(LINES[:sent]))
            process.stdin.flush()
            # An alert comes while the input is still open.
            printed.append(process.stdout.readline())
            process.send_signal(stop)
            printed += process.stdout.readlines()
        assert process.returncode != 0
    printed += watch(LINES, *files, "--flush").stdout.splitlines(keepends=True)
    assert (tmp_path / "out.csv").read_text() == scanned
    # A kill in the instant between printing and saving prints those alerts again.
    assert "".join(dict.fromkeys(printed)) == watch(LINES, *OPTIONS).stdout


def test_rows_that_the_state_never_saw_are_written_once(scanned, tmp_path):
    state, output = tmp_path / "state", tmp_path / "out.csv"
    watch(LINES[:500], *OPTIONS, "--state", state, "-o", output)
    earlier = state.read_bytes()
    watch(LINES[500:900], "--state", state, "-o", output)
    state.write_bytes(earlier)
    watch(LINES, "--state", state, "-o", output, "--flush")
    assert output.read_text() == scanned


@pytest.mark.parametrize(
    ("line", "cause"),
    [("a,b\n", "fewer cells"), ("a,b,soon,1,0\n", "'soon'"), ("a,b,,1,0\n", "is empty")],
)
def test_a_bad_line_is_named_and_the_rest_kept(line, cause, scanned, tmp_path):
    lines, state = [*LINES[:700], line, *LINES[700:]], tmp_path / "state"
    stopped = watch(lines, *OPTIONS, "--state", state, "-o", "-", status=1)
    assert "standard input, line 702" in stopped.stderr
    assert cause in stopped.stderr
    rest = watch(LINES[700:], "--state", state, "-o", "-", "--flush")
    assert stopped.stdout + rest.stdout.partition("\n")[2] == scanned
    assert watch(lines, *OPTIONS, "--skip-bad-lines", "-o", "-").stdout == scanned


def test_options_must_suit_the_state_and_the_header(tmp_path):
    state = "--state", tmp_path / "state"
    assert "--window 1min" in watch(LINES, status=1).stderr
    assert "found no source column" in watch(LINES[2:], *OPTIONS, header="a,b,1\n", status=1).stderr
    watch(LINES[:50], *OPTIONS, *state)
    watch([], *OPTIONS, *state)
    assert "another setting of alpha" in watch([], "--alpha", 0.2, *state, status=1).stderr


def in_pieces(monkeypatch, *pieces):
    """Makes each piece arrive by itself."""
    monkeypatch.setattr(
        "oddgraph._cli.watch.arriving_lines", lambda *_: (p.encode() for p in pieces)
    )


@pytest.mark.parametrize(
    ("above", "header"),
    [
        ("# exported by finance\n", HEADER),
        ("Payments in May\n\n", HEADER),
        ("sep=,\n", HEADER),
        ("", "u,v,time,weight,topic\n"),
        ("", "source,target,time,weight,\n"),
    ],
)
def test_the_header_is_found_as_in_a_file(above, header, scanned, monkeypatch):
    assert watch(LINES, *OPTIONS, "-o", "-", header=above + header).stdout == scanned
    in_pieces(monkeypatch, *above.splitlines(True), header, LINES[0], "".join(LINES[1:]))
    assert watch([], *OPTIONS, "-o", "-").stdout == scanned


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_any_line_ending_counts_once(ending, scanned, monkeypatch):
    monkeypatch.setattr("oddgraph._cli.arrivals._CHUNK", 1000)
    monkeypatch.setattr("oddgraph._cli.arrivals._MOST_CHUNKS", 1)
    lines = [line.replace("\n", ending) for line in [HEADER, *LINES, "bad\n"]]
    outcome = watch(lines, *OPTIONS, "-o", "-", "--skip-bad-lines", header="")
    assert outcome.stdout == scanned
    assert f"line {len(lines)}:" in outcome.stderr


def test_a_line_that_is_not_utf8_is_a_bad_line():
    text = "source,target,time\nzoë,b,1\n".encode() + b"x\xff,y,2\n"
    outcome = CliRunner().invoke(main, ["watch", "--window", "9", "--skip-bad-lines"], text)
    assert "line 3: this is not text in UTF-8" in outcome.stderr


@pytest.mark.parametrize("settling", [["--day-first"], []])
def test_held_events_outlast_restarts_and_are_not_doubled(settling, tmp_path):
    lines = [f"a,b,{day:02}/03/2024,1,0\n" for day in range(3, 15)]
    files = "--window", "1d", "--state", tmp_path / "state", "-o", tmp_path / "out.csv"
    for count in 4, 7, 7:
        notices = " ".join(watch(lines[:count], *files).stderr.split())
        assert "Events are held until" in notices
        assert f"{count} events waiting" in notices
    assert "--day-first" in watch([], *files, "--flush", status=1).stderr
    assert "1 event waiting; 7 replayed" in " ".join(watch(lines, *files, *settling).stderr.split())
    starts = [row[:10] for row in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert starts == [f"2024-03-{day:02}" for day in range(3, 14)]


def test_a_format_1_state_keeps_the_options_for_its_columns(tmp_path):
    """Release 0.1.0 wrote it with --source a --target b --time c --day-first --window 1d."""
    shutil.copy(Path(__file__).with_name("stored") / "watch-format-1.state", tmp_path / "state")
    arguments = "--state", tmp_path / "state", "-o", "-", "--flush"
    rows = watch(["x,y,04/03/2024\n"], *arguments, header="a,b,c\n").stdout.splitlines()[1:]
    assert [row[:10] for row in rows] == ["2024-03-03", "2024-03-04"]


def test_a_replay_is_known_though_its_amounts_are_doubtful(tmp_path):
    lines, state = [f"a,b,{time},1.250,0\n" for time in range(30)], tmp_path / "state"
    watch(lines, "--window", 10, "--state", state, "--decimal", ".")
    # As in a state of format 1, which did not store the mark.
    stream = read_state(state)
    stream.reader.schema = replace(stream.reader.schema, weight_marks=(".", ","))
    write_state(stream, state, lambda: None)
    assert "10 events waiting; 30 replayed" in " ".join(
        watch(lines, "--state", state).stderr.split()
    )


def test_a_header_that_names_no_column_is_reported_at_once(monkeypatch):
    in_pieces(monkeypatch, "who,whom,when\n", "a,b,1\n")
    assert watch([], *OPTIONS, status=1).stderr.count("Waiting for a header") == 1


def test_a_fault_in_the_middle_of_a_batch_is_named(tmp_path):
    lines = [f"a,b,{time},1,0\n" for time in [0, 1, *range(9 * 10**18, 9 * 10**18 + 31), 5]]
    assert (
        "too far apart" in watch(lines, "--window", 1, "--state", tmp_path / "s", status=1).stderr
    )
