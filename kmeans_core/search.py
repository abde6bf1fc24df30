"""The search for good centroids: restarts, then local search, on ever larger samples."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.merging import merge_down
from kmeans_core.lloyd import polish
from kmeans_core.sampling import importance_sample, rough_centroids
from kmeans_core.seeding import seed, split
from kmeans_core.training import Training


def search(training: Training, k: int) -> tuple[Floats, int]:
    rows, team = training.rows, training.team
    random = np.random.default_rng(training.options.seed)
    rules = training.options.rules()._replace(momentum=0.5)
    size = max(2048, 32 * k)
    if len(rows.values) > 2 * size:
        rows = importance_sample(rows, rough_centroids(rows, k, random, team), size, random, team)
    restarts = training.options.restarts or 3
    pool = [polish(rows, seed(rows, k, random, team), rules, team) for _ in range(restarts)]
    best = min(pool, key=lambda solution: solution.sse)
    for _ in range(10):
        grown = polish(
            rows,
            split(rows, best.means, k + 1 + k // 10, 4, random, team),
            rules._replace(max_iter=2),
            team,
        )
        trial = polish(rows, merge_down(grown.means, grown.masses, k), rules, team)
        best = min(best, trial, key=lambda solution: solution.sse)
    return best.means, restarts
