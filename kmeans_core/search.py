"""The search for good centroids: restarts, then local search, on ever larger samples."""

import math
from collections.abc import Sequence

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.contest import Contest
from kmeans_core.geometry import row_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.lloyd import Solution
from kmeans_core.sampling import ladder, sample_size
from kmeans_core.training import Training
from kmeans_core.tune import T

LEAST_RESTARTS = 3


class Search:
    """Finds centroids for any k up to `largest_k`, on samples that it draws once.

    `rungs` holds those samples, smallest first, and last all the rows.
    """

    def __init__(self, training: Training, largest_k: int) -> None:
        self._options, self._team = training.options, training.team
        random = np.random.default_rng(training.options.seed)
        self.rungs = ladder(training.rows, largest_k, random, training.team)
        self.restarts = training.options.restarts or LEAST_RESTARTS

    def contest(self, rows: Rows, k: int) -> Contest:
        """An empty contest. Its random numbers do not depend on what was searched before."""
        whole = len(self.rungs) == 1
        rules = self._options.rules()
        rules = rules._replace(
            momentum=T.momentum, transfers=whole and not rules.spherical, tol=T.wtol if whole else T.tol * k / len(rows.values),
            hope=float(T.hope), ripe=T.ripe,
        )
        random = np.random.default_rng([self._options.seed, k, len(rows.values)])
        return Contest(rows, k, rules, random, self._team)

    def find(self, k: int, starts: Sequence[Floats] = (), effort: float = 1.0) -> Solution:
        """The best solution on the largest sample; `starts` (any number of centroids) compete."""
        count, columns = self.rungs[-1].values.shape
        contest = self.contest(self.rungs[0], k)
        for _ in range(self.restarts if k > 1 else 1):
            contest.restart()
        for start in starts:
            contest.enter(start)
        if k == 1:
            return contest.best
        restart = contest.best.cycles * count / len(contest.rows.values)
        budget = T.share * (restart + T.const * count * row_cycles(columns, k))
        budget = effort * max(budget, T.floor * k * min(1, 1500 / count))
        care = effort * (1 + T.care * min(1, 1000 / count))
        contest.evolve(budget, care * (T.p0 + T.p1 * k), care * T.confirm)
        share = T.upper * min(contest.cycles, budget) * (1 + k / T.kk)
        for rows in self.rungs[1:]:
            margin = 1 + T.race / math.sqrt(len(contest.rows.values))
            rivals = [one for one in contest.pool if one.sse <= contest.best.sse * margin]
            if rows is self.rungs[-1] and (len(rivals) == 1 or share < T.last * count * row_cycles(columns, k)):
                break
            contest = self.contest(rows, k)
            for rival in rivals:
                if contest.cycles < share or (len(contest.pool) < 2 and contest.trials < T.least):
                    contest.enter(rival.means)
            if len(rivals) > 1:
                contest.evolve(share - contest.cycles, T.up_patience, 2)
            elif T.must and rows is self.rungs[1]:
                contest.evolve(1, 1, 2)
        return contest.best
