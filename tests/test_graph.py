import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import oddgraph as og

frames = pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])


def described(graph):
    return {node: graph.attributes_of(node) for node in graph.nodes.tolist()}


def test_loops_go_and_repeats_add_up():
    graph = og.Graph([("b", "a"), ("a", "b"), ("c", "c")], weights=[1.5, 2, 9])
    assert (graph.nodes.tolist(), graph.edges.tolist()) == (["a", "b", "c"], [["a", "b"]])
    assert (graph.weights.tolist(), graph.dropped_loops, graph.merged_repeats) == ([3.5], 1, 1)
    assert og.Graph([("b", "a"), ("a", "b")], directed=True).n_edges == 2


@frames
def test_frames_give_edges_and_attributes(frame):
    edges = frame({"Weight": [2, 3], "To": ["ann", "zoë"], "FROM": ["bo", "ann"]})
    people = frame({"id": ["cy", "bo"], "age": [30.5, None], "city": [None, "NA"], "floor": [1, 2]})
    graph = og.Graph(edges, nodes=people, directed=True)
    assert graph.edges.tolist() == [["ann", "zoë"], ["bo", "ann"]]
    assert graph.weights.tolist() == [3, 2]
    assert graph.types == {"age": "numeric", "city": "category", "floor": "category"}
    assert list(described(graph).items()) == [
        ("cy", {"age": 30.5, "floor": 1}),
        ("bo", {"city": "NA", "floor": 2}),
        ("ann", {}),
        ("zoë", {}),
    ]
    assert "2 nodes without a row of attributes" in graph.summary()


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(["b", None, "a"], dtype=object), ["b", None, "a"]),
        (pd.Series(["b", pd.NA, ""], dtype="string"), ["b", None, None]),
        (pd.Series(["b", None, "a"], dtype="category"), ["b", None, "a"]),
        (pd.Series([5, 7, 5], dtype="category"), [5, 7, 5]),
        (pd.Series([2**60 + 1, None, 3], dtype="Int64"), [2**60 + 1, None, 3]),
        (pd.Series([True, None, False], dtype="boolean"), [True, None, False]),
        (pd.Series([0.5, None, 2], dtype="Float64"), [0.5, None, 2]),
        (pd.Series(["a", 7, np.nan], dtype=object), ["a", 7, None]),
        (pd.Series([["y", "x", "y"], None, []]), [["x", "y"], None, None]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), ["b", None, "a"]),
        (pl.Series([["y", "x"], None, ["x"]]), [["x", "y"], None, ["x"]]),
        (pl.Series([None, None, None]), [None, None, None]),
        (pa.chunked_array([["b", None], ["a"]]).dictionary_encode(), ["b", None, "a"]),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), [1, None, 3]),
        (
            np.array(["2020-01-02", "NaT", "2020-01-01"], "M8[D]"),
            ["2020-01-02", None, "2020-01-01"],
        ),
    ],
)
def test_column_types_keep_their_values(column, expected):
    graph = og.Graph([(0, 1)], {"id": [0, 1, 2], "x": column})
    assert [values.get("x") for values in described(graph).values()] == expected


def test_integers_are_labels_and_match_their_text():
    low, high = -(2**63), 2**63 - 1
    assert og.Graph(np.array([[high, 7], [low, 7]])).nodes.tolist() == [low, 7, high]
    assert og.Graph(np.array([[2**64 - 1, 7]], np.uint64)).nodes.tolist() == [7, 2**64 - 1]
    graph = og.Graph([(7, 8), (8.0, "007")], {"id": ["8", "7"], "x": ["a", "b"]})
    assert described(graph) == {"8": {"x": "a"}, "7": {"x": "b"}, "007": {}}
    assert graph.attributes_of(7) == {"x": "b"}
    assert og.Graph([(7, 8)], {"id": [7], "x": ["a"]}).attributes_of("7") == {"x": "a"}


def test_any_hashable_is_an_id():
    graph = og.Graph([((0, 1), (0, 0)), ((0, 1), "x"), ("x", 2.5)])
    assert graph.nodes.tolist() == [2.5, "x", (0, 0), (0, 1)]
    assert og.locality(graph, k=0, nodes=[(0, 1)]).tolist() == [2]


@pytest.mark.parametrize(
    "arguments",
    [
        {"attributes": pd.DataFrame({"x": ["p", "q"]}, index=[20, 10])},
        {"attributes": pd.DataFrame({"x": ["p", "q"], "n": [20, 10]}).set_index("n")},
        {"attributes": {"account": [20, 10], "x": ["p", "q"]}},
        {"attributes": {"x": ["p", "q"]}, "nodes": [20, 10]},
        {"attributes": {"x": ["q", "p"], "id": [10, 20]}, "nodes": [20, 10]},
        {"nodes": pd.DataFrame({"account": [20, 10], "x": ["p", "q"]}, index=[3, 5])},
        {"nodes": {"id": [20, 10, 20], "x": ["p", "q", "p"]}},
    ],
)
def test_ways_to_say_which_row_is_whose(arguments):
    graph = og.Graph([(10, 20)], **arguments)
    assert list(described(graph).items()) == [(20, {"x": "p"}), (10, {"x": "q"})]


def test_rows_without_ids_are_numbered():
    for attributes in (pd.DataFrame({0: [5, 5, 6]}), [[5], [5], [6]], np.array([5, 5, 6])):
        assert described(og.Graph([(0, 1)], attributes)) == {0: {0: 5}, 1: {0: 5}, 2: {0: 6}}


def test_adjacency_matrices():
    one_way = sp.coo_array(([2.0, 3.0, 0.0], ([0, 1, 0], [1, 2, 2])), shape=(4, 4))
    symmetric = og.as_graph(sp.csr_matrix(one_way + one_way.T))
    assert (symmetric.directed, symmetric.n_nodes, symmetric.merged_repeats) == (False, 4, 0)
    assert symmetric.weights.tolist() == [2, 3]
    assert og.as_graph(one_way).directed
    named = og.Graph(one_way, nodes=["d", "c", "b", "a"], directed=True)
    assert named.edges.tolist() == [["c", "b"], ["d", "c"]]
    assert og.locality(named, k=0).tolist() == [1, 1, 0, 0]


def test_a_matrix_is_typed_by_its_content():
    words = np.eye(12)[[3, 3, 7]] * 0.5
    for form in (np.asarray, sp.csr_array, sp.csc_matrix, pd.DataFrame):
        graph = og.Graph([(0, 1)], form(words))
        assert described(graph) == {0: {"bag": [3]}, 1: {"bag": [3]}, 2: {"bag": [7]}}
        for matrix, kind in (
            (-np.eye(12), "numeric"),
            (words[:, :4], "numeric"),
            (words < 0.1, "category"),
        ):
            assert set(og.Graph([(0, 1)], form(matrix)).types.values()) == {kind}
    assert og.Graph([(0, 1)], words[:, :4], types="bag").types == {"bag": "bag"}


def test_a_measurement_stays_apart_from_indicator_columns():
    table = pd.get_dummies(list("abcdefghijkl")).assign(age=np.arange(12) % 3 + 20.5)
    assert og.Graph([], table).attributes_of(4) == {"age": 21.5, "bag": ["e"]}
    chosen = og.Graph([], table[["a", "age"]], types={"a": "bag"})
    assert chosen.attributes_of(0) == {"age": 20.5, "bag": ["a"]}


def test_text_lists_are_tags():
    table = {"id": [0, 1, 2], "a": ["x; y", "y|z", None], "b": ["x, y", "y", "z"]}
    graph = og.Graph([], table)
    assert [row.get("a") for row in described(graph).values()] == [["x", "y"], ["y", "z"], None]
    assert graph.types == {"a": "bag", "b": "category"}
    chosen = og.Graph([], table, types={"a": "category", "b": "bag"})
    assert chosen.attributes_of(0) == {"a": "x; y", "b": ["x", "y"]}


def test_two_sides_keep_equal_ids_apart():
    nodes = {"id": [7, 7, 9], "side": ["Target", "source", "target"], "x": ["shop", "ann", "cafe"]}
    graph = og.Graph([(7, 7), (8, 7), (7, 1)], nodes=nodes, bipartite=True)
    assert graph.nodes.tolist() == [7, 7, 9, 8, 1]
    assert graph.side.tolist() == ["target", "source", "target", "source", "target"]
    assert (graph.n_edges, graph.dropped_loops, graph.types) == (3, 0, {"x": "category"})
    names = [("source", 7), ("target", "7"), 9]
    assert [graph.attributes_of(node)["x"] for node in names] == ["ann", "shop", "cafe"]
    past = og.Graph([(7, 1), (1, 7)], bipartite=True)
    assert og.locality(graph, count_in=past, nodes=names).tolist() == [1, 0, 0]
    with pytest.raises(og.InputError, match="on both sides"):
        graph.attributes_of(7)


def test_a_rectangular_matrix_has_two_sides():
    graph = og.Graph(sp.csr_array([[0, 2, 0], [3, 0, 0]]), np.arange(5), bipartite=True)
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0, 1], [1, 0]], [2, 3])
    assert graph.attributes_of(("target", 0)) == {0: 2}
    assert "5 nodes (2 sources, 3 targets)" in graph.summary()


def test_a_bag_costs_only_its_non_zeros():
    bag = sp.csr_array(([1, 1, 1], [5, 2**40, 2**40], [0, 2, 3]), shape=(2, 2**41))
    assert described(og.Graph([(0, 1)], bag)) == {0: {"bag": [5, 2**40]}, 1: {"bag": [2**40]}}


def test_types_and_sentinels():
    table = {"id": [0, 1], "age": [30, -1], "code": [1.5, -1], "note": ["?", "x"], "z": [1, 2]}
    types = {"age": "numeric", "code": "category", "z": "ignore"}
    graph = og.Graph([(0, 1)], table, missing=[-1, "?"], types=types)
    assert graph.types == {"age": "numeric", "code": "category", "note": "category"}
    assert described(graph) == {0: {"age": 30, "code": 1.5}, 1: {"note": "x"}}


@pytest.mark.parametrize(
    ("values", "bins"),
    [
        (range(8), list(range(8))),
        (range(9), ["0 to 1", "0 to 1", 2, 3, 4, 5, 6, 7, 8]),
        (
            range(16),
            ["0 to 2"] * 3 + [f"{i} to {i + 1}" for i in range(3, 15, 2) for _ in "ab"] + [15],
        ),
        ([*range(9), *[9] * 71], ["0 to 9"] * 80),
        ([np.nan, np.inf, -np.inf], [None, np.inf, -np.inf]),
        ([np.nan, np.nan], [None, None]),
    ],
)
def test_numbers_are_cut_into_eighths(values, bins):
    graph = og.Graph([], np.array(list(values), float))
    assert [row.get(0) for row in described(graph).values()] == bins


def awkward_forms(array):
    read_only = array.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    strided = np.repeat(array, 2, axis=0)[::2]
    swapped = array.astype(array.dtype.newbyteorder())
    return [
        read_only,
        unaligned,
        strided,
        swapped,
        np.asfortranarray(array),
        array[::-1].copy()[::-1],
    ]


def test_any_memory_layout_gives_the_same_graph():
    arrays = np.array([[0, 1], [2, 1], [3, 0]]), np.arange(8).reshape(4, 2), np.array([0.5, 2, 3])
    expected = og.Graph(*arrays[:2], weights=arrays[2])
    for edges, attributes, weights in zip(*map(awkward_forms, arrays), strict=True):
        graph = og.Graph(edges, attributes, weights=weights)
        assert graph.edges.tolist() == expected.edges.tolist()
        assert graph.weights.tolist() == expected.weights.tolist()
        assert described(graph) == described(expected)


def test_the_callers_arrays_are_neither_changed_nor_kept():
    nodes, bag = np.array([0, 1]), sp.csr_array(([1, 0, 1], [9, 2, 9], [0, 3, 3]), shape=(2, 12))
    graph = og.Graph([(0, 1)], bag, nodes=nodes)
    assert bag.indices.tolist() == [9, 2, 9]
    nodes[0] = 5
    assert graph.nodes.tolist() == [0, 1]


def test_a_series_of_attributes_follows_its_index():
    for index in [1, 0], ["b", "a"]:
        series = pd.Series(["p", "q"], index, name="x")
        assert described(og.Graph([index], series)) == {index[0]: {"x": "p"}, index[1]: {"x": "q"}}
    assert described(og.Graph([(0, 1)], pd.Series([1, 0]))) == {0: {0: 1}, 1: {0: 0}}


@pytest.mark.parametrize("index", [[1, 0], [7, 7], ["a", "a"]])
def test_a_matrix_numbers_the_rows_whatever_their_index(index):
    graph = og.as_graph(
        sp.csr_array([[0, 1], [0, 0]]), attributes=pd.DataFrame({"x": ["p", "q"]}, index)
    )
    assert (graph.edges.tolist(), described(graph)) == ([[0, 1]], {0: {"x": "p"}, 1: {"x": "q"}})


def test_frames_are_never_read_by_position():
    class Unknown:
        columns = ("target", "source")

        def __array__(self, *_, **__):
            return np.array([[0, 1]])

    lazy = pytest.importorskip("dask.dataframe").from_pandas(pd.DataFrame({"to": [0], "from": [1]}))
    for frame, remedy in (lazy, r"compute\(\)"), (Unknown(), "convert it"):
        for role in "edges", "attributes", "nodes":
            with pytest.raises(og.InputError, match=f"{role}.*{remedy}"):
                og.Graph(**{"edges": [(0, 1)], role: frame})


@pytest.fixture(params=["attributes", "nodes", "index", "csv", "parquet"])
def joined(request, write, tmp_path):
    def joined(columns):
        frame, pairs = pd.DataFrame(columns | {"x": list("pqr")}), [(1, 2), (2, 3)]
        if request.param == "index":
            return og.Graph(pairs, frame.set_index("id"))
        if request.param in ("attributes", "nodes"):
            return og.Graph(pairs, **{request.param: frame})
        getattr(frame, f"to_{request.param}")(path := tmp_path / f"n.{request.param}", index=False)
        return og.read_graph(write("e.csv", "from,to\n1,2\n2,3\n"), path)

    return joined


def test_of_two_columns_of_ids_the_edges_choose(joined):
    for other in [0, 1, 2], [70, 80, 90], [3, 2, 1]:
        assert joined({"id": other, "node": [3, 2, 1]}).attributes_of(3)["x"] == "p"
        assert joined({"id": [3, 2, 1], "node": other}).attributes_of(3)["x"] == "p"
    with pytest.raises(og.InputError, match="could be 'id' or 'node'"):
        joined({"id": [1, 2, 3], "node": [3, 2, 1]})


def test_unnamed_row_numbers_give_way_to_typed_ids(write, tmp_path):
    pl.DataFrame({"": [0, 1], "account": [20, 10], "x": ["p", "q"]}).write_parquet(
        tmp_path / "n.pq"
    )
    graph = og.read_graph(write("e.csv", "from,to\n10,20\n"), tmp_path / "n.pq")
    assert graph.attributes_of(10) == {"x": "q"}
