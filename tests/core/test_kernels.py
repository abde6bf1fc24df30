"""The screening kernels' promises, which the fits only meet on rare rows."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_core import Options, fit, lloyd
from kmeans_core.geometry import nearest
from kmeans_core.kernels import products
from kmeans_core.kernels.iteration import Rules, advance
from kmeans_core.sampling import ladder
from kmeans_core.training import Training

seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)


def training_of(rows, init=None, **options):
    return Training.of(rows, 1 if init is None else len(init), init, Options(**options))


def distances(rows, centroids):
    return np.sqrt(np.square(rows[:, None] - centroids).sum(axis=2))


@pytest.mark.parametrize(
    "processor", [("x86_64", "+avx2"), ("x86_64", "+avx512bw"), ("aarch64", "+neon")]
)
def test_the_blocking_for_each_processor_gives_exact_products(processor, monkeypatch):
    blocking = products.blocking_for(*processor)
    monkeypatch.setattr(products, "blocking_for", lambda *_: blocking)
    multiply = numba.njit(lambda a, b, c, d: products.multiply_strip(a, b, c, d))
    random = np.random.default_rng(0)
    rows, centroids = random.integers(-9000, 9000, (2, 16, 10), np.int16)
    listed, found = random.permutation(16)[:8].astype(np.uint32), np.empty((8, 16), np.int32)
    multiply(rows.view(np.int32), listed, centroids.view(np.int32).T.copy(), found)
    assert np.array_equal(found, rows[listed].astype(int) @ centroids.T)


@st.composite
def near_ties(draw):
    """Rows on, or a hair from, the planes midway between centroids, near to or far from zero."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    columns, k = draw(st.sampled_from([1, 2, 5, 33, 300])), draw(st.sampled_from([2, 16, 70]))
    islands = draw(st.sampled_from([0, 30, 1e5])) * random.normal(size=(3, columns))
    centroids = random.normal(size=(k, columns)) + islands[random.integers(3, size=k)]
    first = random.integers(k, size=200)
    left, right = centroids[first], centroids[distances(centroids, centroids).argsort()[first, 1]]
    across = (right - left) / np.linalg.norm(right - left, axis=1, keepdims=True)
    along = random.normal(size=left.shape) * draw(st.sampled_from([0, 1, 100]))
    along -= across * (along * across).sum(axis=1, keepdims=True)
    hair = random.normal(size=(200, 1)) * 10.0 ** random.integers(-9, -1, (200, 1))
    return (left + right) / 2 + along + across * hair, centroids


@seeded
@given(near_ties())
def test_a_near_tie_goes_to_the_nearer_centroid(problem):
    rows, centroids = problem
    training = training_of(rows, centroids)
    labels, squares = nearest(training.rows, centroids, training.team)
    every = distances(rows, centroids)
    np.testing.assert_allclose(every[np.arange(len(rows)), labels], every.min(axis=1), rtol=1e-14)
    np.testing.assert_allclose(np.sqrt(squares), every.min(axis=1), rtol=1e-14)


@seeded
@given(near_ties(), st.sampled_from([0.0, lloyd.MOMENTUM]))
def test_the_bounds_hold_after_every_pass(problem, momentum):
    rows, centroids = problem
    training, count = training_of(rows, centroids), len(rows)
    partition = lloyd.run(training.rows, centroids, Rules(0, 0.0), training.team)
    size, groups = 16 * partition.group_panels, partition.lower.shape[1]
    for _ in range(5):
        every = distances(rows, partition.centroids.positions) * training.rows.unit
        own = (np.arange(count), partition.labels[:count])
        np.testing.assert_allclose(every[own], every.min(axis=1), rtol=1e-14)
        assert (every[own] <= partition.upper[:count]).all()
        every[own] = np.inf
        for group in range(groups):
            others = every[:, group * size : (group + 1) * size].min(axis=1)
            assert (partition.lower[:, group].ravel()[:count] <= others).all()
        if advance(training.rows, partition, Rules(99, 0.0, momentum=momentum)):
            break
        lloyd.assign_all(training.rows, partition, training.team)


@pytest.mark.parametrize("weighted", [False, True])
def test_each_sample_keeps_the_mass_and_about_the_sse(weighted):
    random = np.random.default_rng(1)
    rows = random.standard_t(3, size=(300_000, 3))
    weights = random.lognormal(0, 2, len(rows)) if weighted else np.ones(len(rows))
    training = training_of(rows, weights=weights if weighted else None)
    *samples, whole = ladder(training.rows, 5, random, training.team)
    assert whole is training.rows
    assert [len(sample.values) < len(rows) / 4 for sample in samples] == [True] * 3
    sse = weights @ distances(rows, rows[:5]).min(axis=1) ** 2
    for sample in samples:
        assert sample.weights.sum() == pytest.approx(weights.sum(), rel=1e-3)
        estimate = sample.weights @ distances(sample.values, rows[:5]).min(axis=1) ** 2
        assert estimate == pytest.approx(sse, rel=0.05)


def test_rare_rows_survive_among_repeats_that_have_no_error():
    rows = np.r_[np.arange(200_000) % 3, [50, 60, 70]].astype(float)
    assert fit(rows, 6).sse == 0


def test_an_error_in_the_callback_stops_trials_that_run_side_by_side():
    rows, calls = np.random.default_rng(2).random((40_000, 8)), []

    def stop(fraction, stage):
        calls.append(stage)
        if calls.count("searching") == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(rows, 100, restarts=10**6, threads=4, on_progress=stop)
    assert calls.count("searching") == 20
