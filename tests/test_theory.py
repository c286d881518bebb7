import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import oddgraph as og
from oddgraph import simulate, theory
from oddgraph.simulate import BlockModel

SMALL = BlockModel.heterogeneous(p=0.05, h=0.05, q=0.3, sizes=(160, 20, 20))
LARGE = BlockModel.heterogeneous(p=0.43, h=0.95, q=0.98)
# Too sparse for matrices of bits.
SPARSE = BlockModel.homogeneous(p=0.002, q=0.15, sizes=(480, 20))
both = pytest.mark.parametrize("locality", ["us", "them"])


@both
def test_limits_match_the_expected_values(shared, locality):
    cases = json.loads((shared / "expected/power_k0.json").read_text())
    assert len(cases) == 10
    for case in cases:
        model = BlockModel.heterogeneous(**{name: case[name] for name in ("p", "h", "q", "sizes")})
        exact, gumbel = (
            theory.limit(model, locality=locality, method=m) for m in ("exact", "gumbel")
        )
        found = {
            "product_power": exact.power(case["alpha"]),
            "product_critical": exact.critical_value(case["alpha"]),
            "gumbel_power": gumbel.power(case["alpha"]),
            "gumbel_critical": gumbel.critical_value(case["alpha"]),
            "null_location": gumbel.null.location,
            "null_scale": gumbel.null.scale,
            "alt_location": gumbel.alternative.location,
            "alt_scale": gumbel.alternative.scale,
        }
        for name, value in found.items():
            np.testing.assert_allclose(value, case[locality][name], rtol=1e-9, err_msg=name)


def test_one_block_has_a_closed_form():
    limit = theory.limit(BlockModel([5000], [[0.2]], [[0.21]]), locality="them")
    x = np.arange(700, 1100) + 0.5
    for found, chance in (limit.null, 0.2 * 0.8), (limit.alternative, 0.21 * 0.8):
        np.testing.assert_allclose(
            found.cdf(x), stats.binom.cdf(x, 4999, chance) ** 5000, atol=1e-9
        )
    critical = limit.critical_value(0.01)
    assert limit.null.cdf(critical - 1) < 0.99 <= limit.null.cdf(critical)
    assert limit.null.cdf([-np.inf, np.inf]).tolist() == [0, 1]


@both
@pytest.mark.parametrize("method", ["exact", "gumbel"])
def test_without_a_change_the_power_is_the_size(locality, method):
    limit = theory.limit(BlockModel(SMALL.sizes, SMALL.null), locality=locality, method=method)
    assert [limit.power(alpha) for alpha in (1e-4, 0.05, 0.9)] == pytest.approx([1e-4, 0.05, 0.9])


def test_mixture_weights_say_which_block_holds_the_maximum():
    mixture = theory.limit(LARGE, locality="them", method="gumbel").alternative
    maxima = np.random.default_rng(0).gumbel(mixture.location, mixture.scale, (200_000, 3))
    assert mixture.weights == pytest.approx(np.bincount(maxima.argmax(axis=1)) / 200_000, abs=0.003)
    assert mixture.weights.sum() == pytest.approx(1)
    assert mixture.cdf(300) == pytest.approx((maxima.max(axis=1) <= 300).mean(), abs=0.003)


@both
@pytest.mark.parametrize(
    ("model", "replicates", "error"),
    [(SMALL, 10_000, 0.03), (SPARSE, 4000, 0.04), (LARGE, 1500, 0.06)],
)
def test_the_exact_product_matches_monte_carlo(model, replicates, error, locality):
    found = theory.monte_carlo_power(model, locality=locality, replicates=replicates)
    assert found.power == pytest.approx(theory.limit(model, locality=locality).power(), abs=error)


@both
@pytest.mark.parametrize("model", [SMALL, SPARSE])
def test_replicates_are_distributed_as_the_public_statistic(model, locality):
    statistic = {"k": 1, "tau": 3, "ell": 2, "locality": locality}
    found = theory.monte_carlo_power(model, replicates=300, **statistic)
    runs = (simulate.block_series(model, windows=6, at=5, seed=seed) for seed in range(150))
    direct = [og.scan_statistic(run.series, **statistic).stat[-1] for run in runs]
    assert stats.mannwhitneyu(direct, found.alternative).pvalue > 0.01
    assert stats.mannwhitneyu(direct, found.null).pvalue < 0.001


def test_intervals_cover_the_power():
    model = BlockModel.homogeneous(p=0.2, q=0.8, sizes=(30, 10))
    power = theory.monte_carlo_power(model, replicates=50_000, seed=1000).power
    runs = [theory.monte_carlo_power(model, replicates=400, seed=seed) for seed in range(150)]
    low, high = np.array([run.interval for run in runs]).T
    assert np.mean((low <= power) & (power <= high)) >= 0.92
    assert np.mean(high - low) < 1.4 * 2 * 1.96 * np.std([run.power for run in runs])


def test_a_seed_fixes_the_answer_wherever_it_runs():
    def answers(**options):
        runs = (theory.monte_carlo_power(m, replicates=450, **options) for m in (SMALL, SPARSE))
        return [(r.power, r.interval, r.null.tolist(), r.alternative.tolist()) for r in runs]

    expected = answers(n_jobs=1)
    assert answers(n_jobs=2) == expected != answers(seed=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert answers(executor=processes) == expected
    with ThreadPoolExecutor(3) as threads:
        assert answers(executor=threads) == expected


@pytest.mark.parametrize("has_executor", [False, True])
def test_an_interrupt_stops_the_replicates(monkeypatch, has_executor):
    def interrupt(*_):
        raise KeyboardInterrupt

    # Run to the end, these would take an hour.
    monkeypatch.setattr("oddgraph._util.jobs.ProgressBar.__call__", interrupt)
    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
        theory.monte_carlo_power(
            LARGE, replicates=5_000_000, progress=True, executor=pool if has_executor else None
        )


def test_each_statistic_wins_somewhere():
    powers = theory.power_map(h=[0.1, 0.5, 0.95], q=[0.1, 0.3])
    assert powers.us[:, 0] == pytest.approx([0.05] * 3)
    assert powers.difference[:, 1] == pytest.approx([-0.119, 0.045, -0.126], abs=0.001)


def test_power_is_set_against_time():
    rows = theory.power_and_cost(SMALL, replicates=200, seed=3)
    assert [(row.k, row.locality) for row in rows[:3]] == [(0, "us"), (0, "them"), (1, "us")]
    assert rows[2].power == theory.monte_carlo_power(SMALL, k=1, replicates=200, seed=3).power


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.limit(0.4), "BlockModel"),
        (lambda: theory.limit(SMALL, method="normal"), "method"),
        (lambda: theory.limit(SMALL).power(1), "alpha"),
        (lambda: theory.limit(BlockModel([9], [[0]]), method="gumbel"), "scores vary"),
        (lambda: theory.limit(BlockModel([10**8], [[0.1]])), "'gumbel'"),
        (lambda: theory.monte_carlo_power(SMALL, replicates=0), "replicates"),
        (lambda: theory.monte_carlo_power(LARGE, tau=10**6), "the limit is"),
        (lambda: theory.monte_carlo_power(SMALL, executor=4), "Executor"),
        (lambda: theory.power_map(q=[2]), "q must be"),
        (lambda: theory.power_and_cost(SMALL, statistics=[{"radius": 1}]), "mappings"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(og.InputError, match=message):
        call()
