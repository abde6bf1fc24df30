"""Work that must stop, and a service that must go on."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.samples import NPY, TINY, WAIT, metrics, problem, slow_job, start, submit
from tests.stack import Stack, wait_until


@pytest.fixture(scope="module")
def quick():
    with Stack(lease=3, worker_processes=1, api_processes=2) as stack:
        yield stack


@pytest.mark.parametrize("how", ["cancel", "delete", "timeout"])
def test_the_work_stops_within_five_seconds(quick, how):
    job_id = start(quick, **slow_job(timeout=1 if how == "timeout" else 600))
    if how == "cancel":
        assert quick.http.post(f"/v1/jobs/{job_id}/cancel").json()["status"] == "cancelled"
    elif how == "delete":
        quick.http.delete(f"/v1/jobs/{job_id}")
    wait_until(
        lambda: quick.workers[0].events("job stopped", job_id=job_id), 5 + (how == "timeout")
    )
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
    url = f"/v1/jobs/{large[0]}"
    wait_until(lambda: quick.http.get(url).json()["progress"]["stage"] != "loading")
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


def test_a_submission_learns_its_id_even_if_redis_dies_during_its_wait(quick):
    request = slow_job()
    with ThreadPoolExecutor() as pool:
        posted = pool.submit(quick.http.post, "/v1/jobs", **request | {"headers": NPY | WAIT})
        wait_until(lambda: metrics(quick)["kmeans_jobs_running"])
        quick.redis.kill()
        try:
            accepted = posted.result()
        finally:
            quick.redis.start()
    assert accepted.status_code == 202
    assert quick.http.delete(accepted.headers["Location"]).status_code == 204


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
