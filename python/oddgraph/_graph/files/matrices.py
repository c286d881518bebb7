"""Matrix Market, MATLAB and numpy files, in the layouts that graph data sets use."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._io.data_file import DataFile
from ..._table.columns import is_sparse
from ..._util.errors import InputError, optional
from ..._util.words import some
from ..edges import check_node_count, is_symmetric
from ..id_columns import known_count
from ..ids import SIDES
from ..libraries import GraphParts, indexed_parts
from ..nodes import Described
from .options import Options

KINDS = {"mtx": "Matrix Market", "mat": "MATLAB", "npz": "numpy", "npy": "numpy"}
# In any letter case, in order of preference. The empty name is a file's only matrix.
_ADJACENCIES = ("a", "adj", "adj_matrix", "adjacency", "network", "net", "homo", "w", "graph", "")
_EDGE_LISTS = ("edge_index", "edges")
_ATTRIBUTES: tuple[str, ...] = ("x", "attributes", "attr", "attr_matrix", "features")
_ATTRIBUTES += ("node_features", "feat", "attrb", "local_info")
# The Facebook100 networks hold these codes, with 0 for missing, in `local_info`.
_FACEBOOK = ("status", "gender", "major", "second_major", "dorm", "year", "high_school")


def read_matrix_graph(file: DataFile, options: Options) -> tuple[GraphParts, list[str]]:
    with file.parsing_as(KINDS[file.kind]):
        arrays = _Arrays(file)
        attribute_name = arrays.first([*_ATTRIBUTES])
        attributes = None if attribute_name is None else arrays.attributes(attribute_name)
        name = arrays.first([*_EDGE_LISTS, *_ADJACENCIES])
        if name is None:
            file.fail(f"found no edges among {some(arrays.names, 12)}; name the matrix 'A'")
        edges = arrays.get(name)
        is_dense_list = not is_sparse(edges) and 2 in edges.shape and edges.shape != (2, 2)
        if name.lower() in _EDGE_LISTS or is_dense_list:
            parts = _from_pairs(edges, arrays, attributes, name, bool(options.directed))
        else:
            edges = optional("scipy.sparse").coo_array(edges)
            check_node_count(max(edges.shape))
            directed = not (options.bipartite or is_symmetric(edges))
            parts = GraphParts(edges, attributes, None, directed)
    sources = {"edges": name, "attributes": attribute_name}
    notes = [f"{role} from {own!r}" for role, own in sources.items() if own]
    return parts, [KINDS[file.kind], *notes]


def read_attribute_matrix(file: DataFile) -> tuple[Any, list[str]]:
    with file.parsing_as(KINDS[file.kind]):
        arrays = _Arrays(file)
        if (name := arrays.first([*_ATTRIBUTES, ""])) is None:
            file.fail(f"found no attributes among {some(arrays.names, 12)}; name the matrix 'X'")
        return arrays.attributes(name), [KINDS[file.kind], "a row for each node"]


def _from_pairs(
    pairs: Any, arrays: "_Arrays", attributes: Any, name: str, directed: bool
) -> GraphParts:
    is_wide = pairs.ndim == 2 and len(pairs) == 2 and (pairs.shape[1] != 2 or name == "edge_index")
    pairs = pairs.T if is_wide else pairs
    if pairs.dtype.kind == "f" and (pairs == np.floor(pairs)).all():
        pairs = pairs.astype(np.int64)
    count, weights = (
        arrays.first(names) for names in (["n", "num_nodes"], ["edge_weight", "weights", "weight"])
    )
    parts = indexed_parts(
        pairs,
        None if weights is None else arrays.get(weights),
        attributes,
        None if count is None else int(arrays.get(count).item()),
        directed,
    )
    is_doubtful = arrays.is_matlab and pairs.size and pairs.min() > 0
    return parts._replace(doubtful_list=name) if is_doubtful else parts


def from_row_zero(parts: GraphParts, origin: str) -> tuple[GraphParts, str]:
    """Settles where a MATLAB edge list without a node 0 starts, and says so.

    MATLAB counts from 1, but Python saves such files too, and its node 0 may have no edge.
    """
    name, attributes, count = parts.doubtful_list, parts.attributes, parts.nodes
    last = max(int(parts.edges[end].max()) for end in SIDES)
    is_usually_from_one = str(name).lower() != "edge_index"
    if isinstance(attributes, Described):
        if not known_count(attributes.listing.table[attributes.listing.name], np.zeros(1, int)):
            if count is not None and (last == count or is_usually_from_one):
                parts = parts._replace(nodes=np.arange(1, count + 1))
            return parts, "ids as in the node table"
        count = attributes.table.rows if count is None else count
    elif attributes is not None:
        count = (attributes[_FACEBOOK[0]] if isinstance(attributes, dict) else attributes).shape[0]
    if is_usually_from_one and count is not None and last < count:
        raise InputError(
            f"{origin}: {name!r} could count its {count:,} nodes from 0 or from 1; name it "
            "'edge_index' if from 0, or else save the edges as a sparse matrix 'A'"
        )
    if not (is_usually_from_one or last == count):
        return parts, "nodes counted from 0"
    edges = parts.edges | {end: parts.edges[end] - 1 for end in SIDES}
    return parts._replace(edges=edges), "its node 1 is node 0 here"


class _Arrays:
    """A file's matrices by name. One that is stored in parts, as scipy does, counts as one."""

    def __init__(self, file: DataFile) -> None:
        self.is_matlab = file.kind == "mat"
        self._stored = _stored_arrays(file)
        parted = filter(None, (re.fullmatch("(.*)(?:indptr|row)", name) for name in self._stored))
        self._prefixes = {part[1].rstrip("_."): part[1] for part in parted}
        self.names = [*self._prefixes, *self._stored]

    def first(self, wanted: list[str]) -> str | None:
        by_spelling = {name.lower(): name for name in self.names}
        if "" in wanted and len(self._stored) == 1:
            by_spelling[""] = self.names[0]
        return next((by_spelling[name] for name in wanted if name in by_spelling), None)

    def get(self, name: str) -> Any:
        matrix = (
            self._assembled(self._prefixes[name]) if name in self._prefixes else self._stored[name]
        )
        if hasattr(matrix, "check_format"):
            # scipy trusts the indices, and would read out of bounds.
            matrix.check_format()
        return matrix

    def _assembled(self, prefix: str) -> Any:
        sparse, stored = optional("scipy.sparse"), self._stored
        data, shape = stored[f"{prefix}data"], tuple(stored[f"{prefix}shape"].tolist())
        if f"{prefix}row" in stored:
            return sparse.coo_array((data, (stored[f"{prefix}row"], stored[f"{prefix}col"])), shape)
        by_column = f"{prefix}format" in stored and "csc" in str(stored[f"{prefix}format"])
        build = sparse.csc_array if by_column else sparse.csr_array
        return build((data, stored[f"{prefix}indices"], stored[f"{prefix}indptr"]), shape)

    def attributes(self, name: str) -> Any:
        matrix = self.get(name)
        check_node_count(matrix.shape[0])
        if name != "local_info" or matrix.shape[1] != len(_FACEBOOK):
            return matrix
        codes = np.ma.masked_equal(matrix.astype(np.int64), 0)
        return dict(zip(_FACEBOOK, codes.T, strict=True))


def _stored_arrays(file: DataFile) -> Mapping[str, Any]:
    content = file.read()
    if file.kind == "npy":
        return {"": np.load(io.BytesIO(content), allow_pickle=False)}
    if file.kind == "npz":
        archive: Mapping[str, Any] = np.load(io.BytesIO(content), allow_pickle=False)
        return archive
    scipy_io = optional("scipy.io")
    if file.kind == "mtx":
        rows, _, entries, *_ = scipy_io.mminfo(io.BytesIO(content))
        check_node_count(rows)
        if entries > len(content):
            file.fail(f"it promises {entries:,} entries but is cut short; copy it again")
        return {"": scipy_io.mmread(io.BytesIO(content), spmatrix=False)}
    if content.startswith(b"MATLAB 7.3"):
        file.fail("this is MATLAB's HDF5 format; save it again with -v7")
    variables = scipy_io.loadmat(io.BytesIO(content), spmatrix=False)
    # The SuiteSparse collection wraps its matrix in a struct.
    if "Problem" in variables:
        return {"A": variables["Problem"]["A"].item()}
    return {name: value for name, value in variables.items() if not name.startswith("__")}
