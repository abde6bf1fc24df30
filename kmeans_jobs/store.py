"""The job table as the API uses it: submit, read, list, cancel and delete."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import redis

from kmeans_jobs import arrays
from kmeans_jobs.arrays import Array
from kmeans_jobs.connection import Scripts, key, milliseconds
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
        self._scripts = Scripts(client)
        self._settings = settings

    def submit(
        self, owner: str, job: Submission, idempotency_key: str | None = None
    ) -> tuple[Verdict, str]:
        """Store and queue a job. The id is its own, or that of the first job with this key."""
        job_id = secrets.token_hex(12)
        request = {"id": job_id, "owner": owner, "max_queued": self._settings.max_queued}
        if idempotency_key is not None:
            request["idempotency"] = _digest(owner, idempotency_key)
            request["fingerprint"] = job.fingerprint()
        verdict, found = self._scripts.run(
            "reserve",
            **request,
            bytes=job.reserved_bytes,
            max_stored_bytes=self._settings.max_stored_bytes,
            hold=milliseconds(arrays.STAGING_SECONDS),
        )
        if verdict == b"accepted":
            fields = arrays.stage(self._redis, key("job", job_id, "input"), job.arrays)
            verdict, found = self._scripts.run(
                "submit",
                *("format", FORMAT_VERSION, "lane", job.lane, "ttl", milliseconds(job.ttl)),
                *("options", job.options, "input", job.input, "warnings", job.warnings),
                *("record_bytes", job.record_bytes),
                **request,
                fields=fields,
            )
        return verdict.decode(), found.decode()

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
        return bool(self._scripts.run("cancel", owner=owner, id=job_id))

    def delete(self, owner: str, job_id: str) -> bool:
        return bool(self._scripts.run("delete", owner=owner, id=job_id))

    def input_summary(self, job_id: str) -> bytes:
        summary: bytes | None = self._redis.hget(key("job", job_id), "input")
        if summary is None:
            raise arrays.ArrayGoneError(job_id)
        return summary

    def output(self, job_id: str, name: str, rows: slice = slice(None)) -> Array:
        """One array of a job that succeeded. Raises ArrayGoneError."""
        return arrays.load(self._redis, key("job", job_id, "output"), name, rows)

    def has_output(self, job_id: str, name: str) -> bool:
        return bool(self._redis.hexists(key("job", job_id, "output"), name))


def _digest(owner: str, idempotency_key: str) -> str:
    return hashlib.sha256(f"{owner}:{idempotency_key}".encode()).hexdigest()
