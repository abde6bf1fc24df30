"""Lloyd's iteration, on as many threads as the rows deserve."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.geometry import aligned_empty, padded_count, pass_cycles, row_cycles
from kmeans_core.kernels.assignment import assign
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.iteration import Rules, advance, iterate, polish_alone, summarise
from kmeans_core.kernels.partition import Partition, count_groups, new_partition
from kmeans_core.kernels.relay import RUNNING, new_board
from kmeans_core.threads import SLICE_CYCLES, Team, count_blocks

MOMENTUM = 0.75  # the share of its last step that a centroid carries on; it halves long runs
_ROWS_PER_SUM = 12  # each block has its own k sums; this keeps them far smaller than the rows


@dataclass(frozen=True, eq=False)
class Solution:
    means: Floats  # (k, d)
    masses: Floats  # (k,)
    sse: float
    cycles: float  # what it cost to find
    afresh: bool = False  # whether it owes nothing to other solutions


def lloyd_blocks(rows: Rows, k: int) -> int:
    blocks = count_blocks(pass_cycles(rows, k))
    while blocks > 2 and blocks * k * _ROWS_PER_SUM > len(rows.values):
        blocks //= 2
    return blocks


def assign_all(rows: Rows, partition: Partition, team: Team) -> None:
    count, columns = rows.values.shape
    cycles = row_cycles(columns, len(partition.sums))
    team.over_blocks(partial(assign, rows, partition), count, cycles, len(partition.changes))


def _new_partition(rows: Rows, start: Floats, blocks: int, transfers: bool) -> Partition:
    bounds = aligned_empty(1 + count_groups(rows, len(start)), padded_count(rows), np.float32)
    labels = aligned_empty(1, padded_count(rows), np.uint32)[0]
    return new_partition(rows, start, blocks, labels, bounds, transfers)


def run(rows: Rows, start: Floats, rules: Rules, team: Team) -> Partition:
    """Iterate from the centroids `start` (k, d) until `rules` say stop."""
    blocks = lloyd_blocks(rows, len(start))
    partition = _new_partition(rows, start, blocks, rules.transfers)
    passes = SLICE_CYCLES // pass_cycles(rows, len(start))
    while not _go_on(rows, partition, rules, team, passes):
        team.check_in()
    return partition


def _go_on(rows: Rows, partition: Partition, rules: Rules, team: Team, passes: int) -> bool:
    """Make up to so many passes; say whether the run is over."""
    if passes < 2:  # So long a pass must be stoppable part-way, and Python costs it nothing.
        assign_all(rows, partition, team)
        return advance(rows, partition, rules)
    board = new_board()

    def take_part(leading: int) -> bool:
        try:
            return iterate(rows, partition, rules, board, leading)
        finally:
            board[RUNNING] = False

    followers = min(team.size, len(partition.changes)) - 1
    return team.map(take_part, [passes, *[0] * followers])[0]


def polish(rows: Rows, start: Floats, rules: Rules, team: Team) -> Solution:
    """Like `run`, for callers that need no labels."""
    if lloyd_blocks(rows, len(start)) == 1:
        return Solution(*polish_alone(rows, start, rules))
    return Solution(*summarise(run(rows, start, rules, team), rules.spherical))
