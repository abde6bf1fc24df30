"""1,000 jobs through 50 SIGKILLs, at the default settings."""

import collections
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from kmeans_client import Client, Job, KMeansError
from tests.disturbance import KILLS, SlowJob, ended_count, runner
from tests.stack import Stack, wait_until

ROUNDS = 50
SMALL_JOBS_A_ROUND = 19


def run(data: Path) -> None:
    outcome = survive(ROUNDS)
    print_table(list(outcome), [list(outcome.values())])


def survive(rounds: int, **settings: object) -> dict[str, int]:
    """Each round has one kill, while a slow job runs and small ones are being submitted."""
    victims = [list(KILLS)[turn % len(KILLS)] for turn in range(rounds)]
    random.Random(0).shuffle(victims)
    inputs = [np.random.default_rng(i).random((3000, 4)) for i in range(SMALL_JOBS_A_ROUND)]
    with Stack(**settings) as stack, Client(stack.url) as client, ThreadPoolExecutor(4) as pool:
        slow = SlowJob.lasting(0.25, client)
        undisturbed = [_answer(client, client.cluster(rows, k=5)) for rows in inputs]
        jobs_before, commits_before = len(list(client.jobs())), ended_count(stack)

        expected = []
        for victim in victims:
            job = slow.submit(client)
            worker, pid = runner(stack, job)
            burst = pool.map(lambda rows: client.submit(rows, k=5), inputs)
            time.sleep(0.03)
            KILLS[victim](stack, worker, pid)
            expected += [(job, (slow.result, slow.labels.tolist()))]
            expected += zip(burst, undisturbed, strict=True)
            wait_until(lambda: not any(client.jobs("queued")), timeout=120, interval=0.1)

        answers = [_answer(client, job) for job, _ in expected]
        succeeded = sum(answer is not None for answer in answers)
        logged = collections.Counter(e["job_id"] for e in stack.workers[0].events("job succeeded"))
        return {
            "kills": len(victims),
            "jobs accepted": len(expected),
            "started more than once": sum(job.attempts > 1 for job in client.jobs()),
            "lost or failed": len(expected) - succeeded,
            "different result": sum(
                got not in (None, wanted)
                for got, (_, wanted) in zip(answers, expected, strict=True)
            ),
            "stored twice": len(list(client.jobs())) - jobs_before - len(expected),
            "committed twice": max(
                int(ended_count(stack) - commits_before) - succeeded,
                sum(times > 1 for times in logged.values()),
            ),
        }


def _answer(client: Client, job: Job) -> object:
    try:
        return client.wait(job, timeout=120).result, client.labels(job).tolist()
    except (KMeansError, TimeoutError) as error:
        print(error)
        return None
