"""Ward's merging: join the pairs of clusters whose union adds least error."""

import numpy as np

from kmeans_core.arrays import Floats, Indices
from kmeans_core.kernels.compiler import kernel, routine, signed
from kmeans_core.kernels.distance import squared_distance


@routine
def _find_partner(
    means: Floats, masses: Floats, count: int, cluster: int, partners: Indices, costs: Floats
) -> None:
    partner, least, mass = cluster, np.inf, masses[cluster]
    for other in range(count):
        both = mass + masses[other]
        share = mass / both * masses[other] if both else 0.0
        cost = share * squared_distance(means, cluster, means, other)
        if cost < least and other != cluster:
            partner, least = other, cost
    partners[cluster], costs[cluster] = partner, least


@kernel
def merge_down(means: Floats, masses: Floats, k: int) -> Floats:
    """The `k` means that are left of `means` (m, d) with `masses` (m,), which are overwritten."""
    count, columns = means.shape
    partners, costs = np.empty(count, np.uint32), np.empty(count)
    for cluster in range(count):
        _find_partner(means, masses, count, cluster, partners, costs)
    while count > k:
        kept = signed(0)
        for cluster in range(count):
            kept = cluster if costs[cluster] < costs[kept] else kept
        # A merge never makes a third cluster's cost lower, so a stale cost is a lower bound,
        # and is renewed only when it comes up. A cluster that is its own partner is stale.
        if partners[kept] == kept:
            _find_partner(means, masses, count, kept, partners, costs)
            continue
        kept, gone = min(kept, signed(partners[kept])), max(kept, signed(partners[kept]))
        masses[kept] += masses[gone]
        share = masses[gone] / masses[kept] if masses[kept] else 0.0
        count -= 1
        for column in range(columns):
            means[kept, column] += share * (means[gone, column] - means[kept, column])
            means[gone, column] = means[count, column]
        masses[gone], costs[gone], partners[gone] = masses[count], costs[count], partners[count]
        partners[kept] = kept
        for cluster in range(count):
            if partners[cluster] == kept or partners[cluster] == gone:
                partners[cluster] = cluster
            elif partners[cluster] == count:
                partners[cluster] = gone
    return means[:k]


@kernel
def mismatch(means: Floats, masses: Floats, others: Floats) -> float:
    """The error added by moving each of `means` (k, d) to the nearest of `others` (m, d)."""
    error = 0.0
    for cluster in range(len(means)):
        least = np.inf
        for other in range(len(others)):
            least = min(least, squared_distance(means, cluster, others, other))
        error += masses[cluster] * least
    return error
