"""Exact distances between a few points."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.compiler import kernel
from kmeans_core.kernels.distance import squared_distance


@kernel
def squares_from(points: Floats, index: int) -> Floats:
    """The squared distance (m,) from one of `points` (m, d) to each of them."""
    squares = np.empty(len(points))
    for other in range(len(points)):
        squares[other] = squared_distance(points, other, points, index)
    return squares
