"""The housekeeping that every worker does each tick, so that none of them is special."""

import logging

import redis

from kmeans_jobs.leases import Leases
from kmeans_jobs.logs import log
from kmeans_jobs.queue import LANES, create_celery, wake
from kmeans_jobs.settings import Settings

MESSAGES_PER_SWEEP = 200


class Sweeper:
    def __init__(self, client: redis.Redis, settings: Settings) -> None:
        self._leases = Leases(client, settings)
        self._celery = create_celery(settings)

    def sweep(self) -> None:
        requeued, failed = self._leases.sweep()
        for job_id in requeued:
            log("job requeued", logging.WARNING, job_id=job_id)
        for job_id in failed:
            log("job failed", logging.ERROR, job_id=job_id, code="worker_lost")
        for lane in LANES:
            for _ in range(min(self._leases.missing_messages(lane), MESSAGES_PER_SWEEP)):
                if not wake(self._celery, lane):
                    return
