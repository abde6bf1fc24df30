"""The options that `fit` and `sweep` share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypedDict, get_args

from numpy.typing import ArrayLike

from kmeans_core.errors import InputError
from kmeans_core.kernels.iteration import Rules
from kmeans_core.threads import OnProgress

Metric = Literal["euclidean", "cosine"]
Scale = Literal["none", "standard"]
Missing = Literal["error", "mean"]

_CHOICES = {"metric": Metric, "scale": Scale, "missing": Missing}
_LONGEST_RUN = 2**31


class Keywords(TypedDict, total=False):
    """`Options`, as keyword arguments."""

    restarts: int | None
    seed: int
    max_iter: int
    tol: float
    weights: ArrayLike | None
    metric: Metric
    scale: Scale
    unscaled: Sequence[int]
    missing: Missing
    contamination: float
    threads: int | None
    on_progress: OnProgress | None


@dataclass(frozen=True)
class Options:
    restarts: int | None = None  # independent starts; None chooses from the data
    seed: int = 0
    max_iter: int = 300
    tol: float = 1e-4  # a share of the SSE; 0 runs until no label changes
    weights: ArrayLike | None = None  # (n,)
    metric: Metric = "euclidean"
    scale: Scale = "none"
    unscaled: Sequence[int] = ()  # columns that `scale` leaves alone, such as one-hot ones
    missing: Missing = "error"  # what NaN gets
    contamination: float = 0.01  # the share of training rows above the anomaly threshold
    threads: int | None = None  # None uses every usable core; results never depend on it
    on_progress: OnProgress | None = None  # called with (fraction, stage); raise to stop the work

    def __post_init__(self) -> None:
        require_integer("seed", self.seed, least=0)
        require_integer("max_iter", self.max_iter, least=1)
        for name in ("restarts", "threads"):
            if getattr(self, name) is not None:
                require_integer(name, getattr(self, name), least=1)
        require_number("tol", self.tol, below=math.inf)
        require_number("contamination", self.contamination, below=1)
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (allowed := get_args(choices)):
                detail = f"must be {' or '.join(allowed)}, not {getattr(self, name)!r}"
                raise InputError(detail, option=name)

    def rules(self) -> Rules:
        return Rules(
            int(min(self.max_iter, _LONGEST_RUN)),
            float(self.tol),
            spherical=self.metric == "cosine",
        )


def require_integer(option: str, value: object, *, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"must be a whole number from {least} up, not {value!r}", option=option)


def require_number(option: str, value: object, *, below: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < below:
        raise InputError(f"must be at least 0 and below {below}, not {value!r}", option=option)
