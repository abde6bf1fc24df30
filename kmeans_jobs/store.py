"""The job table as the API uses it: submit, read, list, cancel and delete."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import redis

from kmeans_jobs import arrays
from kmeans_jobs.arrays import Array
from kmeans_jobs.brief_cache import outlast_caches
from kmeans_jobs.connection import key, milliseconds, run_script
from kmeans_jobs.queue import Lane
from kmeans_jobs.record import FIELDS, FORMAT_VERSION, SUMMARY_FIELDS, JobRecord
from kmeans_jobs.settings import Settings

RECORD_OVERHEAD = 2048  # bytes of keys and index entries

Verdict = Literal[
    "accepted", "repeated", "different", "queue_full", "store_full", "too_large", "incomplete"
]


@dataclass(frozen=True)
class Submission:
    """A validated job. `options`, `input` and `warnings` are the JSON that its document shows."""

    lane: Lane
    options: bytes
    input: bytes
    warnings: bytes
    arrays: Mapping[str, Array]
    ttl: float
    expected_result_bytes: int

    @property
    def record_bytes(self) -> int:
        return RECORD_OVERHEAD + len(self.options) + len(self.input)

    @property
    def reserved_bytes(self) -> int:
        input_bytes = sum(array.nbytes for array in self.arrays.values())
        return self.record_bytes + input_bytes + self.expected_result_bytes

    def fingerprint(self) -> str:
        """A digest of what was asked. Not of the body: a form's boundary differs on each retry."""
        digest = hashlib.sha256(self.options + self.input)
        for array in self.arrays.values():
            digest.update(arrays.bytes_of(array).data)
        return digest.hexdigest()


class JobStore:
    def __init__(self, client: redis.Redis, settings: Settings) -> None:
        self._redis: Any = client
        self._settings = settings

    def submit(
        self, owner: str, job: Submission, idempotency_key: str | None = None
    ) -> tuple[Verdict, JobRecord | None]:
        """Store and queue a job. The record is its own, or that of the first job with this key."""
        job_id = secrets.token_hex(12)
        request = {
            "id": job_id,
            "owner": owner,
            "bytes": job.reserved_bytes,
            "max_queued": self._settings.max_queued,
            "max_stored_bytes": self._settings.max_stored_bytes,
        }
        if idempotency_key is not None:
            request["idempotency"] = _digest(owner, idempotency_key)
            request["fingerprint"] = job.fingerprint()
        verdict, *record = self._reserve(job, request) or self._enqueue(job_id, job, request)
        return verdict.decode(), JobRecord.from_script(*record) if record else None

    def _reserve(self, job: Submission, request: dict[str, Any]) -> Any:
        """A refusal or None. An input that fits in one trip is judged when it has arrived."""
        if job.reserved_bytes < arrays.TRIP_BYTES:
            return None
        hold = milliseconds(arrays.STAGING_SECONDS)
        return run_script(self._redis, "reserve", **request, hold=hold)

    def _enqueue(self, job_id: str, job: Submission, request: dict[str, Any]) -> Any:
        transaction, fields = arrays.stage(self._redis, key("job", job_id, "input"), job.arrays)
        run_script(
            transaction,
            "submit",
            *("format", FORMAT_VERSION, "lane", job.lane, "ttl", milliseconds(job.ttl)),
            *("options", job.options, "input", job.input, "warnings", job.warnings),
            *("record_bytes", job.record_bytes),
            **request,
            fields=fields,
        )
        return transaction.execute()[-1]

    def get(self, owner: str, job_id: str) -> JobRecord | None:
        fields = dict(zip(FIELDS, self._redis.hmget(key("job", job_id), FIELDS), strict=True))
        return JobRecord(job_id, fields) if fields["owner"] == owner.encode() else None

    def status(self, owner: str, job_id: str) -> str | None:
        found_owner, status = self._redis.hmget(key("job", job_id), ("owner", "status"))
        return status.decode() if found_owner == owner.encode() else None

    def page(
        self, owner: str, status: str | None, limit: int, cursor: str | None
    ) -> tuple[list[JobRecord], str | None]:
        """Summaries of the newest jobs older than `cursor`, and the cursor of the next page."""
        index = key("index", owner, status or "all")
        newest = f"({cursor}" if cursor else "+inf"
        entries = self._redis.zrevrangebyscore(index, newest, "-inf", 0, limit + 1, withscores=True)
        ids = [job_id.decode() for job_id, _ in entries[:limit]]
        with self._redis.pipeline(transaction=False) as pipeline:
            for job_id in ids:
                pipeline.hmget(key("job", job_id), SUMMARY_FIELDS)
            found = [dict(zip(SUMMARY_FIELDS, row, strict=True)) for row in pipeline.execute()]
        records = [JobRecord(i, f) for i, f in zip(ids, found, strict=True) if f["status"]]
        next_cursor = str(int(entries[limit - 1][1])) if len(entries) > limit else None
        return [record for record in records if status in (None, record.status)], next_cursor

    def cancel(self, owner: str, job_id: str) -> bool:
        return bool(run_script(self._redis, "cancel", owner=owner, id=job_id))

    def delete(self, owner: str, job_id: str) -> bool:
        deleted = run_script(self._redis, "delete", owner=owner, id=job_id)
        outlast_caches()
        return bool(deleted)

    def input_summary(self, job_id: str) -> bytes:
        summary: bytes | None = self._redis.hget(key("job", job_id), "input")
        if summary is None:
            raise arrays.ArrayGoneError(job_id)
        return summary

    def outputs(
        self, job_id: str, names: Sequence[str], rows: slice = slice(None)
    ) -> dict[str, Array]:
        """Those of the named arrays that a job has."""
        return arrays.load(self._redis, key("job", job_id, "output"), names, rows)

    def output(self, job_id: str, name: str, rows: slice = slice(None)) -> Array:
        """An array that every job has once it has succeeded. Raises ArrayGoneError."""
        if not (found := self.outputs(job_id, [name], rows)):
            raise arrays.ArrayGoneError(name)
        return found[name]


def _digest(owner: str, idempotency_key: str) -> str:
    return hashlib.sha256(f"{owner}:{idempotency_key}".encode()).hexdigest()
