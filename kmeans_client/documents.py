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


class Model(Struct):
    name: str
    job_id: str
    created_at: datetime
    k: int
    columns: list[str]


class Fault(Struct):
    pointer: str
    detail: str


class Problem(Struct):
    detail: str
    errors: list[Fault] = []
