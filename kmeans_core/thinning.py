"""Typical rows, for measures that need only a few. A search needs `sampling`'s rare ones too."""

import numpy as np

from kmeans_core.kernels.distance import Rows
from kmeans_core.sampling import subset


def thin(rows: Rows, size: int, seed: int) -> Rows:
    """At most `size` rows, each with a positive weight: all that count, or a draw by weight."""
    count = len(rows.values)
    if (np.count_nonzero(rows.weights) or count) <= size:
        weights = rows.weights if rows.weights.size else np.ones(count)
        return subset(rows, np.flatnonzero(weights).astype(np.uint32), weights[weights > 0])
    # One draw from each equal stretch, so that sorted input is covered evenly.
    places = (np.arange(size) + np.random.default_rng(seed).random(size)) / size
    if rows.weights.size:
        running = np.cumsum(rows.weights)
        drawn, mass = np.searchsorted(running, places * running[-1], "right"), running[-1]
    else:
        drawn, mass = (places * count).astype(np.intp), count
    picked, times = np.unique(np.minimum(drawn, count - 1), return_counts=True)
    return subset(rows, picked.astype(np.uint32), times * (mass / size))
