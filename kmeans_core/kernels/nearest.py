"""From a row's scores to its nearest centroid, exactly.

A key is a score's bits with the centroid's index in place of the lowest ones, so that one
integer minimum finds both.
"""

import numpy as np

from kmeans_core.arrays import Floats, Integers
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import (
    FAR,
    ROUND_DOWN,
    UNDERFLOW,
    Centroids,
    Rows,
    Tile,
    new_tile,
    screen_run,
    slack,
    squared_distance,
)
from kmeans_core.kernels.vectors import (
    PANEL,
    filled,
    from_bits,
    lane_numbers,
    load,
    maximum,
    minimum,
    replace,
    smallest,
    to_bits,
)

NO_KEY = FAR.view(np.int32)


@inline
def index_mask(centroids: Centroids) -> int:
    mask = PANEL - 1
    while mask < centroids.norms.size - 1:
        mask = 2 * mask + 1
    return mask


@inline
def two_smallest(tile: Tile, slot: int, first: int, last: int, mask: int) -> tuple[int, int]:
    """The two smallest keys of a slot, among the panels from `first` up to `last`."""
    best = runner_up = filled(NO_KEY, PANEL)
    for panel in range(first, last):
        scores = load(tile.scores, slot * tile.scores.shape[1] + panel * PANEL, PANEL)
        keys = (to_bits(scores) & ~mask) | (lane_numbers() | panel * PANEL)
        runner_up = minimum(runner_up, maximum(best, keys))
        best = minimum(best, keys)
    winner = smallest(best)
    return winner, smallest(replace(best, winner, runner_up))


@inline
def floor_of(key: int, mask: int) -> np.float32:
    """A squared distance that this key's centroid, and those of larger keys, are not within."""
    return np.float32(from_bits(np.int32(max(key, 0) & ~mask)))


@inline
def ceiling_of(key: int, mask: int, centroids: Centroids, tile: Tile, slot: int) -> np.float32:
    """A squared distance that this key's centroid is within."""
    norms = tile.norms[slot] + centroids.norms[np.uint32(key & mask)]
    error = np.float32(2.5) * slack(centroids.positions.shape[1]) * norms
    return np.float32(from_bits(np.int32(max(key, 0) | mask)) + error + np.float32(4) * UNDERFLOW)


@routine
def settle(
    rows: Rows, centroids: Centroids, tile: Tile, slot: int, ceiling: np.float32
) -> tuple[int, float]:
    """The nearest of the centroids that score within `ceiling`, and its squared distance.

    Their scores become exact.
    """
    row, winner, least = signed(tile.rows[slot]), 0, np.inf
    for index in range(centroids.ranks.size):
        if tile.scores[slot, index] <= ceiling:
            exact = squared_distance(rows.values, row, centroids.positions, index)
            tile.scores[slot, index] = exact * rows.unit * rows.unit * ROUND_DOWN - UNDERFLOW
            tied = exact == least and centroids.ranks[index] < centroids.ranks[winner]
            if exact < least or tied:
                winner, least = index, exact
    return winner, least


@routine
def pick_nearest(
    rows: Rows, centroids: Centroids, tile: Tile, count: int, labels: Integers, squares: Floats
) -> None:
    """Write each row's label and exact squared distance, from a tile screened in full."""
    mask, panels = index_mask(centroids), centroids.panels.shape[0]
    for slot in range(count):
        key, runner_up = two_smallest(tile, slot, 0, panels, mask)
        ceiling, label = ceiling_of(key, mask, centroids, tile, slot), key & mask
        if floor_of(runner_up, mask) <= ceiling:
            label, _ = settle(rows, centroids, tile, slot, ceiling)
        labels[tile.rows[slot]] = label
    for slot in range(count):
        row = tile.rows[slot]
        squares[row] = squared_distance(
            rows.values, signed(row), centroids.positions, signed(labels[row])
        )


@kernel
def find_nearest(
    rows: Rows, centroids: Centroids, labels: Integers, squares: Floats, start: int, stop: int
) -> None:
    """Fill `labels` (n,) and `squares` (n,) for the rows from `start` up to `stop`."""
    tile = new_tile(centroids)
    while start < stop:
        count = screen_run(rows, start, stop, centroids, tile)
        pick_nearest(rows, centroids, tile, count, labels, squares)
        start += count
