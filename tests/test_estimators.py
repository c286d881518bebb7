from types import SimpleNamespace

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import oddgraph as og
from oddgraph.estimators import Detector, MixedAD

PLANTED = og.simulate.attributed_graph(300, columns=20)
X, EDGES = PLANTED.attributes, PLANTED.graph.edges
BOTH_WAYS = np.vstack([EDGES, EDGES[:, ::-1]]).T
ADJACENCY = sparse.coo_array((np.ones(BOTH_WAYS.shape[1]), BOTH_WAYS), (300, 300))
METHODS = [(Detector, og.detect, {"prior": 0.3}), (MixedAD, og.mixedad, {"alpha": 0.5})]


def as_networkx():
    graph = nx.Graph()
    graph.add_nodes_from((n, {f"c{c:02}": int(v) for c, v in enumerate(X[n])}) for n in range(300))
    graph.add_edges_from(EDGES.tolist())
    return graph


@pytest.mark.parametrize(("estimator", "method", "options"), METHODS)
def test_a_clone_gives_what_the_function_gives(estimator, method, options):
    original = estimator().set_params(**options).fit(PLANTED.graph)
    copy = clone(original)
    assert copy.get_params() == estimator().get_params() | options
    assert not hasattr(copy, "labels_")
    labels, expected = copy.fit_predict(PLANTED.graph), method(PLANTED.graph, **options)
    assert labels.tolist() == expected.is_anomaly.astype(int).tolist()
    assert np.array_equal(copy.decision_scores_, expected.score)
    assert np.array_equal(copy.decision_scores_ > copy.threshold_, labels)
    assert copy.result_.top(3) == expected.top(3)


@pytest.mark.parametrize(("estimator", "method", "_"), METHODS)
def test_the_defaults_are_the_function_s(estimator, method, _):
    assert estimator().get_params() == method.__kwdefaults__ | {"types": None, "missing": None}


@pytest.mark.parametrize(
    ("given", "adjacency"),
    [
        (X, ADJACENCY),
        (X, ADJACENCY.toarray()),
        (X, EDGES),
        (pd.DataFrame(X), ADJACENCY),
        ((X, ADJACENCY), None),
        (as_networkx(), None),
        (SimpleNamespace(x=X, edge_index=BOTH_WAYS, num_nodes=300), None),
    ],
    ids=["sparse", "dense", "pairs", "frame", "tuple", "networkx", "PyG"],
)
def test_each_form_of_a_graph_gives_the_same_labels(given, adjacency):
    fitted = Detector().fit(given, adjacency=adjacency)
    assert fitted.nodes_.tolist() == list(range(300))
    assert np.array_equal(fitted.labels_, og.detect(PLANTED.graph).is_anomaly)


def test_it_ends_a_pipeline():
    pipeline = make_pipeline(FunctionTransformer(np.float64), MixedAD(types="category"))
    labels = pipeline.fit_predict(X, mixedad__adjacency=ADJACENCY)
    assert np.array_equal(labels, og.mixedad(PLANTED.graph).is_anomaly)


def test_bad_input_is_refused_by_fit():
    for bare in X, X.astype(float), X[:, :2].astype(float):
        with pytest.raises(og.InputError, match="adjacency="):
            Detector().fit(bare)
    with pytest.raises(og.InputError, match="prior must be"):
        Detector(prior=2).fit(PLANTED.graph)
    with pytest.raises(og.InputError, match="rows"):
        Detector().fit(X[:10], adjacency=ADJACENCY)


def test_a_fitted_estimator_comes_back_from_joblib():
    fits = [joblib.delayed(kind().fit)(PLANTED.graph) for kind, _, _ in METHODS]
    for fitted, (_, method, _) in zip(joblib.Parallel(2)(fits), METHODS, strict=True):
        expected = method(PLANTED.graph)
        assert np.array_equal(fitted.decision_scores_, expected.score)
        assert fitted.result_.explain(0) == expected.explain(0)


SHUFFLED = np.random.default_rng(1).permutation(300)


@pytest.mark.parametrize(
    ("adjacency", "index"),
    [
        (EDGES, SHUFFLED),
        (EDGES.tolist(), pd.Index(SHUFFLED, name="row")),
        (EDGES, SHUFFLED.astype(str)),
        (ADJACENCY, SHUFFLED),
        (ADJACENCY.toarray(), SHUFFLED // 2),
    ],
)
def test_rows_go_by_position_whatever_their_index(adjacency, index):
    fitted = Detector().fit(pd.DataFrame(X, index), adjacency=adjacency)
    assert fitted.nodes_.tolist() == list(range(300))
    assert np.array_equal(fitted.decision_scores_, og.detect(PLANTED.graph).score)
