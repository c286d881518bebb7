"""Joins the list of nodes, the attribute rows and the ends of the edges by id, and by side."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from .._table.columns import Column, as_column, is_sparse
from .._table.factorize import MISSING, factorize, fits_int64
from .._table.ids import Ends, canonical_ids, id_column
from .._table.names import usual_names
from .._table.reading import Reading
from .._table.table import Table, as_table
from .._util.arrays import Array, Codes, objects
from .._util.errors import InputError, is_integer
from .._util.words import some
from .edges import check_node_count
from .id_columns import id_name
from .ids import SIDES, NodeIds


@dataclass(frozen=True)
class Listing:
    """The ids in one column of a table."""

    table: Table
    name: Hashable
    are_row_numbers: bool = False


class Described(NamedTuple):
    """A table of attributes whose ids are known, whatever its columns are called."""

    listing: Listing
    table: Table


@dataclass(frozen=True)
class ByPosition:
    """Attributes whose rows are numbered by edges of integers, whatever their pandas index."""

    attributes: Any


@dataclass(frozen=True)
class Joined:
    ids: NodeIds
    tails: Codes
    heads: Codes
    attributes: Any
    """A table, a matrix or None."""
    node_of_row: Codes
    """The node that each row of the attributes describes."""
    described: Listing | None


def join(
    edges: Reading, nodes: Any, attributes: Any, *, matrix_size: int | None, bipartite: bool
) -> Joined:
    """`matrix_size` is the side of the adjacency matrix, if the edges came as one."""
    listing, described, attributes = _listings(edges, nodes, attributes, matrix_size)
    listings = [item for item in (listing, described) if item is not None]
    columns = [id_column(item.table, item.name) for item in listings]
    columns = columns if edges.schema.verbatim else list(map(canonical_ids, columns))
    if matrix_size is None:
        labels, [*listed, tails, heads] = factorize(*columns, *edges.ends)
    else:
        labels, listed = factorize(*columns)
        if len(listed[0]) != matrix_size:
            raise InputError(
                f"{len(listed[0]):,} nodes do not fit a matrix of {matrix_size:,} rows"
            )
        if len(np.unique(listed[0])) < matrix_size:
            raise InputError("nodes lists an id twice, but each row of a matrix needs its own")
        tails, heads = (listed[0][np.asarray(end)] for end in edges.ends)
    for item, codes in zip(listings, listed, strict=True):
        item.table.refuse(item.name, codes == MISSING, "every node needs an id")
        _require_overlap(item, codes, labels, edges, tails, heads)

    second_side = None
    if bipartite:
        sided: list[tuple[Codes, Array]] = []
        for item, codes in zip(listings, listed, strict=True):
            sided.append((codes, _are_targets(item, codes, (tails, heads), sided)))
        labels, second_side, [*listed, tails, heads] = on_two_sides(labels, sided, tails, heads)
        attributes = _without_side_column(attributes)
    ids = NodeIds(labels, _order(listed, len(labels)) if listed else None, second_side)
    last = (listed[-1], listings[-1]) if listed else (np.empty(0, np.uint32), None)
    return Joined(ids, tails, heads, attributes, *last)


def split_ids(table: Table, name: Hashable) -> Described:
    """A table's ids, and its other columns."""
    others = [other for other in table.names if other not in (name, "")]
    return Described(Listing(table, name), replace(table, names=others))


def listing_of(ids: Column, origin: str, *, are_row_numbers: bool = False) -> Listing:
    return Listing(Table(origin, ["id"], {"id": ids}, len(ids)), "id", are_row_numbers)


def _row_numbers(count: int) -> Listing:
    check_node_count(count)
    return listing_of(np.arange(count), "nodes", are_row_numbers=True)


def _listings(
    edges: Reading, nodes: Any, attributes: Any, matrix_size: int | None
) -> tuple[Listing | None, Listing | None, Any]:
    """The ids from `nodes`, those of the attribute rows if they have their own, and the rows."""
    if isinstance(nodes, str | PathLike) or isinstance(attributes, str | PathLike):
        raise InputError("to read nodes from a file, call read_graph")
    listing, ends = None, edges.ends if matrix_size is None else None
    if isinstance(nodes, Listing):
        listing = nodes
    elif is_integer(nodes):
        listing = _row_numbers(int(nodes))
    elif (table := as_table(nodes, "nodes")) is not None:
        if not table.names:
            table.fail("the table has no columns")
        listing, own = _own_ids(table, ends) or split_ids(table, table.names[0])
        if _without_side_column(own).names and attributes is not None:
            raise InputError("both nodes and attributes hold attributes; pass one table")
        attributes = own if attributes is None else attributes
        if attributes is own:
            return listing, None, own
    elif isinstance(nodes, set | frozenset):
        if attributes is not None or matrix_size is not None:
            raise InputError("a set of nodes has no order to match rows by; pass a list")
        listing = listing_of(factorize(objects(nodes))[0], "nodes")
    elif nodes is not None:
        listing = listing_of(as_column(nodes, "nodes"), "nodes")

    if isinstance(attributes, Described):
        return listing, *attributes
    if attributes is None:
        return listing or (None if matrix_size is None else _row_numbers(matrix_size)), None, None
    found, attributes = _attribute_rows(attributes, edges, listing, is_matrix=ends is None)
    if found is not None:
        return listing, found, attributes
    rows = attributes.rows if isinstance(attributes, Table) else attributes.shape[0]
    if listing is not None and listing.table.rows != rows:
        raise InputError(f"there are {rows:,} rows of attributes for {listing.table.rows:,} nodes")
    return listing or _row_numbers(rows), None, attributes


def _attribute_rows(
    given: Any, edges: Reading, listing: Listing | None, *, is_matrix: bool
) -> tuple[Listing | None, Any]:
    """Their own ids, if they have any, and a table or a matrix. `is_matrix` is about the edges."""
    is_by_position = isinstance(given, ByPosition)
    given = given.attributes if is_by_position else given
    is_series = hasattr(given, "to_frame") and hasattr(given, "index") and given.ndim == 1
    if (table := as_table(given.to_frame() if is_series else given, "attributes")) is None:
        return None, _as_matrix(given)
    are_ends_rows = listing.are_row_numbers if listing else fits_int64(edges.ends[0])
    if is_by_position and are_ends_rows and not is_matrix and table.find("id") is None:
        return None, table
    if found := _own_ids(table, None if is_matrix else edges.ends):
        return found
    if listing or (is_by_position and is_matrix):
        return None, table
    index = None if is_matrix else _pandas_index(table.cells)
    positions = np.arange(table.rows) if index is None else index.to_numpy()
    if not is_series and _starts_with_ids(table, positions, edges):
        return split_ids(table, table.names[0])
    is_plain = np.array_equal(positions, np.arange(table.rows))
    return None if is_plain else listing_of(positions, table.origin), table


def _pandas_index(cells: Any) -> Any:
    index = getattr(cells, "index", None)
    return index if hasattr(index, "names") else None


def _own_ids(table: Table, ends: Ends | None) -> tuple[Listing, Table] | None:
    """Ids that a table declares, by a column's name or as a pandas index.

    `ends` is None beside an adjacency matrix, whose rows the ids only name.
    """
    index, indexed = _pandas_index(table.cells), None
    is_declared = index is not None and (index.name is not None or index.dtype.kind not in "iu")
    if is_declared and (ends is not None or index.is_unique):
        indexed = as_column(index.to_series(), "the index")
    rivals = table
    if indexed is not None and index.name not in table.names and usual_names([index.name], "id"):
        rivals = replace(table, names=[*table.names, index.name], added={index.name: indexed})
    name = table.find("id") if ends is None else id_name(rivals, lambda: ends)
    if name is not None and name in table.names:
        return split_ids(table, name)
    return None if indexed is None else (listing_of(indexed, table.origin), table)


def _starts_with_ids(table: Table, positions: Array, edges: Reading) -> bool:
    """Whether the first column is distinct, and names as many ends of edges as `positions` do."""
    if not table.names:
        return False
    _, [first, by_position, *ends] = factorize(
        canonical_ids(table[table.names[0]]), positions, *edges.ends
    )
    linked = np.concatenate(ends)
    least = max(np.isin(linked, by_position).sum(), 1)
    return len(np.unique(first)) == table.rows and bool(np.isin(linked, first).sum() >= least)


def _as_matrix(attributes: Any) -> Any:
    if not is_sparse(attributes):
        is_array = hasattr(attributes, "__array__")
        attributes = np.asanyarray(attributes) if is_array else np.array(attributes, dtype=object)
        if isinstance(attributes, np.matrix):
            attributes = np.asarray(attributes)
        if attributes.ndim == 1 and not any(
            isinstance(row, list | tuple) for row in attributes[:1]
        ):
            attributes = attributes[:, None]
    if attributes.ndim != 2 or attributes.dtype.kind in "cV":
        raise InputError(
            "attributes must be a data frame, or a matrix with one row for each node, "
            f"not {attributes.dtype} of shape {attributes.shape}"
        )
    return attributes


def _require_overlap(
    listing: Listing, codes: Codes, labels: Array, edges: Reading, tails: Codes, heads: Codes
) -> None:
    is_listed = np.zeros(len(labels), bool)
    is_listed[codes] = True
    if is_listed.all():
        return
    if listing.are_row_numbers:
        remedy = (
            f"ids here are row numbers, from 0 to {len(codes) - 1}; "
            "to use other ids, list them in nodes="
        )
        edges.refuse_ends(~is_listed[tails], ~is_listed[heads], remedy)
    is_linked = np.zeros(len(labels), bool)
    is_linked[tails] = is_linked[heads] = True
    if 20 * (is_listed & is_linked).sum() < min(is_listed.sum(), is_linked.sum()):
        listing.table.fail(
            f"its ids ({some(labels[is_listed][:4].tolist())}) match almost none of those in "
            f"{edges.table.origin} ({some(labels[is_linked][:4].tolist())}); "
            "spell them alike, or name the column of ids 'id'"
        )


def _order(listed: list[Codes], count: int) -> Codes | None:
    """Listed nodes by first appearance, then the rest by id."""
    everyone = np.arange(count, dtype=np.uint32)
    if np.array_equal(listed[0], everyone):
        return None
    sequence = np.concatenate([*listed, everyone])
    positions = np.arange(len(sequence))
    first = np.full(count, len(sequence))
    np.minimum.at(first, sequence, positions)
    order: Codes = sequence[first[sequence] == positions]
    return order


def biadjacency_nodes(matrix: Any, nodes: Any) -> dict[str, Array]:
    """Every row of the matrix as a source, and then every column as a target."""
    if nodes is not None or matrix.ndim != 2:
        raise InputError(
            "a two-sided matrix has sources as rows, targets as columns, and no nodes="
        )
    check_node_count(sum(matrix.shape))
    ids = np.concatenate([np.arange(count) for count in matrix.shape])
    return {"id": ids, "side": np.repeat(np.array(SIDES, object), matrix.shape)}


def _without_side_column(attributes: Any) -> Any:
    if not isinstance(attributes, Table):
        return attributes
    side = attributes.find("side")
    return replace(attributes, names=[name for name in attributes.names if name != side])


def _are_targets(
    listing: Listing, codes: Codes, ends: tuple[Codes, Codes], earlier: list[tuple[Codes, Array]]
) -> Array:
    """The side of each node: as its table says, or else the edges or an `earlier` listing show."""
    table = listing.table
    if (column := table.find("side")) is not None:
        labels, [sides] = factorize(table[column])
        words = np.array([*(str(label).lower() for label in labels), ""]).take(sides, mode="clip")
        table.refuse(column, ~np.isin(words, SIDES), "a side is 'source' or 'target'")
        return np.isin(words, "target")
    is_source, is_target = (np.isin(codes, end) for end in ends)
    remedy = "that is both a source and a target, so list the nodes with a column 'side'"
    table.refuse(listing.name, is_source & is_target, remedy)
    for others, are_targets in earlier:
        is_target |= np.isin(codes, others[are_targets]) & ~np.isin(codes, others[~are_targets])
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
