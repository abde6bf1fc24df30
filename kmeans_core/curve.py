"""The SSE curve on all rows: one point for each k, never higher than the one before."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.fitting import refine
from kmeans_core.lloyd import MOMENTUM, polish
from kmeans_core.measures import Gauge, Point
from kmeans_core.result import Fit
from kmeans_core.search import Search
from kmeans_core.seeding import split
from kmeans_core.training import Training

_TOL = 3e-4  # a point on the curve needs less polish than a fit
_TRACING_FROM, _TRACING_SHARE = 0.1, 0.5  # of the progress; refining comes after


class Curve:
    """`points` has an entry for each k traced. It ends early if the distinct rows run out."""

    def __init__(self, training: Training, search: Search, gauge: Gauge) -> None:
        self._training, self._search, self._gauge = training, search, gauge
        self.points: list[Point] = []

    def measure(self, ks: range, traced: Iterable[Floats]) -> None:
        """Add a point for each of `ks`, from the centroids traced for it."""
        is_sampled = len(self._search.rungs) > 1
        self._training.team.report(_TRACING_FROM, "sweeping")
        for k, centroids in zip(ks, traced, strict=True):
            done = sum(range(ks.start, k)) / sum(ks)
            self._training.team.report(_TRACING_FROM + _TRACING_SHARE * done, "sweeping")
            point = self._converge(centroids) if is_sampled else self._gauge.measure(centroids)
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
