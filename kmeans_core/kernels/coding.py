"""Rounding rows and centroids to 16 bits, which halves both the reading and the arithmetic."""

from typing import NamedTuple

import numpy as np

from kmeans_core.arrays import Floats, Integers, Matrix, Singles
from kmeans_core.kernels.compiler import inline, kernel, routine, signed
from kmeans_core.kernels.distance import Codes, Rows, chunk, round_up
from kmeans_core.kernels.vectors import (
    AHEAD,
    CHUNK,
    PANEL,
    filled,
    load,
    maximum,
    multiply_add,
    prefetch,
    rounded,
    square_root,
    store,
    store_first,
    to_pairs,
    total,
)

CODE_LENGTH = 32760  # of every coded point: no entry overflows 16 bits, and no dot product 32
FAR = np.float32(1e37)  # beyond any squared distance in the frame
_SMALLEST_SCALE = 1e-15  # its square is a normal float32


class Centroids(NamedTuple):
    positions: Floats  # (k, d)
    codes: Codes  # the norms are FAR past k
    panels: Integers  # (panels, pairs, PANEL): the codes, with a centroid in each lane
    factors: Singles  # (panels * PANEL,): -2 x the scales
    ranks: Integers  # (k,): the lowest rank wins an exact tie


@inline
def _encode_band(rows: Rows, points: Matrix, first: int, count: int, codes: Codes) -> None:
    columns, width = points.shape[1], codes.pairs.shape[1]
    scales, norms = codes.scales[first:], codes.norms[first:]
    store(scales, 0, filled(np.float32(0), PANEL))
    for slot in range(count):
        prefetch(points, (first + slot) * columns + AHEAD)
        squares = filled(0.0, CHUNK)
        for column in range(0, columns, CHUNK):
            centred = chunk(points, first + slot, column) - chunk(rows.origin, 0, column)
            squares = multiply_add(centred, centred, squares)
        scales[slot] = total(squares) * (rows.unit * rows.unit)
    lengths = square_root(load(scales, 0, PANEL))
    store(scales, 0, maximum(lengths * (1 / CODE_LENGTH), _SMALLEST_SCALE))
    for slot in range(count):
        scale, squares = np.float64(scales[slot]), filled(0.0, CHUNK)
        factor, offset = rows.unit / scale, (first + slot) * width
        for column in range(0, columns, CHUNK):
            centred = chunk(points, first + slot, column) - chunk(rows.origin, 0, column)
            whole, pair = rounded(centred * factor), column // 2
            squares = multiply_add(whole, whole, squares)
            if column + CHUNK <= columns:
                store(codes.pairs, offset + pair, to_pairs(whole))
            else:
                store_first(codes.pairs, offset + pair, to_pairs(whole), width - pair)
        norms[slot] = total(squares) * scale * scale


@routine
def _encode(rows: Rows, points: Matrix, codes: Codes, start: int, stop: int) -> None:
    for first in range(start, stop, PANEL):
        _encode_band(rows, points, first, min(PANEL, stop - first), codes)


@kernel
def encode(rows: Rows, start: int, stop: int) -> None:
    """Fill the codes of the rows from `start`, a multiple of PANEL, up to `stop`."""
    _encode(rows, rows.values, rows.codes, start, stop)


@kernel
def aligned(count: int) -> Integers:
    """Zeros that start a cache line, so that no vector of them straddles two."""
    room = np.zeros(count + PANEL, np.int32)
    skip = -signed(room.ctypes.data) // 4 % PANEL
    return room[skip : skip + count]


@kernel
def new_codes(count: int, columns: int) -> Codes:
    lanes = round_up(count, PANEL)
    pairs = np.empty((count, (columns + 1) // 2), np.int32)
    return Codes(pairs, np.empty(lanes, np.float32), np.empty(lanes, np.float32))


@routine
def pack(rows: Rows, centroids: Centroids, panel: int) -> None:
    """Bring one panel up to date with its centroids' positions."""
    codes, first = centroids.codes, panel * PANEL
    last = min(first + PANEL, len(centroids.positions))
    _encode(rows, centroids.positions, codes, first, last)
    store(centroids.factors, first, load(codes.scales, first, PANEL) * -2)
    for index in range(first, last):
        lane, pairs = np.uint32(index - first), codes.pairs[index]
        for pair in range(pairs.size):
            centroids.panels[np.uint32(panel), pair, lane] = pairs[pair]


@kernel
def new_centroids(rows: Rows, positions: Floats) -> Centroids:
    count, columns = positions.shape
    codes = new_codes(count, columns)
    lanes, width = codes.norms.size, codes.pairs.shape[1]
    codes.norms[:] = FAR
    panels = aligned(lanes * width).reshape(lanes // PANEL, width, PANEL)
    ranks = np.empty(count, np.int32)
    centroids = Centroids(positions, codes, panels, np.empty(lanes, np.float32), ranks)
    for index in range(count):
        ranks[index] = index
    for panel in range(len(panels)):
        pack(rows, centroids, signed(panel))
    return centroids
