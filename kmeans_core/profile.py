"""Describes each cluster in the input's units, and warns when one column decides the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.errors import Notice
from kmeans_core.result import Fit
from kmeans_core.validation import BLOCK_CELLS, as_matrix, as_weights

MAX_DISTINCTIONS = 5
SMALLEST_EFFECT = 0.2  # Cohen's "small"
DOMINANT_SHARE = 0.9


@dataclass(frozen=True)
class Distinction:
    """A column that sets a cluster apart. `effect` is (mean - overall_mean) / overall spread."""

    column: str
    mean: float
    overall_mean: float
    effect: float


@dataclass(frozen=True)
class ClusterProfile:
    """`radius` is the root mean square distance to the centroid, in the units of the distances.

    `mean` and `spread` (standard deviation) are per column, in the input's units, without gaps.
    """

    size: int
    radius: float
    mean: list[float]
    spread: list[float]
    distinguishing: list[Distinction]


@dataclass(frozen=True)
class Profiles:
    clusters: list[ClusterProfile]
    mean: list[float]  # of each column over all rows
    spread: list[float]
    warnings: list[Notice]


def profile(
    X: ArrayLike, fit: Fit, names: Sequence[str], weights: ArrayLike | None = None
) -> Profiles:
    """Profile the clusters of `fit`, given the rows (n, d) and weights (n,) it was fitted to."""
    values = as_matrix(X)
    row_weights = as_weights(weights, len(values))
    members = _members(fit.labels, fit.k)
    moments = [_moments(values, row_weights, rows) for rows in members]
    masses, means, variances = np.moveaxis(np.array(moments), 1, 0)  # each (k, d)
    shares = masses / masses.sum(axis=0)
    reference = np.take_along_axis(means, masses.argmax(axis=0)[None], axis=0)[0]
    mean = reference + (shares * (means - reference)).sum(axis=0)
    means = np.where(masses > 0, means, mean)
    variance = (shares * (variances + np.square(means - mean))).sum(axis=0)
    spread = np.sqrt(variance)
    effects = np.divide(means - mean, spread, out=np.zeros_like(means), where=spread > 0)
    totals = np.bincount(fit.labels, row_weights, fit.k) if row_weights.size else fit.sizes
    radii = np.sqrt(np.divide(fit.cluster_sse, totals, out=np.zeros(fit.k), where=totals > 0))
    clusters = [
        ClusterProfile(
            size=len(rows),
            radius=float(radii[cluster]),
            mean=means[cluster].tolist(),
            spread=np.sqrt(variances[cluster]).tolist(),
            distinguishing=_distinctions(names, means[cluster], mean, effects[cluster]),
        )
        for cluster, rows in enumerate(members)
    ]
    scaled = fit.model.preparation.spread is not None
    warnings = [] if scaled else _dominance(names, variance * masses.sum(axis=0))
    return Profiles(clusters, mean.tolist(), spread.tolist(), warnings)


def _members(labels: NDArray[np.int32], k: int) -> list[NDArray[np.intp]]:
    # NumPy sorts integers of up to 16 bits by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=k))[:-1])


def _moments(values: Matrix, weights: Floats, rows: NDArray[np.intp]) -> Floats:
    """The mass, mean and variance (3, d) of each column over `rows`, gaps left out."""
    if weights.size:
        rows = rows[weights[rows] > 0]
    mass, first, second = np.zeros((3, values.shape[1]))
    # Sums are taken about a member's value, so that large offsets cost no precision.
    origin = values[rows[0] if len(rows) else 0].astype(np.float64)
    step = max(1, BLOCK_CELLS // values.shape[1])
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        block = values.take(part, axis=0).astype(np.float64, copy=False)
        if (unset := np.isnan(origin)).any():
            origin[unset] = np.fmax.reduce(block[:, unset])
        block -= origin
        sums = _sums(block, weights[part] if weights.size else None)
        mass, first, second = mass + sums[0], first + sums[1], second + sums[2]
    shift, square = np.divide([first, second], mass, out=np.zeros((2, len(mass))), where=mass > 0)
    return np.array([mass, np.nan_to_num(origin) + shift, np.maximum(square - shift * shift, 0.0)])


def _sums(block: Floats, weights: Floats | None) -> tuple[Floats | float, Floats, Floats]:
    """Weighted sums of 1, x and x squared down each column. Overwrites the gaps in `block`.

    einsum rather than BLAS, whose last digits depend on the number of threads.
    """
    weighted = block if weights is None else block * weights[:, None]
    first = np.einsum("ij->j", weighted)
    mass: Floats | float = len(block) if weights is None else float(weights.sum())
    if np.isnan(first).any():
        gaps = np.isnan(block)
        block[gaps] = weighted[gaps] = 0.0
        first = np.einsum("ij->j", weighted)
        mass = np.einsum("i,ij->j", np.ones(len(block)) if weights is None else weights, ~gaps)
    return mass, first, np.einsum("ij,ij->j", weighted, block)


def _distinctions(
    names: Sequence[str], means: Floats, overall: Floats, effects: Floats
) -> list[Distinction]:
    return [
        Distinction(names[j], float(means[j]), float(overall[j]), float(effects[j]))
        for j in np.argsort(-np.abs(effects), kind="stable")[:MAX_DISTINCTIONS]
        if abs(effects[j]) >= SMALLEST_EFFECT
    ]


def _dominance(names: Sequence[str], squares: Floats) -> list[Notice]:
    """A warning if one column holds nearly all of the columns' sums of squares (d,)."""
    column = int(squares.argmax())
    if np.count_nonzero(squares) < 2 or squares[column] < DOMINANT_SHARE * squares.sum():
        return []
    detail = (
        f'The column "{names[column]}" holds {squares[column] / squares.sum():.1%} of the '
        "variance, so it nearly decides the clusters alone. If the columns differ in units, use "
        "scale=standard."
    )
    return [Notice("dominant_column", detail)]
