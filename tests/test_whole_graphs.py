"""Graphs from other libraries and from graph files, and results that go back to them."""

import copy
import subprocess
import sys
from types import SimpleNamespace

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import oddgraph as og

CITIES = {"ann": "Oslo", "bo": "Rome", "cy": "Oslo", "alone": "Lima"}
LINKS = [("ann", "bo", 2.0), ("ann", "bo", 0.5), ("cy", "bo", 1.0)]


def in_networkx(kind=nx.MultiDiGraph):
    graph = kind()
    graph.add_nodes_from((name, {"city": city}) for name, city in CITIES.items())
    graph.add_weighted_edges_from(LINKS)
    return graph


def in_igraph():
    graph = igraph.Graph([(0, 1), (0, 1), (2, 1)], directed=True, n=4)
    graph.vs["name"], graph.vs["city"] = list(CITIES), list(CITIES.values())
    graph.es["weight"] = [weight for *_, weight in LINKS]
    return graph


def assert_is_the_sample(graph):
    assert (graph.nodes.tolist(), graph.directed) == (list(CITIES), True)
    assert graph.edges.tolist() == [["ann", "bo"], ["cy", "bo"]]
    assert graph.weights.tolist() == [2.5, 1]
    assert {node: graph.attributes_of(node)["city"] for node in CITIES} == CITIES


def test_a_networkx_multigraph_is_read_and_left_as_it_was():
    given = in_networkx()
    before = copy.deepcopy(given)
    assert_is_the_sample(og.as_graph(given))
    og.detect(given).to_networkx(given)
    assert nx.utils.graphs_equal(given, before)
    assert not og.as_graph(in_networkx(nx.Graph)).directed


def test_an_igraph_graph_is_read_and_left_as_it_was():
    given = in_igraph()
    assert_is_the_sample(og.as_graph(given))
    assert given.vs.attributes() == ["name", "city"]
    assert og.locality(igraph.Graph.Ring(5), k=1).tolist() == [2] * 5


def test_two_sides_follow_each_librarys_convention():
    shop = nx.Graph([("shop", "ann"), ("bo", "shop")])
    nx.set_node_attributes(shop, {"shop": 1, "ann": 0, "bo": 0}, "bipartite")
    assert og.as_graph(shop, bipartite=True).side.tolist() == ["target", "source", "source"]
    typed = igraph.Graph.Bipartite([1, 0, 0], [(0, 1), (0, 2)])
    assert og.as_graph(typed, bipartite=True).side.tolist() == ["target", "source", "source"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_pyg_data_keeps_its_isolated_last_nodes():
    torch = pytest.importorskip("torch", reason="run `make test-pyg`")
    from torch_geometric.data import Data, HeteroData

    x = torch.tensor([[0.5], [1.5], [2.5], [3.5]], requires_grad=True)
    both_ways = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    graph = og.as_graph(Data(x=x, edge_index=both_ways, edge_weight=torch.tensor([2.0, 2, 3, 3])))
    assert (graph.n_nodes, graph.directed, graph.weights.tolist()) == (4, False, [2, 3])
    assert graph.attributes_of(3) == {0: 3.5}
    assert og.as_graph(Data(edge_index=both_ways[:, :1], num_nodes=5)).n_nodes == 5
    words = Data(x=torch.eye(20).to_sparse(), edge_index=both_ways[:, :1])
    assert (og.as_graph(words).types, og.as_graph(words).directed) == ({"bag": "bag"}, True)
    with pytest.raises(og.InputError, match="to_homogeneous"):
        og.as_graph(HeteroData())


def test_a_graph_like_pygs_needs_no_torch():
    script = """
import sys, types, numpy as np, oddgraph as og
data = types.SimpleNamespace(edge_index=np.array([[0], [1]]), num_nodes=3, x=None)
print(og.as_graph(data).n_nodes, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3 False\n"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.graphml", lambda path: nx.write_graphml(in_networkx(), path)),
        ("g.graphml.gz", lambda path: nx.write_graphml(in_networkx(), path)),
        ("g.gml", lambda path: nx.write_gml(in_networkx(), path)),
        ("igraph.graphml", lambda path: in_igraph().write_graphml(path)),
        ("igraph.gml", lambda path: in_igraph().write_gml(path)),
    ],
)
def test_graphml_and_gml(tmp_path, name, save):
    save(str(tmp_path / name))
    assert_is_the_sample(og.read_graph(tmp_path / name))


A = sp.csr_array(np.array([[0, 2.0, 0, 0], [2, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]))
X = np.array([[0.5], [1.5], [2.5], [3.5]])
PARTS = {f"adj_{part}": getattr(A, part) for part in ("data", "indices", "indptr", "shape")}
PAIRS = {"edge_index": np.array(A.nonzero()), "edge_weight": A.data}


@pytest.mark.parametrize(
    ("name", "save", "has_attributes"),
    [
        ("g.mtx", lambda path: scipy.io.mmwrite(path, A), False),
        ("scipy.npz", lambda path: sp.save_npz(path, A.tocsc()), False),
        ("g.mat", lambda path: scipy.io.savemat(path, {"Network": A, "Attributes": X}), True),
        ("dense.mat", lambda path: scipy.io.savemat(path, {"A": A.toarray(), "X": X}), True),
        ("parts.npz", lambda path: np.savez(path, **PARTS, attr_matrix=X), True),
        ("pairs.npz", lambda path: np.savez(path, **PAIRS, x=X), True),
    ],
)
def test_matrix_files(tmp_path, name, save, has_attributes):
    save(tmp_path / name)
    scipy.io.mmwrite(tmp_path / "x.mtx", X)
    graph = og.read_graph(tmp_path / name, None if has_attributes else tmp_path / "x.mtx")
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0, 1], [1, 2]], [2, 1])
    assert (graph.directed, graph.attributes_of(3)) == (False, {0: 3.5})


def test_a_node_table_joins_a_whole_graph(write, tmp_path):
    scipy.io.mmwrite(tmp_path / "g.mtx", A)
    from_one = og.read_graph(tmp_path / "g.mtx", write("n.csv", "id,c\n4,d\n1,a\n2,b\n3,c\n"))
    assert (from_one.edges[0].tolist(), from_one.attributes_of(1)) == ([1, 2], {"c": "a"})
    nx.write_graphml(in_networkx(), tmp_path / "g.graphml")
    graph = og.read_graph(tmp_path / "g.graphml", write("n.csv", "ann,7\nbo,8\n"))
    assert (graph.n_nodes, graph.attributes_of("ann")) == (4, {"column 2": 7})


def test_results_go_back_to_networkx_and_gephi(tmp_path):
    given = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"<{node}>&")
    result = og.detect(given)
    result.write(tmp_path / "out.graphml")
    annotated = result.to_networkx(given)
    assert annotated.nodes["<0>&"]["club"] == "Mr. Hi"
    for graph in annotated, result.to_networkx(), nx.read_graphml(tmp_path / "out.graphml"):
        assert nx.utils.edges_equal(graph.edges(data="weight"), given.edges(data="weight"))
        for name in "kind", "score", "community":
            assert [graph.nodes[n][name] for n in result.nodes] == getattr(result, name).tolist()


@pytest.mark.parametrize(
    ("names", "nodes", "edges", "attributes"),
    [
        ("amherst_edges.csv.gz amherst_nodes.csv", 2235, 90_954, 7),
        ("Amherst41.mat", 2235, 90_954, 7),
        ("BlogCatalog.mat", 5196, 171_743, 1),
        ("polblogs.gml", 1490, 16_715, 2),
        ("DividedTheyBlog_40Alist_release.graphml", 40, 363, 1),
        ("email-Eu-core.txt email-Eu-core-department-labels.txt", 1005, 16_064, 1),
        ("cora/A.mtx cora/X.mtx", 2708, 5429, 1),
        ("parliament/A.mtx parliament/X.mtx", 451, 5823, 1),
    ],
)
def test_public_graphs(shared, names, nodes, edges, attributes):
    graph = og.read_graph(*(shared / "data/files" / name for name in names.split()))
    assert (graph.n_nodes, graph.n_edges, len(graph.types)) == (nodes, edges, attributes)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("enron", 125_409),
        ("darpa1998_first_half", 227_621),
        ("collegemsg", 59_835),
        ("bitcoin_alpha", 24_186),
        ("cow_alliances", 60_392),
        ("canada_votes", 74_478),
    ],
)
def test_public_logs(shared, name, rows):
    assert og.read_series(shared / f"data/events/{name}.csv.gz").summary().startswith(f"{rows:,} ")


def test_enrons_people_join_its_mail(shared):
    folder = shared / "data/events"
    graph = og.read_graph(folder / "enron.csv.gz", folder / "enron_people.csv", id="email")
    assert (graph.n_nodes, graph.attributes_of("a..martin")["name"]) == (184, "Thomas Martin")


def test_a_mirrored_list_keeps_both_directions_if_asked(tmp_path):
    np.savez(tmp_path / "g.npz", **PAIRS)
    data = SimpleNamespace(edge_index=PAIRS["edge_index"], weight=A.data, num_nodes=5)
    for graph in (
        og.read_graph(tmp_path / "g.npz", directed=True),
        og.as_graph(data, directed=True),
        og.Graph(data, directed=True),
    ):
        assert graph.edges.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
        assert graph.weights.tolist() == [2, 2, 1, 1]
    assert og.as_graph(data).weights.tolist() == [2, 1]
    data.weight = np.arange(5.0)
    assert og.as_graph(data).weights.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("name", "more", "nodes", "first"),
    [
        ("edges", {}, None, 0),
        ("edges", {"x": X[:3]}, None, 0),
        ("edge_index", {"x": X[:3]}, None, 0),
        ("edge_index", {"num_nodes": 3}, None, 0),
        ("edge_index", {"x": X}, None, 1),
        ("edge_index", {}, None, 1),
        ("edges", {}, "id,c\n0,a\n1,b\n2,c\n", 0),
        ("edges", {"n": 3}, "id,c\n1,a\n2,b\n3,c\n", 1),
        ("edges", {"x": X}, None, None),
    ],
)
def test_where_a_matlab_edge_list_starts(tmp_path, write, name, more, nodes, first):
    scipy.io.savemat(tmp_path / "g.mat", {name: np.array([[1.0, 1, 2], [2, 3, 3]]), **more})
    if first is None:
        with pytest.raises(og.InputError, match=r"g\.mat: .* from 0 or from 1"):
            og.read_graph(tmp_path / "g.mat")
        return
    graph = og.read_graph(tmp_path / "g.mat", nodes and write("n.csv", nodes))
    assert (graph.edges.astype(int) - first).tolist() == [[0, 1], [0, 2], [1, 2]]
    assert not nodes or (graph.n_nodes, graph.attributes_of(first)) == (3, {"c": "a"})
