"""How good a clustering is: its SSE and three indices. An index that is undefined is None."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import nearest
from kmeans_core.kernels.measures import fill_distances, squares_from, sum_by_cluster, sum_clusters
from kmeans_core.thinning import thin
from kmeans_core.training import Training

_SILHOUETTE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Point:
    """One k of a sweep, with every row at its nearest centroid."""

    centroids: Floats  # (k, d), prepared; none is without rows
    sse: float
    davies_bouldin: float | None
    silhouette: float | None


class Gauge:
    """Measures any centroids against the training rows."""

    def __init__(self, training: Training) -> None:
        self._rows, self._team = training.rows, training.team
        self.count = int(np.count_nonzero(self._rows.weights)) or len(self._rows.values)
        self._sample = thin(self._rows, _SILHOUETTE_ROWS, training.options.seed)
        size, columns = self._sample.values.shape
        self._distances = np.empty((size, size))
        task = partial(fill_distances, self._sample.values, self._distances)
        self._team.over_rows(task, size, size * (5 + columns / 4))

    def measure(self, centroids: Floats) -> Point:
        labels, squares = nearest(self._rows, centroids, self._team)
        sums = sum_clusters(labels, squares, self._rows.weights, len(centroids))
        used = sums[0] > 0
        centroids, (masses, distances, errors) = centroids[used], sums[:, used]
        overlap = _davies_bouldin(centroids, distances / masses)
        return Point(centroids, float(errors.sum()), overlap, self._silhouette(centroids))

    def calinski_harabasz(self, point: Point, total_ss: float) -> float | None:
        k = len(point.centroids)
        if k == 1 or k >= self.count or not point.sse:
            return None
        index = max(total_ss - point.sse, 0) / point.sse * (self.count - k) / (k - 1)
        return index if math.isfinite(index) else None

    def _silhouette(self, centroids: Floats) -> float | None:
        weights = self._sample.weights
        clusters, _ = nearest(self._sample, centroids, self._team)
        seen, labels = np.unique(clusters, return_inverse=True)
        if not 1 < len(seen) < len(labels):
            return None
        masses, own = np.bincount(labels, weights), (labels, np.arange(len(labels)))
        sums = sum_by_cluster(self._distances, labels.astype(np.int32), weights, len(seen))
        company = masses[labels] - weights
        within = sums[own] / np.where(company > 0, company, 1)
        sums[own] = np.inf
        between = (sums / masses[:, None]).min(axis=0)
        widths = (
            (company > 0) * (between - within) / np.maximum(np.maximum(within, between), 1e-300)
        )
        return float(np.average(widths, weights=weights))


def _davies_bouldin(centroids: Floats, radii: Floats) -> float | None:
    """The mean over clusters of their worst overlap: two mean radii over the centroids' gap."""
    if len(centroids) == 1:
        return None
    gaps = np.sqrt([squares_from(centroids, cluster) for cluster in range(len(centroids))])
    gaps[gaps == 0] = np.inf
    return float(((radii + radii[:, None]) / gaps).max(axis=1).mean())
