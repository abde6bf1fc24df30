"""The SSE curve on all rows: one point for each k, never higher than the one before."""

from dataclasses import replace

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.choice import USUAL_RANGE
from kmeans_core.fitting import refine
from kmeans_core.lloyd import MOMENTUM, polish
from kmeans_core.measures import Gauge, Point
from kmeans_core.result import Fit
from kmeans_core.search import Search
from kmeans_core.seeding import split
from kmeans_core.survey import Survey
from kmeans_core.training import Training

_TOO_CLOSE = 1.02
_FEW_COLUMNS = 8  # with more, rival solutions differ too little for a play-off to pay
_TOL = 3e-4  # a point on the curve needs less polish than a fit
_SMALL_TABLE_EFFORT = 0.3  # a fit is lavish there, and a sweep's searches have a head start
_TRACING_FROM, _TRACING_SHARE = 0.1, 0.5  # of the progress; refining comes after


class Curve:
    """`points` has an entry for each k traced. It ends early if the distinct rows run out."""

    def __init__(self, training: Training, search: Search, gauge: Gauge) -> None:
        self._training, self._search, self._gauge = training, search, gauge
        self.points: list[Point] = []

    def trace(self, ks: range, survey: Survey, favourite: int) -> None:
        """Search each k afresh, from the survey and from the k before; `favourite` the hardest."""
        usual_effort = _SMALL_TABLE_EFFORT if len(self._search.rungs) == 1 else 1.0
        for k in ks:
            done = sum(range(ks.start, k)) / sum(ks)
            self._training.team.report(_TRACING_FROM + _TRACING_SHARE * done, "sweeping")
            starts = [point.centroids for point in self.points[-1:]]
            starts += [survey.centroids[k]] if k in survey.centroids else []
            effort = 1.0 if k == favourite else usual_effort * min(1, (USUAL_RANGE / k) ** 2)
            point = self._find(k, starts, effort) if k > 1 else self.whole()
            if self.points and (len(point.centroids) < k or point.sse > self.points[-1].sse):
                point = self._outdo(self.points[-1])
            elif len(point.centroids) < k:
                point = self._grow(point, k)
            if not self.points or len(point.centroids) == k:
                self.points.append(point)
            if len(point.centroids) < k or not point.sse:
                return

    def finish(self, k: int) -> Fit:
        """Converge the point nearest to `k` on all rows, and keep the later ones below it."""
        place = min(max(k - len(self.points[0].centroids), 0), len(self.points) - 1)
        start = self.points[place].centroids
        # With too few distinct rows, repeats make the fit say that it found fewer than `k`.
        start = np.resize(start, (max(k, len(start)), start.shape[1]))
        fit = refine(self._training, start, self._search.restarts)
        self.points[place] = replace(self._gauge.measure(fit.prepared_centroids), sse=fit.sse)
        for later in range(place + 1, len(self.points)):
            if self.points[later].sse > self.points[later - 1].sse:
                self.points[later] = self._outdo(self.points[later - 1])
        return fit

    def whole(self) -> Point:
        """The point for k=1, exactly."""
        return self._converge(self._search.find(1).means)

    def _find(self, k: int, starts: list[Floats], effort: float) -> Point:
        means = self._search.find(k, starts, effort).means
        if len(self._search.rungs) == 1:
            return self._gauge.measure(means)
        if means.shape[1] <= _FEW_COLUMNS:
            means = self._play_off(k, [means, *starts])
        return self._converge(means)

    def _play_off(self, k: int, starts: list[Floats]) -> Floats:
        """Let all rows decide between solutions that a sample cannot tell apart."""
        contest = self._search.contest(self._search.rungs[-2], k)
        contest.enter(starts)
        rivals = [one for one in contest.pool if one.sse <= contest.best.sse * _TOO_CLOSE]
        if len(rivals) > 1:
            rows, team = self._training.rows, self._training.team
            one_pass = self._training.options.rules()._replace(max_iter=0)
            rivals = [polish(rows, one.means, one_pass, team) for one in rivals]
        return min(rivals, key=lambda one: one.sse).means

    def _converge(self, start: Floats) -> Point:
        rows, options, team = self._training.rows, self._training.options, self._training.team
        rules = options.rules()._replace(tol=max(float(options.tol), _TOL), momentum=MOMENTUM)
        return self._gauge.measure(polish(rows, start, rules, team).means)

    def _outdo(self, point: Point) -> Point:
        return self._grow(point, len(point.centroids) + 1)

    def _grow(self, point: Point, k: int) -> Point:
        """Add centroids and converge on all rows, which can only lower the SSE."""
        rows, options, team = self._training.rows, self._training.options, self._training.team
        start = split(rows, point.centroids, k, np.random.default_rng(options.seed), team)
        grown = self._converge(start)
        return replace(grown, sse=min(grown.sse, point.sse))  # in case rounding outweighs the gain
