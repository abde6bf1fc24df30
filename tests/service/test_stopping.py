"""Work that must stop, and a service that must go on."""

import json
import signal
import time

import psutil
import pytest

from tests.service.samples import TINY, WAIT, metrics, problem, slow_job, start, submit
from tests.stack import Stack, wait_until


@pytest.fixture(scope="module")
def quick():
    with Stack(lease=3, worker_processes=1, api_processes=2) as stack:
        yield stack


def events(worker, job_id):
    lines = [json.loads(line) for line in worker.log.splitlines() if job_id in line]
    return {line["event"]: line for line in lines}


@pytest.mark.parametrize("how", ["cancel", "delete", "timeout"])
def test_the_work_stops_within_five_seconds(quick, how):
    job_id = start(quick, **slow_job(timeout=1 if how == "timeout" else 600))
    if how == "cancel":
        assert quick.http.post(f"/v1/jobs/{job_id}/cancel").json()["status"] == "cancelled"
    elif how == "delete":
        quick.http.delete(f"/v1/jobs/{job_id}")
    wait_until(lambda: "job stopped" in events(quick.workers[0], job_id), 5 + (how == "timeout"))
    if how == "timeout":
        job = quick.finished(job_id)
        assert (job["status"], job["error"]["code"], job["attempts"]) == ("failed", "timeout", 1)
    assert not quick.redis.client.keys(f"kmeans:job:{job_id}:*")


def test_a_small_job_passes_large_ones_that_run_and_wait(quick):
    large = [start(quick, **slow_job()), submit(quick, **slow_job())]
    assert quick.run(json=TINY)["status"] == "succeeded"
    found = metrics(quick)
    assert (found["kmeans_jobs_running"], found["kmeans_queue_depth:large"]) == (1, 1)
    assert found["kmeans_queue_age_seconds:large"] > found["kmeans_queue_age_seconds:small"] == 0
    wait_until(lambda: quick.http.get(f"/v1/jobs/{large[0]}").json()["progress"]["fraction"] > 0)
    for job_id in reversed(large):
        quick.http.delete(f"/v1/jobs/{job_id}")


def test_metrics_count_each_job_once_whichever_process_is_asked(quick):
    before = metrics(quick)
    for _ in range(5):
        quick.run(json=TINY, headers={"Connection": "close"})
    after = metrics(quick)
    counted = ["submitted_total", "ended_total:succeeded"]
    timed = ["run_seconds_count", "wait_seconds_count", "run_seconds_bucket:65.536"]
    for name in [*(f"kmeans_jobs_{n}" for n in counted), *(f"kmeans_job_{n}" for n in timed)]:
        assert after[name] - before[name] == 5
    assert after["kmeans_job_run_seconds_sum"] > before["kmeans_job_run_seconds_sum"]
    assert after["kmeans_workers"] == 1


@pytest.mark.parametrize("outage", ["killed", "frozen"])
def test_while_redis_is_away_the_answer_is_a_quick_503_and_then_all_recovers(quick, outage):
    url = f"/v1/jobs/{quick.run(json=TINY)['id']}"
    quick.redis.kill() if outage == "killed" else quick.redis.signal(signal.SIGSTOP)
    try:
        for method, path in (("POST", "/v1/jobs"), ("GET", url), ("GET", "/readyz")):
            response = quick.http.request(method, path, json=TINY, headers=WAIT)
            problem(response, 503)
            assert response.elapsed.total_seconds() < 3  # 1.5 s, and room for a loaded machine
        assert quick.http.get("/healthz").status_code == 200
    finally:
        quick.redis.start() if outage == "killed" else quick.redis.signal(signal.SIGCONT)
    assert quick.http.get(url).json()["status"] == "succeeded"
    assert quick.run(json=TINY)["status"] == "succeeded"


def test_a_frozen_workers_late_result_is_refused(quick):
    worker, before = quick.workers[0], metrics(quick)
    job_id = start(quick, **slow_job(restarts=10))
    frozen = psutil.Process(wait_until(lambda: events(worker, job_id))["job started"]["pid"])
    frozen.suspend()
    other = quick.add_worker()
    try:
        job = quick.finished(job_id)
    finally:
        frozen.resume()
        other.stop()
    wait_until(lambda: {"job stopped", "late result refused"} & set(events(worker, job_id)))
    assert "job succeeded" not in events(worker, job_id)
    assert (job["status"], job["attempts"]) == ("succeeded", 2)
    assert quick.finished(job_id) == job
    after = metrics(quick)
    for name in ("kmeans_jobs_ended_total:succeeded", "kmeans_job_retries_total"):
        assert after[name] - before[name] == 1


def test_jobs_wait_for_a_worker_even_if_their_messages_are_lost(make_stack):
    stack = make_stack(workers=0)
    problem(stack.http.get("/readyz"), 503)
    job_id = submit(stack, json=TINY)
    assert stack.redis.client.delete("kmeans:messages:small") == 1
    worker = stack.add_worker()
    assert stack.finished(job_id)["status"] == "succeeded"
    stack.wait_ready()
    started = time.monotonic()
    assert worker.stop() == 0
    assert time.monotonic() - started < 8
    problem(stack.http.get("/readyz"), 503)
