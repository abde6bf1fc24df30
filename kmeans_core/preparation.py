"""What is done to rows before distances are taken: the same for training rows and new ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.errors import InputError
from kmeans_core.options import Options
from kmeans_core.threads import Team
from kmeans_core.validation import (
    LARGEST_VALUE,
    as_matrix,
    magnitude,
    read_only,
    refuse_bad_cells,
    row_blocks,
)

# A deviation below this share of the mean is rounding noise, which scaling must not blow up.
_NOISE = 4 * np.finfo(np.float64).eps


@dataclass(frozen=True)
class Preparation:
    """Fill gaps, then standardise, then normalise. Each array is (d,), or None to skip the step."""

    fill: Floats | None = None
    centre: Floats | None = None
    spread: Floats | None = None
    normalise: bool = False

    @classmethod
    def learn(cls, values: Matrix, weights: Floats, options: Options) -> "Preparation":
        fills, scales = options.missing == "mean", options.scale == "standard"
        normalise = options.metric == "cosine"
        if not (fills or scales):
            return cls(normalise=normalise)
        mean = _column_means(values, weights)
        centre = spread = None
        if scales:
            centre, spread = mean.copy(), _column_deviations(values, weights, mean)
            spread[spread <= _NOISE * np.abs(mean)] = 1.0
            centre[list(options.unscaled)], spread[list(options.unscaled)] = 0.0, 1.0
        return cls(mean if fills else None, centre, spread, normalise)

    def apply(self, rows: ArrayLike) -> Matrix:
        """Checked and prepared rows (n, d). They are a view of `rows` if nothing changes."""
        return self.apply_and_measure(as_matrix(rows), Team())[0]

    def apply_and_measure(self, values: Matrix, team: Team) -> tuple[Matrix, float]:
        """The prepared rows, and the largest absolute value in them."""
        largest = magnitude(values, team)
        has_gaps = not largest <= LARGEST_VALUE
        if has_gaps:
            refuse_bad_cells(values, allow_gaps=self.fill is not None)
        if not (has_gaps or self.spread is not None or self.normalise):
            return values, largest
        prepared = np.empty_like(values)
        with np.errstate(over="ignore"):
            for block in row_blocks(values):
                prepared[block] = self._transform(values[block], block.start, has_gaps)
        prepared = read_only(prepared)
        if not (largest := magnitude(prepared, team)) <= LARGEST_VALUE:
            refuse_bad_cells(prepared, allow_gaps=False, option="scale")
        return prepared, largest

    def restore(self, points: Floats) -> Floats:
        """Prepared points (m, d) in the input's units."""
        if self.spread is None or self.centre is None:
            return points.copy()
        return points * self.spread + self.centre

    def _transform(self, block: Matrix, first_row: int, has_gaps: bool) -> Floats:
        rows = block.astype(np.float64)
        if has_gaps and self.fill is not None:
            np.copyto(rows, self.fill, where=np.isnan(rows))
        if self.spread is not None and self.centre is not None:
            rows -= self.centre
            rows /= self.spread
        if self.normalise:
            self._normalise(rows, first_row)
        return rows

    def _normalise(self, rows: Floats, first_row: int) -> None:
        squares = np.einsum("ij,ij->i", rows, rows)
        extreme = np.flatnonzero((squares < 1e-200) | (squares > 1e250))
        if extreme.size:
            largest = np.abs(rows[extreme]).max(axis=1)
            if not largest.all():
                zero = "all zeros" if self.spread is None else "all zeros once scaled"
                detail = f"the row is {zero}, so it has no direction for metric=cosine"
                raise InputError(detail, row=first_row + int(extreme[largest.argmin()]))
            rows[extreme] /= largest[:, None]
            squares[extreme] = np.square(rows[extreme]).sum(axis=1)
        rows /= np.sqrt(squares)[:, None]


def _average(
    values: Matrix, weights: Floats, term: Callable[[Matrix], Floats], *, skip_gaps: bool
) -> Floats:
    """The weighted mean of `term` in each column. A gap is skipped, or else counts as zero."""
    sums, masses = np.zeros((2, values.shape[1]))
    for block in row_blocks(values):
        terms = term(values[block])
        block_weights = weights[block] if weights.size else np.ones(len(terms))
        gaps = np.isnan(terms)
        if gaps.any():
            terms[gaps] = 0.0
        sums += np.einsum("i,ij->j", block_weights, terms)
        if skip_gaps and gaps.any():
            masses += np.einsum("i,ij->j", block_weights, ~gaps)
        else:
            masses += block_weights.sum()
    if not masses.all():
        raise InputError(
            "the column has no value to fill its gaps with", column=int(masses.argmin())
        )
    mean: Floats = sums / masses
    return mean


def _column_means(values: Matrix, weights: Floats) -> Floats:
    # Summing offsets from a value of the column makes a constant column's mean exact.
    anchor = np.nan_to_num(values[int(weights.argmax()) if weights.size else 0].astype(np.float64))
    mean: Floats = anchor + _average(values, weights, lambda rows: rows - anchor, skip_gaps=True)
    return mean


def _column_deviations(values: Matrix, weights: Floats, mean: Floats) -> Floats:
    return np.sqrt(_average(values, weights, lambda rows: np.square(rows - mean), skip_gaps=False))
