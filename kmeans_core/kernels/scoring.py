"""Anomaly scores of rows whose nearest centroid is known."""

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.kernels.compiler import kernel, signed
from kmeans_core.kernels.distance import chunk
from kmeans_core.kernels.vectors import CHUNK, filled, multiply_add, total


@kernel
def score_rows(
    values: Matrix,
    labels: Integers,
    distances: Floats,
    scores: Floats,
    column_weights: Floats,
    anchors: Floats,
    offsets: Floats,
    fence: float,
    gain: float,
    start: int,
    stop: int,
) -> None:
    """Fill `scores` (n,) for the rows from `start` up to `stop`. `Yardstick` explains the rest."""
    for row in range(start, stop):
        label, squares = np.uint32(labels[np.uint32(row)]), filled(0.0, CHUNK)
        for column in range(0, values.shape[1], CHUNK):
            gap = chunk(values, row, column) - chunk(anchors, signed(label), column)
            squares = multiply_add(gap * chunk(column_weights, 0, column), gap, squares)
        scores[np.uint32(row)] = total(squares) + offsets[label]
    scores, distances = scores[start:stop], distances[start:stop]
    for row in range(scores.size):
        least = gain * distances[row] if distances[row] > fence else 0.0
        scores[row] = max(np.sqrt(scores[row]), least)
