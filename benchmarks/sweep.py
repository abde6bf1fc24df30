"""A sweep against a scikit-learn loop, and the cost of finding the range itself."""

from collections.abc import Iterator
from pathlib import Path

from sklearn.cluster import KMeans

import kmeans_core
from benchmarks.datasets import Case, recompute_sse
from benchmarks.timing import measure, print_table
from kmeans_core.arrays import Matrix

K_MAX = 10
CASES = [
    Case("separate", 4, 100_000, 2),
    Case("clustering/birch1", 100),
    Case("overlapping", 6, 100_000, 8, "float32"),
    Case("uneven", 8, 100_000, 16),
    Case("heavy-tailed", 5, 100_000, 4),
    Case("separate", 7, 100_000, 64, "float32"),
    Case("mssc/skin", 2),
]
SMALL_CASES = [Case("mssc/iris", 3), Case("clustering/xclara", 3)]


def run(data: Path) -> None:
    kmeans_core.warm_up()
    KMeans(2).fit([[0], [1], [2]])
    header = ["Data", "scikit-learn, s", "Ours, ms", "Times faster", "SSE, worst", "SSE, mean"]
    print(f"k from 1 to {K_MAX}; scikit-learn with n_init=10.")
    print_table([*header, "No range, ms", "Its k"], _rows(data))


def _rows(data: Path) -> Iterator[list[object]]:
    for case in CASES + SMALL_CASES:
        yield [case.describe(values := case.load(data)).split(", k=")[0], *_compare(values)]


def _compare(values: Matrix) -> list[object]:
    ours, ranged = measure(lambda: kmeans_core.sweep(values, k_max=K_MAX))
    unranged, free = measure(lambda: kmeans_core.sweep(values))
    theirs, peers = measure(
        lambda: [KMeans(k, n_init=10, random_state=0).fit(values) for k in ranged.k]
    )
    excess = [
        sse / recompute_sse(values, peer.cluster_centers_, peer.labels_) - 1
        for sse, peer in zip(ranged.sse, peers, strict=True)
    ]
    times = [f"{theirs:.2f}", f"{1000 * ours:.0f}", f"{theirs / ours:.0f}"]
    quality = [f"{max(excess):+.2%}", f"{sum(excess) / len(excess):+.2%}"]
    return [*times, *quality, f"{1000 * unranged:.0f}", free.recommended_k]
