"""Signs that a weighted sample is more than one Gaussian or uniform cloud."""

import math

import numpy as np

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.geometry import nearest
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.measures import squares_from
from kmeans_core.kernels.valleys import VALLEY, weigh_windows
from kmeans_core.threads import Team
from kmeans_core.validation import row_blocks

_SHALLOWEST_VALLEY = 0.75  # of the peaks' density; clusters narrow towards their border anyway
_LEAST_VARIANCE = 0.1  # of the widest column's; narrower columns barely shape the clusters
_GAUSSIAN_SKEW_VARIANCE = 6
_TINY = 1e-300


def valleys(rows: Rows, centroids: Floats, team: Team) -> Floats:
    """For each cluster and its nearest neighbour, a z-score that the rows thin out between them."""
    labels, _ = nearest(rows, centroids, team)
    sizes, depths = np.bincount(labels, minlength=len(centroids)), []
    for first, second in _neighbours(centroids):
        if min(sizes[first], sizes[second]) < 2:
            depths.append(0.0)
            continue
        sums, width = weigh_windows(rows.values, rows.weights, labels, centroids, first, second)
        windows = sums.T.tolist()
        expected = width / (width + _SHALLOWEST_VALLEY * (1 - 2 * width))
        depths.append(min(_excess(peak, windows[VALLEY], expected) for peak in windows[:VALLEY]))
        team.check_in()
    return np.array(depths)


def chance_of_symmetry(rows: Rows) -> float:
    """How often a symmetric cloud would have a column as lopsided as the worst one here."""
    weights = rows.weights / rows.weights.sum()
    blocks = [_skew(rows.values[:, block], weights) for block in row_blocks(rows.values.T)]
    variances, sureness = np.hstack(blocks)
    wide = sureness[variances >= _LEAST_VARIANCE * variances.max()]
    return min(1.0, len(wide) * math.erfc(wide.max() / math.sqrt(2)))


def _skew(values: Matrix, weights: Floats) -> Floats:
    """Each column's variance, and a z-score that it is lopsided (2, d). `weights` add up to 1."""
    offsets = values - values[0].astype(np.float64)
    offsets -= np.einsum("i,ij->j", weights, offsets)
    variances = np.einsum("i,ij->j", weights, np.square(offsets))
    units = offsets / np.sqrt(variances + _TINY)
    terms = weights[:, None] * units * (np.square(units) - 3)
    # A long tail inflates the terms' own variance, and would hide itself.
    gaussian = _GAUSSIAN_SKEW_VARIANCE * np.square(weights).sum()
    errors = np.sqrt(np.clip(np.square(terms).sum(axis=0), _TINY, gaussian))
    return np.array([variances, np.abs(terms.sum(axis=0)) / errors])


def _neighbours(centroids: Floats) -> list[tuple[int, int]]:
    pairs = set()
    for cluster in range(len(centroids)):
        squares = squares_from(centroids, cluster)
        squares[cluster] = np.inf
        other = int(squares.argmin())
        pairs.add((min(cluster, other), max(cluster, other)))
    return sorted(pairs)


def _excess(peak: list[float], valley: list[float], expected: float) -> float:
    """A z-score that the peak holds more than the `expected` share of the two windows' mass."""
    (peak_mass, peak_squares), (valley_mass, valley_squares) = peak, valley
    if not (mass := peak_mass + valley_mass):
        return 0.0
    effective_rows, share = mass * mass / (peak_squares + valley_squares), peak_mass / mass
    outcomes = ((share, expected), (1 - share, 1 - expected))
    divergence = sum(seen * math.log(seen / due) for seen, due in outcomes if seen > 0)
    return math.copysign(math.sqrt(max(2 * effective_rows * divergence, 0)), share - expected)
