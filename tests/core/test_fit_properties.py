"""The kernels against plain NumPy, on shapes that cross every panel, chunk and group boundary."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_core import fit

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def problems(draw, kinds=("blobs", "offset", "heavy", "islands", "grid")):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    columns = draw(st.sampled_from([1, 2, 3, 7, 8, 9, 17, 40]))
    k = draw(st.sampled_from([1, 2, 5, 16, 17, 33, 100]))
    shape = (k + draw(st.sampled_from([0, 7, 300, 2500])), columns)
    groups = random.normal(size=(9, columns))[random.integers(9, size=shape[0])]
    rows = {
        "blobs": random.normal(size=shape) + 2 * groups,
        "offset": random.normal(size=shape) + 1e4,
        "heavy": random.standard_cauchy(shape),
        "islands": random.normal(size=shape) + 1e4 * groups,
        "grid": random.integers(4, size=shape),
    }[draw(st.sampled_from(kinds))]
    return rows.astype(draw(st.sampled_from([np.float32, np.float64]))), k, random


def squares(rows, centroids):
    return ((rows[:, None, :].astype(float) - centroids) ** 2).sum(axis=2)


def assert_consistent(rows, result, weights=None):
    weights = np.ones(len(rows)) if weights is None else weights
    every = squares(rows, result.centroids)
    own = every[np.arange(len(rows)), result.labels]
    np.testing.assert_allclose(own, every.min(axis=1), rtol=1e-13)
    errors = np.bincount(result.labels, weights * own)
    np.testing.assert_allclose(result.cluster_sse, errors, rtol=1e-8)
    assert result.sse == pytest.approx(errors.sum(), rel=1e-8)
    mean = np.average(rows.astype(float), axis=0, weights=weights)
    assert result.total_ss == pytest.approx(weights @ squares(rows, mean).ravel(), rel=1e-8)
    assert result.sizes.tolist() == np.bincount(result.labels).tolist()
    assert result.sizes.min() > 0
    assert np.array_equal(result.model.predict(rows).labels, result.labels)


@seeded
@given(problems(kinds=("blobs", "heavy", "islands")), st.integers(1, 12))
def test_a_run_from_init_is_plain_lloyd(problem, iterations):
    rows, k, random = problem
    centroids = start = random.permutation(np.unique(rows, axis=0))[:k].astype(float)
    for _ in range(iterations):
        labels = squares(rows, centroids).argmin(axis=1)
        centroids = np.array([rows[labels == j].mean(axis=0, dtype=float) for j in set(labels)])
    result = fit(rows, len(start), init=start, max_iter=iterations, tol=0)
    assert_consistent(rows, result)
    if len(set(squares(rows, centroids).argmin(axis=1))) == len(start):  # none had to be reseeded
        np.testing.assert_allclose(result.centroids, centroids, rtol=1e-9, atol=1e-9)


@seeded
@given(problems(), st.booleans(), st.sampled_from([1, 3, 300]))
def test_a_fit_keeps_every_invariant(problem, weighted, max_iter):
    rows, k, random = problem
    weights = random.exponential(size=len(rows)) * (np.arange(len(rows)) % 5 != 1)
    weights = weights if weighted else None
    result = fit(rows, k, weights=weights, max_iter=max_iter)
    assert_consistent(rows, result, weights)
    counted = rows[weights > 0] if weighted else rows
    assert result.k == min(k, len(np.unique(counted, axis=0)))
    order = [
        (-size, *centroid) for size, centroid in zip(result.sizes, result.centroids, strict=True)
    ]
    assert order == sorted(order)


@seeded
@given(problems(kinds=("blobs",)))
def test_weights_are_repeated_rows(problem):
    rows, k, random = problem
    repeats = random.integers(1, 4, size=len(rows))
    options = {"init": rows[:k], "scale": "standard", "max_iter": 5, "tol": 0}
    weighted = fit(rows.astype(float), k, weights=repeats, **options)
    repeated = fit(np.repeat(rows.astype(float), repeats, axis=0), k, **options)
    np.testing.assert_allclose(weighted.centroids, repeated.centroids, atol=1e-9)
    assert weighted.sse == pytest.approx(repeated.sse, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(("count", "columns", "k"), [(600, 2, 20), (80_000, 3, 7), (9000, 48, 70)])
def test_the_thread_count_changes_nothing(count, columns, k):
    rows = np.random.default_rng(1).normal(size=(count, columns))
    one, *others = (fit(rows, k, threads=threads) for threads in (1, 2, 5))
    for other in others:
        assert np.array_equal(one.centroids, other.centroids)
        assert np.array_equal(one.labels, other.labels)
        assert one.sse == other.sse


def test_a_large_fit_is_exact_on_all_rows():
    rows = np.random.default_rng(2).lognormal(size=(60_000, 4))
    assert_consistent(rows, fit(rows, 40))


def test_cosine_ignores_length_and_gives_unit_centroids():
    random = np.random.default_rng(3)
    directions = np.eye(3)[random.integers(3, size=500)] + 0.05 * random.normal(size=(500, 3))
    result = fit(directions * random.lognormal(0, 3, size=(500, 1)), 3, metric="cosine")
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    means = np.array([units[result.labels == j].sum(axis=0) for j in range(3)])
    np.testing.assert_allclose(result.centroids, means / np.linalg.norm(means, axis=1)[:, None])
    assert np.array_equal(result.centroids.argmax(axis=1)[result.labels], units.argmax(axis=1))


def test_gaps_get_the_column_mean_in_training_and_after():
    result = fit([[np.nan, 0], [2, 0], [4, 90], [6, 90]], 2, missing="mean")
    assert result.centroids.tolist() == [[3, 0], [5, 90]]
    assert result.model.predict([[np.nan, 90]]).distances.tolist() == [1]


def test_progress_only_rises_and_an_error_in_it_stops_the_work():
    rows, seen = np.random.default_rng(4).normal(size=(100_000, 8)), []
    fit(rows, 20, on_progress=lambda fraction, stage: seen.append(fraction))
    assert seen == sorted(seen)
    assert 0 == seen[0] < seen[-1] <= 1

    def stop(fraction, stage):
        if stage == "refining":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(rows, 20, on_progress=stop)
