"""Passes over all rows that come before a search: their range, and a sample by importance."""

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers, Matrix
from kmeans_core.kernels.coding import new_centroids
from kmeans_core.kernels.compiler import inline, kernel
from kmeans_core.kernels.distance import Rows, chunk, weight_of
from kmeans_core.kernels.lists import list_run
from kmeans_core.kernels.margins import at_least, lengths_of
from kmeans_core.kernels.screening import BEST, new_screen, rank
from kmeans_core.kernels.vectors import CHUNK, PANEL, filled, load, maximum, store, total

OCTAVES = 2048  # the exponents of a float64


@kernel
def largest_magnitude(flat: Matrix, start: int, stop: int) -> float:
    """The largest absolute value in `flat[start:stop]`, or NaN if one is not finite."""
    part = flat[start:stop]
    largest = poison = filled(0.0, CHUNK)
    for offset in range(0, part.size, CHUNK):
        values = chunk(part, 0, offset)
        largest = maximum(maximum(values, values * -1.0), largest)
        poison = poison + (values - values)
    lanes, result = np.empty(CHUNK), 0.0
    store(lanes, 0, largest)
    for lane in lanes:
        result = max(result, lane)
    return float(result + total(poison))


@kernel
def measure_cells(
    cells: Integers, squares: Floats, count: int, wanted: float
) -> tuple[Floats, float]:
    """The size (count,) of each cell, and the chance per unit of error that draws `wanted` rows.

    No row is drawn twice, so a few huge errors must not use up the chances of all the others.
    """
    masses, errors, sizes = np.zeros(count), np.zeros(OCTAVES), np.zeros(OCTAVES)
    for row in range(cells.size):
        error = squares[row]
        octave = np.float64(error).view(np.uint64) >> np.uint64(52)
        masses[np.uint32(cells[row])] += 1
        errors[octave] += error
        sizes[octave] += 1
    slope, below, above = 0.0, 0.0, float(cells.size)
    for error, size in zip(errors, sizes):  # noqa: B905 (Numba has no `strict`)
        below, above = below + error, above - size
        if error > 1e-240:
            slope = max(slope, (wanted - above) / below)
    return masses, slope or 1e245  # With no error in sight, any row that has some is rare.


@kernel
def draw_sample(
    rows: Rows, rough: Floats, base: Floats, slope: float, seed: int, start: int, stop: int
) -> tuple[Indices, Floats, Indices, Floats]:
    """Rows drawn with the chance weight x (base[cell] + slope x square), and their new weights.

    A row's cell is its nearest of the `rough` centroids, and its square the squared distance to
    it. Within a cell, one row is drawn from each stretch whose chances add up to one, so that the
    draws cover every part of the space. Also returns the drawn rows' cells and each cell's true
    mass. Rows that are drawn for certain count as one more cell.
    """
    centroids, listed = new_centroids(rows, rough), np.empty(PANEL, np.uint32)
    screen, distances = new_screen(centroids), np.empty(PANEL, np.float32)
    picked, weights = np.empty(stop - start, np.uint32), np.empty(stop - start)
    cells, masses = np.empty(stop - start, np.uint32), np.zeros(base.size + 1)
    ahead, rest, count, per_unit = np.empty(base.size), np.empty(base.size), 0, 1 / rows.unit
    for cell in range(base.size):
        ahead[cell] = _uniform(seed + start, ~cell)
        rest[cell] = 1 - ahead[cell]
    for first in range(start, stop, PANEL):
        batch = listed[: list_run(listed, first, min(first + PANEL, stop))]
        rank(rows.codes, batch, centroids, 0, len(centroids.panels), screen)
        lengths = lengths_of(load(rows.codes.scales, first, PANEL))
        store(distances, 0, at_least(load(screen.keys, BEST * PANEL, PANEL), lengths, screen))
        for slot in range(batch.size):
            row, own = batch[slot], np.uint32(screen.keys[BEST, slot] & screen.mask)
            weight, distance = weight_of(rows, row), distances[slot] * per_unit
            chance = weight * base[own] + slope * (weight * distance * distance)
            if chance >= 1:
                picked[count], weights[count], cells[count] = row, weight, base.size
                masses[-1] += weight
                count += 1
                continue
            masses[own] += weight
            ahead[own] -= chance
            if ahead[own] < 0:
                picked[count], weights[count], cells[count] = row, 0.0, own
                while ahead[own] < 0:
                    weights[count] += weight / chance
                    draw = _uniform(seed, row)
                    ahead[own], rest[own] = ahead[own] + rest[own] + draw, 1 - draw
                count += 1
    return picked[:count], weights[:count], cells[:count], masses


@inline
def _uniform(seed: int, place: int) -> float:
    """A random number in [0, 1) that any thread can find by itself (SplitMix64)."""
    bits = np.uint64(seed) + np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(bits >> np.uint64(11)) * 2.0**-53
