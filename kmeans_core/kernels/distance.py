"""Squared distances: exact ones in float64, and fast float32 lower bounds that screen them.

Screening works in a frame: rows less `origin`, times `unit`. That keeps float32 clear of overflow
and of most cancellation. What error is left is bounded, and near-ties are settled exactly.
"""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats, Indices, Integers, Matrix, Singles
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.vectors import (
    CHUNK,
    PANEL,
    filled,
    load,
    load_first,
    multiply_add,
    narrow,
    store,
    total,
    widen,
)

STRIP = 6  # rows screened at once: 6 x 16 sums fill twelve of AVX2's sixteen registers
FAR = np.float32(1e37)  # beyond any squared distance in the frame
UNDERFLOW = np.float32(1e-30)  # more than float32 can lose to underflow
ROUND_UP = np.float32(1 + 2.0**-21)
ROUND_DOWN = np.float32(1 - 2.0**-21)


class Rows(NamedTuple):
    values: Matrix  # (n, d), read-only
    weights: Floats  # (n,), or (0,) when every row weighs 1
    origin: Floats  # (d,)
    unit: float


class Centroids(NamedTuple):
    positions: Floats  # (k, d)
    panels: Singles  # (panels, d, PANEL): -2 x the positions in the frame
    norms: Singles  # (panels * PANEL,): squared, less the slack; FAR past k
    ranks: Integers  # (k,): the lowest rank wins an exact tie


class Tile(NamedTuple):
    """A batch of rows and their scores, small enough to stay in cache."""

    rows: Indices  # (batch,): which row each slot holds
    values: Singles  # (batch, d rounded up to CHUNK), in the frame
    norms: Singles  # (batch,): squared, less the slack
    scores: Singles  # (batch, panels * PANEL): lower bounds of squared distances, in the frame
    listed: Indices  # (batch + STRIP,): the slots to screen


@inline
def round_up(count: int, step: int) -> int:
    return (count + step - 1) // step * step


@inline
def weight_of(rows: Rows, row: int) -> float:
    return float(rows.weights[row]) if rows.weights.size else 1.0


@inline
def slack(columns: int) -> np.float32:
    """The most that a float32 score can be off, as a share of the two squared norms' sum."""
    return np.float32((columns + 8) * 2.0**-23)


@inline
def chunk(matrix: Matrix, row: int, column: int) -> Floats:
    """CHUNK columns of a row as float64, with zeros past its end."""
    columns = matrix.shape[-1]
    if column + CHUNK <= columns:
        values: Floats = widen(load(matrix, row * columns + column, CHUNK))
    else:
        values = widen(load_first(matrix, row * columns + column, columns - column))
    return values


@inline
def squared_distance(left: Matrix, left_row: int, right: Floats, right_row: int) -> float:
    """The definition of distance, which every label agrees with."""
    squares = filled(0.0, CHUNK)
    for column in range(0, left.shape[1], CHUNK):
        gap = chunk(left, left_row, column) - chunk(right, right_row, column)
        squares = multiply_add(gap, gap, squares)
    return float(total(squares))


@routine
def pack(rows: Rows, centroids: Centroids, index: int) -> None:
    """Bring one centroid's panel lane up to date with its position."""
    columns, norm = rows.origin.size, 0.0
    panel, lane = index // PANEL, index % PANEL
    for column in range(columns):
        value = (centroids.positions[index, column] - rows.origin[column]) * rows.unit
        centroids.panels[panel, column, lane] = -2 * value
        norm += value * value
    centroids.norms[index] = norm * (1.0 - slack(columns)) - UNDERFLOW


@kernel
def new_centroids(rows: Rows, positions: Floats) -> Centroids:
    count, columns = positions.shape
    lanes = round_up(count, PANEL)
    panels = np.zeros((lanes // PANEL, columns, PANEL), np.float32)
    norms, ranks = np.empty(lanes, np.float32), np.empty(count, np.int32)
    norms[:] = FAR
    centroids = Centroids(positions, panels, norms, ranks)
    for index in range(count):
        ranks[index] = index
        pack(rows, centroids, index)
    return centroids


@kernel
def new_tile(centroids: Centroids) -> Tile:
    width, lanes = round_up(centroids.positions.shape[1], CHUNK), centroids.norms.size
    floats = 6_000 if width < 32 and lanes < 128 else 60_000  # first- or second-level cache
    batch = round_up(min(max(floats // (width + lanes), 48), 384), STRIP)
    return Tile(
        np.empty(batch, np.uint32),
        np.empty((batch, width), np.float32),
        np.empty(batch, np.float32),
        np.empty((batch, lanes), np.float32),
        np.empty(batch + STRIP, np.uint32),
    )


@routine
def stage(rows: Rows, tile: Tile, count: int) -> None:
    """Copy the tile's first `count` rows into the frame, and list them all."""
    columns, width = rows.values.shape[1], tile.values.shape[1]
    kept = np.float32(1) - slack(columns)
    for slot in range(count):
        row = signed(tile.rows[slot])
        squares = filled(np.float32(0), CHUNK)
        for column in range(0, columns, CHUNK):
            centred = chunk(rows.values, row, column) - chunk(rows.origin, 0, column)
            values = narrow(centred * rows.unit)
            store(tile.values, slot * width + column, values)
            squares = multiply_add(values, values, squares)
        tile.norms[slot] = total(squares) * kept
        tile.listed[slot] = slot


@routine
def screen(centroids: Centroids, first: int, last: int, tile: Tile, count: int) -> None:
    """Score the first `count` listed slots against the panels from `first` up to `last`."""
    columns, lanes = centroids.panels.shape[1], tile.scores.shape[1]
    listed, values, norms, scores = tile.listed, tile.values, tile.norms, tile.scores
    for spare in range(count, round_up(count, STRIP)):
        listed[spare] = listed[0]
    for start in range(0, count, STRIP):
        a, b, c = listed[start], listed[start + 1], listed[start + 2]
        d, e, f = listed[start + 3], listed[start + 4], listed[start + 5]
        for panel in range(first, last):
            base = load(centroids.norms, panel * PANEL, PANEL)
            sum_a, sum_b, sum_c = base + norms[a], base + norms[b], base + norms[c]
            sum_d, sum_e, sum_f = base + norms[d], base + norms[e], base + norms[f]
            for column in range(columns):
                across = load(centroids.panels, (panel * columns + column) * PANEL, PANEL)
                sum_a = multiply_add(across, values[a, column], sum_a)
                sum_b = multiply_add(across, values[b, column], sum_b)
                sum_c = multiply_add(across, values[c, column], sum_c)
                sum_d = multiply_add(across, values[d, column], sum_d)
                sum_e = multiply_add(across, values[e, column], sum_e)
                sum_f = multiply_add(across, values[f, column], sum_f)
            store(scores, a * lanes + panel * PANEL, sum_a)
            store(scores, b * lanes + panel * PANEL, sum_b)
            store(scores, c * lanes + panel * PANEL, sum_c)
            store(scores, d * lanes + panel * PANEL, sum_d)
            store(scores, e * lanes + panel * PANEL, sum_e)
            store(scores, f * lanes + panel * PANEL, sum_f)


@routine
def screen_run(rows: Rows, start: int, stop: int, centroids: Centroids, tile: Tile) -> int:
    """Score as many rows from `start` as the tile holds against every centroid; say how many."""
    count = min(tile.rows.size, stop - start)
    for slot in range(count):
        tile.rows[slot] = start + slot
    stage(rows, tile, count)
    screen(centroids, signed(0), centroids.panels.shape[0], tile, count)
    return count
