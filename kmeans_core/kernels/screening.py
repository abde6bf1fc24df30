"""Scores: squared distances between coded rows and coded centroids, PANEL rows at a time.

A key is a score's bits with the centroid's index in place of the lowest ones, so that one
integer minimum finds both.
"""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Indices, Integers
from kmeans_core.kernels.coding import CODE_LENGTH, Centroids
from kmeans_core.kernels.compiler import inline, kernel, routine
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
BEST, RUNNER_UP = (2 * (2 * PANEL - 2) + side for side in (0, 1))


class Screen(NamedTuple):
    """One thread's room for scoring, and the constants that bound a score's error."""

    products: Integers  # (panels, PANEL, PANEL): of each listed row with each centroid
    keys: Integers  # (4 * PANEL, PANEL): a knock-out; rows BEST and RUNNER_UP hold its results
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
        np.empty((len(centroids.panels), PANEL, PANEL), np.int32),
        np.empty((4 * PANEL, PANEL), np.int32),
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


@routine
def rank(
    codes: Codes, listed: Indices, centroids: Centroids, first: int, last: int, screen: Screen
) -> None:
    """Like `multiply`, and leave each row's two smallest keys in its lane of the results."""
    multiply(codes, listed, centroids, first, last, screen)
    keys = screen.keys
    for slot in range(listed.size):
        best = keys_of(codes, listed[slot], centroids, first, screen, slot)
        runner_up = filled(NO_KEY, PANEL)
        for panel in range(first + 1, last):
            found = keys_of(codes, listed[slot], centroids, panel, screen, slot)
            best, runner_up = minimum(best, found), minimum(runner_up, maximum(best, found))
        store(keys, 2 * slot * PANEL, best)
        store(keys, (2 * slot + 1) * PANEL, runner_up)
    # Each round halves the lanes that a row takes up, and so packs twice the rows in a vector.
    for match in range(PANEL - 1):
        left, right = load(keys, 4 * match * PANEL, PANEL), load(keys, (4 * match + 2) * PANEL, PANEL)
        even, odd = even_lanes(left, right), odd_lanes(left, right)
        left = load(keys, (4 * match + 1) * PANEL, PANEL)
        right = load(keys, (4 * match + 3) * PANEL, PANEL)
        runner_up = minimum(even_lanes(left, right), odd_lanes(left, right))
        store(keys, 2 * (PANEL + match) * PANEL, minimum(even, odd))
        store(keys, (2 * (PANEL + match) + 1) * PANEL, minimum(runner_up, maximum(even, odd)))
