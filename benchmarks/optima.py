"""How often the best clustering is found: published optima, and the true clusters of known sets."""

import json
import time
from pathlib import Path

import numpy as np

import kmeans_core
from benchmarks import peers
from benchmarks.datasets import Case, recompute_sse
from benchmarks.timing import print_table

REACHED = 1.0001  # the published values are rounded
OPTIMUM_SEEDS = 5
KNOWN_SETS = "s1 s2 s3 s4 a1 a2 a3 unbalance d31 dim032 birch1 birch2"


def ours(values, k, seed):
    fit = kmeans_core.fit(values, k, seed=seed)
    return fit.centroids, fit.labels


def reach_optima(name, tool, data):
    published = json.loads((data / "mssc/best_known.json").read_text())
    reached, times = np.zeros(OPTIMUM_SEEDS, int), []
    for source, optima in published.items():
        values = Case(f"mssc/{source}", 0).load(data)
        for k, optimum in optima.items():
            for seed in range(OPTIMUM_SEEDS):
                start = time.perf_counter()
                outcome = tool(values, int(k), seed)
                times.append((time.perf_counter() - start) * 1e3)
                reached[seed] += recompute_sse(values, *outcome) <= optimum * REACHED
    counts = f"{', '.join(map(str, reached))} of {len(times) // OPTIMUM_SEEDS}"
    return [name, counts, f"{np.median(times):.1f}", f"{max(times):.0f}"]


def finds_every_cluster(centroids, true_means):
    """Whether each true mean is some centroid's nearest, and the reverse (centroid index 0)."""
    squares = np.square(centroids[:, None] - true_means).sum(axis=2)
    return all(len(set(squares.argmin(axis=axis))) == len(true_means) for axis in (0, 1))


def find_true_clusters(source, data):
    with np.load(data / f"clustering/{source}.npz") as stored:
        values, truth = stored["X"].astype(float), stored["y"]
    means = np.array([values[truth == label].mean(axis=0) for label in np.unique(truth)])

    def successes(tool, seeds):
        runs = (tool(values, len(means), seed)[0] for seed in range(seeds))
        return f"{sum(finds_every_cluster(found, means) for found in runs)} of {seeds}"

    return [source, len(means), successes(ours, 20), successes(peers.scikit_learn, 5)]


def run(data: Path) -> None:
    kmeans_core.warm_up()
    tools = {"Ours": ours, "scikit-learn": peers.scikit_learn}
    header = ["Tool", "Optima reached, by seed", "Median, ms", "Slowest, ms"]
    print_table(header, (reach_optima(*tool, data) for tool in tools.items()))
    header = ["Set", "k", "Ours", "scikit-learn"]
    print_table(header, (find_true_clusters(source, data) for source in KNOWN_SETS.split()))
