"""The one Celery task: claim the oldest job in a lane, and see it to its end."""

import logging
import secrets
import time
from collections.abc import Callable
from typing import TypeVar

import orjson
import redis

from kmeans_core import InputError, Notice
from kmeans_jobs.leases import Lease, Leases, Outcome
from kmeans_jobs.logs import log
from kmeans_jobs.options import JobOptions
from kmeans_jobs.queue import Lane
from kmeans_jobs.settings import Settings
from worker.clustering import cluster
from worker.flag import Flag
from worker.heartbeat import Heartbeat, StoppedError

T = TypeVar("T")

RETRY_SECONDS = 0.25


class JobRunner:
    def __init__(self, leases: Leases, settings: Settings, threads: int, stopping: Flag) -> None:
        self._leases, self._settings = leases, settings
        self._threads: dict[Lane, int] = {"small": 1, "large": threads}
        self._stopping = stopping

    def run_next(self, lane: Lane) -> None:
        if self._stopping:
            return
        token = secrets.token_hex(8)
        try:
            if lease := self._persist(lambda: self._leases.claim(lane, token)):
                attempt = int(lease.record.text("attempts"))
                log("job started", job_id=lease.job_id, lane=lane, attempt=attempt)
                self._run(lease, self._threads[lane])
        except StoppedError:
            log("left while redis was unavailable", logging.WARNING)

    def _run(self, lease: Lease, threads: int) -> None:
        options = JobOptions.model_validate_json(lease.record.text("options"))
        timeout = options.timeout or self._settings.timeout
        started = time.monotonic()
        with Heartbeat(self._leases, lease, self._settings.tick, timeout, self._stopping) as beat:
            try:
                outcome = self._compute(lease, options, threads, beat)
            except StoppedError:
                self._persist(beat.settle)
                log("job stopped", job_id=lease.job_id)
            except Exception as error:
                self._fail(lease, error)
            else:
                if self._persist(lambda: self._leases.succeed(lease, outcome)):
                    seconds = round(time.monotonic() - started, 4)
                    log("job succeeded", job_id=lease.job_id, seconds=seconds)
                else:
                    log("late result refused", logging.WARNING, job_id=lease.job_id)

    def _compute(self, lease: Lease, options: JobOptions, threads: int, beat: Heartbeat) -> Outcome:
        try:
            inputs = self._persist(lambda: self._leases.inputs(lease))
            warnings = [Notice(**w) for w in orjson.loads(lease.record.text("warnings"))]
            return cluster(inputs, options, warnings, threads, beat.on_progress)
        finally:
            beat.computed()

    def _fail(self, lease: Lease, error: Exception) -> None:
        """The same input would raise the same error again, so it is not retried."""
        if isinstance(error, InputError):
            code, detail = "invalid_input", str(error)
        elif isinstance(error, MemoryError):
            code, detail = "out_of_memory", "The worker has too little memory for this job."
        else:
            code, detail = "internal_error", "The job met a fault, which the worker's log shows."
        if self._persist(lambda: self._leases.fail(lease, code, detail)):
            log("job failed", logging.ERROR, error, job_id=lease.job_id, code=code)
        else:  # It was cancelled or deleted, and its input went with it.
            log("job stopped", job_id=lease.job_id)

    def _persist(self, call: Callable[[], T]) -> T:
        """Repeat a call for as long as Redis is away, unless this worker is told to leave."""
        while True:
            try:
                return call()
            except redis.RedisError:
                if self._stopping:
                    raise StoppedError from None
                time.sleep(RETRY_SECONDS)
