"""Kill parts of the service under load, and count what became of the jobs."""

import collections
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from kmeans_client import KMeansError
from tests.disturbance import KILLS, answer, ended_count, runner
from tests.stack import wait_until

SMALL_INPUTS = np.random.default_rng(0).random((19, 3000, 4))


class Tally(NamedTuple):
    accepted: int
    started_again: int
    lost: int
    different_result: int
    stored_twice: int
    committed_twice: int


def survive(stack, client, slow, victims):
    """Kill each victim in turn, while a slow job runs and small ones are being submitted."""
    undisturbed = [answer(client, client.submit(rows, k=5)) for rows in SMALL_INPUTS]
    jobs_before, commits_before = len(list(client.jobs())), ended_count(stack)

    expected = {}
    with ThreadPoolExecutor(4) as pool:
        for victim in victims:
            running = slow.submit(client)
            worker, pid = runner(stack, running)
            burst = pool.map(lambda rows: client.submit(rows, k=5).id, SMALL_INPUTS)
            time.sleep(0.03)
            KILLS[victim](stack, worker, pid)
            expected |= {running.id: slow.answer, **dict(zip(burst, undisturbed, strict=True))}
            wait_until(lambda: not any(client.jobs("queued")), timeout=120, interval=0.1)

    answers = dict(_answers(client, expected))
    jobs = list(client.jobs())
    logged = collections.Counter(
        e["job_id"] for w in stack.workers for e in w.events("job succeeded")
    )
    return Tally(
        accepted=len(expected),
        started_again=sum(job.attempts > 1 for job in jobs if job.id in expected),
        lost=len(expected) - len(answers),
        different_result=sum(got != expected[job_id] for job_id, got in answers.items()),
        stored_twice=len(jobs) - jobs_before - len(expected),
        committed_twice=max(
            ended_count(stack) - commits_before - len(answers),
            sum(times > 1 for times in logged.values()),
        ),
    )


def _answers(client, job_ids):
    for job_id in job_ids:
        try:
            yield job_id, answer(client, job_id)
        except (KMeansError, TimeoutError) as error:
            print(error)
