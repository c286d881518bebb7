"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import click

from .._graph.attributes.inference import TYPES
from .._graph.ids import SIDES

Command: TypeAlias = Callable[..., None]


def _with(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options.pop(name) for name in names}


def settle(options: dict[str, Any]) -> dict[str, Any]:
    """Folds flags such as --unweighted into their roles, and reads the sides of ignored ids."""
    for flag, role in {
        "unweighted": "weight",
        "no_zone": "zone",
        "no_currency": "currency",
    }.items():
        if options.pop(flag, False):
            options[role] = False
    if options.get("bipartite"):
        options["ignore"] = list(map(_with_side, options["ignore"]))
    return options


def _with_side(node: str) -> str | tuple[str, str]:
    side, _, name = node.partition(":")
    return (side, name) if side in SIDES and name else node


def _parse_types(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in item for item in given):
        raise click.BadParameter("write it as COLUMN=TYPE, such as age=numeric")
    return {name: kind for name, _, kind in (item.rpartition("=") for item in given)}


def _parse_rates(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Any:
    try:
        return {
            name: float(rate) for name, _, rate in (own.partition("=") for own in given)
        } or None
    except ValueError:
        raise click.BadParameter("write it as CURRENCY=VALUE, such as EUR=1.08") from None


def _column_or_none(role: str, help: str) -> Callable[[Command], Command]:
    return _with(
        click.option(f"--{role}", metavar="COLUMN", help=help),
        click.option(f"--no-{role}", is_flag=True, help="Ignore such a column."),
    )


end_options = _with(
    click.option("--source", metavar="COLUMN", help="The column of first ids."),
    click.option("--target", metavar="COLUMN", help="The column of second ids."),
    click.option(
        "--missing-id",
        "missing_ids",
        multiple=True,
        metavar="VALUE",
        callback=lambda _, __, given: given or None,
        help="A cell that is no id; '' for none.  [default: -, NULL, \\N]",
    ),
    click.option(
        "--verbatim",
        is_flag=True,
        default=None,
        help="Keep ids and categories as they are spelled.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt."),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    click.option("--encoding", metavar="NAME", help="The encoding of text, such as cp1251."),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotes enclose cells."),
    click.option("-j", "--n-jobs", type=int, help="Threads.  [default: all cores]"),
)

file_options = _with(
    end_options,
    click.option("--header/--no-header", default=None, help="Whether the first line is a header."),
    click.option(
        "--skip-bad-rows", is_flag=True, default=None, help="Leave out bad rows, and count them."
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write every row to a .csv, .parquet or .jsonl file, or nodes to .graphml; "
        "- is CSV on standard output.",
    ),
    click.option(
        "--report", metavar="FILE", help="Write the findings, with pictures, to an .html file."
    ),
    click.option("--top", type=click.IntRange(0), default=10, help="Findings to print and draw."),
    click.option(
        "--progress/--no-progress",
        default=None,
        help="Draw a progress bar.  [default: on a terminal]",
    ),
)

attribute_options = _with(
    click.option("--nodes", metavar="FILE", help="A table of ids and attributes, or a matrix."),
    click.option("--id", metavar="COLUMN", help="The column of ids in the node table."),
    click.option(
        "--node-header/--no-node-header", default=None, help="As --header, for the nodes."
    ),
    click.option("--node-sheet", metavar="NAME", help="The sheet that holds the nodes."),
    click.option("--missing", multiple=True, metavar="VALUE", help="A value that means missing."),
    click.option(
        "--type",
        "types",
        multiple=True,
        metavar="COLUMN=TYPE",
        callback=_parse_types,
        help=f"Read an attribute as one of: {', '.join(TYPES)}.",
    ),
)

currency_options = _with(
    _column_or_none("currency", "The column of each amount's currency."),
    click.option(
        "--rate",
        "rates",
        multiple=True,
        metavar="CURRENCY=VALUE",
        callback=_parse_rates,
        help="The value of a currency in a common one.",
    ),
)

shape_options = _with(
    click.option("--ignore", multiple=True, metavar="ID", help="Leave out a node, such as a hub."),
    click.option(
        "--bipartite/--one-sided", default=None, help="Sources and targets are two sides."
    ),
    click.option("--weight", metavar="COLUMN", help="The column of weights or amounts."),
    click.option("--unweighted", is_flag=True, help="Ignore a column of weights or amounts."),
    currency_options,
)

time_options = _with(
    click.option("--window", help="The length of a window: 15min, 1h, 1d, 1w, 1mo, or a number."),
    click.option("--origin", help="The start of the first window; earlier events are dropped."),
    click.option("--tz", default="UTC", help="The time zone of the calendar, and of bare times."),
    click.option("--time", metavar="COLUMN", help="The column of times."),
    click.option(
        "--time-format", metavar="FORMAT", help="As in %d.%m.%Y %H:%M, or a unit: s, ms, us, ns."
    ),
    _column_or_none("zone", "The column of each time's zone."),
    click.option("--directed/--undirected", default=True, help="Whether events have a direction."),
)

alert_options = _with(
    time_options,
    click.option("--alpha", default=0.01, help="The share of normal windows that may alert."),
    click.option("--period", help="The length of a cycle: 1d, 1w, or a number of windows."),
    click.option("--clean-until", metavar="TIME", help="Nothing was wrong before this time."),
    click.option("--by", metavar="COLUMN", help="Judge each value of this column apart."),
    shape_options,
)

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Share the work among a Dask cluster's workers."
)
