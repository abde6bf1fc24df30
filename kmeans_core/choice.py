"""The rule that reads k off a survey. docs/choosing-k.md explains it, and where it fails."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from kmeans_core.arrays import Floats
from kmeans_core.evidence import chance_of_symmetry, valleys
from kmeans_core.survey import Survey
from kmeans_core.threads import Team

USUAL_RANGE = 10  # values of k; without separate groups, finer bends are noise
_CONTENDERS = 4
# Of all plain clouds, a uniform box twice as long as wide bends most: up to 5.4 times, at k=2.
_UNMISTAKABLE_BEND, _CLEAR_BEND, _SLIGHT_BEND = 6, 2, 1.25
# As z-scores. By fitting noise, k-means digs valleys of up to 2.5 in a cloud of many columns.
_DEEP_VALLEY, _ONE_IN_TWENTY, _FAINT_VALLEY = 3, 1.645, 0.7
_SYMMETRY_CHANCE = 1e-3


class Ground(Enum):
    GROUPS = auto()  # the clusters are separate
    SKEW = auto()  # they are not, but the rows are no plain cloud either
    CLOUD = auto()


@dataclass(frozen=True)
class Choice:
    k: int
    ground: Ground


class Judge:
    """`best` is the choice from `k_min` up, with no upper limit."""

    def __init__(self, survey: Survey, k_min: int, team: Team) -> None:
        self.survey, self._k_min, self._team = survey, k_min, team
        self._depths: dict[int, Floats] = {}
        self.best = self.choose(math.inf)

    def choose(self, k_max: float) -> Choice:
        k_min = self._k_min
        contenders = self.survey.bends(k_min, k_max)[:_CONTENDERS]
        if grouped := [k for k in contenders if self._has_groups(k)]:
            k = self._finest_parted(grouped)
            # Parting a small group from its neighbour barely bends the curve.
            while (
                k < min(k_max, max(self.survey.sharpness))
                and self._valleys(k + 1).min() >= _DEEP_VALLEY
            ):
                k += 1
            return Choice(k, Ground.GROUPS)
        skewed = chance_of_symmetry(self.survey.rows) < _SYMMETRY_CHANCE
        bends = self.survey.bends(k_min, min(k_max, k_min + USUAL_RANGE - 1))
        # Only a better choice beyond it brings a limit here, so the rows are not one cloud.
        must_split = skewed or k_min > 1 or k_max < math.inf
        k = bends[0] if bends and must_split else k_min
        return Choice(k, Ground.SKEW if skewed else Ground.CLOUD)

    @property
    def is_blurred(self) -> bool:
        """Whether there are many groups, and too few rows of each to be sure of their number."""
        many = self.best.ground is Ground.GROUPS and self.best.k > USUAL_RANGE
        return many and not self._is_unmistakable(self.best.k)

    @cached_property
    def has_more_groups(self) -> bool:
        """Whether valleys are still deep at the survey's largest k, or only just opening."""
        top = self.survey.top
        if top < 2 * USUAL_RANGE or self._is_unmistakable(self.best.k):
            return False
        depth = self._valleys(top).mean()
        is_opening = depth >= _FAINT_VALLEY and self._valleys(top // 2).mean() < 0
        return bool(is_opening or depth >= _ONE_IN_TWENTY + _FAINT_VALLEY)

    def _is_unmistakable(self, k: int) -> bool:
        return self.survey.sharpness.get(k, 0) >= _UNMISTAKABLE_BEND

    def _has_groups(self, k: int) -> bool:
        """The sharper the bend, the less the valleys have to show."""
        if self._is_unmistakable(k):
            return True
        depths = self._valleys(k)
        if self.survey.sharpness[k] < _CLEAR_BEND:
            return bool(depths.mean() >= _DEEP_VALLEY)
        return bool(depths.mean() >= max(_FAINT_VALLEY, _ONE_IN_TWENTY / math.sqrt(len(depths))))

    def _finest_parted(self, grouped: list[int]) -> int:
        """Of bends about as sharp as the first, the last at which every cluster stands apart."""
        sharpness = self.survey.sharpness
        rivals = [
            k for k in grouped if sharpness[k] >= max(sharpness[grouped[0]] / 2, _SLIGHT_BEND)
        ]
        parted = [k for k in rivals if self._valleys(k).min() >= _ONE_IN_TWENTY]
        return max(parted, default=grouped[0])

    def _valleys(self, k: int) -> Floats:
        if k not in self._depths:
            self._depths[k] = valleys(self.survey.rows, self.survey.centroids[k], self._team)
        return self._depths[k]
