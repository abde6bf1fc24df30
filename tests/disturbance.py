"""Jobs that last long enough to be disturbed, and the ways to disturb them."""

import os
import signal
from dataclasses import dataclass

import numpy as np

from tests.stack import wait_until

ROWS = np.random.default_rng(0).random((20_000, 8))


@dataclass(frozen=True)
class SlowJob:
    """Structureless rows, with as many restarts as make the job last on this machine."""

    options: dict
    answer: tuple

    @classmethod
    def lasting(cls, seconds, client):
        for restarts in (4, 8, 16, 32, 64, 128, 256, 512):
            options = {"k": 100, "restarts": restarts}
            job = client.cluster(ROWS, **options)
            if (job.finished_at - job.started_at).total_seconds() >= seconds:
                return cls(options, answer(client, job))
        raise RuntimeError(f"no job took {seconds} s")

    def submit(self, client):
        return client.submit(ROWS, **self.options)

    def is_undisturbed(self, client, job):
        return answer(client, job) == self.answer


def answer(client, job):
    """Wait for the job, and return what must be the same with and without a fault."""
    return client.wait(job, timeout=120).result, client.labels(job).tobytes()


def runner(stack, job, attempt=1):
    """Wait for that start of the job, and return its worker and the pid of its pool child."""

    def started():
        starts = [
            (event["time"], worker, event["pid"])
            for worker in stack.workers
            for event in worker.events("job started", job_id=job.id)
        ]
        return len(starts) >= attempt and max(starts, key=lambda start: start[0])[1:]

    return wait_until(started, timeout=120, interval=0.01)


def ended_count(stack, status="succeeded"):
    """Commits, as Redis counts them in the same script that makes them."""
    name = f'kmeans_jobs_ended_total{{status="{status}"}} '
    lines = stack.http.get("/metrics").raise_for_status().text.splitlines()
    return int(sum(float(line.removeprefix(name)) for line in lines if line.startswith(name)))


def kill_pool_child(stack, worker, pid):
    os.kill(pid, signal.SIGKILL)


def kill_worker(stack, worker, pid):
    _kill_and_restart(worker)


def kill_api(stack, worker, pid):
    _kill_and_restart(stack.api)


def kill_redis(stack, worker, pid):
    _kill_and_restart(stack.redis)


def kill_everything(stack, worker, pid):
    _kill_and_restart(stack.redis, stack.api, *stack.workers)


def _kill_and_restart(*processes):
    for process in processes:
        process.signal_all(signal.SIGKILL)
    for process in processes:
        process.popen.wait()
        process.start()


KILLS = {
    "pool child": kill_pool_child,
    "worker": kill_worker,
    "API": kill_api,
    "Redis": kill_redis,
    "whole stack": kill_everything,
}
