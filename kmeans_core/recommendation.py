"""From the rows to a recommended k within the caller's range."""

import math
from dataclasses import dataclass

from kmeans_core.choice import USUAL_RANGE, Choice, Judge
from kmeans_core.kernels.distance import Rows
from kmeans_core.survey import LOOK_AHEAD, Survey
from kmeans_core.training import Training

_FIRST_TOP = 80


@dataclass(frozen=True)
class Recommendation:
    choice: Choice
    survey: Survey
    better_k: int | None  # beyond the range
    has_more_groups: bool  # than any survey could count

    @property
    def is_cut_short(self) -> bool:
        return self.has_more_groups or self.better_k is not None


def first_top(k_min: int) -> int:
    """The largest k of the first survey."""
    return max(_FIRST_TOP, k_min + USUAL_RANGE + LOOK_AHEAD)


def recommend(
    training: Training, samples: list[Rows], k_min: int, k_max: int | None
) -> Recommendation:
    """Choose as if there were no `k_max`, then hold the choice against it.

    `samples` are a search's rungs. Signs of many groups earn a wider survey on more rows.
    """
    options, team, limit = training.options, training.team, k_max or math.inf
    team.report(0.05, "surveying")
    top = first_top(k_min)
    judge = Judge(Survey.of(samples[0], top, options, team), k_min, team)
    looks_again = limit >= k_min + USUAL_RANGE and (judge.is_blurred or judge.has_more_groups)
    while looks_again:
        top *= 2
        judge = Judge(Survey.of(samples[:2][-1], top, options, team), k_min, team)
        looks_again = top - LOOK_AHEAD < (k_max or 0) and judge.has_more_groups
    if judge.best.k <= limit:
        return Recommendation(judge.best, judge.survey, None, judge.has_more_groups)
    return Recommendation(judge.choose(limit), judge.survey, judge.best.k, judge.has_more_groups)
