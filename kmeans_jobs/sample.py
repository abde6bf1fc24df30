"""The few thousand rows of a job that its pictures are drawn from.

The worker draws the sample while it still holds the input, so a picture costs the same for any
size of job and outlives the input.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kmeans_core import Fit, Model, archive
from kmeans_core.arrays import Floats, Matrix

Indices = NDArray[np.integer[Any]]

MAX_DIRECT_COLUMNS = 3
SAMPLE_ROWS = 4000
MIN_SAMPLE_ROWS = 500
SAMPLE_CELLS = 400_000  # wide inputs get fewer rows, so that the projection stays quick
ROWS_PER_CLUSTER = 20
RINGED_ANOMALIES = 50
LISTED_ANOMALIES = 10
SUBSPACE_WIDTH = 24
SUBSPACE_PASSES = 3


@dataclass(frozen=True)
class PlotSample:
    """m rows and k centroids in p <= 3 plot coordinates. The anomalies come first, worst first."""

    points: Floats  # (m, p)
    labels: Indices  # (m,)
    centroids: Floats  # (k, p)
    components: Floats  # (p, d) the principal components; empty if the axes are the columns
    explained: Floats  # (p,) their shares of the variance; likewise
    anomaly_rows: Indices  # (a,) the input rows of the first a points
    anomaly_scores: Floats  # (a,)
    anomaly_values: Floats  # (at most LISTED_ANOMALIES, d) as they were sent, gaps included
    anomaly_count: int  # in the whole input

    def to_bytes(self) -> bytes:
        return archive.pack(self)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        return archive.unpack(cls, stored)


class _View(NamedTuple):
    points: Floats
    centroids: Floats
    components: Floats = np.empty(0)
    explained: Floats = np.empty(0)


def draw_sample(X: Matrix, fit: Fit, scores: Floats, threshold: float) -> PlotSample:
    """Sample X (n, d), keeping every cluster and the worst anomalies by `scores` (n,)."""
    flagged = np.flatnonzero(scores > threshold)
    worst = _worst(flagged, scores)
    budget = max(MIN_SAMPLE_ROWS, min(SAMPLE_ROWS, SAMPLE_CELLS // X.shape[1]))
    ordinary = _rows_of_every_cluster(fit.labels, fit.sizes, budget)
    rows = np.concatenate([worst, ordinary[~np.isin(ordinary, worst, kind="sort")]])
    values, labels = X.take(rows, axis=0).astype(np.float64, copy=False), fit.labels[rows]
    if X.shape[1] > MAX_DIRECT_COLUMNS:
        view = _projected(values, _rows_represented(labels, len(worst), fit.sizes), fit.model)
    else:
        view = _direct(values, fit.model)
    return PlotSample(
        **view._asdict(),
        labels=labels.astype(np.min_scalar_type(fit.k)),
        anomaly_rows=worst,
        anomaly_scores=scores[worst],
        anomaly_values=values[: min(len(worst), LISTED_ANOMALIES)],
        anomaly_count=len(flagged),
    )


def _worst(rows: Indices, scores: Floats) -> Indices:
    if len(rows) > RINGED_ANOMALIES:
        candidates = scores[rows]
        rows = rows[candidates >= np.partition(candidates, -RINGED_ANOMALIES)[-RINGED_ANOMALIES]]
    return rows[np.argsort(-scores[rows], kind="stable")[:RINGED_ANOMALIES]]


def _rows_of_every_cluster(labels: Indices, sizes: Indices, budget: int) -> Indices:
    """A uniform sample of about `budget` rows, topped up where it holds too few of a cluster."""
    if len(labels) <= budget:
        return np.arange(len(labels))
    rows = np.random.default_rng(0).choice(len(labels), budget, replace=False, shuffle=False)
    quota = max(1, min(ROWS_PER_CLUSTER, budget // (2 * len(sizes))))
    is_short = np.bincount(labels[rows], minlength=len(sizes)) < np.minimum(sizes, quota)
    if not is_short.any():
        return rows
    members = np.flatnonzero(is_short.take(labels))
    members = members[np.argsort(labels[members], kind="stable")]
    counts = np.bincount(labels[members])[np.flatnonzero(is_short)]
    evenly_spaced = (np.cumsum(counts) - counts)[:, None] + np.outer(counts, range(quota)) // quota
    return np.concatenate([rows[~is_short[labels[rows]]], members[np.unique(evenly_spaced)]])


def _direct(values: Floats, model: Model) -> _View:
    """The columns themselves, in the input's units unless only the rows' directions count."""
    preparation = model.preparation
    if preparation.normalise:
        return _View(np.asarray(preparation.apply(values), np.float64), model.prepared_centroids)
    if preparation.fill is not None:
        values = np.where(np.isnan(values), preparation.fill, values)
    return _View(values, model.centroids)


def _rows_represented(labels: Indices, anomalies: int, sizes: Indices) -> Floats:
    """How many input rows each sampled row stands for. An anomaly stands for itself."""
    ordinary = labels[anomalies:]
    remaining = sizes - np.bincount(labels[:anomalies], minlength=len(sizes))
    weights = np.ones(len(labels))
    weights[anomalies:] = remaining[ordinary] / np.bincount(ordinary)[ordinary]
    return weights


def _projected(values: Floats, weights: Floats, model: Model) -> _View:
    """The first two principal components of the rows (m, d), as prepared for clustering."""
    points = model.preparation.apply(values)
    mean = weights @ points / weights.sum()
    centred = points - mean
    weighted = centred * np.sqrt(weights / weights.sum())[:, None]
    weighted /= max(weighted.max(), -weighted.min()) or 1.0  # keeps the powers below in range
    axes = _principal_axes(weighted)
    explained = np.square(weighted @ axes).sum(axis=0) / (np.vdot(weighted, weighted) or 1.0)
    return _View(centred @ axes, (model.prepared_centroids - mean) @ axes, axes.T, explained)


def _principal_axes(centred: Floats) -> Floats:
    """The two leading axes (d, 2): exact for few columns, by subspace iteration for many."""
    columns = centred.shape[1]
    if columns <= 4 * SUBSPACE_WIDTH:
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
    else:
        basis = np.random.default_rng(0).standard_normal((columns, SUBSPACE_WIDTH))
        for _ in range(SUBSPACE_PASSES):
            basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
        axes = basis @ _principal_axes(centred @ basis)
    # An axis has no sign of its own. Fixing one keeps pictures of the same data alike.
    signed: Floats = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    return signed
