"""Two-sided graphs, in which a source and a target with the same id are different nodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._table.factorize import factorize
from .._table.table import Table
from .._util.arrays import Array, Codes
from .._util.errors import InputError
from .edges import check_node_count
from .ids import SIDES


def biadjacency_nodes(matrix: Any, nodes: Any) -> dict[str, Array]:
    """Every row of the matrix as a source, and then every column as a target."""
    if nodes is not None or matrix.ndim != 2:
        raise InputError(
            "a two-sided matrix has sources as rows, targets as columns, and no nodes="
        )
    check_node_count(sum(matrix.shape))
    ids = np.concatenate([np.arange(count) for count in matrix.shape])
    return {"id": ids, "side": np.repeat(np.array(SIDES, object), matrix.shape)}


def without_side_column(attributes: Any) -> Any:
    if not isinstance(attributes, Table):
        return attributes
    side = attributes.find("side")
    return replace(attributes, names=[name for name in attributes.names if name != side])


def are_targets(table: Table, name: Any, codes: Codes, ends: tuple[Codes, Codes]) -> Array:
    """The side of each listed node: as its table says, or else as the edges show."""
    if (column := table.find("side")) is not None:
        labels, [sides] = factorize(table[column])
        words = np.array([*(str(label).lower() for label in labels), ""]).take(sides, mode="clip")
        table.refuse(column, ~np.isin(words, SIDES), "a side is 'source' or 'target'")
        return np.isin(words, "target")
    is_source, is_target = (np.isin(codes, end) for end in ends)
    remedy = "that is both a source and a target, so list the nodes with a column 'side'"
    table.refuse(name, is_source & is_target, remedy)
    return is_target


def on_two_sides(
    labels: Array, listed: list[tuple[Codes, Array]], tails: Codes, heads: Codes
) -> tuple[Array, int, list[Codes]]:
    """The ids of the sources and then the targets, where the targets start, and the new codes.

    `listed` pairs more columns of codes with whether each cell is a target.
    """
    count = len(labels)
    keys = [codes + count * is_target for codes, is_target in listed]
    used, codes = factorize(*keys, tails, heads + count)
    return np.concatenate([labels, labels])[used], int(used.searchsorted(count)), codes
