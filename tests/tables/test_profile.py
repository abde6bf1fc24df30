import numpy as np
import pytest

import kmeans_core
from kmeans_core.profile import profile


def profiled(X, k, weights=None, **options):
    fit = kmeans_core.fit(X, k, weights=weights, **options)
    return fit, profile(X, fit, list("abcdefgh"), weights)


def groups(rows=50_000):
    X = np.random.default_rng(0).normal(size=(rows, 3))
    X[: rows // 4, :2] += [8, -8]
    return X


@pytest.mark.parametrize("options", [{}, {"scale": "standard"}, {"metric": "cosine"}])
def test_profiles_are_numpys_statistics_in_the_inputs_units(options):
    X = groups() * [1, 2, 3] + 5
    X[::7, 1] = np.nan
    fit, found = profiled(X, 2, missing="mean", **options)
    np.testing.assert_allclose(found.mean, np.nanmean(X, axis=0))
    np.testing.assert_allclose(found.spread, np.nanstd(X, axis=0))
    distances = fit.model.predict(X).distances
    for label, cluster in enumerate(found.clusters):
        members = fit.labels == label
        assert cluster.size == members.sum()
        assert cluster.radius == pytest.approx(np.sqrt(np.mean(distances[members] ** 2)))
        np.testing.assert_allclose(cluster.mean, np.nanmean(X[members], axis=0))
        np.testing.assert_allclose(cluster.spread, np.nanstd(X[members], axis=0))


def test_weights_count_as_repeated_rows():
    X, weights = groups(200), np.arange(200) % 3
    _, weighted = profiled(X, 2, weights)
    _, repeated = profiled(np.repeat(X, weights, axis=0), 2)
    for one, other in zip(weighted.clusters, repeated.clusters, strict=True):
        np.testing.assert_allclose([one.radius, *one.mean], [other.radius, *other.mean])
        np.testing.assert_allclose(one.spread, other.spread)


def test_the_columns_that_set_a_cluster_apart_are_named_with_their_direction():
    small = profiled(groups(), 2)[1].clusters[1]
    assert {d.column: np.sign(d.effect) for d in small.distinguishing} == {"a": 1, "b": -1}


def test_a_large_offset_costs_no_precision_and_a_constant_has_no_spread():
    X = np.column_stack([1.7e12 + np.array([0, 1, 10, 11]), [0.1] * 4])
    _, found = profiled(X, 2)
    assert [cluster.spread for cluster in found.clusters] == [[0.5, 0]] * 2
    assert (found.spread[1], found.warnings) == (0, [])


def test_a_cluster_with_only_gaps_in_a_column_has_the_overall_mean():
    X = np.array([[0, 1], [1, 3], [2, 2], [100, np.nan], [101, np.nan]])
    assert profiled(X, 2, missing="mean")[1].clusters[1].mean == [100.5, 2]


def test_one_columns_units_deciding_the_result_is_a_warning_until_scaled():
    X = groups(500) * [1, 1, 1000]
    (warning,) = profiled(X, 2)[1].warnings
    assert warning.code == "dominant_column"
    assert '"c"' in warning.detail
    assert not profiled(X, 2, scale="standard")[1].warnings
    assert not profiled(groups(500), 2)[1].warnings
