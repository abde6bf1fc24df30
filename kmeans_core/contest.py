"""Rival solutions on one set of rows, and when to stop looking for more."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import nearest
from kmeans_core.kernels.merging import mismatch
from kmeans_core.lloyd import Solution
from kmeans_core.trials import Trial

_POOL_SIZE = 8
_STREAK = 4  # after this many failures in a row, the search is stuck
_WEAK_EVIDENCE = 0.2  # a variation that ends at the best again says less than a restart that does
_BEARABLE_REGRET = 5e-4  # of the SSE


class Contest:
    """`pool` holds distinct solutions, best first, and `cycles` the work spent on them.

    Two solutions are the same if they differ by less than the share `blur` of the SSE. Trials run
    `abreast` at a time, whatever the number of threads, so that it never changes the result.
    """

    def __init__(self, trial: Trial, blur: float, abreast: int) -> None:
        self.rows, self.abreast, self._blur, self._team = trial.rows, abreast, blur, trial.team
        self._lanes = [
            replace(trial, random=random, team=trial.team.share(abreast))
            for random in (trial.random.spawn(abreast) if abreast > 1 else [trial.random])
        ]
        self.pool: list[Solution] = []
        self.cycles = 0.0
        self._failures = 0  # since the best last improved
        self._confirmations = 0.0  # how often the best was found again since then

    @property
    def best(self) -> Solution:
        return self.pool[0]

    def enter(self, starts: Sequence[Floats], cycles: float = math.inf) -> None:
        """Converge from each of `starts`: the first two, and more until `cycles` are spent."""
        for first in range(0, len(starts), self.abreast):
            if first < 2 or self.cycles < cycles:
                pairs = zip(self._lanes, starts[first:], strict=False)
                self._run([partial(lane.converge, start, self.pool) for lane, start in pairs])

    def restart(self, count: int) -> None:
        """Up to `abreast` fresh starts."""
        self._run([partial(lane.restart, self.pool) for lane in self._lanes[:count]])

    def evolve(self, cycles: float, patience: float, confirmations: float) -> None:
        """Run trials until `cycles` are spent in all, or the best has stood either test."""
        self._failures = 0
        while (
            self.cycles < cycles
            and self._failures < patience
            and self._confirmations < confirmations
            and self.best.sse
        ):
            stuck = self._failures >= _STREAK
            self._run([partial(lane.vary, self.pool, stuck) for lane in self._lanes])

    def too_close_to_call(self) -> list[Floats]:
        """The best centroids on this sample, and those that may well beat them on all rows."""
        bar = self.best.sse * (1 + 2 / math.sqrt(len(self.rows.values)))
        best, others = self.best, [solution for solution in self.pool[1:] if solution.sse < bar]
        errors = self._errors(best) if others else np.empty(0)
        rivals = [best.means]
        for other in others:
            gaps = self._errors(other) - errors
            noise = math.sqrt(gaps.size * gaps.var())
            if _expected_gain(other.sse / best.sse - 1, noise) > _BEARABLE_REGRET:
                rivals.append(other.means)
        return rivals

    def _errors(self, solution: Solution) -> Floats:
        """Each row's error (n,), as a share of the best SSE."""
        return nearest(self.rows, solution.means, self._team)[1] * self.rows.weights / self.best.sse

    def _run(self, trials: list[Callable[[], Solution]]) -> None:
        self._team.check_in()
        for solution in self._team.map(operator.call, trials):
            self._admit(solution)

    def _admit(self, new: Solution) -> None:
        self.cycles += new.cycles
        self._failures += 1
        twin = next((old for old in self.pool if self._same(new, old)), None)
        if not self.pool or new.sse < self.best.sse * (1 - self._lanes[0].rules.tol):
            self._failures = 0
        if twin is not None and twin is self.best:
            self._confirmations += 1 if new.afresh else _WEAK_EVIDENCE
        elif not self._failures:
            self._confirmations = 0.0
        if twin is None or new.sse < twin.sse:
            others = (old for old in self.pool if old is not twin)
            self.pool = sorted([*others, new], key=lambda solution: solution.sse)[:_POOL_SIZE]

    def _same(self, new: Solution, old: Solution) -> bool:
        near = self._blur * old.sse
        return abs(new.sse - old.sse) <= near and mismatch(new.means, new.masses, old.means) <= near


def _expected_gain(deficit: float, noise: float) -> float:
    """The mean of max(0, x), for a normal x with mean -`deficit` and deviation `noise`."""
    if not noise:
        return 0.0
    z = deficit / noise / math.sqrt(2)
    return noise * math.exp(-z * z) / math.sqrt(2 * math.pi) - deficit * math.erfc(z) / 2
