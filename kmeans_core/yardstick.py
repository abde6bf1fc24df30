"""The anomaly score: how far a row is from enough other rows. docs/anomalies.md gives reasons."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.geometry import nearest
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.scoring import NEAR, WIDE, score_rows
from kmeans_core.neighbourhoods import pool
from kmeans_core.tails import exceeded_by
from kmeans_core.thinning import thin
from kmeans_core.threads import Team
from kmeans_core.training import Training
from kmeans_core.validation import row_blocks

_WIDE_SHARE = 1 / 8
_NEAR_CONTAMINATIONS, _NEAR_ROWS = 2, 5
_SPREAD_ROWS = 4096
_SPREAD_FLOOR = 0.1  # of the mean variance: a column that barely varies must not decide everything


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Measures a row's root mean squared distance to the centroids round its cluster.

    The distance to the near neighbourhood is the score, if it is beyond the fence. Other rows are
    ranked by the wide one. A neighbourhood's mean and variance are all that either takes.
    """

    column_weights: Floats  # (d,)
    anchors: Floats  # (2, k, d): the mean of each neighbourhood's centroids, near and wide
    variances: Floats  # (2, k, d): and their variance
    fence: float = -math.inf
    shrink: float = 1.0  # brings the wide distances of the training rows within the fence

    @classmethod
    def learn(
        cls, training: Training, centroids: Floats, masses: Floats, labels: Integers
    ) -> tuple["Yardstick", Floats]:
        """The yardstick for prepared `centroids` (k, d), and its scores (n,) of the rows."""
        rows, options, team = training.rows, training.options, training.team
        shares = masses / masses.sum()
        usual = float(np.square(shares).sum())  # the share of a random row's cluster
        few = _NEAR_ROWS / (np.count_nonzero(rows.weights) or len(labels))
        wide = min(_WIDE_SHARE, usual)
        near = min(max(_NEAR_CONTAMINATIONS * options.contamination, few), usual / 2, wide)
        anchors, variances = np.stack([pool(centroids, shares, at, team) for at in (near, wide)], 1)
        weights = _weigh_columns(thin(rows, _SPREAD_ROWS, options.seed), centroids, team)

        plain = cls(weights, anchors, variances)
        scores = plain.score(rows.values, labels, team)
        if not variances[WIDE].any():
            return plain, scores
        fence = float(exceeded_by(options.contamination, scores, rows.weights))
        within = (scores <= fence) & (rows.weights > 0 if rows.weights.size else True)
        widest = replace(plain, fence=math.inf).score(rows.values, labels, team)[within].max()
        fenced = replace(plain, fence=fence, shrink=float(fence / widest) if widest else 1.0)
        return fenced, fenced.score(rows.values, labels, team)

    def score(self, values: Matrix, labels: Integers, team: Team) -> Floats:
        """The scores (n,) of prepared rows (n, d)."""
        scores = np.empty(len(values))
        rule = (self.column_weights, self.anchors, self._offsets, self.fence, self.shrink)
        task = partial(score_rows, values, labels, scores, *rule)
        team.over_rows(task, len(values), 20 + values.shape[1])
        return scores

    def terms(self, values: Matrix, labels: Integers, scores: Floats) -> Floats:
        """What each column adds (n, d) to the squared distance behind each score."""
        used = (np.where(scores > self.fence, NEAR, WIDE), labels)
        terms: Floats = np.square(values - self.anchors[used]) + self.variances[used]
        return terms * self.column_weights

    @cached_property
    def _offsets(self) -> Floats:
        offsets: Floats = (self.variances * self.column_weights).sum(axis=2)
        return offsets


def _weigh_columns(sample: Rows, centroids: Floats, team: Team) -> Floats:
    """Weights (d,) that even out the columns' spreads within clusters, and keep the SSE."""
    (labels, _), errors = nearest(sample, centroids, team), np.zeros(centroids.shape[1])
    for block in row_blocks(sample.values):
        gaps = sample.values[block] - centroids.take(labels[block], axis=0)
        errors += np.einsum("i,ij->j", sample.weights[block], np.square(gaps))
    if not errors.any():
        return np.ones_like(errors)
    errors /= errors.mean()
    weights = 1 / (errors + _SPREAD_FLOOR)
    return weights / float((weights * errors).mean())
