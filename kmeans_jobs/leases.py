"""The job table as a worker uses it. A claim gives a lease, and only its holder can end the job."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson
import redis

from kmeans_jobs import arrays
from kmeans_jobs.arrays import Array
from kmeans_jobs.connection import key, milliseconds, run_script
from kmeans_jobs.queue import Lane, queue_name
from kmeans_jobs.record import JobRecord
from kmeans_jobs.settings import Settings

INPUT_NAMES = ("matrix", "layout", "weights", "ids")


@dataclass(frozen=True)
class Lease:
    record: JobRecord
    token: str

    @property
    def job_id(self) -> str:
        return self.record.id


@dataclass(frozen=True)
class Outcome:
    """What a job that succeeded leaves behind. `result` and `warnings` are JSON."""

    k: int
    result: bytes
    warnings: bytes
    arrays: Mapping[str, Array]

    @property
    def nbytes(self) -> int:
        return len(self.result) + len(self.warnings) + sum(a.nbytes for a in self.arrays.values())


class Leases:
    """Every method may be called again after an error. Those that return a bool return False
    when the lease is lost, and then change nothing."""

    def __init__(self, client: redis.Redis, settings: Settings) -> None:
        self._redis: Any = client
        self._settings = settings
        self._duration = milliseconds(settings.lease)

    def claim(self, lane: Lane, token: str) -> Lease | None:
        claimed = run_script(self._redis, "claim", lane=lane, token=token, lease=self._duration)
        return None if claimed is None else Lease(JobRecord.from_script(claimed), token)

    def inputs(self, lease: Lease) -> dict[str, Array]:
        return arrays.load(self._redis, key("job", lease.job_id, "input"), INPUT_NAMES)

    def renew(self, lease: Lease, fraction: float, stage: str) -> bool:
        return bool(self._run("renew", lease, lease=self._duration, fraction=fraction, stage=stage))

    def succeed(self, lease: Lease, outcome: Outcome) -> bool:
        staged = key("job", lease.job_id, "output", lease.token)
        transaction, fields = arrays.stage(self._redis, staged, outcome.arrays)
        run_script(
            transaction,
            "succeed",
            *("k", outcome.k, "result", outcome.result, "warnings", outcome.warnings),
            id=lease.job_id,
            token=lease.token,
            fields=fields,
            bytes=outcome.nbytes,
        )
        verdict: bytes = transaction.execute()[-1]
        if verdict == b"incomplete":
            raise redis.ConnectionError("Redis lost part of the staged result")
        return verdict == b"committed"

    def fail(self, lease: Lease, code: str, detail: str) -> bool:
        return bool(self._run("fail", lease, error=_error(code, detail)))

    def release(self, lease: Lease) -> bool:
        return bool(self._run("release", lease))

    def sweep(self) -> tuple[list[str], list[str]]:
        """Act on expired leases and results. Returns the ids requeued and the ids failed."""
        attempts, tick = self._settings.max_attempts, self._settings.tick
        detail = (
            f"The job's worker died or froze on each of {attempts} attempts. The usual cause is "
            "too little memory: send fewer rows or columns, or give the workers more."
        )
        requeued, failed = run_script(
            self._redis,
            "sweep",
            max_attempts=attempts,
            error=_error("worker_lost", detail),
            gap=milliseconds(3 * tick),
            grace=milliseconds(5 * tick),
        )
        return [i.decode() for i in requeued], [i.decode() for i in failed]

    def missing_messages(self, lane: Lane) -> int:
        with self._redis.pipeline() as transaction:
            jobs, messages = transaction.zcard(key("queued", lane)).llen(queue_name(lane)).execute()
        return max(0, int(jobs - messages))

    def _run(self, script: str, held: Lease, **arguments: object) -> Any:
        return run_script(self._redis, script, id=held.job_id, token=held.token, **arguments)


def _error(code: str, detail: str) -> str:
    return orjson.dumps({"code": code, "detail": detail}).decode()
