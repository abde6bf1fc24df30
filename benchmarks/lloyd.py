"""Lloyd's iteration from the same start, against each peer's."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import kmeans_core
from benchmarks import peers
from benchmarks.datasets import Case, recompute_sse
from benchmarks.timing import measure, print_table

ITERATIONS = 40
CASES = [
    Case("overlapping", 5, 100, 4),
    Case("overlapping", 10, 5_000, 8),
    Case("overlapping", 2, 1_000_000, 2),
    Case("overlapping", 16, 1_000_000, 2),
    Case("uneven", 10, 1_000_000, 8, "float32"),
    Case("heavy-tailed", 20, 5_000_000, 4, "float32"),
    Case("structureless", 8, 200_000, 16, "float32"),
    Case("overlapping", 64, 200_000, 32),
    Case("structureless", 64, 100_000, 32, "float32"),
    Case("uneven", 256, 100_000, 128, "float32"),
    Case("structureless", 256, 50_000, 128, "float32"),
    Case("structureless", 8, 50_000, 256, "float32"),
    Case("heavy-tailed", 100, 30_000, 768, "float32"),
    Case("overlapping", 1000, 100_000, 16, "float32"),
    Case("pixels", 64, dtype="float32"),
    Case("clustering/birch1", 100),
    Case("mssc/letter", 26),
    Case("mssc/shuttle", 10),
    Case("highdim/mnist_5k", 50, dtype="float32"),
    Case("highdim/cifar10_0_resnet18", 20, dtype="float32"),
]


def start_of(values, k):
    """Distinct rows: tools differ in what they do with an empty cluster."""
    random = np.random.default_rng(0)
    return random.permutation(np.unique(random.choice(values, 2 * k), axis=0))[:k]


def compare(case, data, ratios):
    values = case.load(data)
    start, singles = start_of(values, case.k), values.astype(np.float32)
    ours = partial(kmeans_core.fit, values, case.k, init=start, max_iter=ITERATIONS, tol=0)
    seconds, fit = measure(ours)
    # A run that converges early sets the count for faiss, which would otherwise go on.
    timed = [
        measure(partial(peers.scikit_learn_lloyd, values, start, ITERATIONS)),
        measure(partial(peers.intelex_lloyd, values, start, ITERATIONS)),
        measure(partial(peers.faiss_lloyd, singles, start, fit.iterations)),
    ]
    ratios.append(min(theirs for theirs, _ in timed) / seconds)
    excess = recompute_sse(values, fit.centroids, fit.labels) / recompute_sse(values, *timed[0][1])
    return [
        case.describe(values),
        fit.iterations,
        f"{seconds * 1e3:.3g}",
        *(f"{theirs / seconds:.1f}x" for theirs, _ in timed),
        f"{excess - 1:+.3%}",
    ]


def run(data: Path) -> None:
    for dtype in ("float32", "float64"):
        compare(Case("overlapping", 20, 50_000, 4, dtype), data, [])
    header = ["Input", "Iterations", "Ours, ms", "scikit-learn", "intelex", "faiss", "SSE"]
    ratios = []
    print_table(header, (compare(case, data, ratios) for case in CASES))
    print(f"Against the fastest peer: {geometric_mean(ratios):.1f}x, at least {min(ratios):.1f}x")
