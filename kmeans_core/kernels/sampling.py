"""Passes over all rows that come before a search: their range, and a sample by importance."""

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers, Matrix
from kmeans_core.kernels.compiler import kernel
from kmeans_core.kernels.distance import Rows, chunk, weight_of
from kmeans_core.kernels.vectors import CHUNK, filled, maximum, store, total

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
    rows: Rows, cells: Integers, squares: Floats, count: int, wanted: float
) -> tuple[Floats, float]:
    """The mass (count,) of each cell, and the chance per unit of error that draws `wanted` rows.

    No row is drawn twice, so a few huge errors must not use up the chances of all the others.
    """
    masses, errors, sizes = np.zeros(count), np.zeros(OCTAVES), np.zeros(OCTAVES)
    for row in range(cells.size):
        error = weight_of(rows, row) * squares[row]
        octave = np.float64(error).view(np.uint64) >> np.uint64(52)
        masses[np.uint32(cells[row])] += weight_of(rows, row)
        errors[octave] += error
        sizes[octave] += 1
    slope, below, above = 0.0, 0.0, float(cells.size)
    for octave in range(OCTAVES):
        below, above = below + errors[octave], above - sizes[octave]
        if errors[octave] > 1e-290:
            slope = max(slope, (wanted - above) / below)
    return masses, slope


@kernel
def draw_sample(
    rows: Rows, cells: Integers, squares: Floats, base: Floats, slope: float, draws: Floats
) -> tuple[Indices, Floats]:
    """Rows drawn with the chance weight x (base[cell] + slope x square), and their new weights.

    Within a cell, one row is drawn from each stretch whose chances add up to one, so that the
    cell's mass barely varies. `draws` are uniform, and at least as many as rows drawn plus cells.
    """
    picked, weights = np.empty(draws.size, np.uint32), np.empty(draws.size)
    ahead, rest = np.empty(base.size), np.empty(base.size)
    for cell in range(base.size):
        ahead[cell], rest[cell] = draws[cell], 1 - draws[cell]
    count, used = 0, base.size
    for row in range(cells.size):
        own, weight = np.uint32(cells[row]), weight_of(rows, row)
        chance = weight * (base[own] + slope * squares[row])
        if chance >= 1:
            picked[count], weights[count] = row, weight
            count += 1
            continue
        ahead[own] -= chance
        if ahead[own] < 0:
            picked[count], weights[count] = row, 0.0
            while ahead[own] < 0:
                weights[count] += weight / chance
                ahead[own] += rest[own] + draws[used]
                rest[own] = 1 - draws[used]
                used += 1
            count += 1
    return picked[:count], weights[:count]
