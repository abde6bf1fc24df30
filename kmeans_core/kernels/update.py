"""The update step: move the centroids, and keep their clusters' sums true."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.coding import pack
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Rows, chunk, squared_distance, weight_of
from kmeans_core.kernels.partition import (
    ARRIVALS_AND_DEPARTURES,
    ERROR,
    MASS,
    OVERSHOT,
    PEAK_SSE,
    RECOUNT,
    RESIDUAL,
    ROUND_UP,
    WEIGHTED_SIZE,
    Partition,
)
from kmeans_core.kernels.vectors import CHUNK, PANEL, filled, load, multiply_add, total

# A running sum that has shrunk to this share of its peak has lost six of its sixteen digits.
CANCELLED = 1e-6


@kernel
def collect(partition: Partition) -> bool:
    """Add the blocks' changes to the sums, in a fixed order; say whether any row moved."""
    sums, peaks, moved = partition.sums, partition.peaks, False
    if partition.status[RECOUNT]:
        sums[:] = 0.0
        peaks[:] = 0.0
        partition.status[RECOUNT] = partition.status[PEAK_SSE] = 0.0
    for cluster in range(len(sums)):
        for block in range(len(partition.changes)):
            changes = partition.changes[block, cluster]
            if changes[ARRIVALS_AND_DEPARTURES]:
                moved = True
                for column in range(changes.size):
                    sums[cluster, column] += changes[column]
                    changes[column] = 0.0
        peaks[cluster, MASS] = max(peaks[cluster, MASS], sums[cluster, MASS])
        peaks[cluster, ERROR] = max(peaks[cluster, ERROR], sums[cluster, ERROR])
        if not sums[cluster, WEIGHTED_SIZE]:
            sums[cluster, MASS] = sums[cluster, ERROR] = 0.0
            sums[cluster][RESIDUAL:] = 0.0
    return moved


@inline
def _normalise(vector: Floats, fallback: Floats) -> None:
    norm = 0.0
    for value in vector:
        norm += value * value
    for column in range(vector.size):
        vector[column] = vector[column] / np.sqrt(norm) if norm > 1e-24 else fallback[column]


@routine
def find_means(partition: Partition, spherical: bool, means: Floats) -> tuple[float, float]:
    """Fill `means` (k, d); return the SSE about them and their summed squared shifts."""
    positions, sums, sse, shift = partition.centroids.positions, partition.sums, 0.0, 0.0
    for cluster in range(len(sums)):
        mass, residual = sums[cluster, MASS], sums[cluster][RESIDUAL:]
        for column in range(means.shape[1]):
            step = residual[column] / mass if mass > 0 else 0.0
            means[cluster, column] = positions[cluster, column] + step
        if spherical:
            _normalise(means[cluster], positions[cluster])
        sse += sums[cluster, ERROR] - _gain(partition, cluster, means)
        shift += squared_distance(means, cluster, positions, cluster)
    return max(sse, 0.0), shift


@inline
def _gain(partition: Partition, cluster: int, targets: Floats) -> float:
    """How much a cluster's error falls when its centroid moves to its target."""
    sums, gain = partition.sums, filled(0.0, CHUNK)
    for column in range(0, targets.shape[1], CHUNK):
        step = chunk(targets, cluster, column) - chunk(
            partition.centroids.positions, cluster, column
        )
        residual = load(sums, cluster * sums.shape[1] + RESIDUAL + column, CHUNK)
        gain = multiply_add(step, residual * 2.0 - step * sums[cluster, MASS], gain)
    return float(total(gain))


@routine
def overshoot(partition: Partition, momentum: float, spherical: bool, targets: Floats) -> None:
    """Carry each target on along its centroid's last step, unless it has turned back."""
    positions, steps = partition.centroids.positions, partition.steps
    for cluster in range(len(targets)):
        agreement = 0.0
        for column in range(targets.shape[1]):
            step = targets[cluster, column] - positions[cluster, column]
            agreement += step * steps[cluster, column]
        if agreement > 0:
            for column in range(targets.shape[1]):
                targets[cluster, column] += momentum * steps[cluster, column]
            if spherical:
                _normalise(targets[cluster], positions[cluster])
            partition.status[OVERSHOT] = True


@routine
def move(rows: Rows, partition: Partition, targets: Floats) -> None:
    positions, sums, k = partition.centroids.positions, partition.sums, len(targets)
    partition.drift[:] = 0.0
    for cluster in range(k):
        square = squared_distance(targets, cluster, positions, cluster)
        sums[cluster, ERROR] -= _gain(partition, cluster, targets)
        mass, residual = sums[cluster, MASS], sums[cluster][RESIDUAL:]
        for column in range(targets.shape[1]):
            step = targets[cluster, column] - positions[cluster, column]
            residual[column] -= mass * step
            partition.steps[cluster, column] = step if mass > 0 else 0.0
            positions[cluster, column] = targets[cluster, column]
        if square:
            group = k + cluster // (partition.group_panels * PANEL)
            partition.drift[cluster] = np.sqrt(square) * rows.unit * ROUND_UP
            partition.drift[group] = max(partition.drift[group], partition.drift[cluster])
    for panel in range(len(partition.centroids.panels)):
        if partition.drift[np.uint32(k + panel // partition.group_panels)]:
            pack(rows, partition.centroids, signed(panel))


@routine
def reseed(
    rows: Rows, partition: Partition, targets: Floats, squares: Floats, spherical: bool
) -> bool:
    """Aim each empty cluster at the row farthest from its own; say whether one was left to take."""
    for row in range(squares.size):
        square = squared_distance(rows.values, row, targets, signed(partition.labels[row]))
        squares[row] = square if weight_of(rows, row) else 0.0
    # A unit row is only near the sphere, so it lies a rounding error from its own direction.
    rounding = (1e-12 if rows.values.itemsize == 4 else 1e-27) if spherical else 0.0
    reseeded = False
    for cluster in range(len(targets)):
        if partition.sums[cluster, WEIGHTED_SIZE]:
            continue
        farthest = 0
        for row in range(squares.size):
            farthest = row if squares[row] > squares[farthest] else farthest
        if squares[farthest] <= rounding:
            break
        reseeded = True
        for column in range(targets.shape[1]):
            targets[cluster, column] = rows.values[farthest, column]
        for row in range(squares.size):
            squares[row] = min(squares[row], squared_distance(rows.values, row, targets, cluster))
    return reseeded


@routine
def total_error(partition: Partition) -> float:
    error = 0.0
    for cluster in range(len(partition.sums)):
        error += partition.sums[cluster, ERROR]
    return error


@routine
def lost_digits(partition: Partition, in_any_cluster: bool) -> bool:
    sums, peaks, error = partition.sums, partition.peaks, total_error(partition)
    for cluster in range(len(sums)):
        for column in range(MASS, ERROR + 1 if in_any_cluster else ERROR):
            shrunk = sums[cluster, column] < CANCELLED * peaks[cluster, column]
            if shrunk and sums[cluster, WEIGHTED_SIZE]:
                return True
    partition.status[PEAK_SSE] = max(partition.status[PEAK_SSE], error)
    return bool(error < CANCELLED * partition.status[PEAK_SSE])
