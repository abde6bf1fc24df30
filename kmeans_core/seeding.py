"""Starting centroids, and further ones for a solution that has some."""

import math
from functools import partial

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import nearest, row_cycles
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.seeding import accept_candidates, draw_candidates, score_candidates
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.threads import Team


def seed(rows: Rows, k: int, random: np.random.Generator, team: Team) -> Floats:
    """Greedy k-means++: centroids (k, d), with repeats if there are fewer distinct rows."""
    running = np.cumsum(rows.weights) if rows.weights.size else np.arange(1, len(rows.values) + 1)
    first = int(np.searchsorted(running, (1 - random.random()) * running[-1]))
    centroids = rows.values[first : first + 1].astype(np.float64)
    return _extend(rows, centroids, k, 1.0, 4, random, team)


def split(
    rows: Rows, centroids: Floats, k: int, choices: int, random: np.random.Generator, team: Team
) -> Floats:
    """`centroids` and more, `k` in all. Each new one is the best of about `choices` candidates."""
    # In many dimensions a centroid on a row wins that row alone. Nearer in, it cuts a cluster.
    reach = 1 / math.sqrt(centroids.shape[1])
    return _extend(rows, centroids, k, reach, choices, random, team)


def _extend(
    rows: Rows,
    known: Floats,
    k: int,
    reach: float,
    choices: int,
    random: np.random.Generator,
    team: Team,
) -> Floats:
    (count, columns), found = rows.values.shape, len(known)
    labels, squares = nearest(rows, known, team)
    centroids = np.empty((k, columns))
    centroids[:found], centroids[found:] = known, known[0]
    scores = np.empty((count, PANEL), np.float32)
    while found < k:
        # Candidates are drawn a panel at a time, so early ones would all aim at the same gap.
        wanted = min(k - found, max(1, PANEL // choices), found)
        draws = random.random(min(PANEL, wanted * choices))
        candidates = draw_candidates(rows, centroids, labels, squares, reach, draws)
        if not candidates.ranks.size:
            break
        task = partial(score_candidates, rows, candidates, scores)
        team.over_rows(task, count, row_cycles(columns, PANEL))
        before, found = (
            found,
            accept_candidates(
                rows, candidates, scores, centroids, labels, squares, found, found + wanted
            ),
        )
        if found == before:
            break
    return centroids
