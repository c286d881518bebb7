"""Reads dates from text. A column settles whether its days or its months come first."""

import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .._util.arrays import Array
from .._util.jobs import current_job
from .columns import Text
from .table import Doubt, Table

# The core's flags for how a cell was written.
_BAD, _EMPTY, _ZONED, _ORDERED, _NAMES_ZONE = 1, 2, 4, 8, 16

DATE_ORDERS = ("day", "month", "year")
"""What may come first in 01/02/03."""
CLOCK_TIME = re.compile(r"\d\d?:\d\d.*")
_SAMPLE = 1000


class Dates(NamedTuple):
    micros: Array
    """Since 1970: in UTC where a cell gives its offset, and otherwise on its own clock."""
    forms: Array
    orders: tuple[str, ...]
    """Those that fit the column. The first gave the values."""
    is_doubtful: Array | None = None
    """The cells that another reads otherwise."""

    @property
    def is_unread(self) -> Array:
        return (self.forms & (_BAD | _EMPTY)).astype(np.bool_)

    @property
    def is_zoned(self) -> Array:
        return (self.forms & _ZONED).astype(np.bool_)

    @property
    def names_zone(self) -> Array:
        return (self.forms & _NAMES_ZONE).astype(np.bool_)

    def doubts(self, table: Table, name: Hashable) -> list[Doubt]:
        if self.is_doubtful is None:
            return []
        problem = (
            "no date in the column shows the order of its day, month and year; "
            "say which with --day-first or --month-first (day_first= in Python)"
        )
        message = table.complaint(name, self.is_doubtful, problem)
        return [Doubt("date_orders", message, self.is_doubtful)]


def parse_dates(text: Text, orders: tuple[str, ...] = DATE_ORDERS) -> Dates:
    """A column as dates, by those of `orders` that fit it best."""

    def read(order: str) -> Dates:
        return Dates(*text.cells.dates(order, current_job()), orders)

    if text.dialect.date_order is not None:
        orders = (text.dialect.date_order,)
    if len(orders) > 1 and len(text) > _SAMPLE:
        orders = parse_dates(text.head(_SAMPLE), orders).orders
    first = read(orders[0])
    if len(orders) == 1 or not (first.forms & (_BAD | _ORDERED)).any():
        return first
    readings = {orders[0]: first} | {order: read(order) for order in orders[1:]}
    # Read year first, the days of one month would be spread over decades.
    spans = {o: np.ptp(own.micros) for o, own in readings.items() if not own.is_unread.any()}
    if spans.pop("year", 0) > 10 * max(spans.values(), default=np.inf):
        del readings["year"]
    failures = {order: np.count_nonzero(own.is_unread) for order, own in readings.items()}
    orders = tuple(order for order in readings if failures[order] == min(failures.values()))
    best, *rivals = (readings[order] for order in orders)
    differs = np.any([best.micros != rival.micros for rival in rivals], axis=0)
    return best._replace(orders=orders, is_doubtful=differs if differs.any() else None)


def parse_formatted(text: Text, time_format: str) -> Dates:
    return Dates(*text.cells.formatted_dates(time_format, current_job()), DATE_ORDERS)
