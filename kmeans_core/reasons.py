"""The recommendation in words."""

from kmeans_core.choice import Ground
from kmeans_core.errors import Notice
from kmeans_core.recommendation import Recommendation


def explain(advice: Recommendation, k: int, sse: dict[int, float]) -> str:
    """One sentence, with its figures taken from the `sse` that is reported for each k."""
    ground, bend = advice.choice.ground, _describe_bend(k, sse)
    if not sse[k]:
        return f"The rows lie on just {k} distinct points." if k > 1 else "All rows are the same."
    if advice.is_cut_short:
        return f"A larger k may fit better, but k={k} is the best in this range{bend}."
    if ground is Ground.GROUPS:
        return f"The rows form {k} separate groups{bend}."
    if k == 1:
        return (
            "The rows look like one group: the SSE curve bends no more than that of a uniform or "
            "Gaussian cloud, and the rows do not thin out between clusters."
        )
    if ground is Ground.SKEW:
        return (
            "The rows are unevenly spread but form no separate groups in this range, so these are "
            f"segments, cut where the SSE curve bends most{bend}."
        )
    return f"No separate groups show in this range, but k_min asks for a split{bend}."


def beyond_range(advice: Recommendation, last: int) -> Notice:
    hint = "more groups show" if advice.has_more_groups else f"k={advice.better_k} looks better"
    detail = f"The best k may lie beyond the range, which ends at {last}: {hint}. Raise k_max."
    return Notice("k_beyond_range", detail)


def _describe_bend(k: int, sse: dict[int, float]) -> str:
    if not sse.get(k - 1):
        return ""
    words = f": going from {k - 1} to {k} clusters cuts the SSE by {_cut(sse[k - 1], sse[k])}"
    if k + 1 in sse and sse[k]:
        words += f", and one more cuts it by {_cut(sse[k], sse[k + 1])}"
    return words


def _cut(before: float, after: float) -> str:
    percent = 100 * (1 - after / before)
    if percent > 99.9:
        return "over 99.9%" if after else "100%"
    return f"{percent:.0f}%" if 10 <= percent <= 99 else f"{percent:.1f}%"
