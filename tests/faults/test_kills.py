"""A job that got its 202 ends once, with the result of an undisturbed run."""

import os
import signal

import psutil
import pytest

from kmeans_client import Client, JobError
from tests.chaos import survive
from tests.disturbance import KILLS, SlowJob, ended_count, runner
from tests.stack import Stack, survivors, wait_until


@pytest.fixture(scope="module")
def own_stack():
    with Stack(lease=2, api_processes=1, worker_processes=1) as stack:
        yield stack


@pytest.fixture(scope="module")
def client(own_stack):
    with Client(own_stack.url) as client:
        yield client


@pytest.fixture(scope="module")
def slow(client):
    return SlowJob.lasting(0.7, client)


@pytest.fixture
def stack(own_stack):
    own_stack.wait_ready()
    yield own_stack
    print(own_stack.logs()[-20_000:])


@pytest.mark.parametrize("victim", KILLS)
def test_running_queued_and_arriving_jobs_survive_sigkill(stack, client, slow, victim):
    tally = survive(stack, client, slow, [victim])
    assert tally.accepted == 20
    assert tally.lost == tally.different_result == tally.stored_twice == tally.committed_twice == 0
    if victim not in ("API", "Redis"):
        assert tally.started_again


def test_a_job_that_keeps_killing_its_worker_fails_after_three_tries(stack, client, slow):
    job = slow.submit(client)
    for attempt in (1, 2, 3):
        os.kill(runner(stack, job, attempt)[1], signal.SIGKILL)

    with pytest.raises(JobError, match="memory") as failure:
        client.wait(job, timeout=60)
    assert failure.value.job.attempts == 3
    assert client.cluster([1, 2, 8, 9], k=2).result.sse == 1


def test_a_deploy_costs_no_attempt(stack, client, slow):
    job = slow.submit(client)
    worker, _ = runner(stack, job)
    assert worker.stop() == 0
    assert client.job(job).status == "queued"

    worker.start()
    assert slow.is_undisturbed(client, job)
    assert client.job(job).attempts == 1


def test_a_frozen_worker_loses_its_job_and_cannot_commit_it_when_it_thaws(stack, client, slow):
    before = ended_count(stack)
    job = slow.submit(client)
    _, pid = runner(stack, job)
    os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: client.job(job).status == "queued")
    os.kill(pid, signal.SIGCONT)

    assert slow.is_undisturbed(client, job)
    assert client.job(job).attempts == 2
    assert ended_count(stack) == before + 1


def test_killing_the_top_process_of_a_worker_leaves_no_orphans(stack):
    worker = stack.workers[0]
    family = psutil.Process(worker.pid).children(recursive=True)
    assert family
    worker.signal(signal.SIGKILL)
    worker.popen.wait()
    wait_until(lambda: not survivors(family))
    worker.start()
