"""Weighted samples that stand in for all the rows during a search."""

import math

import numpy as np

from kmeans_core.arrays import Floats, Indices
from kmeans_core.geometry import nearest, row_cycles
from kmeans_core.kernels.distance import Codes, Rows
from kmeans_core.kernels.sampling import draw_sample, measure_cells
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.seeding import draw_rows, seed
from kmeans_core.threads import Team
from kmeans_core.validation import read_only

_SEEDING_ROWS_PER_CELL = 8
# How a sample is shared out: by a row's error, equally between cells, and by weight alone.
_BY_ERROR, _BY_CELL, _BY_WEIGHT = 0.5, 0.2, 0.3
_GROWTH = 6  # from one sample to the next, and to all the rows


def sample_size(k: int) -> int:
    """The fewest rows that show where `k` centroids belong. With many, their errors average out."""
    return 1536 + 12 * k + 20 * min(k, 100)


def ladder(rows: Rows, k: int, random: np.random.Generator, team: Team) -> list[Rows]:
    """Ever larger samples for up to `k` clusters, and last the rows themselves."""
    count, smallest = len(rows.values), sample_size(k)
    if count < math.sqrt(_GROWTH) * smallest:
        return [rows]
    largest = smallest * min(max(count / _GROWTH / smallest, 1), _GROWTH**2)
    steps = round(math.log(largest / smallest, _GROWTH))
    sampler, rungs = _Sampler(rows, k, random, team), [rows]
    for step in range(steps + 1):
        size = largest * (smallest / largest) ** (step / max(steps, 1))
        rungs.insert(0, sampler.draw(rungs[0], size))
    return rungs


def subset(rows: Rows, picked: Indices, weights: Floats) -> Rows:
    values, (pairs, scales, norms) = read_only(rows.values.take(picked, axis=0)), rows.codes
    lanes = np.concatenate([picked, np.zeros(-len(picked) % PANEL, picked.dtype)])
    codes = Codes(pairs.take(picked, axis=0), scales.take(lanes), norms.take(lanes))
    return Rows(values, weights, rows.origin, rows.unit, codes)


class _Sampler:
    """Favours rows far from some rough centroids, so that a rare, distant cluster survives.

    A small pilot sample sets the chances, so that drawing takes one pass.
    """

    def __init__(self, rows: Rows, k: int, random: np.random.Generator, team: Team) -> None:
        self._random, self._team, cells = random, team, max(k, PANEL)
        self._count, self._mass = len(rows.values), float(rows.weights.sum()) or len(rows.values)
        few, pilot = (
            subset(rows, draw_rows(rows, size, random), np.empty(0))
            for size in (cells * _SEEDING_ROWS_PER_CELL, sample_size(k) // 2)
        )
        self._rough = seed(few, cells, random, team)
        self._cells = nearest(pilot, self._rough, team)

    def draw(self, rows: Rows, size: float) -> Rows:
        """About `size` of the rows, or of a sample of them, weighted to keep any centroids' SSE."""
        pilot_size = len(self._cells[0])
        wanted = size * _BY_ERROR * pilot_size / self._count
        sizes, slope = measure_cells(*self._cells, len(self._rough), wanted)
        by_cell = pilot_size / np.maximum(sizes, 1) / np.count_nonzero(sizes)
        base = size / self._mass * (_BY_CELL * by_cell + _BY_WEIGHT)
        slope *= self._count / self._mass
        parts, key = {}, int(self._random.integers(2**62))

        def draw_part(start: int, stop: int) -> None:
            parts[start] = draw_sample(rows, self._rough, base, slope, key, start, stop)

        cycles = row_cycles(rows.values.shape[1], len(self._rough))
        self._team.over_rows(draw_part, len(rows.values), cycles)
        *drawn, masses = zip(*(parts[start] for start in sorted(parts)), strict=True)
        picked, weights, cells = map(np.concatenate, drawn)
        weights *= np.sum(masses, axis=0)[cells] / np.bincount(cells, weights)[cells]
        return subset(rows, picked, weights)
