"""The anomaly score: how far a row is from enough other rows. docs/anomalies.md gives reasons."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.geometry import nearest
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.measures import squares_from
from kmeans_core.kernels.scoring import score_rows
from kmeans_core.tails import exceeded_by
from kmeans_core.threads import Team
from kmeans_core.validation import row_blocks

# A neighbourhood holds this share of the rows, or less where the usual cluster is smaller.
_LARGEST_NEIGHBOURHOOD = 1 / 8
_OF_USUAL_CLUSTER = 0.8
_SPREAD_FLOOR = 0.1  # of the mean variance: a column that barely varies must not decide everything
_RARE = 0.01
_FENCE_RANGES = 3  # Tukey's "far out", in interquartile ranges
_LARGEST_GAIN = 1e6


@dataclass(frozen=True, eq=False)
class Yardstick:
    """A row's score is its root mean squared distance to its cluster's neighbourhood.

    That is the cluster's own centroid and, if the cluster is small, the next nearest ones. Their
    mean and variance are all it takes, so a score costs one distance.
    """

    column_weights: Floats  # (d,)
    anchors: Floats  # (k, d): the mean of each neighbourhood's centroids
    variances: Floats  # (k, d): and their variance
    fence: float = math.inf  # a row further than this from its centroid...
    gain: float = 1.0  # ...scores at least this many times that distance

    @classmethod
    def learn(cls, rows: Rows, centroids: Floats, masses: Floats, team: Team) -> "Yardstick":
        """From a weighted sample of the rows, and the `masses` (k,) of the whole clusters."""
        labels, squares = nearest(rows, centroids, team)
        distances = np.sqrt(squares)
        plain = cls(_weigh_columns(rows, centroids, labels), *_pool(centroids, masses, team))
        # A small, distant cluster sets the top scores, and would hide rows that stray from others.
        scores = plain.score(rows.values, labels, distances, team)
        top = float(exceeded_by(_RARE, scores, rows.weights))
        low, high, rare = exceeded_by([0.75, 0.25, _RARE], distances, rows.weights).tolist()
        fence = max(high + _FENCE_RANGES * (high - low), rare, top / _LARGEST_GAIN)
        return replace(plain, fence=fence, gain=top / fence) if top > fence else plain

    def score(self, values: Matrix, labels: Integers, distances: Floats, team: Team) -> Floats:
        """The scores (n,) of prepared rows (n, d)."""
        scores = np.empty(len(values))
        rule = (self.column_weights, self.anchors, self._offsets, self.fence, self.gain)
        task = partial(score_rows, values, labels, distances, scores, *rule)
        team.over_rows(task, len(values), 10 + values.shape[1])
        return scores

    def terms(self, values: Matrix, labels: Integers) -> Floats:
        """What each column adds (n, d) to the squared distance from the neighbourhood."""
        terms: Floats = np.square(values - self.anchors[labels]) + self.variances[labels]
        return terms * self.column_weights

    @cached_property
    def _offsets(self) -> Floats:
        offsets: Floats = (self.variances * self.column_weights).sum(axis=1)
        return offsets


def _weigh_columns(rows: Rows, centroids: Floats, labels: Integers) -> Floats:
    """Weights (d,) that even out the columns' spreads within clusters, and keep the SSE."""
    errors = np.zeros(centroids.shape[1])
    for block in row_blocks(rows.values):
        squares = np.square(rows.values[block] - centroids[labels[block]])
        errors += (squares * rows.weights[block, None]).sum(axis=0)
    if not errors.any():
        return np.ones_like(errors)
    errors /= errors.mean()
    weights = 1 / (errors + _SPREAD_FLOOR)
    return weights / float((weights * errors).mean())


def _pool(centroids: Floats, masses: Floats, team: Team) -> tuple[Floats, Floats]:
    """The mean (k, d) and variance (k, d) of the centroids in each cluster's neighbourhood."""
    shares = masses / masses.sum()
    wanted = min(_LARGEST_NEIGHBOURHOOD, _OF_USUAL_CLUSTER * np.square(shares).sum())
    anchors, variances = centroids.copy(), np.zeros_like(centroids)
    for cluster in np.flatnonzero(shares < wanted).tolist():
        order = np.argsort(squares_from(centroids, cluster), kind="stable")
        running = np.cumsum(shares[order])
        count = np.searchsorted(running, wanted) + 1
        parts = np.diff(np.minimum(running[:count], wanted), prepend=0.0)[:, None] / wanted
        steps = centroids[order[:count]] - centroids[cluster]
        mean_step = (parts * steps).sum(axis=0)
        anchors[cluster] += mean_step
        variances[cluster] = (parts * np.square(steps - mean_step)).sum(axis=0)
        team.check_in()
    return anchors, variances
