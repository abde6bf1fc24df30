import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kmeans_core
from kmeans_jobs.schemas import Job
from tests.service.samples import (
    NPY,
    TINY,
    WAIT,
    blobs,
    npy,
    problem,
    slow_job,
    start,
    submit,
)
from tests.stack import wait_until


def test_a_job_is_accepted_and_then_polled_at_its_location(stack):
    accepted = stack.http.post("/v1/jobs", **slow_job())
    assert (accepted.status_code, accepted.headers["Retry-After"]) == (202, "1")
    polled = stack.http.get(accepted.headers["Location"])
    job = Job.model_validate_json(polled.content)
    assert (polled.status_code, job.result, job.expires_at) == (200, None, None)
    assert stack.http.delete(accepted.headers["Location"]).status_code == 204


def test_prefer_wait_answers_with_the_finished_job(stack):
    headers = {"Prefer": "respond-async, wait=60; x=1, unknown"}
    response = stack.http.post("/v1/jobs", json=TINY, headers=headers)
    job = Job.model_validate_json(response.content)
    assert (response.status_code, job.status, job.attempts) == (200, "succeeded", 1)
    assert (job.result.centroids, job.result.sweep) == ([[1], [50.5], [90]], None)
    assert job.created_at <= job.started_at <= job.finished_at < job.expires_at


def test_without_k_the_job_sweeps_and_returns_the_recommended_fit(swept):
    result = Job.model_validate(swept).result
    assert (result.sweep.recommended_k, result.sizes) == (3, [120, 100, 80])
    assert result.sweep.sse[result.sweep.k.index(3)] == pytest.approx(result.sse)
    assert [profile.size for profile in result.profiles] == result.sizes


@pytest.mark.parametrize(
    "options",
    [
        {"k": 7, "seed": 5, "restarts": 2},
        {"k": 4, "metric": "cosine"},
        {"k": 4, "scale": "standard", "weights": [1 + i % 5 for i in range(300)]},
        {"k": 2, "init": [[0, 0], [1, 1]], "max_iter": 1, "tol": 0},
    ],
)
def test_the_service_gives_what_the_library_gives(stack, options):
    result = stack.run(json={"data": blobs().tolist(), **options})["result"]
    fit = kmeans_core.fit(blobs(), **options)
    assert (result["centroids"], result["sse"]) == (fit.centroids.tolist(), fit.sse)


def test_a_body_of_many_chunks_gives_the_same_result_however_it_is_framed(stack):
    rows = blobs((150_000, 100_000, 50_000))
    body = npy(rows)
    pieces = (body[i : i + 100_001] for i in range(0, len(body), 100_001))
    results = [stack.run(content=c, params={"k": 3}, headers=NPY)["result"] for c in (body, pieces)]
    assert results[0] == results[1]
    assert results[0]["sse"] == kmeans_core.fit(rows, 3).sse


def test_init_sets_k_and_may_be_flat_for_one_column(stack):
    result = stack.run(json={"data": [1, 2, 8, 9], "init": [1, 8, 500]})["result"]
    assert (result["k"], result["sse"]) == (3, 0.5)


def test_a_whole_number_may_be_written_with_a_decimal_point(stack):
    assert stack.run(json=TINY | {"k": 3.0, "seed": 1.0})["k"] == 3


def test_the_cores_warnings_reach_the_job(stack):
    job = stack.run(json={"data": [4, 4, 4, 9, 9], "k": 3})
    assert (job["k"], job["result"]["sse"], len(job["warnings"])) == (2, 0, 1)


@pytest.mark.parametrize("request_", [{"data": [[1, 2]]}, {"data": [3, 3, 3]}, {"data": [1, 2]}])
def test_degenerate_input_gives_a_valid_document(stack, request_):
    assert Job.model_validate(stack.run(json=request_)).status == "succeeded"


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"k": 7}, "/k", ["7", "6"]),
        ({"k": 0}, "/k", []),
        ({"k": "2"}, "/k", []),
        ({"k": 2.5}, "/k", []),
        ({"k": True}, "/k", []),
        ({"clusters": 2}, "/clusters", []),
        ({"k_max": 4}, "/k_max", ["k"]),
        ({"k": None, "k_min": 4, "k_max": 3}, "/k_max", ["4", "3"]),
        ({"k": None, "k_min": 7}, "/k_min", ["7", "6"]),
        ({"init": [[1, 2], [3, 4], [5, 6]]}, "/init", []),
        ({"init": [1, 2]}, "/init", []),
        ({"weights": [1, 1, 1, 1, 1, -1]}, "/weights/5", []),
        ({"data": [[1, 2], [3, 1e200], [5, 6]]}, "/data/1/1", []),
        ({"data": [[1, 2], [0, 0], [5, 6]], "metric": "cosine"}, "/data/1", []),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(stack, change, pointer, words):
    before = set(stack.redis.client.keys("kmeans:job:*"))
    document = problem(stack.http.post("/v1/jobs", json=TINY | change), 422)
    assert document["errors"][0]["pointer"] == pointer
    assert all(word in document["detail"] for word in words)
    assert {key[:35] for key in stack.redis.client.keys("kmeans:job:*")} <= before


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/v1/jobs/" + "0" * 24, 404),
        ("DELETE", "/v1/jobs/unknown", 404),
        ("POST", "/v1/jobs/unknown/cancel", 404),
        ("GET", "/nowhere", 404),
        ("PUT", "/v1/jobs", 405),
        ("GET", "/v1/jobs?status=done", 422),
        ("GET", "/v1/jobs?cursor=x", 422),
        ("GET", "/v1/jobs?page=2", 422),
    ],
)
def test_every_error_is_a_problem_document(stack, method, path, status):
    problem(stack.http.request(method, path), status)


def test_pages_run_newest_first_and_filter_by_status(stack):
    ids = [stack.run(json=TINY)["id"] for _ in range(4)]
    cancelled = submit(stack, **slow_job())
    stack.http.post(f"/v1/jobs/{cancelled}/cancel")

    def page(**params):
        found = stack.http.get("/v1/jobs", params={"limit": 2, **params}).json()
        return [job["id"] for job in found["jobs"]], found["next_cursor"]

    first, cursor = page()
    assert first + page(cursor=cursor)[0] == [cancelled, *ids[:0:-1]]
    assert page(status="succeeded")[0] == ids[:1:-1]
    assert page(status="cancelled")[0][0] == cancelled


def test_a_job_that_has_ended_cannot_be_cancelled(stack, swept, url):
    assert stack.http.post(f"{url}/cancel").json() == swept


def test_a_long_poll_lasts_its_time_and_wakes_when_the_job_ends(stack):
    url = f"/v1/jobs/{start(stack, **slow_job())}"
    started = time.monotonic()
    assert stack.http.get(url, headers={"Prefer": "wait=1"}).json()["status"] == "running"
    assert time.monotonic() - started >= 1
    problem(stack.http.get(f"{url}/labels"), 409)
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(stack.http.get, url, headers=WAIT)
        stack.http.post(f"{url}/cancel")
        assert poll.result(timeout=20).json()["status"] == "cancelled"
    problem(stack.http.post(f"{url}/predict", json={"data": [1]}), 409)


@pytest.mark.parametrize("ending", ["delete", "expiry"])
def test_a_job_that_is_gone_leaves_no_key_and_no_cached_model(stack, ending):
    request = TINY | {"ttl": 1.5 if ending == "expiry" else 600}
    job_id = stack.run(json=request, headers={"Idempotency-Key": ending})["id"]
    url, redis = f"/v1/jobs/{job_id}", stack.redis.client
    stack.http.post(f"{url}/predict", json={"data": [1]})
    if ending == "delete":
        assert stack.http.delete(url).status_code == 204
    wait_until(lambda: not redis.hexists("kmeans:ledger", job_id))
    problem(stack.http.get(url), 404)
    problem(stack.http.post(f"{url}/predict", json={"data": [1]}), 404)
    assert not redis.keys(f"*{job_id}*")
    assert job_id.encode() not in map(redis.get, redis.keys("kmeans:idempotency:*"))


def test_concurrent_retries_with_one_idempotency_key_make_one_job(stack):
    request = {"content": npy(blobs()), "params": {"k": 3}}
    headers = {**NPY, "Idempotency-Key": "retried"}
    with ThreadPoolExecutor(16) as pool:
        ids = set(pool.map(lambda _: submit(stack, **request, headers=headers), range(32)))
    assert len(ids) == 1
    assert stack.finished(*ids)["status"] == "succeeded"
    for change in ({"params": {"k": 2}}, {"content": npy(np.flip(blobs()))}):
        refusal = problem(stack.http.post("/v1/jobs", **request | change, headers=headers), 422)
        assert "Idempotency-Key" in refusal["detail"]


def test_a_retried_form_is_the_same_request_despite_its_new_boundary(stack):
    request = {
        "files": {"file": ("a.csv", b"x\n1\n2\n9\n")},
        "headers": {"Idempotency-Key": "form"},
    }
    assert submit(stack, **request) == submit(stack, **request)
