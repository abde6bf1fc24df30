"""A quick SSE curve on a sample, for every k at once: what the choice of k is read from."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.geometry import with_codes
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.merging import merge_down
from kmeans_core.lloyd import polish
from kmeans_core.options import Options
from kmeans_core.seeding import seed
from kmeans_core.thinning import thin
from kmeans_core.threads import Team
from kmeans_core.validation import read_only, row_blocks

LOOK_AHEAD = 3  # a bend is held against this many later drops, so one small drop cannot fake it
_SPARE_SEEDS = 1.25  # with centroids to spare, every group gets one
_FEW_POINTS = 10  # this few distinct rows are groups in their own right, not a rounded measurement


@dataclass(frozen=True, eq=False)
class Survey:
    rows: Rows  # a sample, with positive weights
    centroids: dict[int, Floats]  # (k, d) for each k from 1 to `top`
    sharpness: dict[int, float]  # of the curve's bend, at each k where it can be judged

    @property
    def top(self) -> int:
        return len(self.centroids)

    def bends(self, k_min: int, k_max: float) -> list[int]:
        """The k within the bounds, sharpest bend first."""
        within = (k for k in self.sharpness if k_min <= k <= k_max)
        return sorted(within, key=lambda k: -self.sharpness[k])

    @classmethod
    def of(cls, sample: Rows, top: int, options: Options, team: Team) -> "Survey":
        """Fit too many clusters; then merge the cheapest pair and settle, all the way down to 1."""
        random = np.random.default_rng(options.seed)
        rows = _unround(thin(sample, len(sample.values), options.seed), random, team)
        rules = options.rules()._replace(max_iter=20, tol=2e-3, momentum=0.5)
        seeds = seed(rows, min(int(_SPARE_SEEDS * top), len(rows.values)), random, team)
        solution = polish(rows, seeds, rules, team)
        centroids, errors = {}, []
        for k in range(min(top, int(np.count_nonzero(solution.masses))), 0, -1):
            kept = solution.masses > 0
            start = merge_down(solution.means[kept], solution.masses[kept], k)
            solution = polish(rows, start, rules, team)
            centroids[k] = solution.means
            errors.append(solution.sse)
            team.check_in()
        return cls(rows, centroids, _sharpness(np.array(errors[::-1]), len(rows.values)))


def _sharpness(errors: Floats, rows: int) -> dict[int, float]:
    """The drop in log SSE on reaching k, over the largest of the next few drops."""
    # A curve that stops short of an exact fit has too few later drops to judge its last bends.
    last = len(errors) - LOOK_AHEAD if errors[-1] else len(errors)
    errors = errors[: max(rows - 1, 1)]  # a cluster for every row always fits, which says nothing
    drops = -np.diff(np.log(np.maximum(errors, np.finfo(np.float64).tiny)))
    return {
        k: float(drops[k - 2] / drops[k - 1 : k - 1 + LOOK_AHEAD].max(initial=1e-9))
        for k in range(2, min(last, rows // 2) + 1)
    }


def _unround(rows: Rows, random: np.random.Generator, team: Team) -> Rows:
    """Spread rounded values over their step, or the gaps between integers would pass for valleys.

    A column of two values is a category, and stays as it is.
    """
    if _has_few_points(rows.values):
        return rows
    values = rows.values.copy()
    for block in row_blocks(values.T):
        columns = values[:, block]
        gaps = np.diff(np.sort(columns, axis=0), axis=0)
        levels = 1 + np.count_nonzero(gaps, axis=0)
        rounded = np.flatnonzero((levels > 2) & (levels < len(values)))
        steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)[rounded]
        columns[:, rounded] += steps * random.uniform(-0.5, 0.5, (len(values), len(rounded)))
    return with_codes(rows._replace(values=read_only(values)), team)


def _has_few_points(values: Matrix) -> bool:
    seen = set()
    for row in values:
        seen.add((row + 0.0).tobytes())  # adding zero turns -0.0 into 0.0
        if len(seen) > _FEW_POINTS:
            return False
    return True
