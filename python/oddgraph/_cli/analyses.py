"""What the commands that analyse files do. `--help` need not load any of it."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from .._events.reading import read_series
from .._findings.result import Result
from .._graph.files.reading import read_graph
from .._io.writing import check_output
from .._methods.detect.method import detect
from .._methods.mixedad.method import mixedad
from .._methods.scan.method import scan
from .._methods.scan_statistic.method import scan_statistic
from .._report import check_report
from .._util.errors import InputError, optional
from .._util.files import check_path
from .._util.jobs import running
from .options import READING, settle_shape, take

_GRAPH_OPTIONS = (*READING, "header", "sheet", "id", "types", "node_header", "node_sheet")
_SERIES_OPTIONS = (*READING, "header", "sheet", "time", "weight", "window", "origin", "tz")


def run_detect(
    edges: str, nodes: str | None, missing: tuple[str, ...], top: int, **options: Any
) -> None:
    delivery = Delivery(options, [edges, nodes or edges], is_graph=True)
    settle_shape(options)
    reading = take(options, *_GRAPH_OPTIONS, "weight", "directed", "bipartite")
    with running(options["n_jobs"], options["progress"]):
        graph = read_graph(edges, nodes, missing=list(missing), **reading)
        delivery.make(detect(graph, **options), top)


def run_mixedad(
    edges: str, nodes: str | None, missing: tuple[str, ...], top: int, **options: Any
) -> None:
    delivery = Delivery(options, [edges, nodes or edges], is_graph=True)
    reading = take(options, *_GRAPH_OPTIONS)
    with running(options["n_jobs"], options["progress"]):
        graph = read_graph(edges, nodes, weight=False, missing=list(missing), **reading)
        delivery.make(mixedad(graph, **options), top)


def run_scan(events: str, scheduler: str | None, top: int, **options: Any) -> None:
    delivery = Delivery(options, [events])
    settle_shape(options)
    reading = take(options, *_SERIES_OPTIONS, "directed", "bipartite", "by")
    with running(options["n_jobs"], options["progress"]), _connected(scheduler) as client:
        series = read_series(events, executor=client, **reading)
        # The summary says so if the series is too short.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            delivery.make(scan(series, executor=client, **options), top)


def run_scan_statistic(events: str, scheduler: str | None, top: int, **options: Any) -> None:
    delivery = Delivery(options, [events])
    options["weighted"] |= options["weight"] is not None
    if not options["weighted"]:
        options["weight"] = False
    reading = take(options, *_SERIES_OPTIONS, "directed")
    with running(options["n_jobs"], options["progress"]), _connected(scheduler) as client:
        series = read_series(events, executor=client, **reading)
        delivery.make(scan_statistic(series, executor=client, **options), top)


class Delivery:
    """Takes its options out of a command's, and refuses bad ones before any work is done."""

    def __init__(
        self, options: dict[str, Any], inputs: list[str], *, is_graph: bool = False
    ) -> None:
        self._output: str | None = options.pop("output")
        self._report: str | None = options.pop("report")
        if self._output is not None:
            check_output(self._output, inputs, is_graph=is_graph)
        if self._report is not None:
            target = check_report(self._report, map(check_path, inputs)).resolve()
            if self._output is not None and target == Path(self._output).expanduser().resolve():
                raise InputError(f"{self._report} is also the output; give the report its own file")

    def make(self, result: Result, top: int) -> None:
        """Files come first, so that a reader who closes the pipe loses none."""
        if self._output not in (None, "-"):
            result.write(self._output)
        if self._report is not None:
            result.report(self._report, top=top)
        if self._output == "-":
            result.write("-")
            # A closed pipe must show here, where click ends quietly, and not at exit.
            sys.stdout.flush()
        click.echo(result.summary(top), err=self._output == "-")
        for file in self._output, self._report:
            if file not in (None, "-"):
                click.echo(f"Wrote {file}", err=True)


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    """A client, or None without an address."""
    if address is None:
        yield None
        return
    distributed = optional("distributed", '"dask[distributed]"')
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            click.echo(f"Waiting for a worker to join {address}.", err=True)
        yield client
