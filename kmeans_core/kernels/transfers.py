"""Hartigan's transfers: moves of single rows that Lloyd's iteration cannot see."""

from kmeans_core.kernels.coding import FAR
from kmeans_core.kernels.compiler import inline, routine, signed
from kmeans_core.kernels.distance import Rows, chunk, weight_of
from kmeans_core.kernels.partition import (
    MASS,
    RESIDUAL,
    Partition,
    tally,
)
from kmeans_core.kernels.update import CANCELLED
from kmeans_core.kernels.vectors import CHUNK, PANEL, filled, load, multiply_add, total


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
def transfer(rows: Rows, partition: Partition) -> bool:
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
