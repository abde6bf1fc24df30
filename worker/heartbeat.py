"""The thread that keeps a running job's lease, and stops the work when it is no longer wanted."""

import contextlib
import logging
import os
import threading
import time
from typing import Self

import redis

from kmeans_jobs.leases import Lease, Leases
from kmeans_jobs.logs import log
from worker.flag import Flag

HEED_SECONDS = 2.5


class StoppedError(Exception):
    """The job was cancelled, ran out of time or went to another worker, or this one is leaving."""


class Heartbeat:
    def __init__(
        self, leases: Leases, lease: Lease, tick: float, timeout: float, stopping: Flag
    ) -> None:
        self._leases, self._lease = leases, lease
        self._tick, self._timeout, self._stopping = tick, timeout, stopping
        self._deadline = time.monotonic() + timeout
        self._progress = (0.0, "loading")
        self._lost = False
        self._computed = threading.Event()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.computed()
        self._closed.set()

    def on_progress(self, fraction: float, stage: str) -> None:
        self._progress = (float(fraction), stage)
        if self._must_stop():
            raise StoppedError

    def computed(self) -> None:
        """From here on only keep the lease: neither a timeout nor a deploy wastes a result."""
        self._computed.set()

    def settle(self) -> None:
        """Record why the work stops. If the lease is lost, whoever took it has done so."""
        job_id = self._lease.job_id
        if time.monotonic() > self._deadline:
            detail = f"The job was stopped at its timeout of {self._timeout:g} s."
            if self._leases.fail(self._lease, "timeout", detail):
                log("job failed", logging.WARNING, job_id=job_id, code="timeout")
        elif self._stopping and self._leases.release(self._lease):
            log("job released", job_id=job_id)

    def _must_stop(self) -> bool:
        return self._lost or bool(self._stopping) or time.monotonic() > self._deadline

    def _beat(self) -> None:
        while not self._closed.wait(self._tick):
            with contextlib.suppress(redis.RedisError):
                self._lost = not self._leases.renew(self._lease, *self._progress)
            if self._must_stop() and not self._computed.is_set():
                self._enforce_stop()

    def _enforce_stop(self) -> None:
        """A kernel cannot be interrupted. If one runs on, end the process: Celery replaces it."""
        with contextlib.suppress(redis.RedisError):
            self.settle()
        if not self._computed.wait(HEED_SECONDS):
            log("job stopped", logging.WARNING, job_id=self._lease.job_id, by_force=True)
            os._exit(1)
