"""The centroids round each cluster that together hold a given share of the rows."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.measures import squares_from
from kmeans_core.threads import Team


def pool(centroids: Floats, shares: Floats, wanted: float, team: Team) -> tuple[Floats, Floats]:
    """The mean (k, d) and variance (k, d) of the centroids in each cluster's neighbourhood.

    A cluster whose own share is as much as `wanted` needs no neighbours.
    """
    anchors, variances = centroids.copy(), np.zeros_like(centroids)
    for cluster in np.flatnonzero(shares < wanted).tolist():
        order = np.argsort(squares_from(centroids, cluster), kind="stable")
        running = np.cumsum(shares[order])
        count = np.searchsorted(running, wanted) + 1
        parts = np.diff(np.minimum(running[:count], wanted), prepend=0.0)[:, None] / wanted
        steps = centroids[order[:count]] - centroids[cluster]
        mean_step = (parts * steps).sum(axis=0)
        anchors[cluster] += mean_step
        variances[cluster] = (parts * np.square(steps - mean_step)).sum(axis=0)
        team.check_in()
    return anchors, variances
