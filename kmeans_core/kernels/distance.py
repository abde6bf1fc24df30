"""Rows as the kernels see them, and exact squared distances in float64."""

from typing import NamedTuple

from kmeans_core.arrays import Floats, Integers, Matrix, Singles
from kmeans_core.kernels.compiler import inline
from kmeans_core.kernels.vectors import (
    CHUNK,
    Lanes,
    filled,
    load,
    load_first,
    multiply_add,
    total,
    widen,
)


class Codes(NamedTuple):
    """Points in the frame, each rounded to 16-bit integers times a scale of its own."""

    pairs: Integers  # (m, d / 2 rounded up): two columns to an entry
    scales: Singles  # (m rounded up to PANEL,)
    norms: Singles  # like `scales`: the squared length of the rounded point


class Rows(NamedTuple):
    """The frame is the values less `origin`, times `unit`: it keeps float32 from overflowing."""

    values: Matrix  # (n, d), read-only
    weights: Floats  # (n,), or (0,) when every row weighs 1
    origin: Floats  # (d,)
    unit: float
    codes: Codes  # empty if the rows are to be read only once


@inline
def round_up(count: int, step: int) -> int:
    return (count + step - 1) // step * step


@inline
def weight_of(rows: Rows, row: int) -> float:
    return float(rows.weights[row]) if rows.weights.size else 1.0


@inline
def chunk(matrix: Matrix, row: int, column: int) -> Lanes:
    """CHUNK columns of a row as float64, with zeros past its end."""
    columns = matrix.shape[-1]
    if column + CHUNK <= columns:
        return widen(load(matrix, row * columns + column, CHUNK))
    return widen(load_first(matrix, row * columns + column, columns - column))


@inline
def squared_distance(left: Matrix, left_row: int, right: Floats, right_row: int) -> float:
    """The definition of distance, which every label agrees with."""
    squares = filled(0.0, CHUNK)
    for column in range(0, left.shape[1], CHUNK):
        gap = chunk(left, left_row, column) - chunk(right, right_row, column)
        squares = multiply_add(gap, gap, squares)
    return float(total(squares))
