"""The search for good centroids: restarts, then local search, on ever larger samples."""

import math
from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.contest import Contest
from kmeans_core.geometry import pass_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.lloyd import MOMENTUM, Solution
from kmeans_core.sampling import ladder
from kmeans_core.threads import Team
from kmeans_core.training import Training
from kmeans_core.trials import Trial

LEAST_RESTARTS = 4
_FEW_ROWS = 1000  # up to here, a search can afford to look for the very optimum
_OPTIMUM_CYCLES = 2.8e8  # the most that this may cost: about a tenth of a second
_RUN_SHARE = 0.1  # of one plain run on all rows, so hard data gets more; with many centroids, x4
_PLAY_OFF_PASSES = 8  # the least that a play-off on all rows takes
_PAIRED_PASS_CYCLES = 60_000  # with shorter passes, sharing out a pair of trials does not pay


class Search:
    """Finds centroids for any k up to `largest_k`, on samples that it draws once.

    `rungs` holds those samples, smallest first, and last all the rows.
    """

    def __init__(self, training: Training, largest_k: int) -> None:
        self._options, self._team = training.options, training.team
        random = np.random.default_rng(training.options.seed)
        self.rungs = ladder(training.rows, largest_k, random, training.team)
        self.restarts = training.options.restarts or LEAST_RESTARTS

    def on(self, team: Team) -> "Search":
        """The same search and samples, on other threads."""
        other = copy(self)
        other._team = team
        return other

    def find(
        self,
        k: int,
        starts: Sequence[Floats] = (),
        effort: float = 1.0,
        report: Callable[[float], object] = lambda share: None,
    ) -> Solution:
        """The best solution found. `starts`, each of any number of centroids, compete too."""
        contest, restarts = self.contest(self.rungs[0], k), self.restarts if k > 1 else 1
        for done in range(0, restarts, contest.abreast):
            report(0.4 * done / restarts)
            contest.restart(restarts - done)
        contest.enter(starts)
        if k == 1:
            return contest.best
        report(0.4)
        count = len(self.rungs[-1].values)
        smallness = min(1, _FEW_ROWS / count)
        run = contest.cycles / (restarts + len(starts)) * count / len(contest.rows.values)
        run += 4 * pass_cycles(self.rungs[-1], k)
        budget = effort * max(
            _RUN_SHARE * min(1 + k / 8, 4) * run, _OPTIMUM_CYCLES * min(k / 25, 1) * smallness
        )
        care = effort * (1 + 8 * smallness)
        # Where every start agrees on a few centroids, there is little else to find.
        confirmations = 3 * care
        if len(contest.pool) == 1:
            confirmations = min(confirmations, k * k * max(1 / 3, smallness / 2))
        contest.evolve(contest.cycles + budget, care * (6 + 2 * k), max(confirmations, 3))
        # More centroids have more near-equal arrangements, which only more rows tell apart.
        return self._climb(contest, min(contest.cycles, budget) * (0.7 + k / 8), report)

    def _climb(
        self, contest: Contest, cycles: float, report: Callable[[float], object]
    ) -> Solution:
        """Replay the contest on each larger sample, for about so many `cycles` each time."""
        k = len(contest.best.means)
        for height, rows in enumerate(self.rungs[1:], 1):
            report(0.4 + 0.6 * height / len(self.rungs))
            last = rows is self.rungs[-1]
            if last and cycles < _PLAY_OFF_PASSES * pass_cycles(rows, k):
                break
            rivals = contest.too_close_to_call()
            if last and len(rivals) == 1:
                break
            contest = self.contest(rows, k)
            contest.enter(rivals, cycles)
            if len(rivals) > 1:
                contest.evolve(cycles, patience=3, confirmations=2)
        return contest.best

    def contest(self, rows: Rows, k: int) -> Contest:
        """An empty contest. Its random numbers do not depend on what was searched before."""
        rules, count = self._options.rules()._replace(momentum=MOMENTUM), len(rows.values)
        abreast = 1 if pass_cycles(rows, k) < _PAIRED_PASS_CYCLES else 2
        near_miss = min(0.01, 0.4 / math.sqrt(count))
        if len(self.rungs) == 1:
            tol = min(1e-6 * max(count / _FEW_ROWS, 1) ** 2, 3e-4)
            blur, rules = 1e-3, rules._replace(tol=tol, transfers=not rules.spherical)
        else:
            blur = k / count  # centroids fitted to a sample are about this share of the SSE off
            rules = rules._replace(tol=max(blur / 50, rules.tol))
            if rows is self.rungs[-1]:  # No noise is left, and a pair would double the memory.
                near_miss, abreast = 0.0, 1
        random = np.random.default_rng([self._options.seed, k, count])
        return Contest(Trial(rows, k, rules, near_miss, random, self._team), blur, abreast)
