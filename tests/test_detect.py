"""What detect finds, and how it says so."""

import itertools

import numpy as np
import pandas as pd
import pytest

import oddgraph as og


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def flagged(result, kind=None):
    return set(result.nodes[result.is_anomaly if kind is None else result.kind == kind].tolist())


@pytest.fixture(scope="module")
def clean():
    return og.simulate.attributed_graph(2000, columns=20, anomalies=0, noise=0.05)


@pytest.mark.parametrize("change", ["none", "noise", "missing", "mixing", "numeric", "mixed"])
def test_the_three_kinds_survive_what_breaks_mixedad(change):
    options = {"noise": {"noise": 0.15}, "mixing": {"mixing": 0.5}}.get(change, {})
    planted = og.simulate.attributed_graph(1500, **options)
    rng, table = np.random.default_rng(0), pd.DataFrame(planted.attributes.astype(int))
    if change in ("missing", "mixed"):
        table = table.mask(rng.random(table.shape) < 0.3, -1)
    for column in {"numeric": range(100), "mixed": range(30)}.get(change, []):
        numbers = rng.normal(size=115)[table[column]] + rng.normal(0, 0.5, len(table))
        table[column] = np.where(table[column] < 0, np.nan, numbers)
    if change == "mixed":
        words = table[list(range(70, 100))].to_numpy() + 1000 * np.arange(30)
        table = table[list(range(70))].assign(tags=words.tolist())
    result = og.detect(og.Graph(planted.edges, table, missing=-1))
    assert f1(result.is_anomaly, planted.is_anomaly) >= 0.98
    assert np.mean([f1(result.kind == k, planted.kind == k) for k in ("GA", "LSA", "LAA")]) >= 0.94


def test_the_data_decide_how_many_are_flagged(clean):
    assert og.detect(clean.graph).is_anomaly.mean() < 0.002
    for share in (0.01, 0.12):
        planted = og.simulate.attributed_graph(2000, columns=20, anomalies=share)
        assert og.detect(planted.graph).is_anomaly.mean() == pytest.approx(share, rel=0.1)


def test_scores_probabilities_and_flags_agree():
    graph = og.simulate.attributed_graph(1000, columns=6, noise=0.2, mixing=0.4).graph
    strict, loose = og.detect(graph), og.detect(graph, prior=0.3)
    assert strict.threshold == pytest.approx(np.log(19))
    odds = strict.probability / (1 - np.minimum(strict.probability, 1 - 1e-9))
    modest = np.abs(strict.score) < 10
    np.testing.assert_allclose(odds[modest], np.exp(strict.score[modest]) / 19)
    assert strict.is_anomaly.tolist() == (strict.probability > 0.5).tolist()
    assert set(strict.top(strict.is_anomaly.sum())) == flagged(strict)
    assert loose.is_anomaly.sum() > strict.is_anomaly.sum()


@pytest.mark.parametrize("count", [2, 20])
def test_rings_are_found_even_when_they_hold_a_tenth_of_the_nodes(clean, count):
    rings = np.random.default_rng(0).permutation(2000)[: 10 * count].reshape(-1, 10)
    added = [pair for ring in rings for pair in itertools.combinations(ring, 2)]
    result = og.detect(og.Graph(np.vstack([clean.edges, added]), clean.attributes))
    assert flagged(result, "dense") == set(rings.ravel().tolist())
    assert sorted(result.rings) == sorted(np.sort(rings).tolist())
    assert all(result.ring[ring].tolist() == [i] * 10 for i, ring in enumerate(result.rings))
    assert (result.ring >= 0).tolist() == (result.kind == "dense").tolist()


def test_structure_alone_shows_rings_and_scattered_links():
    planted = og.simulate.attributed_graph(2000, degree=12, community_size=100, mixing=0.1)
    ring = np.flatnonzero(planted.kind == "normal")[:10]
    result = og.detect(np.vstack([planted.edges, list(itertools.combinations(ring, 2))]))
    assert result.rings == [ring.tolist()]
    assert f1(result.kind == "GA", np.isin(planted.kind, ["GA", "LSA"])) > 0.85
    assert set(result.kind) == {"normal", "GA", "dense"}


def test_many_to_many_rings_of_customers_and_merchants():
    rng = np.random.default_rng(0)
    purchases = np.column_stack([rng.integers(3000, size=9000), rng.integers(1000, size=9000)])
    ring = list(itertools.product(range(8), range(4, 12)))
    result = og.detect(og.Graph(np.vstack([purchases, ring]), bipartite=True))
    dense = result.to_pandas().query("kind == 'dense'")
    assert dense.groupby("side")["node"].agg(list).to_dict() == {
        "source": list(range(8)),
        "target": list(range(4, 12)),
    }
    assert ("source", 7) in result.rings[0]
    assert result.explain(("target", 7)).reason.startswith("8 of its ")


def test_what_a_node_sends_and_receives():
    rng = np.random.default_rng(0)
    edges = np.vstack(
        [rng.integers(3, 2000, size=(10_000, 2)), [(0, 1)], [(2, i) for i in range(3, 903)]]
    )
    amounts = np.append(rng.gamma(5, 10, 10_000), [2_500_000] + [0.01] * 900)
    result = og.detect(og.Graph(edges, weights=amounts, directed=True))
    reasons = [result.explain(node).reason.split(", where")[0] for node in range(3)]
    assert reasons == [
        "it sends 2,500,000 in all",
        "it receives 2,500,000 in all",
        "it sends to 900 nodes",
    ]
    assert result.is_anomaly.sum() < 10
    undirected = og.detect(og.Graph(edges, weights=amounts))
    assert [undirected.explain(node).extremes[0].name for node in (0, 1)] == ["weight"] * 2
    assert undirected.kind[2] != "extreme"
    assert not flagged(og.detect(edges), "extreme")


@pytest.mark.parametrize("dtype", [float, int])
def test_an_extreme_value_among_ordinary_ones(clean, dtype):
    income = np.arange(2000) * 3 + 20_000
    income[[5, 6]] = 9_000_000, -400_000
    table = pd.DataFrame(clean.attributes).assign(id=range(2000), income=income.astype(dtype))
    result = og.detect(og.Graph(clean.edges, table))
    assert flagged(result, "extreme") == {5, 6}
    assert result.explain(5).extremes == (og.ExtremeValue("income", 9e6, 23_003, 20_063, 25_940),)
    assert [str(result.explain(node)) for node in (5, 6)] == [
        "it has income=9,000,000, where the median is 23,003 and 99% are at most 25,940",
        "it has income=-400,000, where the median is 23,003 and 99% are at least 20,063",
    ]


def test_numbers_that_are_odd_only_together(clean):
    rng = np.random.default_rng(0)
    size, other = rng.normal(size=(2, 2000))
    height, weight = 170 + 10 * size, 70 + 10 * size + rng.normal(0, 1.5, 2000)
    height[:5], weight[:5] = 184, 56
    table = {"id": range(2000), "age": other, "height": height, "weight": weight}
    result = og.detect(og.Graph(clean.edges, table))
    assert flagged(result) == flagged(result, "extreme") == set(range(5))
    assert {x.name: x.value for x in result.explain(0).extremes} == {"height": 184, "weight": 56}
    assert "unusual in combination" in result.explain(0).reason


def test_an_ignored_node_is_as_good_as_absent(clean):
    spokes = np.column_stack([np.full(1500, 2000), np.arange(1500)])
    graph = og.Graph(
        np.vstack([clean.edges, spokes]), np.vstack([clean.attributes, clean.attributes[:1]])
    )
    assert og.detect(graph).is_anomaly[2000]
    result = og.detect(graph, ignore=[2000])
    assert result.score[:2000].tolist() == og.detect(clean.graph).score.tolist()
    assert np.isnan([result.score[2000], result.probability[2000]]).all()
    assert (result.kind[2000], result.community[2000]) == ("normal", -1)
    assert (len(result.top(9999)), result.explain(2000).reason) == (2000, "it was ignored")


@pytest.mark.parametrize(
    "edges",
    [
        [],
        [(0, 1)],
        [(0, 1), (1, 2), (0, 2)],
        [(i, i + 1) for i in range(500)],
        [(0, i) for i in range(1, 500)],
        [(2 * i, 2 * i + 1) for i in range(250)],
        [(i // 6 * 6 + j, i) for i in range(600) for j in range(6)],
        list(itertools.combinations(range(200), 2)),
    ],
    ids=["empty", "edge", "triangle", "path", "star", "pairs", "cliques", "clique"],
)
def test_regular_and_tiny_graphs_have_no_odd_node(edges):
    for graph in (og.Graph(edges), og.Graph(edges, np.ones((700, 2)))):
        result = og.detect(graph)
        assert set(result.kind) <= {"normal"}
        assert np.isfinite(result.score).all()
        assert all("nothing marks it as odd" in str(result.explain(node)) for node in result.top(2))


@pytest.fixture(scope="module")
def towns():
    """Six cliques of 21, 20, ... people, and some who do not fit."""
    cities = ["Paris", "London", "Rome", "Lima", "Pune", "Kobe"]
    groups = {city: [f"{city}{i}" for i in range(21 - n)] for n, city in enumerate(cities)}
    rows = {name: (city, f"{city} FC", f"{city} Bank") for city in cities for name in groups[city]}
    edges = [pair for names in groups.values() for pair in itertools.combinations(names, 2)]
    rows |= {
        "mover": ("London", "London FC", None),
        "drifter": rows["Rome0"],
        "ghost": ("Nowhere", "None FC", "No Bank"),
        "hermit": rows["Lima0"],
    }
    edges += [("mover", name) for name in [*groups["Paris"][:9], "Kobe0"]]
    edges += [
        (odd, f"{city}{i}") for odd in ("drifter", "ghost") for city in cities for i in (1, 2)
    ]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["city", "club", "bank"])
    return og.detect(og.Graph(edges, table))


def test_reasons_use_the_users_words(towns):
    london, rome = towns.community[[21, 41]]
    assert {node: str(towns.explain(node)) for node in [*flagged(towns), "hermit"]} == {
        "mover": "9 of its 10 links are in community 0, where 100% of the normal members have "
        "city=Paris, 100% club=Paris FC; it has city=London, club=London FC; "
        f"its values fit community {london}",
        "drifter": f"its values (city=Rome, club=Rome FC, bank=Rome Bank) fit community {rome}, "
        "but only 2 of its 12 links are in it, where members keep 99% of theirs inside",
        "ghost": "no community has more than 2 of its 12 links; its values fit none, "
        "and it resembles none of its 12 neighbours",
        "hermit": "it has no links, and is most like community 3, whose values it shares "
        "(city=Lima, club=Lima FC, bank=Lima Bank), and nothing marks it as odd",
    }
    why = towns.explain("mover")
    assert (why.kind, why.links, why.links_inside, why.resembles) == ("LAA", 10, 9, london)
    assert why.mismatches[0] == og.Mismatch("city", "Paris", 1.0, "London")
    table = towns.to_pandas().set_index("node")
    assert table["reason"].dropna().to_dict() == {n: str(towns.explain(n)) for n in flagged(towns)}


def test_a_community_is_summarised(towns):
    summary = towns.describe(0)
    assert str(summary) == (
        "22 nodes, 1 of them odd; 99% of their links stay inside; "
        "100% have city=Paris (18% overall), "
        "100% have club=Paris FC (18% overall), 100% have bank=Paris Bank (18% overall)"
    )
    assert summary.typical[0] == og.TypicalValue("city", "Paris", 1.0, 21 / 115)
    assert towns.principal_values(0) == {"bank": "Paris Bank", "city": "Paris", "club": "Paris FC"}
    assert towns.community_sizes.tolist() == [22, 20, 20, 19, 17, 16]
