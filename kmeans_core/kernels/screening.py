"""Scores: squared distances between coded rows and coded centroids, PANEL rows at a time.

A key is a score's bits with the centroid's index in place of the lowest ones, so that one
integer minimum finds both.
"""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Indices, Integers
from kmeans_core.kernels.coding import CODE_LENGTH, Centroids, aligned
from kmeans_core.kernels.compiler import inline, kernel
from kmeans_core.kernels.distance import Codes
from kmeans_core.kernels.products import STRIP, multiply_strip
from kmeans_core.kernels.vectors import (
    PANEL,
    Lanes,
    even_lanes,
    filled,
    lane_numbers,
    load,
    maximum,
    minimum,
    multiply_add,
    odd_lanes,
    store,
    to_bits,
    to_singles,
)

NO_KEY = np.int32(0x7F000000)  # above every key
BEST, RUNNER_UP = 0, 1


class Screen(NamedTuple):
    """One thread's room for scoring, and the constants that bound a score's error."""

    products: Integers  # (panels, PANEL, PANEL): of each listed row with each centroid
    keys: Integers  # (2, PANEL): the BEST and the RUNNER_UP of each listed row
    mask: np.int32  # the bits of a key that hold the index
    rounding: np.float32  # how far coding can move a point, as a share of its length
    longest: np.float32  # the length of the longest centroid


@kernel
def new_screen(centroids: Centroids) -> Screen:
    mask, longest = PANEL - 1, np.float32(0)
    while mask < centroids.factors.size - 1:
        mask = 2 * mask + 1
    for scale in centroids.codes.scales:
        longest = max(longest, scale)
    rounding = np.sqrt(centroids.positions.shape[1]) / 2 / CODE_LENGTH
    return Screen(
        aligned(centroids.factors.size * PANEL).reshape(len(centroids.panels), PANEL, PANEL),
        aligned(2 * PANEL).reshape(2, PANEL),
        np.int32(mask),
        np.float32(1.02 * rounding / (1 - rounding)),
        np.float32(longest * (1.001 * CODE_LENGTH)),
    )


@inline
def multiply(
    codes: Codes, listed: Indices, centroids: Centroids, first: int, last: int, screen: Screen
) -> None:
    """Fill the products of up to PANEL `listed` rows with the panels from `first` up to `last`.

    The list is read on to a multiple of STRIP, and must hold row numbers that far.
    """
    for panel in map(np.uint32, range(first, last)):
        for slot in range(0, listed.size, STRIP):
            products = screen.products[panel][slot:]
            multiply_strip(codes.pairs, listed[slot:], centroids.panels[panel], products)


@inline
def scores_of(
    codes: Codes, row: int, centroids: Centroids, panel: int, screen: Screen, slot: int
) -> Lanes:
    products = to_singles(load(screen.products, (panel * PANEL + slot) * PANEL, PANEL))
    norms = load(centroids.codes.norms, panel * PANEL, PANEL) + codes.norms[row]
    factors = load(centroids.factors, panel * PANEL, PANEL)
    return multiply_add(products * codes.scales[row], factors, norms)


@inline
def keys_of(
    codes: Codes, row: int, centroids: Centroids, panel: int, screen: Screen, slot: int
) -> Lanes:
    scores = scores_of(codes, row, centroids, panel, screen, slot)
    return (to_bits(scores) & ~screen.mask) | (lane_numbers() | panel * PANEL)


@inline
def _two_smallest(
    codes: Codes, row: int, centroids: Centroids, first: int, last: int, screen: Screen, slot: int
) -> tuple[Lanes, Lanes]:
    best, runner_up = keys_of(codes, row, centroids, first, screen, slot), filled(NO_KEY, PANEL)
    for panel in range(first + 1, last):
        found = keys_of(codes, row, centroids, panel, screen, slot)
        best, runner_up = minimum(best, found), minimum(runner_up, maximum(best, found))
    return best, runner_up


@inline
def _play_off(left: tuple[Lanes, Lanes], right: tuple[Lanes, Lanes]) -> tuple[Lanes, Lanes]:
    """Halve the lanes that each row takes up, and so fit the rows of both sides in one vector."""
    even, odd = even_lanes(left[0], right[0]), odd_lanes(left[0], right[0])
    runner_up = minimum(even_lanes(left[1], right[1]), odd_lanes(left[1], right[1]))
    return minimum(even, odd), minimum(runner_up, maximum(even, odd))


@inline
def rank(
    codes: Codes, listed: Indices, centroids: Centroids, first: int, last: int, screen: Screen
) -> None:
    """Like `multiply`, and leave each row's two smallest keys in its lane of `screen.keys`."""
    multiply(codes, listed, centroids, first, last, screen)
    a = b = c = d = filled(NO_KEY, PANEL), filled(NO_KEY, PANEL)
    for slot in range(0, PANEL, 4):
        a, b, c = b, c, d
        if slot < listed.size:
            w = _two_smallest(codes, listed[slot], centroids, first, last, screen, slot)
            x = _two_smallest(codes, listed[slot + 1], centroids, first, last, screen, slot + 1)
            y = _two_smallest(codes, listed[slot + 2], centroids, first, last, screen, slot + 2)
            z = _two_smallest(codes, listed[slot + 3], centroids, first, last, screen, slot + 3)
            d = _play_off(_play_off(w, x), _play_off(y, z))
    best, runner_up = _play_off(_play_off(a, b), _play_off(c, d))
    store(screen.keys, BEST * PANEL, best)
    store(screen.keys, RUNNER_UP * PANEL, runner_up)
