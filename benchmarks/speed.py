"""oddgraph beside its peers, on one thread. Answers are compared outside the timed part.

The R rows need Rscript with igraph, on the PATH or named by RSCRIPT. The DOMINANT row needs pyod,
torch and torch_geometric, and inj_cora under ODDGRAPH_DATA.
"""

import os
from functools import partial
from importlib.metadata import version
from operator import methodcaller

os.environ["OMP_NUM_THREADS"] = "1"

import igraph
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

import oddgraph as og
from detect_accuracy import HAS_DOMINANT, dominant, load
from inputs import events, lfr, power_law, uniform
from oddgraph._util.jobs import running
from racing import RSCRIPT, Contender, InR, race
from report import DATA, header, row
from timing import duration, is_chosen, megabytes

IGRAPH = f"python-igraph {igraph.__version__}"
REFERENCE = "`oddgraph.reference`"


def ours(method, build, threads=1, **options):
    """`build` may give the first argument, or a dict of arguments."""

    def build_on_threads():
        with running(threads, False):
            return build()

    def run(given):
        call = partial(method, n_jobs=threads, **options)
        return call(**given) if isinstance(given, dict) else call(given)

    return Contender(build_on_threads, run, "one thread")


def attributed(nodes, columns):
    planted = lfr(nodes, columns=columns)
    return partial(og.Graph, planted.edges, planted.attributes)


def plain(model, nodes, count):
    return partial(og.Graph, model(nodes, count), nodes=nodes)


def log_of(*size):
    return partial(og.GraphSeries, events(*size), window=1)


def uniform_windows(count, nodes=10_000, edges=50_000):
    """The windows, and what builds their series."""
    windows = [uniform(nodes, edges, seed) for seed in range(count)]
    source, target = np.vstack(windows).T
    log = {"source": source, "target": target, "time": np.arange(count).repeat(edges)}
    return windows, partial(og.GraphSeries, log, window=1, directed=False)


def with_reference(name, make, compared, **options):
    build = make()
    slow = Contender(build, partial(getattr(og.reference, name), **options), REFERENCE)
    pair = race(ours(getattr(og, name), build, **options), slow)
    assert_allclose(*(getattr(side.answer, compared) for side in pair), rtol=1e-7, atol=1e-5)
    return pair


def igraph_of(nodes, edges):
    """This is six times as fast as handing it the array."""
    return igraph.Graph(nodes, zip(*edges.T.tolist(), strict=True))


def with_leiden(method, nodes, columns):
    build = attributed(nodes, columns)
    cluster = methodcaller("community_leiden", "modularity", n_iterations=2)
    name = f"{IGRAPH} Leiden, which only clusters"
    peer = Contender(partial(igraph_of, nodes, build.args[0]), cluster, name)
    return race(ours(method, build), peer)


def with_dominant():
    edges, x, _ = load("inj_cora")
    # Its imports are not part of its time.
    dominant(np.array([[0, 1]]), np.eye(2))
    peer = Contender(lambda: x, partial(dominant, edges), f"PyOD {version('pyod')} DOMINANT")
    return race(ours(og.detect, partial(og.Graph, edges, x)), peer)


def one_hop(model, nodes=10**5, count=10**6):
    build, name = plain(model, nodes, count), f"{IGRAPH} `transitivity_local_undirected`"
    shares = partial(igraph.Graph.transitivity_local_undirected, mode="zero")
    peer = Contender(partial(igraph_of, nodes, build.args[0]), shares, name)
    pair = race(ours(og.locality, build), peer)
    degree = np.array(peer.build().degree())
    assert_array_equal(pair[0].answer, degree + np.rint(degree * (degree - 1) / 2 * peer.answer))
    return pair


def two_hops(model, nodes, count, locality):
    graphs = {"count_in": model(nodes, count, 1)} if locality == "them" else {}
    graphs["graph"] = model(nodes, count)

    def build():
        return {name: og.Graph(edges, nodes=nodes) for name, edges in graphs.items()}

    pair = race(ours(og.locality, build, k=2), InR(graphs.values(), nodes, 2, locality))
    assert_array_equal(*(side.answer for side in pair))
    return pair


def series_with_r(k, locality):
    windows, build = uniform_windows(50)
    scan = ours(og.scan_statistic, build, k=k, tau=10, ell=0, locality=locality)
    pair = race(scan, InR(windows, 10_000, k, locality, 10))
    assert_allclose(scan.answer.stat, pair[1].answer, atol=1e-9)
    return pair


def whole_scan(build, threads=1):
    """With building the series inside the timed part."""
    scan = ours(og.scan, build, threads)
    return Contender(lambda: None, lambda _: scan.run(scan.build()), "`scan`")


def scan_with_pandas():
    build, name = log_of(*BUSY_LOG), f"pandas {pd.__version__} `groupby`, which only counts"
    frame = pd.DataFrame(build.args[0])
    peer = Contender(lambda: frame, lambda f: f.groupby(["time", "source", "target"]).size(), name)
    return race(whole_scan(build), peer)


def monitor_with_scan():
    build = log_of(*BUSY_LOG)
    log, starts = build.args[0], range(0, BUSY_LOG[0], 10_000)

    def stream(monitor):
        batches = ({name: log[name][i : i + 10_000] for name in log} for i in starts)
        return np.hstack([r.p_value for r in [*map(monitor.update, batches), monitor.flush()]])

    pair = race(Contender(partial(og.Monitor, window=1, n_jobs=1), stream), whole_scan(build))
    assert_array_equal(pair[0].answer, pair[1].answer.p_value)
    return pair


def on_two_threads(method, make, compared=None, **options):
    build = make()
    pair = race(*(ours(method, build, threads, **options) for threads in (2, 1)))
    assert_array_equal(*(getattr(s.answer, compared) if compared else s.answer for s in pair))
    return pair


def fifty_windows():
    return uniform_windows(50)[1]


BUSY_LOG = 5_000_000, 25_000, 1500
ROWS = {
    "`locality` k=1; uniform, n=1e5, m=1e6": partial(one_hop, uniform),
    "`locality` k=1; power-law, n=1e5, m=1e6": partial(one_hop, power_law),
    "`mixedad`; LFR, n=5e4, D=100": partial(with_leiden, og.mixedad, 50_000, 100),
    "`detect`; LFR, n=1e5, D=20": partial(with_leiden, og.detect, 100_000, 20),
    "`scan`, building included; 5e6 events, 25,000 ids, 1,500 windows": scan_with_pandas,
    "`Monitor`; the same events, 10,000 at a time": monitor_with_scan,
    "`mixedad`; LFR, n=1e4, D=100": partial(
        with_reference, "mixedad", partial(attributed, 10_000, 100), "score"
    ),
    "`detect`; LFR, n=1e4, D=20": partial(
        with_reference, "detect", partial(attributed, 10_000, 20), "score"
    ),
    "`scan_statistic`; 1e5 events, 500 ids, 100 windows": partial(
        with_reference, "scan_statistic", partial(log_of, 100_000, 500, 100), "stat"
    ),
    "`scan`; 1e5 events, 500 ids, 100 windows": partial(
        with_reference, "scan", partial(log_of, 100_000, 500, 100), "p_value"
    ),
    **{
        f"Two threads: `locality` k={k}; power-law, n=1e5, m=1e6": partial(
            on_two_threads, og.locality, partial(plain, power_law, 10**5, 10**6), k=k
        )
        for k in (1, 2)
    },
    "Two threads: `scan_statistic`; 50 windows, n=1e4, m=5e4": partial(
        on_two_threads, og.scan_statistic, fifty_windows, "stat", tau=10, ell=0
    ),
    "Two threads: `scan`; 5e6 events": partial(
        on_two_threads, og.scan, partial(log_of, *BUSY_LOG), "p_value"
    ),
    "Two threads: `detect`; LFR, n=1e5, D=20": partial(
        on_two_threads, og.detect, partial(attributed, 100_000, 20), "score"
    ),
}
R_ROWS = {
    **{
        f"`locality` k=2, {locality}; {graph}": partial(two_hops, *size, locality)
        for graph, size in {
            "power-law, n=1e4, m=1e5": (power_law, 10**4, 10**5),
            "uniform, n=1e5, m=1e6": (uniform, 10**5, 10**6),
        }.items()
        for locality in ("us", "them")
    },
    **{
        f"`scan_statistic` k={k}, {locality}; 50 windows, n=1e4, m=5e4, tau=10": partial(
            series_with_r, k, locality
        )
        for k in (1, 2)
        for locality in ("us", "them")
    },
}
PYOD_ROWS = {"`detect`; inj_cora": with_dominant}
GROUPS = [(R_ROWS, RSCRIPT), (PYOD_ROWS, HAS_DOMINANT and DATA.is_dir()), (ROWS, True)]


def main():
    header("Work", "oddgraph", "Against", "Its time", "Ratio", "With building", "Memory", "Its")
    for rows, has_peer in GROUPS:
        for name in filter(is_chosen, rows):
            if not has_peer:
                row(name, "not run: the peer or its data are missing")
                continue
            us, peer = rows[name]()
            ratios = (
                peer.seconds / us.seconds,
                peer.seconds_with_building / us.seconds_with_building,
            )
            row(
                name,
                duration(us.seconds),
                peer.name,
                duration(peer.seconds),
                *(f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.3g}x" for ratio in ratios),
                *(megabytes(side.megabytes()) for side in (us, peer)),
            )


if __name__ == "__main__":
    main()
