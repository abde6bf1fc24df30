"""The assignment step: give each row its nearest centroid, skipping what the bounds rule out.

A band is PANEL consecutive rows, one to a lane. A span is the bands that go through the steps
together, while their codes stay in cache.
"""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers, Matrix, Singles
from kmeans_core.kernels.coding import FAR, aligned
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Rows, round_up
from kmeans_core.kernels.lists import append_flagged, pad
from kmeans_core.kernels.margins import at_least, at_most, lengths_of, may_lose, row_error
from kmeans_core.kernels.nearest import choose
from kmeans_core.kernels.partition import RECOUNT, ROUND_DOWN, ROUND_UP, SIZE, Partition, tally
from kmeans_core.kernels.screening import BEST, NO_KEY, RUNNER_UP, Screen, new_screen, rank
from kmeans_core.kernels.vectors import (
    AHEAD,
    PANEL,
    filled,
    flag_bits,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    prefetch,
    store,
    where,
)

_SPAN_BYTES = 400_000


class Scratch(NamedTuple):
    """Room for one span. Its arrays have PANEL entries to spare."""

    bands: Indices  # (span,): the first rows of the bands that hold a doubtful row
    reach: Singles  # (span,): how far off a centroid could take a row of those bands; -1 if none
    listed: Indices  # (groups, span): the rows to score against each group
    counts: Indices  # (groups,)
    keys: Integers  # (groups, 2, span): each row's two smallest in each group, or NO_KEY
    winners: Indices  # (span,)
    unsure: Indices  # (span,): rows whose scores are too close to call
    verdicts: Integers  # (span,): their exact winners
    movers: Indices  # (span,): rows whose label may change
    stretch: Singles  # (k,): how far beyond a row's own centroid a transfer can reach


@routine
def _loosen(partition: Partition, scratch: Scratch, start: int, stop: int) -> int:
    """Widen the bounds by the centroids' moves; list and count the bands with a doubtful row."""
    k, groups, bands = partition.centroids.ranks.size, scratch.counts.size, 0
    lower, drift = partition.lower, partition.drift
    for row in range(start, stop, PANEL):
        reach = (
            load(partition.upper, row, PANEL) + gather(drift, partition.labels, row)
        ) * ROUND_UP
        store(partition.upper, row, reach)
        if partition.rivals.size:
            reach = reach * gather(scratch.stretch, partition.labels, row)
            store(partition.rivals, row, load(partition.labels, row, PANEL))
        lowest = filled(FAR, PANEL)
        for group in range(groups):
            offset = row * groups + group * PANEL
            bounds = (load(lower, offset, PANEL) - drift[np.uint32(k + group)]) * ROUND_DOWN
            store(lower, offset, bounds)
            lowest = minimum(lowest, bounds)
        doubtful = (lowest <= reach) & (lane_numbers() < stop - row)
        scratch.bands[np.uint32(bands)] = row
        store(scratch.reach, bands * PANEL, where(doubtful, reach, -1))
        bands += flag_bits(doubtful) != 0
    return bands


@routine
def _list_doubtful(
    rows: Rows, partition: Partition, scratch: Scratch, start: int, bands: int
) -> None:
    """List each doubtful row under its own group, and under each that its bounds leave in reach."""
    groups, size = scratch.counts.size, partition.group_panels * PANEL
    for band in range(bands):
        prefetch(rows.codes.scales, scratch.bands[band])
        prefetch(rows.codes.norms, scratch.bands[band])
    for group in range(groups):
        listed, keys, count = scratch.listed[group], scratch.keys[group], 0
        for band in range(bands):
            row, reach = signed(scratch.bands[band]), load(scratch.reach, band * PANEL, PANEL)
            labels = load(partition.labels, row, PANEL)
            home = (labels >= group * size) & (labels < (group + 1) * size)
            near = load(partition.lower, row * groups + group * PANEL, PANEL) <= reach
            count = append_flagged(listed, count, (reach >= 0) & (home | near), row)
            store(keys[0], row - start, filled(NO_KEY, PANEL))
            store(keys[1], row - start, filled(NO_KEY, PANEL))
        scratch.counts[group] = count


@inline
def _fetch(matrix: Matrix | Integers, listed: Indices, start: int, stop: int) -> None:
    """Start reading the rows `listed[start:stop]`, where the processor would not foresee them."""
    columns, listed = matrix.shape[1], listed[start:stop]
    if listed.size and (signed(listed[-1] - listed[0]) - listed.size) * columns >= 4 * listed.size:
        for row in listed:
            prefetch(matrix, row * columns + columns - 1)
        for column in range(0, min(columns, 128), 16):
            for row in listed:
                prefetch(matrix, row * columns + column)


@routine
def _score_groups(
    rows: Rows, partition: Partition, scratch: Scratch, screen: Screen, start: int
) -> int:
    """Find the listed rows' two smallest keys in each group; return about the cycles spent."""
    centroids, cycles = partition.centroids, 0
    for group in range(scratch.counts.size):
        first = group * partition.group_panels
        last = min(first + partition.group_panels, len(centroids.panels))
        listed = scratch.listed[group][: pad(scratch.listed[group], scratch.counts[group])]
        best, runner_up = scratch.keys[group, 0], scratch.keys[group, 1]
        for at in range(0, listed.size, PANEL):
            _fetch(rows.codes.pairs, listed, at + PANEL * (at > 0), at + 2 * PANEL)
            batch = listed[at : at + PANEL]
            rank(rows.codes, batch, centroids, first, last, screen)
            for slot in range(batch.size):
                place = np.uint32(batch[slot] - start)
                best[place], runner_up[place] = (
                    screen.keys[BEST, slot],
                    screen.keys[RUNNER_UP, slot],
                )
        cycles += listed.size * (12 + (last - first) * (3 + rows.values.shape[1] // 3))
    return cycles


@routine
def _decide(
    rows: Rows, partition: Partition, scratch: Scratch, screen: Screen, start: int, bands: int
) -> tuple[int, int]:
    """Turn the keys into winners and new bounds; return the counts of `unsure` and `movers`."""
    groups, keys, recount = scratch.counts.size, scratch.keys, partition.status[RECOUNT] != 0
    unsure_count = mover_count = 0
    for band in range(bands):
        row = signed(scratch.bands[band])
        place, lengths = row - start, lengths_of(load(rows.codes.scales, row, PANEL))
        best = runner_up = filled(NO_KEY, PANEL)
        for group in range(groups):
            found = load(keys[group, 0], place, PANEL)
            runner_up = minimum(runner_up, load(keys[group, 1], place, PANEL))
            best, runner_up = minimum(best, found), minimum(runner_up, maximum(best, found))
        scored, error = best < NO_KEY, row_error(lengths, screen)
        near, far = at_most(best, lengths, screen), at_least(runner_up, lengths, screen)
        unsure = scored & may_lose(near, far, lengths, screen)
        store(partition.upper, row, where(scored, near + error, load(partition.upper, row, PANEL)))
        for group in range(groups):
            found, offset = load(keys[group, 0], place, PANEL), row * groups + group * PANEL
            # Only a sure winner is left out of its group's bound.
            rival = where((found > best) | unsure, found, load(keys[group, 1], place, PANEL))
            bounds = at_least(rival, lengths, screen) - error
            kept = load(partition.lower, offset, PANEL)
            store(partition.lower, offset, where(found < NO_KEY, bounds, kept))

        winners = best & screen.mask
        store(scratch.winners, place, winners)
        moves = unsure | (scored & ((winners ^ load(partition.labels, row, PANEL)) > 0))
        unsure_count = append_flagged(scratch.unsure, unsure_count, unsure, row)
        mover_count = append_flagged(scratch.movers, mover_count, scored if recount else moves, row)
        if partition.rivals.size:
            rivals = where(
                far < near * gather(scratch.stretch, partition.labels, row),
                runner_up & screen.mask,
                winners,
            )
            store(partition.rivals, row, where(scored, rivals, load(partition.rivals, row, PANEL)))
    return unsure_count, mover_count


@routine
def _settle(
    rows: Rows, partition: Partition, scratch: Scratch, screen: Screen, start: int, count: int
) -> None:
    listed = scratch.unsure[: pad(scratch.unsure, count)]
    _fetch(rows.values, listed, 0, count)
    choose(rows, listed, partition.centroids, screen, scratch.verdicts)
    for index in range(count):
        row, winner = listed[index], scratch.verdicts[index]
        if partition.rivals.size and winner != scratch.winners[row - start]:
            partition.rivals[row] = scratch.winners[row - start]
        scratch.winners[row - start] = winner


@routine
def _relabel(
    rows: Rows, partition: Partition, scratch: Scratch, start: int, count: int, changes: Floats
) -> None:
    positions, recount = partition.centroids.positions, partition.status[RECOUNT] != 0
    movers = scratch.movers[:count]
    for at in range(0, count, PANEL):
        _fetch(rows.values, movers, at + PANEL * (at > 0), at + 2 * PANEL)
        for row in movers[at : at + PANEL]:
            winner, label = scratch.winners[np.uint32(row - start)], partition.labels[row]
            if recount or winner != label:
                if recount:
                    prefetch(rows.values, row * positions.shape[1] + AHEAD)
                else:
                    tally(rows, signed(row), positions, signed(label), changes, -1.0)
                tally(rows, signed(row), positions, signed(winner), changes, 1.0)
                partition.labels[row] = winner


@kernel
def assign(rows: Rows, partition: Partition, block: int, start: int, stop: int) -> None:
    """Label the rows from `start`, a multiple of PANEL, up to `stop`; update the block's sums."""
    (k, columns), groups = partition.centroids.positions.shape, partition.lower.shape[1]
    span = max(256, min(_SPAN_BYTES // (2 * columns + 12 * groups), 2048))
    span = round_up(min(span, stop - start), PANEL)
    scratch = Scratch(
        np.empty(span + PANEL, np.uint32),
        aligned(span).view(np.float32),
        np.empty((groups, span + PANEL), np.uint32),
        np.empty(groups, np.uint32),
        aligned(groups * 2 * (span + PANEL)).reshape(groups, 2, span + PANEL),
        np.empty(span + PANEL, np.uint32),
        np.empty(span + PANEL, np.uint32),
        np.empty(span + PANEL, np.int32),
        np.empty(span + PANEL, np.uint32),
        np.empty(k if partition.rivals.size else 0, np.float32),
    )
    for cluster in range(scratch.stretch.size):
        scratch.stretch[cluster] = 1 + 1 / max(partition.sums[cluster, SIZE] - 1, 1)
    screen, cycles = new_screen(partition.centroids), (stop - start) * (2 + groups // 4)
    for first in range(start, stop, max(span, 1)):
        last = min(first + span, stop)
        if partition.status[RECOUNT]:
            _forget(partition, first, last)
        bands = _loosen(partition, scratch, first, last)
        _list_doubtful(rows, partition, scratch, first, bands)
        cycles += _score_groups(rows, partition, scratch, screen, first)
        unsure, movers = _decide(rows, partition, scratch, screen, first, bands)
        _settle(rows, partition, scratch, screen, first, unsure)
        _relabel(rows, partition, scratch, first, movers, partition.changes[block])
        cycles += bands * (60 + 25 * groups) + (movers + 4 * unsure) * (15 + columns)
    partition.work[block] += cycles


@routine
def _forget(partition: Partition, start: int, stop: int) -> None:
    """Make every row doubtful in every group."""
    partition.labels[start : round_up(stop, PANEL)] = 0
    partition.upper[start : round_up(stop, PANEL)] = FAR
    groups = partition.lower.shape[1]
    for offset in range(start * groups, round_up(stop, PANEL) * groups, PANEL):
        store(partition.lower, offset, filled(np.float32(0), PANEL))
