"""A Lloyd run: what follows each assignment step, and when to stop."""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.kernels.coding import aligned
from kmeans_core.kernels.compiler import inline, kernel, signed
from kmeans_core.kernels.distance import Rows, round_up
from kmeans_core.kernels.partition import (
    CONVERGED,
    GAIN,
    ITERATIONS,
    MASS,
    OVERSHOT,
    RECOUNT,
    SSE,
    WEIGHTED_SIZE,
    Partition,
    count_groups,
    new_partition,
)
from kmeans_core.kernels.relay import RUNNING, Board, follow, lead_pass, new_board
from kmeans_core.kernels.transfers import transfer
from kmeans_core.kernels.update import (
    collect,
    find_means,
    lost_digits,
    move,
    overshoot,
    reseed,
    total_error,
)
from kmeans_core.kernels.vectors import PANEL

HOPE = 12  # a run seldom has more left to gain than this many times its last gain
RIPE = 0.01  # transfers start once an iteration gains less than this share of the SSE
JITTER = 1e-29  # the most that normalising again moves a unit centroid, squared


class Rules(NamedTuple):
    max_iter: int
    tol: float  # stop once less than this share of the SSE seems left to gain...
    max_shift: float = np.inf  # ...and the centroids' squared moves add up to less than this
    rival_sse: float = np.inf  # give up once this is out of reach
    momentum: float = 0.0
    transfers: bool = False  # Hartigan's moves of single rows
    spherical: bool = False
    final: bool = False  # end with labels and sums fit to report, not just the means


@inline
def _left_to_gain(gain: float, before: float) -> float:
    """The sum of this gain and all later ones, if they go on shrinking at the same rate."""
    return gain * min(HOPE, before / (before - gain) if before > gain else HOPE)


@kernel
def advance(rows: Rows, partition: Partition, rules: Rules) -> bool:
    """Follow an assignment step with an update; or return True, and leave the labels valid."""
    status, positions = partition.status, partition.centroids.positions
    recounted = status[RECOUNT] != 0
    moved = collect(partition)
    targets = np.empty(positions.shape)
    sse, shift = find_means(partition, rules.spherical, targets)
    if not recounted and lost_digits(partition, in_any_cluster=False):
        status[RECOUNT], status[SSE] = True, np.inf
        return False

    gain, status[SSE] = status[SSE] - sse, sse
    spent = status[ITERATIONS] >= rules.max_iter
    overshot, status[OVERSHOT] = status[OVERSHOT] != 0, False
    # An overshoot can lose ground, which says nothing of how much is left to gain.
    left = _left_to_gain(abs(gain), status[GAIN])
    status[GAIN] = abs(gain) if gain < np.inf else total_error(partition) - sse
    slow = rules.tol > 0 and left <= rules.tol * sse and shift <= rules.max_shift
    slow |= gain > 0 and sse - HOPE * gain > rules.rival_sse
    ripe = gain < RIPE * sse or not moved or not shift
    if rules.transfers and ripe and not (slow or spent) and transfer(rows, partition):
        moved = True
        _, shift = find_means(partition, rules.spherical, targets)
    quiet = slow or not moved or shift <= (JITTER * len(targets) if rules.spherical else 0.0)
    stopping = spent or (quiet and not (overshot and (rules.final or not slow)))

    empty = False
    for cluster in range(len(targets)):
        empty |= not partition.sums[cluster, WEIGHTED_SIZE]
    if empty:
        targets = positions.copy() if spent else targets
        stopping &= not reseed(
            rows, partition, targets, np.empty(len(rows.values)), rules.spherical
        )
    if stopping:
        status[CONVERGED] = quiet
        if rules.final and not recounted and lost_digits(partition, in_any_cluster=True):
            status[RECOUNT], status[SSE] = True, np.inf
            return False
        return True

    last_step = quiet or status[ITERATIONS] + 1 >= rules.max_iter
    if rules.momentum and gain > 0 and not (last_step or empty):
        overshoot(partition, rules.momentum, rules.spherical, targets)
    move(rows, partition, targets)
    status[ITERATIONS] += not spent
    return False


@kernel
def summarise(partition: Partition, spherical: bool) -> tuple[Floats, Floats, float, float]:
    """The clusters' means (k, d) and masses (k,), the SSE about the means, and the work done."""
    means, masses = np.empty(partition.steps.shape), np.empty(len(partition.sums))
    sse, _ = find_means(partition, spherical, means)
    work = 0.0
    for cluster in range(masses.size):
        masses[cluster] = partition.sums[cluster, MASS]
    for block in range(partition.work.size):
        work += partition.work[block]
    return means, masses, sse, work


@kernel
def iterate(rows: Rows, partition: Partition, rules: Rules, board: Board, passes: int) -> bool:
    """Lead up to so many passes, or with none follow the leader; say whether the run is over."""
    if not passes:
        follow(rows, partition, board)
    for _ in range(passes):
        lead_pass(rows, partition, board)
        if not board[RUNNING] or advance(rows, partition, rules):
            return True
    return False


@kernel
def polish_alone(rows: Rows, start: Floats, rules: Rules) -> tuple[Floats, Floats, float, float]:
    """A whole run and `summarise` in one call: on a small sample, calls cost as much as the run."""
    count, groups = round_up(len(rows.values), PANEL), count_groups(rows, len(start))
    bounds = aligned((1 + groups) * count).view(np.float32).reshape(1 + groups, count)
    labels = aligned(count).view(np.uint32)
    partition = new_partition(rows, start, signed(1), labels, bounds, rules.transfers)
    iterate(rows, partition, rules, new_board(), signed(2**62))
    return summarise(partition, rules.spherical)
