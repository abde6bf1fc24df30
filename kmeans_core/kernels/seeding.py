"""Greedy k-means++: draw candidates where the error is, and keep those that remove most of it."""

import numpy as np

from kmeans_core.arrays import Floats, Integers, Singles
from kmeans_core.kernels.coding import Centroids, new_centroids
from kmeans_core.kernels.compiler import kernel, routine
from kmeans_core.kernels.distance import Rows, squared_distance, weight_of
from kmeans_core.kernels.lists import list_run
from kmeans_core.kernels.screening import multiply, new_screen, scores_of
from kmeans_core.kernels.vectors import PANEL, filled, load, maximum, multiply_add, store, widen


@kernel
def draw_candidates(
    rows: Rows, centroids: Floats, labels: Integers, squares: Floats, reach: float, draws: Floats
) -> Centroids:
    """One candidate for each of the uniform `draws`, or none if no error is left.

    A row is drawn in proportion to its weight times `squares` (n,). The candidate lies the share
    `reach` of the way from the row's centroid to the row.
    """
    running, error = np.empty(squares.size), 0.0
    for row in range(squares.size):
        error += weight_of(rows, row) * squares[row]
        running[row] = error
    candidates = np.empty((draws.size if error else 0, centroids.shape[1]))
    for index in range(len(candidates)):
        low, high, sought = 0, squares.size - 1, (1 - draws[index]) * error
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if running[middle] < sought else (low, middle)
        for column in range(centroids.shape[1]):
            value = np.float64(rows.values[low, column])
            way_back = centroids[labels[low], column] - value
            candidates[index, column] = value + (1 - reach) * way_back
    return new_centroids(rows, candidates)


@kernel
def score_candidates(
    rows: Rows, candidates: Centroids, scores: Singles, start: int, stop: int
) -> None:
    """Fill `scores` (n, PANEL) for the rows from `start` up to `stop`."""
    screen, room = new_screen(candidates), np.empty(PANEL, np.uint32)
    for first in range(start, stop, PANEL):
        listed = room[: list_run(room, first, min(first + PANEL, stop))]
        multiply(rows.codes, listed, candidates, 0, 1, screen)
        for slot in range(listed.size):
            row = listed[slot]
            store(scores, row * PANEL, scores_of(rows.codes, row, candidates, 0, screen, slot))


@routine
def _measure_gains(rows: Rows, scores: Singles, squares: Floats, gains: Floats) -> None:
    sums = filled(0.0, PANEL)
    for row in range(squares.size):
        current = filled(np.float32(squares[row] * rows.unit * rows.unit), PANEL)
        saved = maximum(current - load(scores, row * PANEL, PANEL), 0.0)
        sums = multiply_add(widen(saved), weight_of(rows, row), sums)
    store(gains, 0, sums)


@kernel
def accept_candidates(
    rows: Rows,
    candidates: Centroids,
    scores: Singles,
    centroids: Floats,
    labels: Integers,
    squares: Floats,
    count: int,
    wanted: int,
) -> int:
    """Append the best candidates to `centroids[:count]`, up to `wanted`; return the new count."""
    gains, spent = np.empty(PANEL), np.zeros(candidates.ranks.size)
    slack = 8 * new_screen(candidates).rounding  # more than a score can be off, in squared norms
    for _ in range(wanted - count):
        _measure_gains(rows, scores, squares, gains)
        best = 0
        for index in range(spent.size):
            gains[index] = -1.0 if spent[index] else gains[index]
            best = index if gains[index] > gains[best] else best
        if spent[best]:
            break
        spent[best], useful = True, False
        for row in range(squares.size):
            error = slack * (rows.codes.norms[row] + candidates.codes.norms[best])
            if scores[row, best] - error <= squares[row] * rows.unit * rows.unit:
                square = squared_distance(rows.values, row, candidates.positions, best)
                if square < squares[row]:
                    labels[row], squares[row], useful = count, square, True
        for column in range(centroids.shape[1] if useful else 0):
            centroids[count, column] = candidates.positions[best, column]
        count += useful
    return count
