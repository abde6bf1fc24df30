"""A finished fit, described from the state of its last Lloyd run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from kmeans_core.arrays import Floats, Integers
from kmeans_core.calibration import calibrate
from kmeans_core.errors import Notice
from kmeans_core.kernels.coding import FAR
from kmeans_core.kernels.partition import (
    CONVERGED,
    ERROR,
    ITERATIONS,
    MASS,
    RECOUNT,
    RESIDUAL,
    SIZE,
    WEIGHTED_SIZE,
    Partition,
    renumber,
)
from kmeans_core.kernels.update import collect
from kmeans_core.lloyd import assign_all
from kmeans_core.model import Model, Scores
from kmeans_core.training import Training


@dataclass(frozen=True, eq=False)
class Fit:
    """Each label is the row's nearest centroid, and no cluster is empty."""

    centroids: Floats  # (k, d), in the input's units
    prepared_centroids: Floats  # (k, d)
    labels: Integers  # (n,)
    sizes: NDArray[np.int64]  # (k,)
    sse: float  # like the other sums of squares: weighted, and in prepared units
    cluster_sse: Floats  # (k,)
    total_ss: float
    between_ss: float
    restarts: int
    iterations: int  # on all rows
    converged: bool
    warnings: tuple[Notice, ...]
    _calibrate: Callable[[], tuple[Model, Scores]] = field(repr=False)

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def model(self) -> Model:
        """Made on first use, since its anomaly threshold takes another pass over the rows."""
        return self._calibrated[0]

    @property
    def scores(self) -> Scores:
        """What `model.score` says of the training rows, from that same pass."""
        return self._calibrated[1]

    @cached_property
    def _calibrated(self) -> tuple[Model, Scores]:
        return self._calibrate()


def describe(training: Training, partition: Partition, restarts: int) -> Fit:
    order = _number_clusters(training, partition)
    sums, centroids = partition.sums[order], partition.centroids.positions[order]
    cluster_sse = np.maximum(sums[:, ERROR], 0.0)
    sse, total_ss = float(cluster_sse.sum()), _total_sum_of_squares(centroids, sums)
    converged = bool(partition.status[CONVERGED])
    labels = partition.labels[: len(training.rows.values)].view(np.int32)
    renumber(partition)
    return Fit(
        centroids=training.preparation.restore(centroids),
        prepared_centroids=centroids,
        labels=labels,
        sizes=sums[:, SIZE].astype(np.int64),
        sse=sse,
        cluster_sse=cluster_sse,
        total_ss=total_ss,
        between_ss=max(total_ss - sse, 0.0),
        restarts=restarts,
        iterations=int(partition.status[ITERATIONS]),
        converged=converged,
        warnings=tuple(_warnings(training, len(partition.sums), len(order), converged)),
        _calibrate=partial(calibrate, training, centroids, sums[:, MASS].copy(), sse),
    )


def _number_clusters(training: Training, partition: Partition) -> NDArray[np.intp]:
    """Set the partition's ranks to the final labels; return the clusters in that order."""
    ranks, positions = partition.centroids.ranks, partition.centroids.positions
    while True:
        kept = np.flatnonzero(partition.sums[:, WEIGHTED_SIZE])
        if training.init is None:
            sizes = partition.sums[kept, SIZE]
            tied = len(set(sizes.tolist())) < len(kept)
            order = kept[np.lexsort((*(positions[kept].T[::-1] if tied else ()), -sizes))]
        else:
            order = kept[np.argsort(ranks[kept])]
        ranks[:] = len(ranks)
        ranks[order] = np.arange(len(order))
        # A centroid that is dropped may still hold rows of no weight.
        if len(kept) < len(ranks):
            partition.centroids.codes.norms[np.flatnonzero(ranks == len(ranks))] = FAR
            partition.status[RECOUNT] = partition.sums[ranks == len(ranks), SIZE].any()
        # A row midway between two centroids goes to the lower label, which can change the sizes.
        partition.drift[:] = 0
        assign_all(training.rows, partition, training.team)
        if not collect(partition):
            return order


def _total_sum_of_squares(centroids: Floats, sums: Floats) -> float:
    masses, residuals = sums[:, MASS], sums[:, RESIDUAL : RESIDUAL + centroids.shape[1]]
    offsets = centroids - centroids[masses.argmax()]
    offsets -= (masses[:, None] * offsets + residuals).sum(axis=0) / masses.sum()
    between = (offsets * (masses[:, None] * offsets + 2 * residuals)).sum()
    return max(float(sums[:, ERROR].sum() + between), 0.0)


def _warnings(training: Training, wanted: int, found: int, converged: bool) -> Iterator[Notice]:
    if found < wanted:
        detail = f"Only {found} distinct rows count, so there are {found} clusters, not {wanted}."
        yield Notice("fewer_clusters", detail)
    if not converged:
        detail = f"The centroids were still moving after max_iter={training.options.max_iter}."
        yield Notice("not_converged", detail)
