"""From scores to each row's nearest centroid, exactly."""

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers
from kmeans_core.kernels.coding import Centroids, encode, new_centroids, new_codes
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Codes, Rows, round_up, squared_distance
from kmeans_core.kernels.lists import list_run
from kmeans_core.kernels.margins import at_least, at_most, lengths_of, may_lose
from kmeans_core.kernels.screening import BEST, RUNNER_UP, Screen, keys_of, new_screen, rank
from kmeans_core.kernels.vectors import (
    PANEL,
    filled,
    flag_bits,
    gather,
    load,
    store_first,
)

_SPAN_CELLS = 4096  # coded at a time, when the rows have no codes of their own


@inline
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
def choose(
    rows: Rows, listed: Indices, centroids: Centroids, screen: Screen, winners: Integers
) -> None:
    """Write the nearest centroid of each of the `listed` rows, a padded list, to `winners`."""
    for at in range(0, listed.size, PANEL):
        batch = listed[at : at + PANEL]
        rank(rows.codes, batch, centroids, 0, len(centroids.panels), screen)
        lengths = lengths_of(gather(rows.codes.scales, listed, at))
        best = load(screen.keys, BEST * PANEL, PANEL)
        far = at_least(load(screen.keys, RUNNER_UP * PANEL, PANEL), lengths, screen)
        unsure = flag_bits(may_lose(at_most(best, lengths, screen), far, lengths, screen))
        store_first(winners, at, best & screen.mask, batch.size)
        for slot in range(batch.size if unsure else 0):
            if unsure >> slot & 1:
                winners[at + slot] = _settle(rows, signed(batch[slot]), centroids, screen, slot)


@kernel
def find_nearest(
    rows: Rows, positions: Floats, labels: Integers, squares: Floats, start: int, stop: int
) -> None:
    """Fill `labels` (n,) and `squares` (n,) for the rows from `start` up to `stop`."""
    centroids, known, columns = new_centroids(rows, positions), rows.codes, positions.shape[1]
    span = round_up(min(_SPAN_CELLS // columns + 1, stop - start + 1), PANEL)
    spare = new_codes(0 if known.scales.size else span, columns)
    screen, listed = new_screen(centroids), np.empty(span + PANEL, np.uint32)
    for first in range(start, stop, span):
        count = min(span, stop - first)
        codes = Codes(known.pairs[first:], known.scales[first:], known.norms[first:])
        codes = codes if known.scales.size else spare
        part = Rows(rows.values[first:], rows.weights, rows.origin, rows.unit, codes)
        if not known.scales.size:
            encode(part, signed(0), count)
        choose(part, listed[: list_run(listed, 0, count)], centroids, screen, labels[first:])
        _measure(part, positions, labels[first:], squares[first : first + count])


@inline
def _measure(rows: Rows, positions: Floats, labels: Integers, squares: Floats) -> None:
    for row in range(squares.size):
        squares[row] = squared_distance(rows.values, row, positions, signed(labels[row]))
