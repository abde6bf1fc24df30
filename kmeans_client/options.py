"""The keyword options, for type checkers. docs/api.md says what each one means."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class FileOptions(TypedDict, total=False):
    columns: Sequence[str]
    delimiter: str
    decimal: str
    header: bool | int
    encoding: str
    sheet: str | int


class JobOptions(FileOptions, total=False):
    k_min: int
    k_max: int
    restarts: int
    seed: int
    init: ArrayLike
    max_iter: int
    tol: float
    weights: ArrayLike
    weight_column: str
    id_column: str
    metric: Literal["euclidean", "cosine"]
    scale: Literal["none", "standard"]
    categorical: Sequence[str]
    missing: Literal["mean", "error"]
    contamination: float
    timeout: float
    ttl: float


class ScoreOptions(FileOptions, total=False):
    contamination: float
    max_distance: float
    explain: int
