"""Checks on the arrays that callers pass."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.errors import InputError
from kmeans_core.kernels.sampling import largest_magnitude
from kmeans_core.threads import Team

# Within these, no weighted sum of squares overflows, and the largest square does not vanish.
LARGEST_VALUE = 1e100
SMALLEST_SCALE = 1e-100
LARGEST_WEIGHT = 1e50
SMALLEST_WEIGHT = 1e-50
BLOCK_CELLS = 1 << 16


def row_blocks(values: Matrix) -> Iterator[slice]:
    """Runs of rows small enough that NumPy's temporary arrays stay in cache."""
    step = max(1, BLOCK_CELLS // values.shape[1])
    return (slice(start, start + step) for start in range(0, len(values), step))


def read_only(values: Matrix) -> Matrix:
    """A read-only view: kernels are compiled for these alone, as each kind of array costs time."""
    view = values.view()
    view.flags.writeable = False
    return view


def _as_numbers(data: ArrayLike, option: str | None) -> NDArray[Any]:
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError("the rows differ in length", option=option) from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected numbers, not values of type {array.dtype}", option=option)
    return array


def as_matrix(data: ArrayLike, option: str | None = None) -> Matrix:
    """`data` as a read-only (n, d) matrix, copied only if it must be. A flat list is one column."""
    array = _as_numbers(data, option)
    if array.ndim not in (1, 2) or not array.size:
        detail = f"expected at least one row and one column, not the shape {array.shape}"
        raise InputError(detail, option=option)
    dtype = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    values: Matrix = np.ascontiguousarray(array, dtype)
    return read_only(values.reshape(len(array), -1))


def magnitude(values: Matrix, team: Team) -> float:
    """The largest absolute value, or NaN if one is not finite."""
    flat, found = values.reshape(-1), list[float]()
    team.over_rows(lambda *part: found.append(largest_magnitude(flat, *part)), flat.size, 0.5)
    return max(found) if not math.isnan(sum(found)) else math.nan


def refuse_bad_cells(values: Matrix, *, allow_gaps: bool, option: str | None = None) -> None:
    for block in row_blocks(values):
        bad = np.abs(values[block]) > np.float64(LARGEST_VALUE)
        if not allow_gaps:
            bad |= np.isnan(values[block])
        if bad.any():
            row, column = (int(index) for index in np.argwhere(bad)[0])
            value = values[block][row, column]
            detail = f"{value} is outside the range of ±{LARGEST_VALUE}"
            if np.isnan(value):
                detail = "the value is missing (NaN)" + (
                    "" if option else "; missing=mean fills it"
                )
            raise InputError(detail, option=option, row=block.start + row, column=column)


def as_weights(weights: ArrayLike | None, rows: int) -> Floats:
    """Checked weights (n,), or an empty array for none."""
    if weights is None:
        return np.empty(0)
    array = _as_numbers(weights, "weights").astype(np.float64)
    if array.shape != (rows,):
        detail = f"{rows} rows need a flat list of {rows} weights, not the shape {array.shape}"
        raise InputError(detail, option="weights")
    good = (array == 0) | ((array >= SMALLEST_WEIGHT) & (array <= LARGEST_WEIGHT))
    if not good.all():
        row = int(good.argmin())
        detail = f"a weight is 0 or from {SMALLEST_WEIGHT} to {LARGEST_WEIGHT}, not {array[row]}"
        raise InputError(
            "weights cannot be negative" if array[row] < 0 else detail, option="weights", row=row
        )
    if not array.any():
        raise InputError("the weights are all zero", option="weights")
    return array
