"""What the routes of one process share, and how they reach the caller's jobs."""

from functools import lru_cache
from typing import Any

from flask import current_app, g

from kmeans_jobs.arrays import Array, ArrayGoneError
from kmeans_jobs.brief_cache import briefly_cached
from kmeans_jobs.census import Census
from kmeans_jobs.connection import connect
from kmeans_jobs.layout import InputSummary
from kmeans_jobs.models import ModelStore
from kmeans_jobs.queue import create_celery
from kmeans_jobs.record import JobRecord
from kmeans_jobs.scorer import Scorer
from kmeans_jobs.settings import Settings
from kmeans_jobs.store import JobStore
from service.gate import Budget, Gate
from service.problems import Problem, unknown_job
from service.readers import Limits, decode_ids
from service.waiters import Waiters

CACHED_SCORERS = 32


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = Limits(settings.max_cells, settings.max_columns, settings.max_body_bytes)
        self.redis = connect(settings)
        self.jobs = JobStore(self.redis, settings)
        self.models = ModelStore(self.redis, settings)
        self.census = Census(self.redis)
        self.celery = create_celery(settings)
        self.load_scorer = lru_cache(CACHED_SCORERS)(self._load_scorer)
        self.require_result = briefly_cached(self._require_result)
        # Whatever can hold a thread for long has a share of them, and some are left over.
        eighth = settings.api_threads // 8
        transfers = "Too many large transfers at once (KMEANS_API_THREADS)."
        self.waiters = Waiters(self.redis, 3 * eighth)
        self.uploads = Gate(2 * eighth, transfers)
        self.downloads = Gate(2 * eighth, transfers)
        self.upload_memory = Budget(
            settings.upload_memory, "Other uploads fill the memory for them (KMEANS_UPLOAD_MEMORY)."
        )
        self.drawings = Gate(
            max(1, eighth // 2), "Too many plots and reports at once (KMEANS_API_THREADS)."
        )
        self.decoders = Gate(2, "The server is busy with other large inputs.")

    def _require_result(self, identity: str, job_id: str) -> None:
        _require_success(self.jobs.status(identity, job_id))

    def _load_scorer(self, job_id: str) -> Scorer:
        return Scorer.from_bytes(self.jobs.output(job_id, "scorer").tobytes())


def current() -> Context:
    context: Context = current_app.extensions["kmeans"]
    return context


def owner() -> str:
    """The caller's identity: a digest of the key, or "local" when the server has no keys."""
    identity: str = g.owner
    return identity


def existing_job(job_id: str) -> JobRecord:
    record = current().jobs.get(owner(), job_id)
    if record is None:
        raise unknown_job()
    return record


def finished_job(job_id: str) -> JobRecord:
    """The caller's job if it has succeeded. Like all that follow, raises a 404 or a 409."""
    record = existing_job(job_id)
    _require_success(record.status)
    return record


def job_input(job_id: str) -> InputSummary:
    summary = _context_with_result(job_id).jobs.input_summary(job_id)
    return InputSummary.model_validate_json(summary)


def job_scorer(job_id: str) -> Scorer:
    # A result never changes, so only the job's existence has to be checked on each call.
    return _context_with_result(job_id).load_scorer(job_id)


def job_output(job_id: str, name: str, rows: slice = slice(None)) -> Array:
    return _context_with_result(job_id).jobs.output(job_id, name, rows)


def job_ids(job_id: str) -> Any:
    """The id column as a pyarrow array of strings, or None."""
    found = _context_with_result(job_id).jobs.outputs(job_id, ["ids"])
    return decode_ids(found["ids"].tobytes()) if found else None


def top_anomalies(job_id: str, limit: int) -> dict[str, Any]:
    """The fields of `TrainingAnomalies`, as arrays."""
    fields = ("rows", "labels", "distances", "scores", "is_anomaly", "threshold")
    names = [f"anomalies.{field}" for field in fields]
    found = _context_with_result(job_id).jobs.outputs(job_id, names, slice(limit))
    if not found:
        raise ArrayGoneError(job_id)
    answer = dict(zip(fields, found.values(), strict=True))
    return answer | {"threshold": answer["threshold"].item()}


def _context_with_result(job_id: str) -> Context:
    context = current()
    context.require_result(owner(), job_id)
    return context


def _require_success(status: str | None) -> None:
    if status is None:
        raise unknown_job()
    if status != "succeeded":
        raise Problem(409, f"The job has no result: its status is {status}.")
