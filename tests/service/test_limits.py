"""Limits and misbehaving clients, on an API with small limits and no worker."""

import json
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import numpy as np
import pytest

from tests.service.samples import (
    NPY,
    TINY,
    WAIT,
    connect,
    metrics,
    npy,
    problem,
    submit,
    upload_head,
)
from tests.stack import Stack, wait_until

LIMITS = {
    "max_body_bytes": 4_000_000,
    "max_cells": 400_000,
    "max_k": 50,
    "max_centroid_cells": 1000,
    "max_restarts": 20,
    "max_work": 1e7,
    "max_queued": 3,
    "max_stored_bytes": 2_500_000,
    "upload_memory": 3_000_000,
    "receive_timeout": 2,
}


@pytest.fixture(scope="module")
def shared():
    with Stack(workers=0, api_processes=1, api_threads=8, **LIMITS) as stack:
        yield stack


@pytest.fixture
def small(shared):
    shared.redis.client.flushall()
    return shared


def zeros(rows, columns=1, **options):
    return {"content": npy(np.zeros((rows, columns))), "params": options, "headers": NPY}


def assert_nothing_stored(stack):
    assert stack.redis.client.keys("kmeans:*") == []


@pytest.mark.parametrize(
    ("request_", "status", "setting"),
    [
        (zeros(2_000_000), 413, "MAX_BODY_BYTES"),
        (zeros(400_001), 413, "MAX_CELLS"),
        (zeros(390_000, k=1), 413, "MAX_STORED_BYTES"),
        (zeros(100, k=51), 422, "MAX_K"),
        (zeros(100, k_max=51), 422, "MAX_K"),
        (zeros(100, 101, k=10), 422, "MAX_CENTROID_CELLS"),
        (zeros(100, restarts=21), 422, "MAX_RESTARTS"),
        (zeros(20_000, k=50, restarts=20), 422, "MAX_WORK"),
        (zeros(20_000, k_max=50), 422, "MAX_WORK"),
        (zeros(100, timeout=1e9), 422, "MAX_TIMEOUT"),
        (zeros(100, ttl=1e9), 422, "MAX_TTL"),
    ],
)
def test_a_request_past_a_limit_is_refused_with_the_settings_name(small, request_, status, setting):
    assert f"KMEANS_{setting}" in problem(small.http.post("/v1/jobs", **request_), status)["detail"]
    assert_nothing_stored(small)


def test_an_oversized_body_is_refused_before_it_is_sent(small):
    with connect(small, upload_head("Content-Length: 999999999999")) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_oversized_chunked_body_is_refused_and_not_cut_short(small):
    pieces = (b"1\n" * 50_000 for _ in range(50))
    response = small.http.post("/v1/jobs", content=pieces, headers={"Content-Type": "text/csv"})
    assert "KMEANS_MAX_BODY_BYTES" in problem(response, 413)["detail"]


def test_scoring_has_a_limit_on_work(make_stack):
    stack = make_stack(max_scoring_work=10)
    url = f"/v1/jobs/{stack.run(json=TINY)['id']}/predict"
    assert stack.http.post(url, json={"data": [1, 2, 3]}).is_success
    refusal = problem(stack.http.post(url, json={"data": [1, 2, 3, 4]}), 422)
    assert "KMEANS_MAX_SCORING_WORK" in refusal["detail"]


def test_a_full_queue_refuses_until_there_is_room(small):
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: small.http.post("/v1/jobs", json=TINY), range(8)))
    responses.sort(key=lambda response: response.status_code)
    assert [response.status_code for response in responses] == [202] * 3 + [429] * 5
    assert "KMEANS_MAX_QUEUED" in problem(responses[-1], 429)["detail"]
    small.http.post(responses[0].headers["Location"] + "/cancel")
    submit(small, json=TINY)


def test_a_full_store_refuses_until_a_job_is_deleted(small):
    request = zeros(200_000, k=1)
    first = submit(small, **request)
    assert 1_600_000 < metrics(small)["kmeans_stored_bytes"] < 2_500_000
    assert (
        "KMEANS_MAX_STORED_BYTES" in problem(small.http.post("/v1/jobs", **request), 429)["detail"]
    )
    small.http.delete(f"/v1/jobs/{first}")
    submit(small, **request)


@pytest.mark.parametrize(
    "start",
    [
        upload_head("Content-Length: 100") + b"1\n2\n",
        upload_head("Content-Length: 2000000") + b"1\n2\n",
        upload_head("Transfer-Encoding: chunked") + b"4\r\n1\n2\n\r\n",
        upload_head("Transfer-Encoding: chunked") + b"4\r\n1\n2\n\r\nnonsense\r\n",
    ],
)
def test_a_cut_off_upload_stores_nothing(small, start):
    with connect(small, start) as connection:
        connection.shutdown(1)
        assert connection.recv(12) in (b"", b"HTTP/1.1 400")
    assert_nothing_stored(small)


def test_a_trickling_upload_is_ended(small):
    with connect(small, upload_head("Content-Length: 2000000")) as connection:
        connection.settimeout(0.2)

        def trickle():
            connection.sendall(b"1\n")
            with suppress(TimeoutError):
                return connection.recv(12)

        assert wait_until(trickle) == b"HTTP/1.1 408"
    assert_nothing_stored(small)


@pytest.mark.parametrize(
    "start",
    [
        b"",
        b"GET /healthz HTTP/1.1\r\nHost: loc",
        upload_head("Content-Length: 100"),
        upload_head("Content-Length: 1100000"),
        upload_head("Content-Length: 999999999"),
        upload_head("Transfer-Encoding: chunked"),
    ],
)
def test_many_stalled_clients_do_not_hold_up_others(patient, start):
    with ExitStack() as connections:
        for _ in range(100):
            connections.enter_context(connect(patient, start))
        assert patient.http.post("/v1/jobs", json=TINY, timeout=10).status_code == 202


@pytest.fixture(scope="module")
def patient():
    """Eight threads, and no timeout that could free one within a test."""
    settings = {"receive_timeout": 600, "upload_memory": 3_000_000, "max_body_bytes": 9_000_000}
    with Stack(workers=0, api_processes=1, api_threads=8, **settings) as stack:
        yield stack


def test_long_polls_past_their_share_of_the_threads_are_answered_at_once(patient):
    url = f"/v1/jobs/{submit(patient, json=TINY)}"
    with ThreadPoolExecutor(20) as pool:
        polls = as_completed(
            [pool.submit(patient.http.get, url, headers=WAIT) for _ in range(20)], 30
        )
        assert {next(polls).result().json()["status"] for _ in range(17)} == {"queued"}
        patient.http.post(f"{url}/cancel")
        assert [poll.result().json()["status"] for poll in polls] == ["cancelled"] * 3


def test_long_polls_whose_clients_have_gone_give_up_their_places(patient):
    url = f"/v1/jobs/{submit(patient, json=TINY)}"
    poll = f"GET {url} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=60\r\n\r\n".encode()

    def is_held():
        return patient.http.get(url, headers={"Prefer": "wait=1"}).elapsed.total_seconds() >= 1

    with ExitStack() as connections:
        wait_until(lambda: connections.enter_context(connect(patient, poll)) and not is_held())
    wait_until(is_held, timeout=20)


def test_an_upload_holds_only_the_memory_that_it_has_filled(patient):
    with connect(patient, upload_head("Content-Length: 8000000")):
        time.sleep(0.2)
        submit(patient, **zeros(200_000, k=1))


def test_an_upload_waits_while_a_larger_one_fills_the_memory(patient):
    with ThreadPoolExecutor() as pool:
        with connect(patient, upload_head("Content-Length: 8000000") + b"1\n" * 3_999_999):
            time.sleep(0.5)
            waiting = pool.submit(submit, patient, **zeros(200_000, k=1))
            with pytest.raises(TimeoutError):
                waiting.result(timeout=1)
        assert waiting.result()


def test_uploads_that_together_pass_the_memory_do_not_wait_for_each_other(patient):
    with ThreadPoolExecutor() as pool:
        ids = set(pool.map(lambda _: submit(patient, **zeros(1_000_000, k=1)), range(2)))
    assert len(ids) == 2


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /healthz HTTP/1.1\r\nAuthorization Bearer hush", 400),
        (b"hush,1,2", 400),
        (b"GET /v1/jobs?" + b"hush" * 3000 + b" HTTP/1.1", 414),
        (b"GET /healthz HTTP/1.1\r\nCookie: " + b"hush" * 3000, 431),
    ],
    ids=["header", "line", "long URL", "long header"],
)
def test_malformed_http_gets_a_problem_document_and_stays_out_of_the_log(small, head, status):
    with connect(small, head + b"\r\n\r\n") as connection, HTTPResponse(connection) as response:
        response.begin()
        assert response.headers["Content-Type"] == "application/problem+json"
        assert response.status == json.load(response)["status"] == status
    assert "hush" not in small.api.log


def test_a_connection_that_never_completes_its_request_is_closed(small):
    with connect(small, b"GET /healthz HTTP/1.1\r\n") as connection:
        assert connection.recv(1) == b""


def test_requests_may_arrive_in_pieces_or_several_at_once(small):
    request = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    last = request.replace(b"\r\n\r\n", b"\r\nConnection: close\r\n\r\n")
    with connect(small, request + request + last[:-3]) as connection:
        time.sleep(0.1)
        connection.sendall(last[-3:])
        assert b"".join(iter(lambda: connection.recv(4096), b"")).count(b"200 OK") == 3
