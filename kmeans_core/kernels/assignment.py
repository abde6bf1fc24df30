"""The assignment step: give each row its nearest centroid, skipping what the bounds rule out."""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers, Singles
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import (
    FAR,
    ROUND_DOWN,
    ROUND_UP,
    UNDERFLOW,
    Rows,
    Tile,
    new_tile,
    screen,
    squared_distance,
    stage,
    weight_of,
)
from kmeans_core.kernels.nearest import (
    NO_KEY,
    ceiling_of,
    floor_of,
    index_mask,
    settle,
    two_smallest,
)
from kmeans_core.kernels.partition import MASS, RECOUNT, Partition, tally
from kmeans_core.kernels.vectors import PANEL, prefetch

SPAN = 2048  # rows whose bounds are checked together


class Scratch(NamedTuple):
    doubtful: Indices  # (SPAN + 1,): rows whose label the bounds do not prove
    lowest: Singles  # (SPAN,): the least of a row's lower bounds
    reach: Singles  # (batch,): groups with a lower bound beyond this are skipped
    homes: Indices  # (batch,): the group of the row's own centroid
    keys: Integers  # (batch, 3): the best key, the next in its group, and the next of all
    screened: Indices  # (groups, batch): whether the slot was scored against the group


@inline
def _reach(rows: Rows, partition: Partition, row: int) -> np.float32:
    """How far off a centroid could still take the row. A transfer reaches beyond its own."""
    upper: np.float32 = partition.upper[np.uint32(row)]
    if not partition.rivals.size:
        return upper
    mass, weight = partition.sums[partition.labels[np.uint32(row)], MASS], weight_of(rows, row)
    return upper * np.float32(1 + weight / max(mass - weight, weight, 1e-300))


@routine
def _loosen(partition: Partition, scratch: Scratch, start: int, stop: int) -> None:
    """Widen the bounds by how far the centroids moved."""
    k, lowest = partition.centroids.ranks.size, scratch.lowest
    labels, upper = partition.labels[start:stop], partition.upper[start:stop]
    for index in range(stop - start):
        upper[index] = (upper[index] + partition.drift[labels[index]]) * ROUND_UP
    for index in range(stop - start):
        lowest[index] = FAR
    for group in range(len(partition.lower)):
        lower, drift = partition.lower[group][start:stop], partition.drift[k + group]
        for index in range(stop - start):
            bound = (lower[index] - drift) * ROUND_DOWN
            lower[index] = bound
            lowest[index] = bound if bound < lowest[index] else lowest[index]


@routine
def _list_doubtful(
    rows: Rows, partition: Partition, scratch: Scratch, start: int, stop: int
) -> int:
    count = 0
    for index in range(stop - start):
        scratch.doubtful[np.uint32(count)] = start + index
        count += int(scratch.lowest[index] <= _reach(rows, partition, start + index))
    for index in range(count):
        prefetch(rows.values, scratch.doubtful[index] * rows.values.shape[1])
    for index in range(stop - start if partition.rivals.size else 0):
        partition.rivals[start + index] = partition.labels[start + index]
    return count


@routine
def _fill_tile(
    rows: Rows, partition: Partition, scratch: Scratch, tile: Tile, start: int, at: int, end: int
) -> tuple[int, int]:
    """Take rows from `doubtful[at:end]`; return how many slots they fill, and the new `at`."""
    count, positions = 0, partition.centroids.positions
    group_size = np.uint32(partition.group_panels * PANEL)
    # One exact distance often clears the doubt, but costs as much as screening a panel.
    tighten = len(positions) > PANEL
    while at < end and count < tile.rows.size:
        row, slot = scratch.doubtful[np.uint32(at)], np.uint32(count)
        tile.rows[slot] = row
        at += 1
        if tighten:
            label = partition.labels[row]
            exact = squared_distance(rows.values, signed(row), positions, signed(label))
            square = np.float32(exact * rows.unit * rows.unit) + UNDERFLOW
            partition.upper[row] = np.sqrt(square) * ROUND_UP
            scratch.reach[slot] = _reach(rows, partition, signed(row))
            scratch.homes[slot] = label // group_size
            count += int(scratch.lowest[np.uint32(row - start)] <= scratch.reach[slot])
        else:
            count += 1
    return count, at


@routine
def _screen_groups(
    partition: Partition, scratch: Scratch, tile: Tile, count: int, every_group: bool
) -> int:
    """Score each slot against the groups in reach and its own; return the panels scored."""
    centroids, keys, scored = partition.centroids, scratch.keys, 0
    mask = index_mask(centroids)
    for slot in range(count):
        keys[slot, 0] = keys[slot, 2] = NO_KEY
    for group in range(len(partition.lower)):
        first, lower, listed = group * partition.group_panels, partition.lower[group], count
        last = min(first + partition.group_panels, len(centroids.panels))
        if not every_group:
            listed = 0
            for slot in range(count):
                needed = lower[tile.rows[slot]] <= scratch.reach[slot]
                needed |= scratch.homes[slot] == group
                scratch.screened[group, slot] = needed
                tile.listed[np.uint32(listed)] = slot
                listed += needed
        screen(centroids, first, last, tile, listed)
        for index in range(listed):
            slot = tile.listed[index]
            key, runner_up = two_smallest(tile, signed(slot), first, last, mask)
            lower[tile.rows[slot]] = np.sqrt(floor_of(key, mask)) * ROUND_DOWN
            best = keys[slot, 0]
            keys[slot, 2] = min(keys[slot, 2], runner_up, max(best, key))
            keys[slot, 1] = runner_up if key < best else keys[slot, 1]
            keys[slot, 0] = min(best, key)
        scored += listed * (last - first)
    return scored


@routine
def _settle_row(
    rows: Rows,
    partition: Partition,
    scratch: Scratch,
    tile: Tile,
    slot: int,
    ceiling: np.float32,
    every_group: bool,
) -> int:
    """Decide a near-tie exactly, and set the row's bounds from the exact distances."""
    size, lanes = partition.group_panels * PANEL, tile.scores.shape[1]
    for group in range(0 if every_group else len(partition.lower)):
        if not scratch.screened[group, slot]:
            tile.scores[slot][group * size : min((group + 1) * size, lanes)] = FAR
    winner, exact = settle(rows, partition.centroids, tile, slot, ceiling)
    row, mask = tile.rows[slot], index_mask(partition.centroids)
    partition.upper[row] = np.sqrt(exact * rows.unit * rows.unit + UNDERFLOW) * ROUND_UP
    tile.scores[slot, winner] = FAR
    for group in range(len(partition.lower)):
        if every_group or scratch.screened[group, slot]:
            first, last = group * size // PANEL, min((group + 1) * size, lanes) // PANEL
            key, _ = two_smallest(tile, slot, first, last, mask)
            partition.lower[group, row] = np.sqrt(floor_of(key, mask)) * ROUND_DOWN
    return winner


@routine
def _choose(
    rows: Rows, partition: Partition, scratch: Scratch, tile: Tile, count: int, every_group: bool
) -> None:
    """Turn each slot's keys into bounds, and leave its nearest centroid in `keys[slot, 0]`."""
    centroids, keys = partition.centroids, scratch.keys
    mask, group_size = index_mask(centroids), np.uint32(partition.group_panels * PANEL)
    for slot in range(count):
        row, key, runner_up = tile.rows[slot], keys[slot, 0], keys[slot, 2]
        ceiling, winner = ceiling_of(key, mask, centroids, tile, slot), key & mask
        if floor_of(runner_up, mask) > ceiling:
            group = np.uint32(winner) // group_size if len(partition.lower) > 1 else np.uint32(0)
            partition.upper[row] = np.sqrt(ceiling) * ROUND_UP
            partition.lower[group, row] = np.sqrt(floor_of(keys[slot, 1], mask)) * ROUND_DOWN
        else:
            winner = _settle_row(rows, partition, scratch, tile, slot, ceiling, every_group)
        keys[slot, 0] = winner
        if partition.rivals.size:
            rival = runner_up & mask if winner == key & mask else key & mask
            in_reach = floor_of(runner_up, mask) < FAR / 2 and rival < centroids.ranks.size
            partition.rivals[row] = rival if in_reach else winner


@routine
def _relabel(
    rows: Rows, partition: Partition, winners: Integers, tile: Tile, count: int, changes: Floats
) -> None:
    positions, recount = partition.centroids.positions, partition.status[RECOUNT]
    for slot in range(count):
        row, winner = tile.rows[slot], signed(winners[slot, 0])
        label = signed(partition.labels[row])
        if recount or winner != label:
            if not recount:
                tally(rows, signed(row), positions, label, changes, -1.0)
            tally(rows, signed(row), positions, winner, changes, 1.0)
            partition.labels[row] = winner


@kernel
def assign(rows: Rows, partition: Partition, block: int, start: int, stop: int) -> None:
    """Label the rows from `start` up to `stop`, and add what changes to the block's sums."""
    tile, groups = new_tile(partition.centroids), len(partition.lower)
    batch, columns = tile.rows.size, rows.values.shape[1]
    scratch = Scratch(
        np.empty(SPAN + 1, np.uint32),
        np.empty(SPAN, np.float32),
        np.empty(batch, np.float32),
        np.empty(batch, np.uint32),
        np.empty((batch, 3), np.int32),
        np.empty((groups, batch), np.uint32),
    )
    recount = partition.status[RECOUNT] != 0
    every_group = recount or groups == 1
    work = (stop - start) * (3 + groups // 2)
    for first in range(start, stop, SPAN):
        last = min(first + SPAN, stop)
        at, end = signed(0), last - first
        if not recount:
            _loosen(partition, scratch, first, last)
            end = _list_doubtful(rows, partition, scratch, first, last)
        work += end * (10 + columns)
        while at < end:
            if recount:
                count = min(batch, end - at)
                for slot in range(count):
                    tile.rows[slot] = first + at + slot
                at += count
            else:
                count, at = _fill_tile(rows, partition, scratch, tile, first, at, end)
            stage(rows, tile, count)
            scored = _screen_groups(partition, scratch, tile, count, every_group)
            _choose(rows, partition, scratch, tile, count, every_group)
            _relabel(rows, partition, scratch.keys, tile, count, partition.changes[block])
            work += scored * (columns + 6) + count * (50 + columns + 2 * groups)
    partition.work[block] += work
