"""Anomaly scores of rows whose nearest centroid is known."""

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.kernels.compiler import inline, kernel, signed
from kmeans_core.kernels.distance import chunk
from kmeans_core.kernels.vectors import CHUNK, filled, multiply_add, total

NEAR, WIDE = range(2)  # the two neighbourhoods of a cluster


@inline
def _weighted_square(values: Matrix, row: int, anchors: Floats, at: int, weights: Floats) -> float:
    squares = filled(0.0, CHUNK)
    for column in range(0, values.shape[1], CHUNK):
        gap = chunk(values, row, column) - chunk(anchors, at, column)
        squares = multiply_add(gap * chunk(weights, 0, column), gap, squares)
    return float(total(squares))


@kernel
def score_rows(
    values: Matrix,
    labels: Integers,
    scores: Floats,
    column_weights: Floats,
    anchors: Floats,
    offsets: Floats,
    fence: float,
    shrink: float,
    start: int,
    stop: int,
) -> None:
    """Fill `scores` (n,) for the rows from `start` up to `stop`. `Yardstick` explains the rest."""
    near_anchors, wide_anchors = anchors[NEAR], anchors[WIDE]
    for row in range(start, stop):
        label = np.uint32(labels[np.uint32(row)])
        square = _weighted_square(values, row, near_anchors, signed(label), column_weights)
        score = np.sqrt(square + offsets[NEAR, label])
        if score <= fence:
            if offsets[WIDE, label]:
                square = _weighted_square(values, row, wide_anchors, signed(label), column_weights)
                score = np.sqrt(square + offsets[WIDE, label])
            score = min(shrink * score, fence)
        scores[np.uint32(row)] = score
