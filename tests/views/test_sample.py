import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kmeans_core
from kmeans_jobs.sample import RINGED_ANOMALIES, ROWS_PER_CLUSTER, PlotSample, draw_sample


def sampled(X, k, **options):
    fit = kmeans_core.fit(X, k, **options)
    scored = fit.model.score(X)
    return fit, scored, draw_sample(X, fit, scored.scores, scored.threshold)


def test_a_small_input_is_kept_whole_in_its_own_units():
    X = np.random.default_rng(0).normal(1.7e12, 5, (300, 2))
    fit, _, sample = sampled(X, 3, scale="standard")
    assert sorted(sample.points.tolist()) == sorted(X.tolist())
    assert np.array_equal(sample.centroids, fit.centroids)
    assert len(sample.explained) == 0


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 600), min_size=1, max_size=6), st.integers(1, 3))
def test_every_small_cluster_survives_sampling(small_sizes, columns):
    rng = np.random.default_rng(0)
    sizes = [100_000, *small_sizes]
    centres = 1000.0 * np.arange(len(sizes))[:, None] * np.ones(columns)
    X = rng.permutation(np.repeat(centres, sizes, axis=0) + rng.normal(size=(sum(sizes), columns)))
    fit, _, sample = sampled(X, len(sizes), init=centres)
    assert (np.bincount(sample.labels) >= np.minimum(sizes, ROWS_PER_CLUSTER)).all()
    assert np.array_equal(fit.model.predict(sample.points).labels, sample.labels)
    assert len(np.unique(sample.points, axis=0)) == len(sample.points) < 4200
    assert len(sample.to_bytes()) < 110_000


def test_the_worst_anomalies_come_first():
    X = np.random.default_rng(0).standard_t(3, (50_000, 2))
    _, scored, sample = sampled(X, 2)
    worst = np.argsort(-scored.scores, kind="stable")[:RINGED_ANOMALIES]
    assert np.array_equal(sample.anomaly_rows, worst)
    assert np.array_equal(sample.points[: len(worst)], X[worst])
    assert np.array_equal(sample.anomaly_values, X[worst[:10]])


def test_gaps_are_drawn_where_they_were_filled():
    X = np.array([[0, 0], [np.nan, 1], [10, 10], [11, 11.0]])
    _, _, sample = sampled(X, 2, missing="mean")
    assert [7, 1] in sample.points.tolist()


def test_cosine_rows_are_drawn_on_the_unit_circle_with_their_centroids():
    _, _, sample = sampled(np.random.default_rng(0).normal(0, 50, (200, 2)), 3, metric="cosine")
    drawn = np.vstack([sample.points, sample.centroids])
    assert np.allclose(np.linalg.norm(drawn, axis=1), 1)


@pytest.mark.parametrize("columns", [4, 40, 300])
@pytest.mark.parametrize("unit", [1e-90, 1, 1e90])
def test_the_projection_equals_a_plain_svd(columns, unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, columns)) * np.r_[9, 5, np.ones(columns - 2)]
    fit, _, sample = sampled(unit * X, 3)
    _, singular, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    expected = (fit.centroids / unit - X.mean(axis=0)) @ axes[:2].T
    assert np.allclose(np.abs(sample.centroids / unit), np.abs(expected), atol=0.01)
    assert np.allclose(np.abs(sample.components), np.abs(axes[:2]), atol=0.01)
    assert np.allclose(sample.explained, singular[:2] ** 2 / (singular**2).sum(), rtol=1e-3)


def test_rows_kept_on_purpose_do_not_skew_the_explained_variance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200_000, 5)) * [4, 1, 1, 1, 1]
    X[:20, 1] += 200
    _, _, sample = sampled(X, 2, init=[np.zeros(5), X[0]])
    assert np.allclose(sample.explained, X.var(axis=0)[:2] / X.var(axis=0).sum(), atol=0.02)


def test_equal_rows_explain_no_variance():
    _, _, sample = sampled(np.full((9, 5), 3.0), 1)
    assert not sample.points.any()
    assert sample.explained.tolist() == [0, 0]


def test_a_stored_sample_opens_whole():
    _, _, sample = sampled(np.random.default_rng(0).normal(size=(500, 6)).astype("f4"), 3)
    opened = PlotSample.from_bytes(sample.to_bytes())
    np.testing.assert_equal(dataclasses.asdict(opened), dataclasses.asdict(sample))
