"""`fit` at its defaults, against each peer with ten restarts."""

from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np

import kmeans_core
from benchmarks import peers
from benchmarks.datasets import Case, recompute_sse
from benchmarks.timing import measure, print_table

SEEDS = 5
CASES = [
    Case("overlapping", 2, 50_000, 2),
    Case("separate", 5, 100_000, 8, "float32"),
    Case("overlapping", 16, 1_000_000, 2),
    Case("uneven", 10, 1_000_000, 8, "float32"),
    Case("heavy-tailed", 20, 5_000_000, 4, "float32"),
    Case("structureless", 8, 200_000, 16, "float32"),
    Case("overlapping", 64, 200_000, 32),
    Case("uneven", 256, 50_000, 128, "float32"),
    Case("heavy-tailed", 50, 50_000, 768, "float32"),
    Case("overlapping", 1000, 50_000, 16, "float32"),
    Case("pixels", 64, dtype="float32"),
    Case("clustering/birch1", 100),
    Case("mssc/pla85900", 25),
    Case("mssc/shuttle", 10),
    Case("mssc/skin", 15),
]
SMALL_CASES = [
    Case("separate", 3, 100, 2),
    Case("clustering/xclara", 3),
    Case("mssc/page_blocks", 8),
    Case("mssc/letter", 26),
    Case("highdim/mnist_5k", 10, dtype="float32"),
    Case("highdim/cifar10_0_resnet18", 50, dtype="float32"),
]
EMBEDDING_COLUMNS = 128  # SuperKMeans is made for these and more


def compare(case, data):
    """Our time, and for each peer its time over ours and our SSE over its, for each seed."""
    values, k = case.load(data), case.k
    singles, times, errors = values.astype(np.float32), [], []
    for seed in range(SEEDS):
        seconds, fit = measure(partial(kmeans_core.fit, values, k, seed=seed), 3, 0.1)
        times.append(seconds)
        errors.append(recompute_sse(values, fit.centroids, fit.labels))
    calls = {
        "scikit-learn": partial(peers.scikit_learn, values, k),
        "intelex": partial(peers.intelex, values, k),
        "faiss": partial(peers.faiss_restarts, singles, k),
    }
    if values.shape[1] >= EMBEDDING_COLUMNS:
        calls["SuperKMeans"] = partial(peers.super_kmeans, singles, k)
    ours, against = np.median(times), {}
    for name, call in calls.items():
        seconds, outcome = measure(call, seconds=0.5)
        against[name] = seconds / ours, np.array(errors) / recompute_sse(values, *outcome) - 1
    return case.describe(values), ours, against


def report(cases, data):
    names, found = ["scikit-learn", "intelex", "faiss", "SuperKMeans"], []

    def line(case):
        description, seconds, against = compare(case, data)
        found.append(against)
        cells = {name: f"{x:.1f}x, {sse.mean():+.2%}" for name, (x, sse) in against.items()}
        return [description, f"{seconds * 1e3:.4g}", *(cells.get(name, "") for name in names)]

    print_table(["Input", "Ours, ms", *names], map(line, cases))
    for name in names:
        ratios, excess = zip(*(one[name] for one in found if name in one), strict=True)
        print(
            f"{name}: {geometric_mean(ratios):.1f}x, at least {min(ratios):.1f}x; our SSE",
            f"{fmean(np.concatenate(excess)):+.2%}, at worst {np.max(excess):+.3%}",
        )


def run(data: Path) -> None:
    kmeans_core.warm_up()
    compare(Case("separate", 4, 5_000, EMBEDDING_COLUMNS), data)
    report(CASES, data)
    report(SMALL_CASES, data)
