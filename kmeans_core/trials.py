"""Trials: the ways to make one more solution, afresh or from those found so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import pass_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.iteration import Rules
from kmeans_core.kernels.merging import merge_down
from kmeans_core.lloyd import Solution, polish
from kmeans_core.seeding import seed, seeding_cycles, split
from kmeans_core.threads import Team

_CALL_CYCLES = 120_000  # what Python adds to a trial


@dataclass(frozen=True)
class Trial:
    """Each method reads the `pool`, best first, and returns a solution with `k` centroids."""

    rows: Rows
    k: int
    rules: Rules
    near_miss: float  # a trial is given up once it cannot come within this share of the best SSE
    random: np.random.Generator
    team: Team

    def converge(self, start: Floats, pool: Sequence[Solution], cycles: float = 0) -> Solution:
        """From `start` (m, d), split or merged to k centroids. `cycles` is what it has cost."""
        if len(start) < self.k:
            return self._grow(start, self.k, pool)
        if len(start) > self.k:
            briefly = self.rules._replace(max_iter=2, transfers=False)
            grown = polish(self.rows, start, briefly, self.team)
            cycles += grown.cycles + len(start) ** 2 * (8 + start.shape[1] / 2)
            start = merge_down(grown.means, grown.masses, self.k)
        rules = self.rules._replace(
            rival_sse=pool[0].sse * (1 + self.near_miss) if pool else np.inf
        )
        solution = polish(self.rows, start, rules, self.team)
        return replace(solution, cycles=solution.cycles + cycles + _CALL_CYCLES)

    def restart(self, pool: Sequence[Solution]) -> Solution:
        """Start afresh, with spare centroids: merging them away seldom leaves a cluster out."""
        start = seed(self.rows, self.k + self._some(1), self.random, self.team)
        solution = self.converge(start, pool, seeding_cycles(self.rows, len(start)))
        return replace(solution, afresh=True)

    def vary(self, pool: Sequence[Solution], stuck: bool) -> Solution:
        """One move, chosen at random. When `stuck`, moves and parents range wider."""
        draw = self.random.random()
        place = int(len(pool) * self.random.random() ** 4) if stuck else 0
        parent = pool[place].means
        if draw < 0.05 + 0.8 / self.k:  # with few centroids, any change is as good as a new start
            return self.restart(pool)
        if draw > 0.85 and len(pool) > 1:  # keep the best parts of two
            mate = pool[(place + int(self.random.integers(1, len(pool)))) % len(pool)]
            return self.converge(np.concatenate([parent, mate.means]), pool)
        if stuck and self.random.random() < 0.8:  # move centroids that no merge would
            moved = min(1 + int(3 * self.random.random() ** 2), self.k - 1)
            return self._grow(self.random.permutation(parent)[moved:], self.k, pool)
        # Add centroids where the error is, then merge away the least useful.
        return self._grow(parent, self.k + 1 + self._some(3 if stuck else 1), pool)

    def _some(self, power: int) -> int:
        """Up to 40% of k; a higher `power` favours fewer."""
        return int(self.random.random() ** power * (1 + 0.4 * self.k))

    def _grow(self, centroids: Floats, count: int, pool: Sequence[Solution]) -> Solution:
        cycles = seeding_cycles(self.rows, count - len(centroids))
        cycles += pass_cycles(self.rows, len(centroids))
        return self.converge(
            split(self.rows, centroids, count, self.random, self.team), pool, cycles
        )
