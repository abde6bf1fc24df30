"""How often the recommended k is right, beside the usual rules."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from kneed import KneeLocator

import kmeans_core
from benchmarks.mixtures import CLOUDS, MIXTURES, cloud, mixture
from benchmarks.timing import print_table
from kmeans_core.arrays import Floats

DRAWS = 30
HEADER = ["Data", "Inputs", "Ours", "Geometric elbow", "Calinski-Harabasz", "Silhouette"]


def run(data: Path) -> None:
    kmeans_core.warm_up()
    print("Inputs on which each rule is right. No range is given; all read the sweep's own curve.")
    print_table(HEADER, _rows(data))


def _rows(data: Path) -> Iterator[list[object]]:
    sets = [np.load(path) for path in sorted((data / "clustering").glob("*.npz"))]
    public = [(one["X"], len(np.unique(one["y"]))) for one in sets]
    yield _tally("Public sets, k up to 50", (one for one in public if one[1] <= 50))
    yield _tally("Public sets, k = 100", (one for one in public if one[1] > 50))
    for kind in MIXTURES:
        yield _tally(f"Groups: {kind}", (mixture(kind, seed) for seed in range(DRAWS)))
    for kind in CLOUDS:
        yield _tally(f"No groups: {kind}", ((cloud(kind, seed), 1) for seed in range(DRAWS)))


def _tally(name: str, problems: Iterable[tuple[Floats, int]]) -> list[object]:
    hits = [np.equal(_answers(kmeans_core.sweep(rows)), k) for rows, k in problems]
    return [name, len(hits), *np.sum(hits, axis=0)]


def _answers(sweep: kmeans_core.Sweep) -> list[int]:
    elbow = KneeLocator(sweep.k, sweep.sse, curve="convex", direction="decreasing").knee or 1
    indices = (sweep.calinski_harabasz, sweep.silhouette)
    peaks = (sweep.k[np.nanargmax(np.array(index, float))] for index in indices)
    return [sweep.recommended_k, elbow, *peaks]
