import json
import subprocess
import sys

import pytest

from tests.service.samples import CSV, TINY, problem, submit
from tests.stack import Stack, environment, free_port

ANN = {"Authorization": "Bearer ann-secret"}
BOB = {"Authorization": "bearer bob-secret"}


@pytest.fixture(scope="module")
def keyed():
    with Stack(api_keys="ann-secret,bob-secret") as stack:
        yield stack


def data_routes(stack, job_id, containing="/v1/"):
    for path, operations in stack.http.get("/openapi.json").json()["paths"].items():
        if containing in path:
            yield from ((method, path.replace("{job_id}", job_id)) for method in operations)


@pytest.mark.parametrize(
    "key", [None, "Bearer", "Bearer wrong", "Basic ann-secret", b"Bearer \xff"]
)
def test_every_data_route_needs_a_valid_key(keyed, key):
    routes = list(data_routes(keyed, "0" * 24))
    assert len(routes) >= 9
    for method, path in routes:
        response = keyed.http.request(method, path, headers={"Authorization": key} if key else {})
        problem(response, 401)
        assert response.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics", "/docs", "/openapi.json"])
def test_routes_that_hold_no_data_are_open_under_any_host(keyed, path):
    assert keyed.http.get(path, headers={"Host": "kmeans.example"}).status_code == 200


def test_a_key_sees_only_its_own_jobs(keyed):
    same = {"Idempotency-Key": "shared"}
    job = keyed.run(json=TINY, headers=ANN | same)
    keyed.http.post(f"/v1/jobs/{job['id']}/predict", json={"data": [1]}, headers=ANN)
    for method, path in data_routes(keyed, job["id"], "{job_id}"):
        path = path.format(plot="elbow", kind="elbow", format="svg")
        problem(keyed.http.request(method, path, json={"data": [1]}, headers=BOB), 404)
    assert keyed.http.get("/v1/jobs", headers=BOB).json()["jobs"] == []
    assert submit(keyed, json=TINY, headers=BOB | same) != job["id"]
    assert keyed.finished(job["id"], headers=ANN) == job


def test_logs_are_json_with_the_job_id_and_hold_no_key_or_data(keyed):
    table = "hush,other\n1234.5,1\n2,7\n9,3\n"
    job = keyed.run(content=table, params={"k": 2, "columns": "hush"}, headers=ANN | CSV)
    keyed.http.post("/v1/jobs", content=table, params={"columns": "hushed"}, headers=ANN | CSV)
    keyed.http.get("/v1/jobs", headers={"Authorization": "Bearer wrong-secret"})
    logs = keyed.api.log + keyed.workers[0].log
    lines = [json.loads(line) for line in logs.splitlines()]
    events = {line["event"] for line in lines if line.get("job_id") == job["id"]}
    assert events >= {"job accepted", "job started"}
    assert not any(secret in logs for secret in ("secret", "hush", "1234.5"))
    assert not keyed.redis.client.keys("*secret*")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000"])
def test_without_keys_the_servers_own_host_is_accepted(stack, host):
    assert stack.http.get("/v1/jobs", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["evil.test", "localhost.evil.test", "127.0.0.1.test", "192.0.2.1"]
)
def test_without_keys_another_host_is_refused(stack, host):
    for path in ("/v1/jobs", "/metrics"):
        refusal = problem(stack.http.get(path, headers={"Host": host}), 403)
        assert "KMEANS_ALLOWED_HOSTS" in refusal["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://evil.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_without_keys_a_cross_site_post_is_refused(stack, url, headers):
    problem(stack.http.post("/v1/jobs", json=TINY, headers=headers), 403)
    problem(stack.http.delete(url, headers=headers), 403)


def test_the_servers_own_page_may_post(stack):
    for headers in ({"Origin": stack.url}, {"Origin": stack.url, "Sec-Fetch-Site": "same-origin"}):
        assert stack.http.post("/v1/jobs", json=TINY, headers=headers).is_success


def test_with_authentication_off_addresses_and_listed_names_are_accepted(make_stack):
    stack = make_stack(workers=0, auth="off", allowed_hosts="api")
    for host, status in {"api:8000": 200, "192.0.2.1": 200, "evil.test": 403}.items():
        assert stack.http.get("/v1/jobs", headers={"Host": host}).status_code == status


def test_the_api_refuses_a_wide_bind_without_keys():
    env = environment(host="0.0.0.0", port=free_port())
    command = [sys.executable, "-m", "service"]
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 2
    assert ended.stderr.count("\n") == 1
    assert "KMEANS_API_KEYS" in ended.stderr
