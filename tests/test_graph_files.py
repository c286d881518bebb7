"""GraphML, GEXF, GML, Pajek and node-link JSON mean what the tools that write them say."""

import json

import igraph
import networkx as nx
import pytest

import oddgraph as og


def links(graph):
    pairs = map("-".join, graph.edges.astype(str).tolist())
    return dict(zip(pairs, graph.weights.tolist(), strict=True))


def described(graph):
    return {node: graph.attributes_of(node) for node in graph.nodes.tolist()}


def as_json(convert, **options):
    return lambda graph, path: path.write_text(json.dumps(convert(graph, **options)))


WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.gexf": nx.write_gexf,
    "old.gexf": lambda graph, path: nx.write_gexf(graph, path, version="1.1draft"),
    "g.gml": nx.write_gml,
    "g.net": nx.write_pajek,
    "links.json": as_json(nx.node_link_data, edges="links"),
    "edges.json": as_json(nx.node_link_data, edges="edges"),
    "g.cyjs": as_json(nx.cytoscape_data),
}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    def saved(graph):
        WRITERS[request.param](graph, tmp_path / request.param)
        return tmp_path / request.param

    return saved


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_saved_graph_reads_as_the_graph_itself(saved, kind):
    given = kind()
    given.add_nodes_from([("zoë", {"city": "San José"}), ("-", {"city": "Oslo"}), "a b", "alone"])
    given.add_weighted_edges_from([("zoë", "-", 2.0), ("zoë", "-", 1e-5), ("-", "zoë", 4.0)])
    given.add_edges_from([("a b", "-"), ("-", "-")])
    graph, expected = og.read_graph(saved(given)), og.as_graph(given)
    assert list(described(graph).items()) == list(described(expected).items())
    assert (links(graph), graph.directed) == (links(expected), given.is_directed())
    assert graph.dropped_loops == 1


def test_sides_are_honoured_even_for_a_node_without_edges(saved, write):
    given = nx.Graph([("ann", "tea"), ("bo", "tea"), ("bo", "jam")])
    given.add_node("unsold")
    sides = {node: str(int(node not in ("ann", "bo"))) for node in given}
    nx.set_node_attributes(given, sides, "bipartite")
    path, table = saved(given), write("n.csv", "id,price\nunsold,3\ntea,2\n")
    for graph in (
        og.as_graph(given, bipartite=True),
        og.read_graph(path, bipartite=True),
        og.read_graph(path, table, bipartite=True),
    ):
        assert list(links(graph)) == ["ann-tea", "bo-jam", "bo-tea"]
        assert graph.side.tolist() == ["source", "target", "source", "target", "target"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.net"])
def test_igraphs_sides_and_numbers(tmp_path, name):
    given = igraph.Graph.Bipartite([1, 0, 0, 1], [(0, 1), (0, 2)])
    given.vs["name"], given.es["weight"] = ["1e5", 'a "b"', "c", "Inf"], [1e-5, 2e20]
    given.write(str(tmp_path / name))
    graph = og.read_graph(tmp_path / name, bipartite=True)
    assert (links(graph), graph.types) == ({'a "b"-1e5': 1e-5, "c-1e5": 2e20}, {})
    assert dict(zip(graph.nodes, graph.side, strict=True))["Inf"] == "target"


LAYOUT = {"x": 0.5, "y": 1.5, "z": 0.0, "size": 10.0, "r": 1, "g": 2, "b": 3}


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.gml", "links.json"])
@pytest.mark.parametrize(
    ("names", "kept"),
    [
        ("x y z size r g b", ""),
        ("x y size", ""),
        ("r g b size x", "x"),
        ("size", "size"),
        ("x size", "size x"),
        ("x y", "x y"),
    ],
)
def test_a_drawing_is_not_data(tmp_path, name, names, kept):
    given = nx.path_graph("ab")
    for node in given:
        given.nodes[node].update({own: LAYOUT[own] for own in names.split()}, label=node)
    WRITERS[name](given, tmp_path / name)
    graph = og.read_graph(tmp_path / name)
    assert list(graph.types) == kept.split()
    assert ("drawing attributes left out" in graph.summary()) == (len(kept) != len(names))
    assert "x" not in names or "x" in og.read_graph(tmp_path / name, types={"x": "numeric"}).types


def graphml(body, keys="", kind="directed"):
    space = (
        'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
    )
    return f'<graphml {space}>{keys}<graph edgedefault="{kind}">{body}</graph></graphml>'


def key(name, owner, kind, inner=""):
    return f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}">{inner}</key>'


def test_nested_graphml_is_read_whole(write):
    inner = '<graph edgedefault="undirected"><node id="p"/><edge source="p" target="q"/></graph>'
    body = f'<node id="team">{inner}</node><node id="q"/><edge source="q" target="team"/>'
    path = write("g.graphml", graphml(body))
    assert links(og.read_graph(path)) == {"p-q": 1, "q-p": 1, "q-team": 1}
    assert links(og.read_graph(path, directed=False)) == {"p-q": 1, "q-team": 1}
    assert og.read_graph(path).nodes.tolist() == ["team", "p", "q"]


def test_parallel_graphml_edges_keep_their_weights(write):
    keys = key("weight", "all", "int", "<default>5</default>") + key("key", "edge", "string")
    edge = '<edge {} source="p" target="q"><data key="key">same</data>{}</edge>'.format
    three = '<data key="weight">3</data>'
    body = edge("", three) + edge("", "") + 2 * edge('id="e"', three)
    assert links(og.read_graph(write("g.graphml", graphml(body, keys)))) == {"p-q": 14}


def test_the_drawings_of_yed_and_gephi(write):
    shape = '<y:Geometry x="1" y="2"/><y:NodeLabel>Ann</y:NodeLabel><y:Shape type="ellipse"/>'
    body = f'<node id="p"><data key="d"><y:ShapeNode>{shape}</y:ShapeNode></data></node>'
    keys = '<key id="d" for="node" yfiles.type="nodegraphics"/>'
    graph = og.read_graph(write("yed.graphml", graphml(body, keys)))
    assert described(graph) == {"p": {"label": "Ann"}}
    assert "drawing attributes left out (x, y, shape_type)" in graph.summary()
    body = '<node id="p"><data key="x">1</data><data key="y">2</data></node>'
    keys = key("x", "node", "float") + key("y", "node", "float")
    assert og.read_graph(write("gephi.graphml", graphml(body, keys))).types == {}


def test_a_label_that_only_sometimes_equals_the_id_stays(write):
    body = "".join(f'<node id="{n}"><data key="label">0</data></node>' for n in "01")
    graph = og.read_graph(write("g.graphml", graphml(body, key("label", "node", "int"))))
    assert described(graph) == {"0": {"label": 0}, "1": {"label": 0}}


GEXF = """<gexf xmlns="{}" xmlns:viz="urn:viz"><graph mode="dynamic" defaultedgetype="directed">
<attributes class="node">
  <attribute id="0" title="tags" type="liststring"/>
  <attribute id="1" title="paid" type="boolean"><default>false</default></attribute>
  <attribute id="2" title="rank" type="short"/>
</attributes>
<nodes>
  <node id="p" label="p"><viz:size value="4"/>
    <attvalues><attvalue for="0" value="{}"/><attvalue for="1" value="true"/></attvalues>
    <nodes><node id="q" label="q"/></nodes>
  </node>
  <node id="r"><attvalues>
    <attvalue for="2" value="1" end="3"/><attvalue for="2" value="2" start="3"/>
  </attvalues></node>
</nodes>
<edges>
  <edge id="0" source="p" target="q" weight="2.5"/><edge id="0" source="p" target="q" kind="k"/>
  <edge source="q" target="r" type="mutual" weight="3"/>
  <edge source="r" target="p"><attvalues><attvalue for="weight" value="7"/>{}</attvalues></edge>
</edges></graph></gexf>"""


@pytest.mark.parametrize(
    ("space", "tags"),
    [
        ("http://www.gephi.org/gexf", "a;b"),
        ("http://www.gexf.net/1.2draft", "a|b"),
        ("http://www.gexf.net/1.3", "[a, b]"),
        ("http://gexf.net/1.3", "['a', 'b']"),
        ("", "a,b"),
    ],
)
def test_gexf_of_any_version(write, space, tags):
    graph = og.read_graph(write("g.xml", GEXF.format(space, tags, "")))
    assert links(graph) == {"p-q": 3.5, "q-r": 3, "r-p": 7, "r-q": 3}
    unpaid = {"paid": False}
    assert described(graph) == {"p": {"paid": True, "tags": ["a", "b"]}, "q": unpaid, "r": unpaid}
    assert "(viz:size), nested attributes left out (rank)" in graph.summary()


def test_gml_weights_may_be_values(write):
    edges = "edge [ source 2 target 1 key 0 value 4 ] edge [ source 2 target 1 key 0 value 5E-1 ]"
    path = write("g.gml", f"graph [ node [ id 1 graphics [ x 1 ] n -Inf ] node [ id 2 ] {edges} ]")
    graph = og.read_graph(path, directed=True)
    assert (links(graph), described(graph)["1"]) == ({"2-1": 4.5}, {"n": -float("inf")})
    assert "(graphics), weight is 'value'" in graph.summary()
    assert links(og.read_graph(path, weight=False)) == {"1-2": 2}


def test_a_gml_edge_may_have_its_own_direction(write):
    nodes = "node [ id 1 ] node [ id 2 ] node [ id 3 ]"
    edges = "edge [ source 2 target 1 directed 1 ] edge [ source 2 target 3 directed 0 ]"
    graph = og.read_graph(write("g.gml", f"graph [ {nodes} {edges} ]"))
    assert links(graph) == {"2-1": 1, "2-3": 1, "3-2": 1}


@pytest.mark.parametrize(
    ("text", "expected", "directed"),
    [
        ("*Vertices 3\n*Arcs\n*Edges\n2 1\n2 3 0.5 c Red", {"1-2": 1, "2-3": 0.5}, False),
        (
            '*vertices 3\r*edges\r1 2 4\r*arcs :1 "x"\r3 1 c Red',
            {"1-2": 4, "2-1": 4, "3-1": 1},
            True,
        ),
        ("*Vertices 3\n*Arcs\n3 1 [1-4]\n*Edges\n1 2", {"1-2": 1, "2-1": 1, "3-1": 1}, True),
        ("% c\n*Network n\n*Vertices 3\n\n*Arcslist\n1 2 3\n2", {"1-2": 1, "1-3": 1}, True),
        ("*Vertices 3\n*Edgeslist\n3 1 2", {"1-3": 1, "2-3": 1}, False),
        ("*Vertices 3\n*Matrix\n0 1.5 0\n0 0 0\n2 0 0", {"1-2": 1.5, "3-1": 2}, True),
        ("*Vertices 3 1\n*Matrix\n4 5", {"1-2": 4, "1-3": 5}, True),
        ('*Vertices 3\n2 "o\'b c" 0.1 0.2 0.5 ic Red\n*Arcs\n1 2', {"1-o'b c": 1}, True),
    ],
)
def test_pajek(write, text, expected, directed):
    graph = og.read_graph(write("g.net", text))
    assert (links(graph), graph.directed) == (expected, directed)
    assert (graph.n_nodes, graph.types, graph.bipartite) == (3, {}, "3 1\n*Matrix" in text)


def test_pajeks_undirected_edges_count_once_if_asked(write):
    path = write("g.net", '*Vertices 2\n1 "same"\n2 "same"\n*Matrix\n0 3\n3 0\n')
    assert links(og.read_graph(path)) == {"1-2": 3, "2-1": 3}
    graph = og.read_graph(path, directed=False)
    assert (links(graph), graph.attributes_of("2")) == ({"1-2": 3}, {"label": "same"})


def elements(*items):
    return [{"data": item, "position": {"x": 1, "y": 2}} for item in items]


P, Q, R = {"id": "p", "age": 3}, {"id": "q"}, {"id": "r"}
NAMED = [{"name": "p", "age": 3}, {"name": "q"}, {"name": "r"}]
BY_ID, BY_PLACE = (
    {"source": "q", "target": "p", "weight": 2},
    {"source": 1, "target": 0, "value": 2},
)
MOVED = [own | {"index": at, "x": 0.1, "y": 0.2, "vx": 0.0} for at, own in enumerate(NAMED)]


@pytest.mark.parametrize(
    "document",
    [
        {"links": [BY_ID], "nodes": [P, Q, R]},
        {"nodes": [P, Q, R], "links": [BY_PLACE]},
        {"nodes": NAMED, "links": [BY_PLACE]},
        {"nodes": NAMED, "links": [BY_ID]},
        {"nodes": MOVED, "links": [BY_PLACE | {"source": MOVED[1], "target": MOVED[0]}]},
        {"nodes": [P, Q, R], "edges": [{"from": "q", "to": "p", "weight": 2}]},
        {"nodes": [P, "q", "r"], "edges": [["q", "p", 2]]},
        {"graph": {"nodes": {"p": {"metadata": {"age": 3}}, "q": {}, "r": {}}, "edges": [BY_ID]}},
        {"nodes": elements(P, Q, R), "edges": elements(BY_ID)},
        {"elements": {"nodes": elements(P, Q, R), "edges": elements(BY_ID)}},
        {"elements": elements(P, BY_ID, Q, R)},
    ],
)
def test_node_link_json(write, document):
    graph = og.read_graph(write("g.json", json.dumps(document, indent=1)))
    assert (links(graph), graph.directed) == ({"p-q": 2}, False)
    assert list(described(graph).items()) == [("p", {"age": 3}), ("q", {}), ("r", {})]
    flagged = json.dumps(document | {"directed": True}).encode("utf-16")
    assert links(og.read_graph(write("g.json", flagged))) == {"q-p": 2}


def test_integer_ids_come_before_positions(write):
    document = {"nodes": [{"id": 2}, {"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1}]}
    assert links(og.read_graph(write("g.json", json.dumps(document)))) == {"0-1": 1}
    grid = json.dumps(nx.node_link_data(nx.grid_2d_graph(1, 2), edges="links"))
    assert links(og.read_graph(write("g.json", grid))) == {"(0, 0)-(0, 1)": 1}


def test_links_may_start_far_into_the_file(write):
    nodes = [{"id": n, "note": "x" * 100} for n in range(12_000)]
    document = {"nodes": nodes, "links": [{"source": 5, "target": 7}]}
    assert og.read_graph(write("g.json", json.dumps(document))).n_nodes == 12_000


def test_a_log_is_not_taken_for_a_graph(write):
    event = json.dumps({"src": "a", "dst": "b", "nodes": [P, Q], "links": [BY_ID]})
    for text in f"{event}\n{event}\n", f"[{event}, {event}]":
        assert links(og.read_graph(write("log.json", text))) == {"a-b": 2}


MONEY = [BY_ID | {"currency": own} for own in ("EUR", "JPY")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.graphml", graphml("</graph><graph>"), "2 graphs"),
        ("g.graphml", graphml('<node id="p"><graph><hyperedge/></graph></node>'), "hyperedges"),
        ("g.graphml", graphml('<edge source="p"/>'), "<edge> lacks its target"),
        ("g.graphml", '<!DOCTYPE graphml [<!ENTITY e "p">]>' + graphml(""), "entity 'e'"),
        ("g.gexf", '<!DOCTYPE gexf [<!ENTITY e "p">]><gexf/>', "entity 'e'"),
        ("g.gexf", GEXF.format("", "", '<attvalue for="weight" value="8"/>'), "several values"),
        ("g.gexf", GEXF[:300], "cut short"),
        ("g.gml", "graph [ ] graph [ ]", "2 graphs"),
        ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "ends at '2'"),
        ("g.gml", "graph [ node [ id 1 a 1 ] node [ id 1 a 2 ] ]", "'1' is listed twice"),
        ("g.net", "*Vertices 2\n*Edges\n1 3", "row 3: there is no vertex '3'"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 1,5", "'1,5' is no weight"),
        ("g.net", "*Vertices 2\n*Edges\n1", "cut short"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n", "2 rows of 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n*Partition p", "Partition is not read"),
        ("g.net", "*Vertices 400000000\n", "too many for its size"),
        ("g.json", json.dumps({"nodes": [P], "links": [BY_ID], "edges": [BY_PLACE]}), "both"),
        ("g.json", json.dumps({"nodes": [{"who": "p"}], "links": [BY_ID]}), "the id option"),
        ("g.json", json.dumps({"nodes": [P, Q], "links": MONEY}), "several currencies"),
        ("g.json", json.dumps({"nodes": [P, Q], "links": [BY_ID]})[:-9], "cut short"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_whole_is_refused(write, name, text, message):
    with pytest.raises(og.InputError, match=message) as error:
        og.read_graph(write(name, text))
    assert str(error.value).count(name) == 1
