"""The sweep's curve and indices: edge cases, and agreement with plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_core import InputError, fit, sweep

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
CURVES = ("k", "sse", "calinski_harabasz", "davies_bouldin", "silhouette")


@st.composite
def tables(draw, sizes):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.sampled_from(sizes)), draw(st.sampled_from([1, 2, 3, 9])))
    groups = random.normal(size=(4, shape[1]))[random.integers(4, size=shape[0])]
    kinds = [
        random.normal(size=shape) + 9 * groups,
        random.normal(size=shape) + 1e5 * groups,
        random.standard_cauchy(shape),
        1 + random.integers(3, size=shape),
        groups,
    ]
    rows = kinds[draw(st.integers(0, len(kinds) - 1))]
    return rows.astype(draw(st.sampled_from([np.float32, np.float64]))), random


def between(left, right):
    return np.linalg.norm(left[:, None].astype(float) - right, axis=2)


@seeded
@given(
    tables([1, 2, 3, 7, 40, 300, 9000]),
    st.sampled_from([{}, {"metric": "cosine"}, {"scale": "standard"}, {"max_iter": 1}]),
    st.sampled_from([(1, None), (1, 1), (2, 5), (6, 14)]),
    st.booleans(),
)
def test_a_sweep_is_consistent_on_any_input(table, options, bounds, weighted):
    (rows, random), (k_min, k_max) = table, bounds
    weights = np.r_[1, random.integers(3, size=len(rows) - 1)] if weighted else None
    result = sweep(rows, min(k_min, len(rows)), k_max, weights=weights, **options)
    assert result.k == list(range(result.k[0], result.k[-1] + 1))
    assert result.sse == sorted(result.sse, reverse=True)
    assert result.sse[result.k.index(result.recommended_k)] == result.best.sse
    assert result.best.k == result.recommended_k
    assert set(result.runners_up) <= set(result.k) - {result.recommended_k}
    for name in CURVES:
        assert len(curve := getattr(result, name)) == len(result.k)
        assert np.isfinite([value for value in curve if value is not None]).all()
    np.testing.assert_array_equal(result.best.model.score(rows).labels, result.best.labels)


@seeded
@given(tables([30, 400]), st.integers(2, 6))
def test_the_indices_match_their_definitions(table, k):
    rows, _ = table
    result = sweep(rows, k, k)
    labels, centroids, k = result.best.labels, result.best.centroids, result.best.k
    members = labels == np.arange(k)[:, None]
    sizes, own = members.sum(axis=1), (np.arange(len(rows)), labels)
    distances = between(rows, centroids)[own]

    gaps = between(centroids, centroids) + np.diag([np.inf] * k)
    radii = members @ distances / sizes
    overlap = ((radii + radii[:, None]) / gaps).max(axis=1).mean()
    assert result.davies_bouldin == [pytest.approx(overlap)]

    means = between(rows, rows) @ members.T / sizes
    within = means[own] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    means[own] = np.inf
    widths = (means.min(axis=1) - within) / np.maximum(means.min(axis=1), within)
    assert result.silhouette == [pytest.approx((widths * (sizes[labels] > 1)).mean())]

    sse, total = distances @ distances, rows.astype(float).var(axis=0).sum() * len(rows)
    ratio = pytest.approx((total - sse) / (k - 1) / sse * (len(rows) - k)) if sse else None
    assert result.calinski_harabasz == [ratio]


def test_the_curve_reaches_the_optimum_at_each_k():
    result = sweep([0, 1, 2, 3, 100, 101, 200, 201])
    assert result.k == list(range(1, 9))
    assert result.sse[2:] == pytest.approx([6, 2, 1.5, 1, 0.5, 0])
    assert result.recommended_k == 3
    assert [curve[0] for curve in (result.calinski_harabasz, result.silhouette)] == [None, None]


def test_on_many_rows_each_point_counts_them_all():
    random = np.random.default_rng(0)
    rows = (
        random.standard_t(4, (80_000, 3)) + 12 * random.normal(size=(5, 3))[np.arange(80_000) % 5]
    )
    result = sweep(rows, k_max=7)
    assert result.sse[0] == pytest.approx(rows.var(axis=0).sum() * len(rows), rel=1e-10)
    assert result.sse == pytest.approx([fit(rows, k).sse for k in result.k], rel=0.01)


@pytest.mark.parametrize(
    ("rows", "k_min", "ks"),
    [([4, 4, 4, 9, 9], 1, [1, 2]), ([4, 4, 4, 9, 9], 3, [2]), ([7], 1, [1]), ([0.1] * 50, 1, [1])],
)
def test_a_sweep_stops_when_the_distinct_rows_run_out(rows, k_min, ks):
    result = sweep(rows, k_min)
    assert (result.k, result.sse[-1], result.recommended_k) == (ks, 0, ks[-1])
    assert result.calinski_harabasz[-1] is None
    assert [one.code for one in result.best.warnings] == ["fewer_clusters"] * (k_min > ks[-1])


def test_an_outlier_that_the_silhouette_sample_misses_fails_nothing():
    result = sweep(np.append(np.random.default_rng(0).random(5000), 1e6))
    assert result.best.sizes.tolist() == [5000, 1]
    assert result.silhouette[2] == pytest.approx(0.63, abs=0.03)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("value", [1e100, 8.34e99, 1e-99])
def test_values_at_the_limits_are_swept(value, scale):
    assert sweep([0] + [value] * 4, scale=scale).best.sizes.tolist() == [4, 1]
    assert sweep(np.linspace(-value, value, 60), scale=scale).recommended_k == 1


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ((0, None), "option k_min"),
        ((3, 2), "option k_max: must be a whole number from 3"),
        ((1, 2.5), "option k_max"),
        ((5, None), "option k_min: 5 clusters need 5 rows, but there are 4"),
    ],
)
def test_a_bad_range_is_refused(bounds, message):
    with pytest.raises(InputError, match=message):
        sweep([1, 2, 3, 4], *bounds)


def test_a_sweep_is_the_same_on_any_number_of_threads():
    rows = np.random.default_rng(0).lognormal(size=(50_000, 12))
    one, many = (sweep(rows, threads=threads) for threads in (1, 3))
    assert [getattr(one, name) for name in CURVES] == [getattr(many, name) for name in CURVES]
    np.testing.assert_array_equal(one.best.labels, many.best.labels)


def test_progress_rises():
    rows, seen = np.random.default_rng(0).normal(size=(500, 2)), []
    sweep(rows, on_progress=lambda *report: seen.append(report))
    fractions = [fraction for fraction, _ in seen]
    assert fractions == sorted(fractions)
    assert {"surveying", "sweeping", "refining"} <= {stage for _, stage in seen}


@pytest.mark.parametrize("stage", ["surveying", "sweeping", "refining"])
def test_an_error_in_the_callback_stops_every_thread(stage):
    calls = []

    def stop(_, reached):
        calls.append(reached)
        if calls.count(stage) == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        sweep(np.random.default_rng(0).normal(size=(500, 2)), threads=3, on_progress=stop)
    assert calls.count(stage) == 2
