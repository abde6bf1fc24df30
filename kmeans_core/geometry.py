"""Rows in the kernels' frame, and their nearest centroids."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.kernels.coding import encode
from kmeans_core.kernels.distance import Codes, Rows
from kmeans_core.kernels.nearest import find_nearest
from kmeans_core.kernels.vectors import PANEL
from kmeans_core.threads import Team
from kmeans_core.validation import SMALLEST_SCALE

_FRAME_EXPONENT = 40  # the largest value in the frame is near 2 ** 40: its square fits float32
_ORIGIN_ROWS = 63
_NO_CODES = Codes(np.empty((0, 0), np.int32), np.empty(0, np.float32), np.empty(0, np.float32))


def central_point(points: Matrix) -> Floats:
    """The median (d,) of a few of `points` (m, d): an origin that far rows cannot drag away."""
    few = points[:: max(1, len(points) // _ORIGIN_ROWS)]
    origin: Floats = np.sort(few, axis=0)[len(few) // 2].astype(np.float64)
    return origin


def frame_rows(
    values: Matrix, weights: Floats, largest: float, origin: Floats | None = None
) -> Rows:
    """`largest` bounds every absolute value in the rows, and in any centroid that they meet."""
    unit = math.ldexp(1.0, _FRAME_EXPONENT - math.frexp(max(largest, SMALLEST_SCALE))[1])
    return Rows(
        values, weights, central_point(values) if origin is None else origin, unit, _NO_CODES
    )


def padded_count(rows: Rows) -> int:
    return -(-len(rows.values) // PANEL) * PANEL


def aligned_empty(count: int, length: int, dtype: DTypeLike) -> NDArray[Any]:
    """Room (count, length) for 4-byte entries, starting on a cache line.

    NumPy, unlike Numba, asks for huge pages, which make a large array far cheaper to fill.
    """
    room = np.empty(count * length + PANEL, dtype)
    skip = -room.__array_interface__["data"][0] // 4 % PANEL
    return room[skip : skip + count * length].reshape(count, length)


def with_codes(rows: Rows, team: Team) -> Rows:
    """The same rows, coded once for the many passes of a fit."""
    count, columns = rows.values.shape
    pairs = aligned_empty(count, (columns + 1) // 2, np.int32)
    coded = rows._replace(codes=Codes(pairs, *aligned_empty(2, padded_count(rows), np.float32)))
    team.over_rows(partial(encode, coded), count, 15 + columns)
    return coded


def row_cycles(columns: int, k: int) -> int:
    """About what it costs to compare one row with every centroid."""
    return 30 + columns + -(-k // PANEL) * (3 + columns // 3)


def pass_cycles(rows: Rows, k: int) -> int:
    """About what it costs to compare every row with every centroid."""
    return len(rows.values) * row_cycles(rows.origin.size, k)


def nearest(rows: Rows, centroids: Floats, team: Team) -> tuple[Integers, Floats]:
    """Each row's label (n,) and squared distance (n,). The lowest label wins a tie."""
    count, columns = rows.values.shape
    labels, squares = np.empty(count, np.int32), np.empty(count)
    task = partial(find_nearest, rows, centroids, labels, squares)
    team.over_rows(task, count, row_cycles(columns, len(centroids)))
    return labels, squares
