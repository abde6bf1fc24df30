"""`sweep`: the SSE curve over a range of k, and the k to recommend."""

from dataclasses import dataclass
from typing import Unpack

from numpy.typing import ArrayLike

from kmeans_core.choice import USUAL_RANGE
from kmeans_core.curve import Curve
from kmeans_core.errors import InputError, Notice
from kmeans_core.measures import Gauge
from kmeans_core.options import Keywords, Options, require_integer
from kmeans_core.reasons import beyond_range, explain
from kmeans_core.recommendation import first_top, recommend
from kmeans_core.result import Fit
from kmeans_core.search import Search
from kmeans_core.survey import LOOK_AHEAD
from kmeans_core.tracing import trace
from kmeans_core.training import Training

_RUNNERS_UP = 2


@dataclass(frozen=True)
class Sweep:
    """The first five lists run in parallel. An index that is undefined at some k is None there."""

    k: list[int]
    sse: list[float]  # over all rows; it never rises
    calinski_harabasz: list[float | None]
    davies_bouldin: list[float | None]
    silhouette: list[float | None]  # on a sample
    recommended_k: int
    runners_up: list[int]  # the next sharpest bends in the curve
    reason: str
    warnings: tuple[Notice, ...]
    best: Fit  # at the recommended k


def sweep(
    X: ArrayLike, k_min: int = 1, k_max: int | None = None, **options: Unpack[Keywords]
) -> Sweep:
    """Cluster the rows of `X` (n, d) for each k from `k_min` to `k_max`, and recommend one.

    Without `k_max`, the range reaches a little past the recommended k, and holds at least ten.
    """
    training = _check(X, k_min, k_max, Options(**options))
    k_min, k_max, top = int(k_min), k_max and int(k_max), first_top(int(k_min))
    search = Search(training, top)
    advice = recommend(training, search.rungs, k_min, k_max)
    k = advice.choice.k
    last = k_max or max(k_min + USUAL_RANGE - 1, k + max(LOOK_AHEAD, k // 5))
    last = min(last, len(training.rows.values))

    gauge = Gauge(training)
    search, ks = search if last <= top else Search(training, last), range(k_min, last + 1)
    curve = Curve(training, search, gauge)
    curve.measure(ks, trace(training, search, advice.survey, ks, k))
    best = curve.finish(k)
    sse = {len(point.centroids): point.sse for point in curve.points}
    total_ss = (curve.points[0] if 1 in sse else curve.whole()).sse
    rivals = [other for other in advice.survey.bends(k_min, max(sse)) if other != best.k]
    return Sweep(
        k=list(sse),
        sse=list(sse.values()),
        calinski_harabasz=[gauge.calinski_harabasz(point, total_ss) for point in curve.points],
        davies_bouldin=[point.davies_bouldin for point in curve.points],
        silhouette=[point.silhouette for point in curve.points],
        recommended_k=best.k,
        runners_up=rivals[:_RUNNERS_UP],
        reason=explain(advice, best.k, sse),
        warnings=(beyond_range(advice, max(sse)),) if advice.is_cut_short else (),
        best=best,
    )


def _check(X: ArrayLike, k_min: int, k_max: int | None, options: Options) -> Training:
    require_integer("k_min", k_min, least=1)
    if k_max is not None:
        require_integer("k_max", k_max, least=k_min)
    try:
        return Training.of(X, k_min, None, options)
    except InputError as error:
        if error.option == "k":
            raise InputError(error.detail, option="k_min") from None
        raise
