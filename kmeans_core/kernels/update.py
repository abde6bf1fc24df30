"""The update step: move the centroids to their clusters' means, and decide when to stop."""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.assignment import assign
from kmeans_core.kernels.coding import FAR, aligned, pack
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Rows, chunk, round_up, squared_distance, weight_of
from kmeans_core.kernels.partition import (
    ARRIVALS_AND_DEPARTURES,
    CONVERGED,
    ERROR,
    GAIN,
    ITERATIONS,
    MASS,
    OVERSHOT,
    PEAK_SSE,
    RECOUNT,
    RESIDUAL,
    ROUND_UP,
    SSE,
    WEIGHTED_SIZE,
    Partition,
    count_groups,
    new_partition,
    tally,
)
from kmeans_core.kernels.vectors import CHUNK, PANEL, filled, load, multiply_add, total

# A running sum that has shrunk to this share of its peak has lost six of its sixteen digits.
CANCELLED = 1e-6
HOPE = 12  # a run seldom has more left to gain than this many times its last gain
RIPE = 0.01  # transfers start once an iteration gains less than this share of the SSE


class Rules(NamedTuple):
    max_iter: int
    tol: float  # stop once less than this share of the SSE seems left to gain...
    max_shift: float = np.inf  # ...and the centroids' squared moves add up to less than this
    rival_sse: float = np.inf  # give up once this is out of reach
    momentum: float = 0.0
    transfers: bool = False  # Hartigan's moves of single rows
    spherical: bool = False
    final: bool = False  # end with labels and sums fit to report, not just the means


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
def _find_means(partition: Partition, spherical: bool, means: Floats) -> tuple[float, float]:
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
def _overshoot(partition: Partition, rules: Rules, targets: Floats) -> None:
    """Carry each target on along its centroid's last step, unless it has turned back."""
    positions, steps = partition.centroids.positions, partition.steps
    for cluster in range(len(targets)):
        agreement = 0.0
        for column in range(targets.shape[1]):
            step = targets[cluster, column] - positions[cluster, column]
            agreement += step * steps[cluster, column]
        if agreement > 0:
            for column in range(targets.shape[1]):
                targets[cluster, column] += rules.momentum * steps[cluster, column]
            if rules.spherical:
                _normalise(targets[cluster], positions[cluster])
            partition.status[OVERSHOT] = True


@routine
def _move(rows: Rows, partition: Partition, targets: Floats) -> None:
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
def _reseed(rows: Rows, partition: Partition, targets: Floats, squares: Floats) -> bool:
    """Aim each empty cluster at the row farthest from its own; say whether one was left to take."""
    for row in range(squares.size):
        square = squared_distance(rows.values, row, targets, signed(partition.labels[row]))
        squares[row] = square if weight_of(rows, row) else 0.0
    reseeded = False
    for cluster in range(len(targets)):
        if partition.sums[cluster, WEIGHTED_SIZE]:
            continue
        farthest = 0
        for row in range(squares.size):
            farthest = row if squares[row] > squares[farthest] else farthest
        if not squares[farthest]:
            break
        reseeded = True
        for column in range(targets.shape[1]):
            targets[cluster, column] = rows.values[farthest, column]
        for row in range(squares.size):
            squares[row] = min(squares[row], squared_distance(rows.values, row, targets, cluster))
    return reseeded


@inline
def _square_to_mean(rows: Rows, partition: Partition, row: int, cluster: int) -> float:
    sums, squares = partition.sums, filled(0.0, CHUNK)
    share = 1 / sums[cluster, MASS]
    for column in range(0, rows.values.shape[1], CHUNK):
        gap = chunk(rows.values, row, column) - chunk(
            partition.centroids.positions, cluster, column
        )
        gap = gap - load(sums, cluster * sums.shape[1] + RESIDUAL + column, CHUNK) * share
        squares = multiply_add(gap, gap, squares)
    return float(total(squares))


@routine
def _transfer(rows: Rows, partition: Partition) -> bool:
    """Move each row to its rival if that lowers the SSE once both means have followed."""
    sums, positions, moved = partition.sums, partition.centroids.positions, False
    for row in range(len(rows.values)):
        own, rival = signed(partition.labels[row]), signed(partition.rivals[row])
        if own == rival:
            continue
        weight, mass, rival_mass = weight_of(rows, row), sums[own, MASS], sums[rival, MASS]
        if not weight or mass - weight <= CANCELLED * mass or rival_mass <= 0:
            continue
        saved = _square_to_mean(rows, partition, row, own) * mass / (mass - weight)
        added = _square_to_mean(rows, partition, row, rival) * rival_mass / (rival_mass + weight)
        if added < saved * (1 - CANCELLED):
            tally(rows, row, positions, own, sums, -1.0)
            tally(rows, row, positions, rival, sums, 1.0)
            partition.labels[row], partition.upper[row], moved = rival, FAR, True
            partition.lower[row // PANEL, own // (partition.group_panels * PANEL), row % PANEL] = 0
    return moved


@routine
def _total_error(partition: Partition) -> float:
    error = 0.0
    for cluster in range(len(partition.sums)):
        error += partition.sums[cluster, ERROR]
    return error


@routine
def _lost_digits(partition: Partition, in_any_cluster: bool) -> bool:
    sums, peaks, error = partition.sums, partition.peaks, _total_error(partition)
    for cluster in range(len(sums)):
        for column in range(MASS, ERROR + 1 if in_any_cluster else ERROR):
            shrunk = sums[cluster, column] < CANCELLED * peaks[cluster, column]
            if shrunk and sums[cluster, WEIGHTED_SIZE]:
                return True
    partition.status[PEAK_SSE] = max(partition.status[PEAK_SSE], error)
    return bool(error < CANCELLED * partition.status[PEAK_SSE])


@inline
def _left_to_gain(gain: float, before: float) -> float:
    """The sum of this gain and all later ones, if they go on shrinking at the same rate."""
    return gain * min(HOPE, before / (before - gain) if before > gain else HOPE)


@kernel
def advance(rows: Rows, partition: Partition, rules: Rules) -> bool:
    """Follow an assignment step with an update; or return True, and leave the labels valid."""
    status, positions = partition.status, partition.centroids.positions
    recounted = status[RECOUNT] != 0
    moved = collect(partition)
    targets = np.empty(positions.shape)
    sse, shift = _find_means(partition, rules.spherical, targets)
    if not recounted and _lost_digits(partition, in_any_cluster=False):
        status[RECOUNT], status[SSE] = True, np.inf
        return False

    gain, status[SSE] = status[SSE] - sse, sse
    spent = status[ITERATIONS] >= rules.max_iter
    overshot, status[OVERSHOT] = status[OVERSHOT] != 0, False
    # An overshoot can lose ground, which says nothing of how much is left to gain.
    left = _left_to_gain(abs(gain), status[GAIN])
    status[GAIN] = abs(gain) if gain < np.inf else _total_error(partition) - sse
    slow = rules.tol > 0 and left <= rules.tol * sse and shift <= rules.max_shift
    slow |= gain > 0 and sse - HOPE * gain > rules.rival_sse
    ripe = gain < RIPE * sse or not moved or not shift
    if rules.transfers and ripe and not (slow or spent) and _transfer(rows, partition):
        moved = True
        _, shift = _find_means(partition, rules.spherical, targets)
    quiet = slow or not moved or not shift
    stopping = spent or (quiet and not (overshot and (rules.final or not slow)))

    empty = False
    for cluster in range(len(targets)):
        empty |= not partition.sums[cluster, WEIGHTED_SIZE]
    if empty:
        targets = positions.copy() if spent else targets
        stopping &= not _reseed(rows, partition, targets, np.empty(len(rows.values)))
    if stopping:
        status[CONVERGED] = quiet
        if rules.final and not recounted and _lost_digits(partition, in_any_cluster=True):
            status[RECOUNT], status[SSE] = True, np.inf
            return False
        return True

    last_step = quiet or status[ITERATIONS] + 1 >= rules.max_iter
    if rules.momentum and gain > 0 and not (last_step or empty):
        _overshoot(partition, rules, targets)
    _move(rows, partition, targets)
    status[ITERATIONS] += not spent
    return False


@kernel
def summarise(partition: Partition, spherical: bool) -> tuple[Floats, Floats, float, float]:
    """The clusters' means (k, d) and masses (k,), the SSE about the means, and the work done."""
    means, masses = np.empty(partition.steps.shape), np.empty(len(partition.sums))
    sse, _ = _find_means(partition, spherical, means)
    work = 0.0
    for cluster in range(masses.size):
        masses[cluster] = partition.sums[cluster, MASS]
    for block in range(partition.work.size):
        work += partition.work[block]
    return means, masses, sse, work


@kernel
def converge(rows: Rows, partition: Partition, rules: Rules) -> None:
    """A whole run on one thread, for rows too few to share out."""
    zero, done = signed(0), False
    while not done:
        assign(rows, partition, zero, zero, len(rows.values))
        done = advance(rows, partition, rules)


@kernel
def polish_alone(rows: Rows, start: Floats, rules: Rules) -> tuple[Floats, Floats, float, float]:
    """`converge` and `summarise` in one call: on a small sample, calls cost as much as the run."""
    count, groups = round_up(len(rows.values), PANEL), count_groups(rows, len(start))
    bounds = aligned((1 + groups) * count).view(np.float32).reshape(1 + groups, count)
    labels = aligned(count).view(np.uint32)
    partition = new_partition(rows, start, signed(1), labels, bounds, rules.transfers)
    converge(rows, partition, rules)
    return summarise(partition, rules.spherical)
