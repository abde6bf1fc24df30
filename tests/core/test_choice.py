"""The recommended k, on rows whose groups are known."""

import numpy as np
import pytest

from kmeans_core import sweep

NESTED = [centre + step for centre in (0, 30, 60, 1000) for step in (-1, -0.5, 0, 0.5, 1)]


def mixture(sizes, columns=2, gap=10, seed=0):
    """Groups of unit spread, at random points of a lattice, so that none are closer than `gap`."""
    random = np.random.default_rng(seed)
    side = int(np.ceil((2 * len(sizes)) ** (1 / min(columns, 8))))
    cells = random.choice(side ** min(columns, 8), len(sizes), replace=False)
    centres = np.zeros((len(sizes), columns))
    centres[:, :8] = np.transpose(np.unravel_index(cells, [side] * min(columns, 8)))
    return random.permutation(random.normal(np.repeat(gap * centres, sizes, axis=0)))


def codes(result):
    return [warning.code for warning in result.warnings]


def test_groups_within_groups_are_counted_at_the_finest_level():
    result = sweep(NESTED)
    assert (result.recommended_k, codes(result)) == (4, [])
    assert result.reason == (
        "The rows form 4 separate groups: going from 3 to 4 clusters cuts the SSE by 99.6%, "
        "and one more cuts it by 19%."
    )


@pytest.mark.parametrize(
    ("rows", "k_max", "better"), [(NESTED, 3, 4), (NESTED, 1, 4), (mixture([60] * 30), 10, 30)]
)
def test_a_range_that_is_too_short_earns_a_warning(rows, k_max, better):
    result = sweep(rows, k_max=k_max)
    assert result.k == list(range(1, k_max + 1))
    assert min(2, k_max) <= result.recommended_k <= k_max
    assert codes(result) == ["k_beyond_range"]
    assert f"k={better} " in result.warnings[0].detail


@pytest.mark.parametrize("k_max", [None, 2, 10, 30, 59, 60, 500])
def test_evenly_spaced_integers_are_one_group(k_max):
    result = sweep(np.arange(60), k_max=k_max)
    assert (result.recommended_k, codes(result)) == (1, [])
    assert "one group" in result.reason


CLOUDS = {
    "box": lambda random, shape: random.uniform(size=shape),
    "long box": lambda random, shape: random.uniform(size=shape) * np.geomspace(2, 1, shape[1]),
    "round": lambda random, shape: random.normal(size=shape),
    "stretched": lambda random, shape: (
        random.normal(size=shape) @ random.normal(size=[shape[1]] * 2)
    ),
    "rounded": lambda random, shape: np.round(3 * random.normal(size=shape)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_plain_cloud_is_one_group(cloud):
    random = np.random.default_rng(0)
    shapes = [(60, 2), (200, 50), (500, 1), (1000, 3), (3000, 2), (8000, 12)]
    found = [sweep(CLOUDS[cloud](random, shape), k_max=4) for shape in shapes]
    assert [(one.recommended_k, codes(one)) for one in found] == [(1, [])] * len(shapes)


def test_k_min_forces_a_split():
    result = sweep(np.random.default_rng(0).normal(size=(500, 2)), k_min=2)
    assert result.k == list(range(2, 12))
    assert result.recommended_k >= 2
    assert "k_min" in result.reason


def test_a_skewed_table_is_segmented_and_says_so():
    result = sweep(np.random.default_rng(0).lognormal(size=(400, 6)))
    assert 2 <= result.recommended_k <= 10
    assert "no separate groups" in result.reason


@pytest.mark.parametrize(("k", "columns"), [(2, 2), (3, 100), (7, 1), (12, 5), (30, 20), (64, 2)])
def test_separate_groups_of_uneven_sizes_are_counted(k, columns):
    result = sweep(mixture(np.random.default_rng(k).integers(25, 200, k), columns))
    assert (result.recommended_k, codes(result)) == (k, [])
    assert result.k[-1] >= max(10, k + 3)


def test_more_groups_than_the_first_survey_holds_are_counted():
    rows = mixture([25] * 100, gap=15)
    assert codes(sweep(rows, k_max=5)) == ["k_beyond_range"]
    assert sweep(rows).recommended_k == 100


@pytest.mark.parametrize("gap", [4.5, 10])
def test_the_answer_stays_when_the_range_widens(gap):
    rows = mixture([150] * 6, gap=gap)
    found = [sweep(rows, *bounds) for bounds in [(1, 6), (1, 7), (2, 20), (5, 90), (1, None)]]
    assert [(one.recommended_k, codes(one)) for one in found] == [(6, [])] * 5


def test_small_groups_that_barely_bend_the_curve_are_counted():
    centres = np.zeros((5, 16))
    centres[:, :2] = [[0, 0], [40, 0], [0, 40], [40, 14], [8, 40]]
    rows = np.random.default_rng(0).normal(np.repeat(centres, [2000, 900, 600, 200, 60], axis=0))
    assert sweep(rows).recommended_k == 5


def test_a_few_far_rows_among_many_count_as_a_group():
    rows = np.vstack([mixture([30_000] * 3), mixture([12], seed=1) + 5000])
    assert sweep(rows).best.sizes.tolist()[3:] == [12]


def test_a_few_repeated_points_are_the_groups():
    result = sweep(np.repeat([[0, 0], [10, 10], [20, 20]], 50, axis=0))
    assert (result.k, result.recommended_k) == ([1, 2, 3], 3)
    assert "3 distinct points" in result.reason


def test_the_choice_follows_the_preparation():
    random = np.random.default_rng(0)
    groups = mixture([100] * 5, columns=3)
    weights = np.repeat([1, 0], 500)
    assert sweep(np.vstack([groups, groups + 99]), weights=weights).recommended_k == 5

    directions = np.repeat(np.eye(4), 100, axis=0) + random.normal(0, 0.05, (400, 4))
    lengths = random.lognormal(size=(400, 1))
    assert sweep(directions * lengths, metric="cosine").recommended_k == 4

    corners = random.normal(np.repeat([[0, 0], [0, 20], [20, 0], [20, 20]], 100, axis=0))
    corners = corners * [1e4, 1]
    corners[0, 1] = np.nan
    assert sweep(corners, missing="mean").recommended_k == 2
    assert sweep(corners, missing="mean", scale="standard").recommended_k == 4


@pytest.mark.parametrize(("unit", "offset"), [(1e-30, 0), (1e30, 0), (1, 1.7e12)])
def test_the_choice_does_not_depend_on_unit_or_offset(unit, offset):
    assert sweep(mixture([80] * 5) * unit + offset).recommended_k == 5
