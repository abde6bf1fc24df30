"""Weighted samples that stand in for all the rows during a search."""

import math

import numpy as np

from kmeans_core.arrays import Floats, Indices
from kmeans_core.geometry import nearest, row_cycles
from kmeans_core.kernels.distance import Codes, Rows
from kmeans_core.kernels.sampling import draw_sample, measure_cells
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.seeding import seed
from kmeans_core.threads import Team
from kmeans_core.tune import T
from kmeans_core.validation import read_only

_SEEDING_ROWS_PER_CELL = 8
# How a sample is shared out: by a row's error, equally between cells, and by weight alone.
_BY_ERROR, _BY_CELL, _BY_WEIGHT = 0.5, 0.2, 0.3


def sample_size(k: int) -> int:
    """The fewest rows that show where `k` centroids belong."""
    return T.s0 + T.s1 * k


def ladder(rows: Rows, k: int, random: np.random.Generator, team: Team) -> list[Rows]:
    """Ever larger samples for up to `k` clusters, and last the rows themselves."""
    count, smallest = len(rows.values), sample_size(k)
    if count < T.whole * smallest:
        return [rows]
    largest = max(smallest, min(count / T.top, T.cap * smallest))
    steps = round(math.log(largest / smallest, T.growth))
    sampler, rungs = Sampler(rows, k, random, team), [rows]
    for step in range(steps + 1):
        rungs.insert(0, sampler.draw(rungs[0], largest * (smallest / largest) ** (step / max(steps, 1))))
    return rungs


def subset(rows: Rows, picked: Indices, weights: Floats) -> Rows:
    values, (pairs, scales, norms) = read_only(rows.values.take(picked, axis=0)), rows.codes
    lanes = np.concatenate([picked, np.zeros(-len(picked) % PANEL, picked.dtype)])
    codes = Codes(pairs.take(picked, axis=0), scales.take(lanes), norms.take(lanes))
    return Rows(values, weights, rows.origin, rows.unit, codes)


class Sampler:
    """Favours rows far from some rough centroids, so that a rare, distant cluster survives."""

    def __init__(self, rows: Rows, k: int, random: np.random.Generator, team: Team) -> None:
        self._random, self._team, cells = random, team, max(k, PANEL)
        self._mass = float(rows.weights.sum()) or len(rows.values)
        few = self._typical(rows, cells * _SEEDING_ROWS_PER_CELL)
        spare = PANEL * (T.spare // (3 + rows.values.shape[1] // 3)) + -cells % PANEL
        self._rough = np.concatenate([seed(few, cells, random, team), few.values[:spare]])
        self._cells = nearest(self._typical(rows, sample_size(k)), self._rough, team)
        self._count = len(rows.values)

    def _typical(self, rows: Rows, size: int) -> Rows:
        """Rows drawn in proportion to their weight."""
        places = self._random.random(size)
        if rows.weights.size:
            running = np.cumsum(rows.weights)
            return subset(rows, running.searchsorted((1 - places) * running[-1]), np.empty(0))
        return subset(rows, (places * len(rows.values)).astype(np.uint32), np.empty(0))

    def draw(self, rows: Rows, size: float) -> Rows:
        """About `size` of the rows, or of a sample of them, weighted to keep any centroids' SSE."""
        pilot_size = len(self._cells[0])
        wanted = size * T.be * pilot_size / self._count
        sizes, slope = measure_cells(*self._cells, len(self._rough), wanted)
        by_cell = pilot_size / np.maximum(sizes, 1) / np.count_nonzero(sizes)
        base = size / self._mass * (T.bc * by_cell + 1 - T.be - T.bc)
        slope *= self._count / self._mass
        parts, key = {}, int(self._random.integers(2**62))

        def draw_part(start: int, stop: int) -> None:
            parts[start] = draw_sample(rows, self._rough, base, slope, key, start, stop)

        cycles = row_cycles(rows.values.shape[1], len(self._rough))
        self._team.over_rows(draw_part, len(rows.values), cycles)
        *drawn, masses = zip(*(parts[start] for start in sorted(parts)), strict=True)
        picked, weights, cells = map(np.concatenate, drawn)
        if T.cal: weights *= sum(masses)[cells] / np.bincount(cells, weights)[cells]
        return subset(rows, picked, weights)
