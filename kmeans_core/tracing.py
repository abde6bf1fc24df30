"""Good centroids for each of a run of k. The searches go side by side, and help each other."""

from collections.abc import Iterator

from kmeans_core.arrays import Floats
from kmeans_core.choice import USUAL_RANGE
from kmeans_core.lloyd import Solution, polish
from kmeans_core.search import Search
from kmeans_core.survey import Survey
from kmeans_core.threads import MOST_BLOCKS
from kmeans_core.training import Training

_BATCH = 16  # values of k; more would be wasted when the distinct rows run out
_EFFORT, _SMALL_TABLE_EFFORT = 0.4, 0.1  # of a fit's; the survey and the neighbours make up for it
_FEW_CELLS = 4000  # with fewer, threads only queue for the interpreter
_FEW_COLUMNS = 16  # with more, rival solutions differ too little for a play-off to pay


def trace(
    training: Training, search: Search, survey: Survey, ks: range, favourite: int
) -> Iterator[Floats]:
    """Centroids (k, d) for each of `ks`, in order. The `favourite` k gets a fit's full effort."""
    team = (
        training.team
        if training.rows.values.size >= _FEW_CELLS
        else training.team.share(MOST_BLOCKS)
    )
    search = search.on(team.share(min(len(ks), _BATCH)))
    is_sampled = len(search.rungs) > 1
    usual_effort = _EFFORT if is_sampled else _SMALL_TABLE_EFFORT
    found: dict[int, Solution] = {}

    def surveyed(k: int) -> list[Floats]:
        return [survey.centroids[k]] if k in survey.centroids else []

    def find(k: int) -> Solution:
        effort = 1.0 if k == favourite else usual_effort * min(1, (USUAL_RANGE / k) ** 2)
        return search.find(k, surveyed(k), effort)

    def challenge(k: int) -> list[Floats]:
        """What is best at one k is often a split or a merge away from the best at the next."""
        if k == 1 or (is_sampled and training.rows.values.shape[1] > _FEW_COLUMNS):
            return [found[k].means]
        contest = search.contest(search.rungs[-2:][0], k)
        contest.enter([found[near].means for near in (k, k - 1, k + 1) if near in found])
        contest.enter(surveyed(k))
        return contest.too_close_to_call() if is_sampled else [contest.best.means]

    for first in range(0, len(ks), _BATCH):
        batch = ks[first : first + _BATCH][::-1]  # the longest first, so that threads end together
        found.update(zip(batch, team.map(find, batch), strict=True))
        for rivals in reversed(team.map(challenge, batch)):
            yield _play_off(training, rivals)


def _play_off(training: Training, rivals: list[Floats]) -> Floats:
    """Let all rows decide between solutions that a sample cannot tell apart."""
    if len(rivals) == 1:
        return rivals[0]
    one_pass = training.options.rules()._replace(max_iter=0)
    solutions = (polish(training.rows, one, one_pass, training.team) for one in rivals)
    return min(solutions, key=lambda one: one.sse).means
