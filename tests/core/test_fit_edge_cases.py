import numpy as np
import pytest

from kmeans_core import InputError, check, fit

PAIRS = np.array([0.0, 1, 10, 11])


def codes(result):
    return [warning.code for warning in result.warnings]


def test_epoch_milliseconds_keep_their_precision():
    result = fit(1.7e12 + PAIRS, 2)
    assert result.centroids.ravel().tolist() == [1.7e12 + 0.5, 1.7e12 + 10.5]
    assert result.sse == 1


def test_pairs_are_told_apart_where_centring_does_not_help():
    result = fit(np.r_[PAIRS, 1e12 + PAIRS], 4)
    assert result.labels.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert result.sse == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_the_unit_does_not_change_the_labels(factor, dtype):
    assert fit((PAIRS * factor).astype(dtype), 2).labels.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("copies", [1, 20_000])
@pytest.mark.parametrize("low", [4, 0.1])
def test_too_few_distinct_rows_give_fewer_clusters_and_a_warning(low, copies):
    result = fit(np.tile([low, low, low, 9, 9], copies), 3)
    assert result.centroids.ravel().tolist() == [low, 9]
    assert (result.sse, codes(result)) == (0, ["fewer_clusters"])


def test_duplicates_end_at_once_whatever_max_iter():
    result = fit([7, 7, 7, 7, 2, 2], 4, max_iter=2**70, tol=0)
    assert result.converged
    assert result.iterations <= 2


def test_more_clusters_than_rows_is_refused_with_both_numbers():
    with pytest.raises(InputError, match=r"4 clusters.*there are 3"):
        check([1, 2, 3], 4)


@pytest.mark.parametrize(
    ("rows", "k", "sizes", "sse"),
    [([5], 1, [1], 0), ([3, 3, 3], 2, [3], 0), ([1, 2, 6], 1, [3], 14), ([1, 2, 6], 3, [1] * 3, 0)],
)
def test_degenerate_inputs_succeed(rows, k, sizes, sse):
    result = fit(rows, k)
    assert result.sizes.tolist() == sizes
    assert result.sse == pytest.approx(sse, abs=0)


def test_an_empty_cluster_is_reseeded():
    result = fit([1, 2, 8, 9], 3, init=[1, 8, 500])
    assert (result.k, result.sse) == (3, pytest.approx(0.5))


def test_labels_match_the_centroids_when_iterations_run_out():
    rows = [0, 2, 3, 10, 12]
    result = fit(rows, 2, init=[0, 2], max_iter=1)
    assert result.centroids.ravel().tolist() == [0, 6.75]
    assert result.labels.tolist() == result.model.predict(rows).labels.tolist() == [0, 0, 0, 1, 1]
    assert (result.sse, result.converged, codes(result)) == (51.125, False, ["not_converged"])


@pytest.mark.parametrize("seed", range(10))
def test_clusters_are_numbered_by_size(seed):
    assert fit([0, 1, 2, 50, 51, 90], 3, seed=seed).labels.tolist() == [0, 0, 0, 1, 1, 2]


def test_a_row_of_no_weight_is_labelled_but_does_not_count():
    result = fit([2, 3, 8, 9, 5000], 2, weights=[1, 1, 1, 1, 0])
    assert result.centroids.ravel().tolist() == [8.5, 2.5]
    assert (result.sse, result.labels.tolist()) == (1, [1, 1, 0, 0, 0])


def test_a_dropped_centroid_gives_up_its_rows_of_no_weight():
    result = fit([2, 2, 8, 500], 3, weights=[1, 1, 1, 0], init=[2, 500, 8])
    assert result.labels.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, 1], [1, np.nan, 1], [1, 1e60, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError) as refusal:
        check([1, 2, 3], 2, weights=weights)
    assert refusal.value.option == "weights"


def test_scaling_leaves_a_constant_column_constant_and_scales_a_tiny_one():
    result = fit([[0.1, 1e-20], [0.1, 2e-20], [0.1, 9e-20]], 2, scale="standard")
    assert result.total_ss == pytest.approx(3)
    assert result.centroids[:, 0].tolist() == [0.1, 0.1]
    np.testing.assert_allclose(result.centroids[:, 1], [1.5e-20, 9e-20])


@pytest.mark.parametrize("seed", range(3))
def test_a_few_far_rows_get_their_own_cluster(seed):
    random = np.random.default_rng(seed)
    ordinary = random.normal(size=(200_000, 3)) + 20 * random.integers(4, size=(200_000, 1))
    rows = np.r_[ordinary, random.normal(size=(20, 3)) + np.array([300, -300, 0])]
    assert fit(rows, 5, seed=seed).sizes[-1] == 20


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e200])
def test_a_bad_cell_is_refused_by_row_and_column(value, scale):
    rows = np.ones((40_000, 3))
    rows[30_000, 2] = value
    with pytest.raises(InputError) as refusal:
        check(rows, 2, scale=scale)
    assert (refusal.value.row, refusal.value.column) == (30_000, 2)


@pytest.mark.parametrize("rows", [[[1, "2"]], [[1, None]], [[1, 2], [3]], [[[1]]], [], [1e-200, 0]])
def test_what_is_not_a_usable_matrix_is_refused(rows):
    with pytest.raises(InputError):
        check(rows, 1)


def test_a_zero_row_has_no_cosine():
    with pytest.raises(InputError, match=r"row 1.*all zeros"):
        check([[1, 2], [0, 0]], 1, metric="cosine")


@pytest.mark.parametrize(
    "option",
    [{"tol": -1}, {"max_iter": 0}, {"restarts": 0}, {"seed": 1.5}, {"metric": "l1"}, {"init": [1]}],
)
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(InputError) as refusal:
        check([1, 2, 3], 2, **option)
    assert refusal.value.option in option


def test_a_far_start_leaves_no_trace_in_the_result():
    result = fit([0.1, 0.2, 0.3, 1e30], 2, init=[-1e40, 1e60], tol=0)
    np.testing.assert_allclose(sorted(result.centroids.ravel()), [0.2, 1e30])
    assert result.sse == pytest.approx(0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(5))
def test_cosine_with_fewer_directions_than_clusters_converges(dtype, seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(5, 9))[random.integers(5, size=500)]
    result = fit(
        rows.astype(dtype), 17, metric="cosine", weights=random.lognormal(0, 2 * seed, 500)
    )
    assert result.converged
    assert result.k == 5
    assert [notice.code for notice in result.warnings] == ["fewer_clusters"]
