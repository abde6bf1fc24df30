"""The inputs of the core's benchmarks: generated from a seed, or read from the data folder."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kmeans_core.arrays import Floats, Matrix
from kmeans_core.validation import row_blocks

KINDS = ("separate", "overlapping", "uneven", "heavy-tailed", "structureless")


def generate(kind: str, rows: int, columns: int, groups: int, dtype: str, seed: int = 0) -> Matrix:
    """Rows of unit spread round `groups` centres, which lie as far apart in any dimension."""
    random = np.random.default_rng([seed, rows, columns, groups])
    gap = {"separate": 12, "overlapping": 3, "structureless": 0}.get(kind, 6)
    centres = random.normal(size=(groups, columns)) * gap * groups ** (1 / columns)
    centres /= np.sqrt(min(columns, 16))
    uneven = kind == "uneven"
    shares = random.lognormal(0, 1.5 * uneven, groups)
    spreads = random.lognormal(0, 0.4 * uneven, (groups, 1))
    values = np.empty((rows, columns), dtype)
    for block in row_blocks(values):
        count = len(values[block])
        group = random.choice(groups, count, p=shares / shares.sum())
        noise = random.normal(size=(count, columns)) * spreads[group]
        if kind == "heavy-tailed":  # Student's t with three degrees of freedom
            noise /= np.sqrt(random.chisquare(3, (count, 1)) / 3)
        values[block] = centres[group] + noise
    return values


@dataclass(frozen=True)
class Case:
    source: str  # one of KINDS, "pixels", or a file of the data folder without its ending
    k: int
    rows: int = 0
    columns: int = 0
    dtype: str = "float64"

    def load(self, data: Path) -> Matrix:
        if self.source in KINDS:
            return generate(self.source, self.rows, self.columns, self.k, self.dtype)
        if self.source == "pixels":
            from sklearn.datasets import load_sample_image

            return (load_sample_image("china.jpg").reshape(-1, 3) / 255).astype(self.dtype)
        return np.ascontiguousarray(np.load(data / f"{self.source}.npz")["X"], self.dtype)

    def describe(self, values: Matrix) -> str:
        shape = "{:,} x {}".format(*values.shape)
        return f"{Path(self.source).name}, {shape} f{8 * values.itemsize}, k={self.k}"


def recompute_sse(values: Matrix, centroids: Floats, labels: np.ndarray) -> float:
    """The SSE over all rows in float64, whatever the tool itself reports."""
    centroids = np.asarray(centroids, np.float64)
    return sum(
        float(np.square(values[block] - centroids[labels[block]]).sum())
        for block in row_blocks(values)
    )
