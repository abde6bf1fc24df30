"""Rival solutions on one set of rows, and the trials that breed better ones."""

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import row_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.merging import merge_down, mismatch
from kmeans_core.kernels.update import Rules
from kmeans_core.lloyd import Solution, polish
from kmeans_core.seeding import seed, split
from kmeans_core.threads import Team
from kmeans_core.tune import T

_CALL_CYCLES = 200_000  # what Python adds to a trial


class Contest:
    """`pool` holds distinct solutions, best first, and `cycles` the work spent on them."""

    def __init__(self, rows: Rows, k: int, rules: Rules, random: np.random.Generator, team: Team):
        self.rows, self._k, self._rules, self._random, self._team = rows, k, rules, random, team
        self.pool: list[Solution] = []
        self.cycles = 0.0
        self.trials = 0
        self._evidence = T.ev
        self._breath = max(1, round(T.breath * k))
        self._confirmed = 0.0

    @property
    def best(self) -> Solution:
        return self.pool[0]

    def enter(self, centroids: Floats) -> bool:
        """Converge from `centroids` (m, d), made k by splitting or merging; say if that wins."""
        if len(centroids) < self._k:
            centroids = self._split(centroids, self._k + 1)
        if len(centroids) > self._k:
            grown = self._polish(centroids, self._rules._replace(max_iter=T.grow_iter, transfers=False))
            centroids = merge_down(grown.means, grown.masses * self._random.lognormal(0, T.noise, len(centroids)) if T.noise else grown.masses, self._k)
            self.cycles += len(grown.means) ** 2 * (8 + centroids.shape[1] / 2)
        rival = self.best.sse * (1 + T.margin) if self.pool else np.inf
        self.cycles += _CALL_CYCLES
        self.trials += 1
        return self._admit(self._polish(centroids, self._rules._replace(rival_sse=rival)))

    def restart(self) -> bool:
        count = self._k + int(T.over * self._k * 2 * self._random.random())
        self._charge_seeding(count)
        self._evidence = 1.0
        wins = self.enter(seed(self.rows, count, self._random, self._team))
        self._evidence = T.ev
        return wins

    def evolve(self, cycles: float, patience: float, confirmations: float) -> None:
        """Run trials until `cycles` more are spent, or `patience` of them in a row have failed."""
        limit, failures = self.cycles + cycles, 0
        while self.cycles < limit and failures < patience and self._confirmed < confirmations and self.best.sse:
            failures = 0 if self._trial(failures) else failures + 1

    def _trial(self, failures: int) -> bool:
        draw = self._random.random()
        if draw < T.p_restart + T.p_small / self._k:
            return self.restart()
        if len(self.pool) > 1 and draw > 1 - T.p_cross:
            first, second = self._random.permutation(len(self.pool))[:2]
            first = 0 if (failures < 4 or T.cross_best) and second else first
            return self.enter(np.concatenate([self.pool[first].means, self.pool[second].means]))
        parent = self.pool[0 if failures < 4 else int(len(self.pool) * self._random.random() ** T.bias)]
        if self._random.random() < T.p_swap * (failures >= T.f_swap):
            kept = self._random.permutation(parent.means)[1:]
            if T.out:
                kept = merge_down(parent.means.copy(), parent.masses * self._random.lognormal(0, T.out, self._k), self._k - 1)
            return self.enter(self._split(kept, self._k, T.swap_choices))
        extra = 1 + int(self._random.random() * (T.breath * self._k + T.breath0))
        return self.enter(self._split(parent.means, self._k + extra))

    def _split(self, centroids: Floats, count: int, choices: int = 0) -> Floats:
        self._charge_seeding(count - len(centroids))
        self.cycles += len(self.rows.values) * row_cycles(centroids.shape[1], len(centroids))
        return split(self.rows, centroids, count, choices or T.choices, self._random, self._team)

    def _charge_seeding(self, added: int) -> None:
        count, columns = self.rows.values.shape
        self.cycles += (1 + added / 4) * (count * (row_cycles(columns, 16) + 30) + 60_000)

    def _polish(self, centroids: Floats, rules: Rules) -> Solution:
        solution = polish(self.rows, centroids, rules, self._team)
        self.cycles += solution.cycles
        return solution

    def _admit(self, new: Solution) -> bool:
        wins = not self.pool or new.sse < self.best.sse * (1 - T.win)
        for place, old in enumerate(self.pool):
            near = T.same * old.sse
            if abs(new.sse - old.sse) <= near and mismatch(new.means, new.masses, old.means) <= near:
                self.pool[place] = old if old.sse <= new.sse else new
                self._confirmed += (place == 0) * self._evidence
                break
        else:
            self.pool.append(new)
        self._confirmed *= not wins
        self.pool = sorted(self.pool, key=lambda solution: solution.sse)[: T.pool]
        return wins
