"""What the service answers, typed. Fields that a later release adds are ignored."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Progress(Struct):
    fraction: float
    stage: str


class IgnoredColumn(Struct):
    name: str
    reason: str


class Input(Struct):
    rows: int
    columns: list[str]
    ignored_columns: list[IgnoredColumn]
    name: str | None = None
    categorical: dict[str, list[str]] = {}
    missing_cells: dict[str, int] = {}
    id_column: str | None = None
    weight_column: str | None = None
    skipped_lines: list[int] = []
    skipped_line_count: int = 0


class Notice(Struct):
    """A warning, or the error of a failed job."""

    code: str
    detail: str


class Sweep(Struct):
    k: list[int]
    sse: list[float]
    calinski_harabasz: list[float | None]
    silhouette: list[float | None]
    davies_bouldin: list[float | None]
    recommended_k: int
    runners_up: list[int]
    reason: str


class Distinction(Struct):
    column: str
    mean: float
    overall_mean: float
    effect: float


class Profile(Struct):
    size: int
    radius: float
    mean: list[float | None]
    spread: list[float | None]
    distinguishing: list[Distinction]


class Overall(Struct):
    mean: list[float | None]
    spread: list[float | None]


class Result(Struct):
    k: int
    centroids: list[list[float]]
    sizes: list[int]
    sse: float
    cluster_sse: list[float]
    total_ss: float
    between_ss: float
    restarts: int
    iterations: int
    converged: bool
    threshold: float
    anomaly_count: int
    profiles: list[Profile]
    overall: Overall
    sweep: Sweep | None


class JobSummary(Struct, kw_only=True):
    """A job as it is listed."""

    id: str
    status: Status
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    expires_at: datetime | None
    attempts: int
    progress: Progress
    k: int | None
    options: dict[str, Any]
    input: Input
    error: Notice | None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")


class Job(JobSummary):
    result: Result | None
    warnings: list[Notice]


class SucceededJob(Job):
    result: Result


class ModelSummary(Struct):
    """A named model as it is listed."""

    name: str
    job_id: str
    created_at: datetime
    k: int


class Model(ModelSummary):
    options: dict[str, Any]
    input: Input
    result: Result
    warnings: list[Notice]


class Fault(Struct):
    pointer: str
    detail: str


class Problem(Struct):
    detail: str
    errors: list[Fault] = []
