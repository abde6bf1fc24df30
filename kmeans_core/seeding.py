"""Starting centroids, and further ones for a solution that has some."""

import math
from functools import partial

import numpy as np

from kmeans_core.arrays import Floats, Indices
from kmeans_core.geometry import nearest, row_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.seeding import accept_candidates, draw_candidates, score_candidates
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.threads import Team

_PER_ROUND = 4  # centroids taken from one panel of candidates


def draw_rows(rows: Rows, size: int, random: np.random.Generator) -> Indices:
    """Row numbers (size,), drawn in proportion to the rows' weights."""
    places = random.random(size)
    if not rows.weights.size:
        return (places * len(rows.values)).astype(np.uint32)
    running = np.cumsum(rows.weights)
    return np.asarray(running.searchsorted((1 - places) * running[-1]), np.uint32)


def seed(rows: Rows, k: int, random: np.random.Generator, team: Team) -> Floats:
    """Greedy k-means++: centroids (k, d), with repeats if there are fewer distinct rows."""
    first = rows.values[draw_rows(rows, 1, random)].astype(np.float64)
    return _extend(rows, first, k, 1.0, random, team)


def split(rows: Rows, centroids: Floats, k: int, random: np.random.Generator, team: Team) -> Floats:
    """`centroids` and more, `k` in all."""
    # In many dimensions a centroid on a row wins that row alone. Nearer in, it cuts a cluster.
    return _extend(rows, centroids, k, 1 / math.sqrt(centroids.shape[1]), random, team)


def seeding_cycles(rows: Rows, added: int) -> float:
    count, columns = len(rows.values), rows.origin.size
    return (1 + added / _PER_ROUND) * (count * (row_cycles(columns, PANEL) + 10) + 60_000)


def _extend(
    rows: Rows, known: Floats, k: int, reach: float, random: np.random.Generator, team: Team
) -> Floats:
    (count, columns), found = rows.values.shape, len(known)
    labels, squares = nearest(rows, known, team)
    centroids = np.empty((k, columns))
    centroids[:found], centroids[found:] = known, known[0]
    scores = np.empty((count, PANEL), np.float32)
    while found < k:
        # With few centroids placed, a round's candidates would all aim at the same gap.
        goal = min(k, found + _PER_ROUND, 2 * found)
        draws = random.random(min(PANEL, 2 + 4 * (goal - found)))
        candidates = draw_candidates(rows, centroids, labels, squares, reach, draws)
        if not candidates.ranks.size:
            break
        task = partial(score_candidates, rows, candidates, scores)
        team.over_rows(task, count, row_cycles(columns, PANEL))
        placed = accept_candidates(
            rows, candidates, scores, centroids, labels, squares, found, goal
        )
        if placed == found:
            break
        found = placed
    return centroids
