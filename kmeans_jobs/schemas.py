"""The documents that the API answers with."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from kmeans_core.profile import ClusterProfile
from kmeans_jobs.layout import InputSummary

JOB_ID_PATTERN = "[0-9a-f]{24}"
MIN_RANKED_ROWS = 10_000  # of the training rows, by anomaly score

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Progress(BaseModel):
    fraction: float
    stage: str


class Notice(BaseModel):
    """A warning, or the reason that a job failed."""

    code: str
    detail: str


class SweepResult(BaseModel):
    """The lists run in parallel. A measure that is undefined at some k is null there."""

    k: list[int]
    sse: list[float]
    calinski_harabasz: list[float | None]
    silhouette: list[float | None]
    davies_bouldin: list[float | None]
    recommended_k: int
    runners_up: list[int]
    reason: str


class Overall(BaseModel):
    """Each column over all rows, to compare the profiles with."""

    mean: list[float]
    spread: list[float]


class Result(BaseModel):
    k: int
    centroids: list[list[float]] = Field(description="In the input's units, largest cluster first.")
    sizes: list[int]
    sse: float
    cluster_sse: list[float]
    total_ss: float
    between_ss: float
    restarts: int
    iterations: int
    converged: bool
    threshold: float = Field(description="A row that scores above this is an anomaly.")
    anomaly_count: int = Field(description="Training rows above the threshold.")
    profiles: list[ClusterProfile]
    overall: Overall
    sweep: SweepResult | None = Field(description="Null when k was given.")


class JobSummary(BaseModel):
    id: str
    status: Status
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    expires_at: datetime | None
    attempts: int
    progress: Progress
    options: dict[str, Any]
    input: InputSummary
    k: int | None = Field(description="The number of clusters found, once the job has succeeded.")
    error: Notice | None


class Job(JobSummary):
    result: Result | None
    warnings: list[Notice]


class JobPage(BaseModel):
    jobs: list[JobSummary]
    next_cursor: str | None = Field(description="Send as `cursor` for the next page.")


class Labels(BaseModel):
    labels: list[int]
    offset: int
    total: int


class Prediction(BaseModel):
    labels: list[int]
    distances: list[float]
    skipped_lines: list[int] = Field([], description="Lines of the file that held no row.")


class Contribution(BaseModel):
    column: str
    share: float


class Anomalies(Prediction):
    scores: list[float]
    is_anomaly: list[bool]
    threshold: float
    contributions: list[list[Contribution]] = Field([], description="Given with `explain`.")


class TrainingAnomalies(BaseModel):
    rows: list[int] = Field(description="Counted from 0, worst first.")
    ids: list[str | None] = Field([], description="Given if the table had an id column.")
    labels: list[int]
    distances: list[float]
    scores: list[float]
    is_anomaly: list[bool]
    threshold: float
