import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.views.colours import PALETTE, cluster_colours
from service.views.text import label, number, percent

finite = st.floats(-1e200, 1e200)


@pytest.mark.parametrize(
    ("value", "precision", "written"),
    [
        (611605.88, None, "611,606"),
        (0.123456, None, "0.123"),
        (0, None, "0"),
        (-0.0001, 1, "0.00"),
        (1.7e12 + 10.5, 5, "1,700,000,000,010.50"),
        (4.5e-30, None, "4.5e-30"),
        (1.234e90, None, "1.23e+90"),
    ],
)
def test_numbers_are_written_to_a_useful_precision(value, precision, written):
    assert number(value, precision) == written


@settings(derandomize=True)
@given(finite, st.none() | finite)
def test_a_written_number_is_short_and_close_to_its_value(value, precision):
    written = number(value, precision)
    tolerance = max(abs(precision or value) / 100, abs(value) * 1e-14)
    assert abs(float(written.replace(",", "")) - value) <= tolerance
    assert len(written) < 30


def test_a_share_is_not_rounded_to_all_or_nothing():
    shares = [0, 2e-5, 0.004, 0.383, 0.996, 0.99999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "0.4%", "38%", "99.6%", ">99.9%", "100%"]


def test_long_names_keep_both_ends_and_lose_control_characters():
    assert label("monthly\x00spend\n" + "x" * 99 + "_2024", 21) == "monthly spend…xx_2024"


def test_few_clusters_get_the_palette_in_order():
    assert cluster_colours(np.random.default_rng(0).normal(size=(8, 2))) == list(PALETTE)


@pytest.mark.parametrize("seed", range(5))
def test_neighbours_on_a_grid_of_fifty_clusters_differ_in_colour(seed):
    grid = np.random.default_rng(seed).permutation(np.indices((7, 7)).reshape(2, -1).T) * 1.0
    colours = np.array(cluster_colours(grid))
    adjacent = np.abs(grid[:, None] - grid).sum(axis=2) == 1
    assert not (adjacent & (colours[:, None] == colours)).any()
