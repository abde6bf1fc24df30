"""Rival solutions on one set of rows, and the trials that breed better ones."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import row_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.merging import merge_down, mismatch
from kmeans_core.kernels.update import Rules
from kmeans_core.lloyd import Solution, polish
from kmeans_core.seeding import seed, seeding_cycles, split
from kmeans_core.threads import Team

_POOL_SIZE = 8
_NEAR_MISS = 0.01  # a trial is given up once it cannot come this close to the best
_TRIAL_CYCLES = 120_000  # what Python adds to a trial
_STREAK = 4  # after this many failures in a row, trials range wider


class Contest:
    """`pool` holds distinct solutions, best first, and `cycles` the work spent on them.

    Two solutions are the same if they differ by less than the share `blur` of the SSE.
    """

    def __init__(
        self, rows: Rows, k: int, rules: Rules, blur: float, random: np.random.Generator, team: Team
    ) -> None:
        self.rows, self._k, self._rules, self._blur = rows, k, rules, blur
        self._random, self._team = random, team
        self.pool: list[Solution] = []
        self.cycles = 0.0
        self._failures = 0  # since the best last improved
        self._confirmations = 0.0  # how often the best was found again since then

    @property
    def best(self) -> Solution:
        return self.pool[0]

    def enter(self, centroids: Floats, evidence: float = 0.2) -> None:
        """Converge from `centroids` (m, d), split or merged to k, and offer the result to the pool.

        `evidence` is how much it confirms the best solution to end there again.
        """
        self._team.check_in()
        if len(centroids) < self._k:
            centroids = self._split(centroids, self._k)
        elif len(centroids) > self._k:
            grown = self._polish(centroids, self._rules._replace(max_iter=2, transfers=False))
            centroids = merge_down(grown.means, grown.masses, self._k)
            self.cycles += len(grown.means) ** 2 * (8 + centroids.shape[1] / 2)
        rival_sse = self.best.sse * (1 + _NEAR_MISS) if self.pool else np.inf
        self.cycles += _TRIAL_CYCLES
        self._admit(self._polish(centroids, self._rules._replace(rival_sse=rival_sse)), evidence)

    def restart(self) -> None:
        """Start afresh, with spare centroids: merging them away seldom leaves a cluster out."""
        count = self._k + self._some(1)
        self.cycles += seeding_cycles(self.rows, count)
        self.enter(seed(self.rows, count, self._random, self._team), evidence=1.0)

    def evolve(self, cycles: float, patience: float, confirmations: float) -> None:
        """Run trials until `cycles` are spent in all, or the best has stood either test."""
        self._failures = 0
        while (
            self.cycles < cycles
            and self._failures < patience
            and self._confirmations < confirmations
            and self.best.sse
        ):
            self._try_one()

    def _try_one(self) -> None:
        draw, stuck = self._random.random(), self._failures >= _STREAK
        place = int(len(self.pool) * self._random.random() ** 4) if stuck else 0
        parent = self.pool[place].means
        if draw < 0.05 + 0.8 / self._k:  # with few centroids, any change is as good as a new start
            self.restart()
        elif draw > 0.85 and len(self.pool) > 1:  # keep the best parts of two
            mate = self.pool[(place + self._random.integers(1, len(self.pool))) % len(self.pool)]
            self.enter(np.concatenate([parent, mate.means]))
        elif stuck and self._random.random() < 0.8:  # move centroids that no merge would
            moved = min(1 + int(3 * self._random.random() ** 2), self._k - 1)
            self.enter(self._random.permutation(parent)[moved:])
        else:  # add centroids where the error is, then merge away the least useful
            self.enter(self._split(parent, self._k + 1 + self._some(3 if stuck else 1)))

    def _some(self, power: int) -> int:
        """Up to 40% of k; a higher `power` favours fewer."""
        return int(self._random.random() ** power * (1 + 0.4 * self._k))

    def _split(self, centroids: Floats, count: int) -> Floats:
        self.cycles += seeding_cycles(self.rows, count - len(centroids))
        self.cycles += len(self.rows.values) * row_cycles(centroids.shape[1], len(centroids))
        return split(self.rows, centroids, count, self._random, self._team)

    def _polish(self, centroids: Floats, rules: Rules) -> Solution:
        solution = polish(self.rows, centroids, rules, self._team)
        self.cycles += solution.cycles
        return solution

    def _admit(self, new: Solution, evidence: float) -> None:
        self._failures += 1
        twin = next((old for old in self.pool if self._same(new, old)), None)
        if not self.pool or new.sse < self.best.sse * (1 - self._rules.tol):
            self._failures = 0
        if twin is not None and twin is self.best:
            self._confirmations += evidence
        elif not self._failures:
            self._confirmations = 0.0
        if twin is None or new.sse < twin.sse:
            others = (old for old in self.pool if old is not twin)
            self.pool = sorted([*others, new], key=lambda solution: solution.sse)[:_POOL_SIZE]

    def _same(self, new: Solution, old: Solution) -> bool:
        near = self._blur * old.sse
        return abs(new.sse - old.sse) <= near and mismatch(new.means, new.masses, old.means) <= near
