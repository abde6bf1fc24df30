"""Counting the rows along the line between two centroids."""

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.kernels.compiler import kernel, signed
from kmeans_core.kernels.distance import squared_distance

WIDEST_PEAK, NARROWEST_PEAK = 1 / 3, 1 / 500  # of the way from one centroid to the other
VALLEY = 2  # the window after the two peaks


@kernel
def weigh_windows(
    values: Matrix, weights: Floats, labels: Integers, centroids: Floats, first: int, second: int
) -> tuple[Floats, float]:
    """The sum of weights and of their squares (2, 3) round each centroid and midway between them.

    Also the width of a peak's window. The valley's is one less twice that.
    """
    masses, spreads, places = np.zeros(2), np.zeros(2), np.empty(labels.size)
    for row in range(labels.size):
        if labels[row] == first or labels[row] == second:
            masses[int(labels[row] == second)] += weights[row]
    length = squared_distance(centroids, first, centroids, second)
    for row in range(labels.size):
        if labels[row] == first or labels[row] == second:
            own, end = signed(labels[row]), int(labels[row] == second)
            # Place the row as if it had no say in its centroid. In many dimensions that pull alone
            # would open a gap between any two halves of a cloud.
            stretch = masses[end] / max(masses[end] - weights[row], masses[end] / 4)
            near = stretch * stretch * squared_distance(values, row, centroids, own)
            far = squared_distance(values, row, centroids, first + second - own)
            places[row] = 0.5 + (near - far) / (2 * length)
            spreads[end] += weights[row] / masses[end] * places[row] * places[row]
    width = min(max(4 * np.sqrt(max(spreads[0], spreads[1])), NARROWEST_PEAK), WIDEST_PEAK)
    sums = np.zeros((2, VALLEY + 1))
    for row in range(labels.size):
        if labels[row] == first or labels[row] == second:
            at_peak = abs(places[row]) <= width / 2
            if at_peak or abs(places[row] - 0.5) <= 0.5 - width:
                window = int(labels[row] == second) if at_peak else VALLEY
                sums[0, window] += weights[row]
                sums[1, window] += weights[row] * weights[row]
    return sums, width
