"""What a log was read as, in plain values."""

import subprocess
import sys

import oddgraph as og


def events_of(log):
    """Source, target, and any time and weight."""
    columns = [log.sources.tolist(), log.targets.tolist()]
    if log.times is not None:
        is_dated = log.times.dtype.kind == "M"
        columns.append((log.times.astype("M8[s]").astype(str) if is_dated else log.times).tolist())
    columns += [] if log.weights is None else [log.weights.tolist()]
    return list(zip(*columns, strict=True))


def read(path, **options):
    return events_of(og.read_events(path, **options))


def command(*arguments, given=b""):
    line = [sys.executable, "-m", "oddgraph", *map(str, arguments)]
    done = subprocess.run(line, input=given, capture_output=True)
    return done.returncode, done.stdout.decode(), " ".join(done.stderr.decode().split())
