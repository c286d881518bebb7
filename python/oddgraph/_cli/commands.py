"""The commands and their options."""

import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .. import __version__
from .._util.errors import InputError, MissingLibraryError
from .._util.words import printable
from . import options as shared


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, MissingLibraryError) as error:
            raise click.ClickException(printable(error)) from None
        except MemoryError as error:
            cause = f" ({printable(error)})" if str(error) else ""
            raise click.ClickException(
                f"ran out of memory{cause}; give it more memory, or a smaller input"
            ) from None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__, prog_name="oddgraph")
def main() -> None:
    """Find which nodes of a graph are odd, when, and why.

    \b
    Examples:
      oddgraph demo
      oddgraph detect edges.csv --nodes people.csv --report nodes.html
      oddgraph scan mail.csv --report mail.html
    """
    # Ids may be in any script, and Windows gives a pipe an encoding that holds few.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def _analyse(reader: str, method: str, *files: tuple[str, ...] | None, **options: Any) -> None:
    """Everything is loaded only now, so that `--help` is quick."""
    from .analyses import analyse

    package = import_module("oddgraph")
    analyse(getattr(package, reader), getattr(package, method), *files, **shared.settle(options))


@main.command("detect", short_help="Find odd nodes, and say why each is odd.")
@click.argument("edges", nargs=-1, required=True)
@click.option("--prior", default=0.05, help="The chance that a node is odd; higher flags more.")
@click.option("--directed/--undirected", default=None, help="Test what nodes send and receive.")
@shared.shape_options
@shared.attribute_options
@shared.file_options
def detect_command(edges: tuple[str, ...], nodes: str | None, **options: Any) -> None:
    """Find nodes that do not fit their community, form a ring, or have extreme values.

    EDGES is a table with the columns source and target (CSV, Parquet, JSON, xlsx), several of them,
    or a whole graph (GraphML, GML, GEXF, Pajek, node-link JSON, .mtx, .mat, .npz). With
    --bipartite, an id that is on both sides is ignored as source:ID or target:ID.

    \b
    Examples:
      oddgraph detect edges.csv --nodes people.csv -o findings.csv
      oddgraph detect payments.csv --bipartite --report payments.html
    """
    _analyse("read_graph", "detect", edges, (nodes,) if nodes else None, **options)


@main.command("mixedad", short_help="Run MixedAD as published.")
@click.argument("edges", nargs=-1, required=True)
@click.option("--alpha", default=0.9, help="Share of the principal values that a normal node has.")
@click.option("--theta", default=0.8, help="Share of a community that has a principal value.")
@click.option("--gamma", default=0.9, help="Confidence parameter for growing groups.")
@click.option("--merge-overlap", default=0.5, help="Similarity at which groups merge.")
@click.option("--min-size", type=int, help="Smallest community.  [default: 7; 3 below 100 nodes]")
@shared.attribute_options
@shared.file_options
def mixedad_command(edges: tuple[str, ...], nodes: str | None, **options: Any) -> None:
    """Find communities, the values that their members share, and the nodes that do not fit.

    EDGES is an edge list or a whole graph, as for detect. A community's principal values are those
    that most of its members have. A node is flagged as a global anomaly (GA) if it fits no
    community, a local structural anomaly (LSA) if it has a community's values but not its links,
    and a local attribute anomaly (LAA) if it has the links but not the values.

    \b
    Examples:
      oddgraph mixedad edges.csv --nodes people.csv -o findings.csv
      oddgraph mixedad edges.csv --nodes people.csv --report findings.html
    """
    _analyse("read_graph", "mixedad", edges, (nodes,) if nodes else None, weight=False, **options)


@main.command("scan", short_help="Find when something odd happened, and around whom.")
@click.argument("events", nargs=-1, required=True)
@shared.alert_options
@shared.scheduler_option
@shared.file_options
def scan_command(events: tuple[str, ...], **options: Any) -> None:
    """Raise an alert for each window of time in which a node did something rare.

    EVENTS is a table with the columns source, target and time (CSV, Parquet, JSON, xlsx, Zeek).
    Several files, a folder or a pattern are one log. Without --window, one is chosen to suit the
    events.

    \b
    Examples:
      oddgraph scan mail.csv -o weeks.csv --report mail.html
      oddgraph scan logins.csv --window 1h --period 1w --tz Europe/Paris
    """
    _analyse("read_series", "scan", events, **options)


@main.command("watch", short_help="Raise the same alerts on a live stream.")
@shared.alert_options
@click.option("--lateness", default="0", help="How long a window waits for late events.")
@click.option(
    "--idle", metavar="DURATION", help="After so much silence, close windows by the real clock."
)
@click.option("--state", metavar="FILE", help="Keep the state here, and resume from it.")
@click.option(
    "--replay/--no-replay",
    default=True,
    help="Whether the input may repeat what the state has seen.",
)
@click.option("--header/--no-header", default=None, help="Whether delimited text has a header.")
@click.option("--flush", is_flag=True, help="Close open windows at the end, even with --state.")
@click.option(
    "--skip-bad-lines", "--skip-bad-rows", is_flag=True, help="Report bad lines and go on."
)
@click.option("--json", "as_json", is_flag=True, help="Print alerts as JSON Lines.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Append every window to a .csv or .jsonl file; - is CSV on standard output.",
)
@shared.end_options
def watch_command(state: str | None, n_jobs: int | None, **options: Any) -> None:
    """Read events from standard input, and print each alert as its window closes.

    Each line is an event, as CSV below a header or as JSON. After a restart with --state, send
    the events again from any earlier point: those already seen are skipped.

    \b
    Examples:
      oddgraph watch --window 1d --json < mail.csv
      tail -n +1 -F conn.log | oddgraph watch --window 1min --state conn.state
    """
    from .._util.jobs import running
    from .watch import Watcher, locked, open_stream

    flags = shared.take(options, "output", "as_json", "idle", "replay", "flush", "skip_bad_lines")
    shared.settle(options)
    source_of = click.get_current_context().get_parameter_source
    typed = {name for name in options if source_of(name) is not ParameterSource.DEFAULT}
    typed |= {role for role in ("weight", "zone", "currency") if options[role] is not None}
    with running(n_jobs, False), locked(state):
        Watcher(open_stream(state, options, typed), state, options, flags).run()


@main.command("scan-statistic", short_help="Run a scan statistic as published.")
@click.argument("events", nargs=-1, required=True)
@shared.time_options
@click.option("-k", "k", default=1, help="The radius of a neighbourhood; 0 is the degree.")
@click.option("--tau", default=20, help="Past windows that each node is compared with.")
@click.option("--ell", default=20, help="Past maxima that each window is compared with.")
@click.option(
    "--locality",
    type=click.Choice(["us", "them"]),
    default="us",
    help="Compare with past neighbourhoods (us), or with the past of the present one (them).",
)
@click.option(
    "--mode",
    type=click.Choice(["out", "in", "all"]),
    default="out",
    help="Which way a neighbourhood follows events.",
)
@click.option("--weighted", is_flag=True, help="Sum weights, or events, instead of counting pairs.")
@click.option("--weight", metavar="COLUMN", help="The column of weights; implies --weighted.")
@shared.currency_options
@shared.scheduler_option
@shared.file_options
def scan_statistic_command(events: tuple[str, ...], **options: Any) -> None:
    """Score each window of time by its most unusual neighbourhood.

    EVENTS is a table with the columns source, target and time.

    \b
    Examples:
      oddgraph scan-statistic mail.csv --window 1w -k 2 -o weeks.csv
      oddgraph scan-statistic mail.csv --window 1w --report mail.html
    """
    options["weighted"] |= options["weight"] is not None
    options["weight"] = options["weight"] if options["weighted"] else False
    _analyse("read_series", "scan_statistic", events, **options)


@main.command("demo", short_help="Try it on generated files.")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), default=0, help="Another seed gives other data.")
def demo_command(folder: Path | None, seed: int) -> None:
    """Write small CSV files with planted anomalies, analyse them, and compare with the truth.

    The files go to FOLDER, by default a new temporary one.

    \b
    Examples:
      oddgraph demo
      oddgraph demo trial --seed 1
    """
    from .demo import run_demo

    click.echo("\n".join(run_demo(folder, seed)))
