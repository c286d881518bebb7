"""What the commands that analyse files do. `--help` need not load any of it."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any

import click

from .._findings.result import Result
from .._graph.files.reading import read_graph
from .._io.writing import check_output
from .._report import check_report
from .._table.schema import OPTIONS
from .._util.errors import InputError, optional
from .._util.files import check_path
from .._util.jobs import running
from .options import take
from .printing import printing


def analyse(
    read: Callable[..., Any],
    method: Callable[..., Result],
    *files: tuple[str, ...] | None,
    **options: Any,
) -> None:
    """The reader takes the options that it knows, and the method the rest."""
    output, report, top = map(options.pop, ("output", "report", "top"))
    inputs = [name for names in files for name in names or ()]
    # Bad destinations are refused before any work is done.
    if output is not None:
        check_output(output, inputs, is_graph=read is read_graph)
    if report is not None:
        target = check_report(report, inputs).resolve()
        if output is not None and target == check_path(output).resolve():
            raise InputError(f"{report} is also the output; give the report its own file")
    reading = take(options, *options.keys() & {*signature(read).parameters, *OPTIONS})
    address = options.pop("scheduler", None)
    with running(options["n_jobs"], options["progress"]), _connected(address) as executor:
        # The summary says so if a series is too short.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            result = method(read(*files, **reading, **executor), **options, **executor)
        _deliver(result, output, report, top)


def _deliver(result: Result, output: str | None, report: str | None, top: int) -> None:
    """Files come first, so that a reader who closes the pipe loses none."""
    if output not in (None, "-"):
        result.write(output)
    if report is not None:
        result.report(report, top=top)
    with printing():
        if output == "-":
            result.write("-")
            sys.stdout.flush()
        click.echo(result.summary(top), err=output == "-")
    for file in output, report:
        if file not in (None, "-"):
            click.echo(f"Wrote {file}", err=True)


@contextmanager
def _connected(address: str | None) -> Iterator[dict[str, Any]]:
    """The option that names a Dask client, if there is an address."""
    if address is None:
        yield {}
        return
    distributed = optional("distributed", '"dask[distributed]"')
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            click.echo(f"Waiting for a worker to join {address}.", err=True)
        yield {"executor": client}
