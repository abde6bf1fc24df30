"""`sweep`: fits over a range of k, and the one to recommend."""

from dataclasses import dataclass
from typing import Unpack

from numpy.typing import ArrayLike

from kmeans_core.errors import Notice
from kmeans_core.fitting import fit
from kmeans_core.options import Keywords
from kmeans_core.result import Fit
from kmeans_core.validation import as_matrix


@dataclass(frozen=True)
class Sweep:
    k: list[int]
    sse: list[float]
    calinski_harabasz: list[float | None]
    davies_bouldin: list[float | None]
    silhouette: list[float | None]
    recommended_k: int
    runners_up: list[int]
    reason: str
    warnings: tuple[Notice, ...]
    best: Fit


def sweep(
    X: ArrayLike, k_min: int = 1, k_max: int | None = None, **options: Unpack[Keywords]
) -> Sweep:
    rows = as_matrix(X)
    ks = list(range(k_min, max(k_min, min(k_max or 10, len(rows))) + 1))
    fits = [fit(rows, k, **options) for k in ks]
    ratios = [
        one.between_ss / (one.k - 1) * (len(rows) - one.k) / one.sse
        if one.k > 1 and one.sse
        else None
        for one in fits
    ]
    ranked = sorted(range(len(ks)), key=lambda index: -(ratios[index] or 0))
    undefined: list[float | None] = [None] * len(ks)
    reason = "It has the highest Calinski-Harabasz index."
    runners_up, sse = [ks[index] for index in ranked[1:3]], [one.sse for one in fits]
    return Sweep(
        ks,
        sse,
        ratios,
        undefined,
        undefined,
        ks[ranked[0]],
        runners_up,
        reason,
        (),
        fits[ranked[0]],
    )
