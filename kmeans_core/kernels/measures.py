"""The distances and sums behind the measures of a clustering."""

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.kernels.compiler import kernel, signed
from kmeans_core.kernels.distance import squared_distance


@kernel
def squares_from(points: Floats, index: int) -> Floats:
    """The squared distance (m,) from one of `points` (m, d) to each of them."""
    squares = np.empty(len(points))
    for other in range(len(points)):
        squares[other] = squared_distance(points, other, points, index)
    return squares


@kernel
def fill_distances(values: Matrix, distances: Floats, start: int, stop: int) -> None:
    """Fill `distances` (m, m) for each row from `start` up to `stop` and the rows before it."""
    point = np.empty((1, values.shape[1]))
    for row in range(start, stop):
        for column in range(values.shape[1]):
            point[0, column] = values[row, column]
        for other in range(row + 1):
            distance = np.sqrt(squared_distance(values, other, point, signed(0)))
            distances[row, other] = distances[other, row] = distance


@kernel
def sum_by_cluster(distances: Floats, labels: Integers, weights: Floats, k: int) -> Floats:
    """The weighted sum (k, m) of each point's `distances` (m, m) to each cluster's points."""
    sums = np.zeros((k, labels.size))
    for other in range(labels.size):
        into, weight = sums[labels[other]], weights[other]
        for point in range(labels.size):
            into[point] += weight * distances[other, point]
    return sums


@kernel
def sum_clusters(labels: Integers, squares: Floats, weights: Floats, k: int) -> Floats:
    """Each cluster's mass, summed distance and SSE (3, k). `weights` may be empty."""
    sums = np.zeros((3, k))
    for row in range(labels.size):
        label, weight = np.uint32(labels[row]), weights[row] if weights.size else 1.0
        sums[0, label] += weight
        sums[1, label] += weight * np.sqrt(squares[row])
        sums[2, label] += weight * squares[row]
    return sums
