"""Verdicts on the cases where plain distance, or a plain distance to measure, goes wrong."""

import io

import numpy as np
import pytest

from kmeans_core import InputError, Model, fit


def blobs(sizes, gap=30, columns=2, seed=0):
    """Groups of unit spread along the first axis."""
    rows = np.random.default_rng(seed).normal(size=(sum(sizes), columns))
    rows[:, 0] += gap * np.repeat(np.arange(len(sizes)), sizes)
    return rows


def test_an_outlier_with_its_own_centroid_scores_highest():
    rows = [-1, 0, 1] * 10 + [19, 20, 21] * 10 + [900]
    scored = fit(rows, 3).model.score(rows)
    assert scored.distances[-1] == 0
    assert scored.scores.argmax() == 60
    assert np.flatnonzero(scored.is_anomaly).tolist() == [60]


def test_a_cluster_without_spread_gives_finite_scores():
    model = fit([5, 5, 5, 5, 40, 41, 42], 2).model
    batch = model.score([5, 20, 1e90])
    assert np.isfinite(batch.scores).all()
    assert batch.is_anomaly.tolist() == [False, True, True]
    assert [model.score([value]).scores[0] for value in (5, 20, 1e90)] == batch.scores.tolist()


@pytest.mark.parametrize("sizes", [40, 28 + np.arange(25)])
def test_on_a_grid_the_gaps_are_flagged_and_the_corners_are_not(sizes):
    random = np.random.default_rng(0)
    centres = 10.0 * np.argwhere(np.ones((5, 5)))
    model = fit(random.normal(np.repeat(centres, sizes, axis=0), 0.2), 25).model
    assert model.score([[5, 0], [20, 25], [40, 35]]).is_anomaly.all()
    assert not model.score(centres).is_anomaly.any()


@pytest.mark.parametrize(("columns", "k"), [(1, 1), (2, 8), (10, 3), (5, 60)])
@pytest.mark.parametrize("contamination", [0.01, 0.0537])
def test_fresh_rows_are_flagged_at_the_rate_asked_for(columns, k, contamination):
    rows, fresh = np.random.default_rng(1).normal(size=(2, 20_000, columns))
    model = fit(rows, k, contamination=contamination).model
    assert model.score(rows).is_anomaly.sum() == round(20_000 * contamination)
    assert model.score(fresh).is_anomaly.mean() == pytest.approx(contamination, rel=0.3)


def test_a_small_group_of_outliers_is_flagged_whole():
    rows = blobs([490, 490, 20])
    flagged = fit(rows, 3, contamination=0.02).model.score(rows).is_anomaly
    assert np.flatnonzero(flagged).tolist() == list(range(980, 1000))


def test_a_small_segment_ranks_high_but_is_not_flagged_nor_hides_strays():
    rows = blobs([1000, 900, 100], gap=100)
    model = fit(rows, 3).model
    assert model.score(rows[-100:]).is_anomaly.sum() <= 4
    assert model.score(rows[-100:], contamination=0.06).is_anomaly.all()
    assert model.score([[0, 7], [50, 0], [93, 0]]).is_anomaly.all()
    assert not model.score([[0, 2], [100, 0], [200, 0]]).is_anomaly.any()


def test_a_narrow_column_counts_as_much_as_a_wide_one():
    model = fit(blobs([1000, 1000], gap=20) * [3, 1], 2).model
    scored = model.score([[6, 0], [0, 6]])
    assert scored.is_anomaly.tolist() == [False, True]


@pytest.mark.parametrize(("rows", "k"), [([7], 1), ([7] * 9, 1), ([7] * 50 + [8], 2), ([7, 8], 2)])
def test_rows_that_all_lie_on_centroids_leave_anything_else_anomalous(rows, k):
    scored = fit(rows, k).model.score([7, 7.4, 1e100])
    assert np.isfinite(scored.scores).all()
    assert scored.is_anomaly.tolist() == [False, True, True]


def test_a_call_may_bring_its_own_threshold():
    rows = blobs([600, 400])
    model = fit(rows, 2).model
    for share in (0, 0.001, 0.07, 0.5):
        assert model.score(rows, contamination=share).is_anomaly.sum() == round(1000 * share)
    scored = model.score(rows, max_distance=2)
    assert scored.threshold == 2
    np.testing.assert_array_equal(scored.is_anomaly, scored.distances > 2)


def test_contributions_name_the_odd_column():
    model = fit(blobs([500, 500], columns=6), 2).model
    found = model.contributions([[30, 0, 0, 9, 0, -3]], top=2)
    assert found.columns.tolist() == [[3, 5]]
    assert found.shares[0] == pytest.approx([0.9, 0.1], abs=0.03)
    assert not model.contributions(model.centroids, top=9).shares.any()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1, 2, 3]], {}, "2 columns, not 3"),
        ([[1, 2], [3, np.nan]], {}, "row 1, column 1"),
        ([[1, 2]], {"contamination": 1}, "option contamination"),
        ([[1, 2]], {"max_distance": -1}, "option max_distance"),
        ([[1, 2]], {"max_distance": 1, "contamination": 0.1}, "not both"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(rows, options, message):
    with pytest.raises(InputError, match=message):
        fit(blobs([20, 20]), 2).model.score(rows, **options)


@pytest.mark.parametrize("value", [0.0, np.nan, 1e99])
def test_rows_changed_before_the_model_is_made_are_noticed(value):
    rows = blobs([500, 500])
    early, late = fit(rows, 2), fit(rows, 2)
    before = early.model.to_bytes()
    rows[700] = value
    with pytest.raises(InputError, match="changed after the fit"):
        _ = late.model
    assert early.model.to_bytes() == before


def stored(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def test_a_model_stored_in_format_1_still_opens():
    arrays = {
        "preparation.fill": [10.0],
        "preparation.centre": [10.0],
        "preparation.spread": [2.0],
        "preparation.normalise": False,
        "prepared_centroids": [[0.0], [50.0]],
        "yardstick.column_weights": [1.0],
        "yardstick.anchors": [[[0.0], [50.0]], [[0.0], [46.0]]],
        "yardstick.variances": [[[0.0], [0.0]], [[0.0], [9.0]]],
        "yardstick.fence": 6.0,
        "yardstick.shrink": 0.5,
        "tail.shares": [0.0, 0.01, 1.0],
        "tail.thresholds": [8.0, 6.0, 0.0],
        "contamination": 0.01,
    }
    scored = Model.from_bytes(stored(version=1, **arrays)).score([np.nan, 12, 28, 110])
    assert scored.scores.tolist() == [0, 0.5, 9, 2.5]
    assert scored.is_anomaly.tolist() == [False, False, True, False]
    with pytest.raises(InputError, match="format 2"):
        Model.from_bytes(stored(version=2, **arrays))
