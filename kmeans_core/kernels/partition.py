"""The state of one Lloyd run, and the running sums that describe its clusters."""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats, Indices, Singles
from kmeans_core.kernels.coding import Centroids, aligned, new_centroids
from kmeans_core.kernels.compiler import inline, kernel, signed
from kmeans_core.kernels.distance import Rows, chunk, round_up, squared_distance, weight_of
from kmeans_core.kernels.vectors import CHUNK, PANEL, filled, load, multiply_add, store, total

# A cluster's sums. Its residual, the weighted sum of (row - centroid), starts at RESIDUAL: unlike
# a sum of rows, it loses nothing to a large offset.
MASS, ERROR, SIZE, WEIGHTED_SIZE, ARRIVALS_AND_DEPARTURES = range(5)
RESIDUAL = CHUNK

ROUND_UP = np.float32(1 + 2.0**-21)
ROUND_DOWN = np.float32(1 - 2.0**-21)

# The entries of `Partition.status`.
ITERATIONS, RECOUNT, SSE, GAIN, PEAK_SSE, OVERSHOT, CONVERGED = range(7)


class Partition(NamedTuple):
    """Centroids are ordered so that each `group_panels` panels form a group of neighbours.

    Arrays with an entry for each row are padded to a multiple of PANEL.
    """

    centroids: Centroids
    group_panels: int
    labels: Indices  # (n,)
    upper: Singles  # (n,): the row's own centroid is within this distance, in the frame
    lower: Singles  # (n / PANEL, groups, PANEL): no other centroid of the group is
    rivals: Indices  # (n,): the second nearest, where a transfer may pay; or (0,)
    drift: Singles  # (k + groups,): each centroid's last move, then the largest in each group
    steps: Floats  # (k, d): each centroid's last move
    sums: Floats  # (k, RESIDUAL + d rounded up to CHUNK)
    changes: Floats  # (blocks, *sums.shape): what each block of rows adds to `sums`
    peaks: Floats  # (k, 2): the largest MASS and ERROR since the sums were last counted afresh
    work: Floats  # (blocks,): an estimate of the processor cycles spent
    status: Floats


@inline
def tally(rows: Rows, row: int, positions: Floats, cluster: int, sums: Floats, sign: float) -> None:
    """Add a row to a cluster's sums, or with `sign` -1 take it out."""
    weight = sign * weight_of(rows, row)
    squares = filled(0.0, CHUNK)
    for column in range(0, positions.shape[1], CHUNK):
        gap = chunk(rows.values, row, column) - chunk(positions, cluster, column)
        offset = cluster * sums.shape[1] + RESIDUAL + column
        store(sums, offset, multiply_add(gap, weight, load(sums, offset, CHUNK)))
        squares = multiply_add(gap, gap, squares)
    own = np.uint32(cluster)
    sums[own, MASS] += weight
    sums[own, ERROR] += weight * total(squares)
    sums[own, SIZE] += sign
    sums[own, WEIGHTED_SIZE] += sign if weight else 0.0
    sums[own, ARRIVALS_AND_DEPARTURES] += 1


@kernel
def order_in_groups(positions: Floats, size: int) -> Indices:
    """An order of `positions` (k, d) in which each run of `size` lies close together."""
    count = len(positions)
    order, squares = np.empty(count, np.uint32), np.empty(count)
    for index in range(count):
        order[index] = index
    # Each group forms round the centroid farthest from the last group, so none is left scattered.
    anchor = 0
    for start in range(0, count - size, size):
        for index in range(start, count):
            squares[index] = squared_distance(positions, signed(order[index]), positions, anchor)
        for place in range(start, start + size):
            nearest = farthest = place
            for index in range(place, count):
                nearest = index if squares[index] < squares[nearest] else nearest
            order[place], order[nearest] = order[nearest], order[place]
            squares[place], squares[nearest] = squares[nearest], squares[place]
        for index in range(start + size, count):
            farthest = index if squares[index] > squares[farthest] else farthest
        anchor = signed(order[farthest])
    return order


@kernel
def count_groups(rows: Rows, k: int) -> int:
    """A group must save more than its bound costs, and the bounds stay smaller than the rows."""
    columns, panels = rows.values.shape[1], round_up(k, PANEL) // PANEL
    most = min(4 + columns * rows.values.itemsize // 20, 64)
    group_panels = max((panels - 1) // most + 1, 64 // (columns + 10), 1)
    return (panels - 1) // group_panels + 1


@kernel
def new_partition(
    rows: Rows, start: Floats, blocks: int, labels: Indices, bounds: Singles, transfers: bool
) -> Partition:
    """A run from the centroids `start` (k, d), with no row assigned yet.

    `labels` (n,) and `bounds` (1 + groups, n) are empty room, with n padded.
    """
    (k, columns), groups = start.shape, len(bounds) - 1
    group_panels = (k - 1) // PANEL // groups + 1
    order, positions = order_in_groups(start, group_panels * PANEL), np.empty((k, columns))
    for index in range(k):
        for column in range(columns):
            positions[index, column] = start[order[index], column]
    centroids = new_centroids(rows, positions)
    for index in range(k):
        centroids.ranks[index] = order[index]

    width = RESIDUAL + round_up(columns, CHUNK)
    status = np.zeros(CONVERGED + 1)
    status[RECOUNT], status[SSE] = True, np.inf
    return Partition(
        centroids,
        group_panels,
        labels,
        bounds[0],
        bounds[1:].reshape(labels.size // PANEL, groups, PANEL),
        np.empty(labels.size if transfers else 0, np.uint32),
        np.zeros(k + groups, np.float32),
        np.zeros((k, columns)),
        np.zeros((k, width)),
        aligned(2 * blocks * k * width).view(np.float64).reshape(blocks, k, width),
        np.zeros((k, 2)),
        np.zeros(blocks),
        status,
    )


@kernel
def renumber(partition: Partition) -> None:
    """Replace each label by its centroid's rank. The run cannot go on after this."""
    for row in range(partition.labels.size):
        partition.labels[row] = partition.centroids.ranks[partition.labels[row]]
