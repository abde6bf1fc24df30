"""Weighted samples that stand in for all the rows during a search."""

import math

import numpy as np

from kmeans_core.arrays import Floats, Indices
from kmeans_core.geometry import nearest
from kmeans_core.kernels.distance import Codes, Rows
from kmeans_core.kernels.sampling import draw_sample, measure_cells
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.seeding import seed
from kmeans_core.threads import Team
from kmeans_core.validation import read_only

_PILOT_ROWS_PER_CELL = 8
# How a sample is shared out: by a row's error, equally between cells, and by weight alone.
_BY_ERROR, _BY_CELL, _BY_WEIGHT = 0.5, 0.2, 0.3
_GROWTH = 6  # from one sample to the next


def sample_size(k: int) -> int:
    """The fewest rows that show where `k` centroids belong."""
    return 768 + 20 * k


def ladder(rows: Rows, k: int, random: np.random.Generator, team: Team) -> list[Rows]:
    """Ever larger samples for up to `k` clusters, and last the rows themselves."""
    count, smallest = len(rows.values), sample_size(k)
    steps = round(math.log(max(count / smallest, 1), _GROWTH))
    rungs = [rows]
    if steps:
        rough = rough_centroids(rows, max(k, 16), random, team)
        for step in reversed(range(steps)):
            size = int(smallest * (count / smallest) ** (step / steps))
            rungs.insert(0, importance_sample(rungs[0], rough, size, random, team))
    return rungs


def subset(rows: Rows, picked: Indices, weights: Floats) -> Rows:
    values, (pairs, scales, norms) = read_only(rows.values.take(picked, axis=0)), rows.codes
    lanes = np.concatenate([picked, np.zeros(-len(picked) % PANEL, picked.dtype)])
    codes = Codes(pairs.take(picked, axis=0), scales.take(lanes), norms.take(lanes))
    return Rows(values, weights, rows.origin, rows.unit, codes)


def rough_centroids(rows: Rows, cells: int, random: np.random.Generator, team: Team) -> Floats:
    """Centroids (cells, d) from a few rows drawn uniformly: enough to tell which rows are rare."""
    picked = random.integers(len(rows.values), size=cells * _PILOT_ROWS_PER_CELL, dtype=np.uint32)
    return seed(subset(rows, picked, np.empty(0)), cells, random, team)


def importance_sample(
    rows: Rows, rough: Floats, size: int, random: np.random.Generator, team: Team
) -> Rows:
    """About `size` rows, weighted so that any centroids have about the same SSE as on all rows.

    Rows far from the `rough` centroids are favoured, so that a rare, distant cluster survives.
    """
    cells, squares = nearest(rows, rough, team)
    masses, slope = measure_cells(rows, cells, squares, len(rough), size * _BY_ERROR)
    inverse = np.divide(1, masses, out=np.zeros_like(masses), where=masses > 0)
    base = size * (_BY_CELL * inverse / np.count_nonzero(masses) + _BY_WEIGHT / masses.sum())
    draws = random.random(size + 2 * len(rough) + 1)
    return subset(rows, *draw_sample(rows, cells, squares, base, slope, draws))
