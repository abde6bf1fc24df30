"""Thresholds: the value that a given share of the rows exceeds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.arrays import Floats

# Every share of two significant digits from 1e-7 up, so that the usual ones need no interpolation.
_SHARES = np.concatenate([[0.0], *(np.arange(10, 100) / 10**power for power in range(2, 9)), [1.0]])
_ROUNDING = 1 - 1e-12  # 0.07 x 100 rows is 7 rows, not a hair more


def exceeded_by(shares: ArrayLike, values: Floats, weights: Floats) -> Floats:
    """For each share, the one of `values` (n,) with that share of the rows above it.

    Shares round up to whole rows. A row of no weight does not count; `weights` may be empty.
    """
    wanted = np.asarray(shares) * _ROUNDING
    if weights.size:
        order = np.flatnonzero(weights)
        order = order[np.argsort(-values[order])]
        falling, running = values[order], np.cumsum(weights[order])
        above = np.searchsorted(running, wanted * running[-1] + weights[order].min())
    else:
        falling, above = np.sort(values)[::-1], np.ceil(wanted * len(values)).astype(np.intp)
    found: Floats = falling[np.minimum(above, len(falling) - 1)]
    return found


@dataclass(frozen=True, eq=False)
class Tail:
    """The training scores, in a size that does not grow with the rows."""

    shares: Floats  # rising, from 0 to 1
    thresholds: Floats

    @classmethod
    def of(cls, scores: Floats, weights: Floats, contamination: float) -> "Tail":
        shares = np.union1d(_SHARES, contamination)
        return cls(shares, exceeded_by(shares, scores, weights))

    def threshold(self, contamination: float) -> float:
        return float(np.interp(contamination, self.shares, self.thresholds))
