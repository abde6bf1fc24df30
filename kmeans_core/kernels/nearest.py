"""From scores to each row's nearest centroid, exactly."""

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers
from kmeans_core.kernels.coding import Centroids, encode, new_codes
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Codes, Rows, squared_distance
from kmeans_core.kernels.lists import list_band
from kmeans_core.kernels.margins import at_least, at_most, lengths_of, may_lose
from kmeans_core.kernels.screening import BEST, RUNNER_UP, Screen, keys_of, new_screen, rank
from kmeans_core.kernels.vectors import (
    PANEL,
    filled,
    flag_bits,
    gather,
    lane_numbers,
    load,
    minimum,
    store,
)


@routine
def _settle(rows: Rows, row: int, centroids: Centroids, screen: Screen, slot: int) -> int:
    """Take exact distances to the centroids that the scores cannot rule out."""
    lengths = lengths_of(filled(rows.codes.scales[row], PANEL))
    near = at_most(filled(screen.keys[BEST, slot], PANEL), lengths, screen)
    winner, least = 0, np.inf
    for panel in range(len(centroids.panels)):
        far = at_least(keys_of(rows.codes, row, centroids, panel, screen, slot), lengths, screen)
        possible = flag_bits(may_lose(near, far, lengths, screen))
        for lane in range(PANEL if possible else 0):
            if possible >> lane & 1:
                index = panel * PANEL + lane
                exact = squared_distance(rows.values, row, centroids.positions, index)
                tied = exact == least and centroids.ranks[index] < centroids.ranks[winner]
                if exact < least or tied:
                    winner, least = index, exact
    return winner


@routine
def choose(rows: Rows, listed: Indices, centroids: Centroids, screen: Screen) -> None:
    """Leave the nearest centroids of up to PANEL `listed` rows in `screen.keys[BEST]`.

    The list is read on to PANEL entries, and must hold row numbers that far.
    """
    rank(rows.codes, listed, centroids, signed(0), len(centroids.panels), screen)
    lengths = lengths_of(gather(rows.codes.scales, listed, 0))
    best = load(screen.keys, BEST * PANEL, PANEL)
    far = at_least(load(screen.keys, RUNNER_UP * PANEL, PANEL), lengths, screen)
    unsure = flag_bits(may_lose(at_most(best, lengths, screen), far, lengths, screen))
    for slot in range(listed.size if unsure else 0):
        if unsure >> slot & 1:
            screen.keys[BEST, slot] = _settle(rows, signed(listed[slot]), centroids, screen, slot)
    store(screen.keys, BEST * PANEL, load(screen.keys, BEST * PANEL, PANEL) & screen.mask)


@kernel
def find_nearest(
    rows: Rows, centroids: Centroids, labels: Integers, squares: Floats, start: int, stop: int
) -> None:
    """Fill `labels` (n,) and `squares` (n,) for the rows from `start` up to `stop`."""
    screen, room = new_screen(centroids), np.empty(PANEL, np.uint32)
    span, known = 8 * PANEL, rows.codes
    spare = new_codes(0 if known.scales.size else min(span, stop - start), rows.values.shape[1])
    for first in range(start, stop, span):
        last = min(first + span, stop)
        codes = Codes(known.pairs[first:], known.scales[first:], known.norms[first:])
        codes = codes if known.scales.size else spare
        part = Rows(rows.values[first:last], rows.weights, rows.origin, rows.unit, codes)
        if not known.scales.size:
            encode(part, signed(0), last - first)
        _label(part, centroids, screen, room, labels[first:last], squares[first:last])


@routine
def _label(
    rows: Rows, centroids: Centroids, screen: Screen, room: Indices, labels: Integers, squares: Floats
) -> None:
    for first in range(0, labels.size, PANEL):
        listed = room[: list_band(room, first, labels.size)]
        choose(rows, listed, centroids, screen)
        for slot in range(listed.size):
            labels[listed[slot]] = screen.keys[BEST, slot]
    for row in range(labels.size):
        squares[row] = squared_distance(rows.values, row, centroids.positions, signed(labels[row]))
