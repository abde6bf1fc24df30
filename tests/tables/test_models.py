import base64
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from kmeans_jobs.models import ModelStore, NamedModel
from kmeans_jobs.record import FormatError
from kmeans_jobs.settings import Settings
from tests.stack import Stack

ROWS = [{"x": 0, "kind": "a"}, {"x": 2, "kind": "a"}, {"x": 100, "kind": "b"}]
ANN, BOB = (
    {"Authorization": f"Bearer {key}"} for key in ("ann-0123456789abcdef", "bob-0123456789abcdef")
)
QUOTA = 200_000


def put(stack, name, job, **request):
    return stack.http.put(f"/v1/models/{name}", json={"job_id": job["id"]}, **request)


def test_a_model_is_kept_listed_replaced_and_deleted(stack):
    job = stack.run(json={"data": ROWS, "k": 2, "categorical": ["kind"]})
    assert [put(stack, name, job).status_code for name in ("z.1", "z.2", "z.1")] == [201, 201, 200]
    model = stack.http.get("/v1/models/z.1").json()
    assert (model["job_id"], model["k"], model["result"]) == (job["id"], 2, job["result"])
    first = stack.http.get("/v1/models", params={"cursor": "z", "limit": 1}).json()
    second = stack.http.get("/v1/models", params={"cursor": first["next_cursor"]}).json()
    assert [m["name"] for m in first["models"] + second["models"]][:2] == ["z.1", "z.2"]
    for route in ("predict", "anomalies"):
        by_name = stack.http.post(f"/v1/models/z.1/{route}", json=ROWS)
        assert by_name.json() == stack.http.post(f"/v1/jobs/{job['id']}/{route}", json=ROWS).json()
    assert [stack.http.delete("/v1/models/z.1").status_code for _ in range(2)] == [204, 404]
    assert stack.http.post("/v1/models/z.1/predict", json=ROWS).status_code == 404


def test_a_bad_name_or_job_is_refused(stack):
    job = stack.run(json={"data": [1, 2], "k": 1})
    for name in ("a:b", "a%0A", "-a", "a" * 101, job["id"]):
        assert put(stack, name, job).status_code == 422
    assert put(stack, "a", {"id": "0" * 24}).status_code == 404
    assert stack.http.put("/v1/models/a", content=b"{").status_code == 422


def test_every_process_serves_a_replacement_at_once_and_never_a_mixture(stack):
    jobs = [stack.run(json={"data": [centre], "k": 1}) for centre in (10, 20)]

    def distance(_):  # a new connection each time, to reach every process
        url = f"{stack.url}/v1/models/live/predict"
        with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
            return client.post(url, json=[0]).json()["distances"][0]

    put(stack, "live", jobs[1])
    with ThreadPoolExecutor(6) as pool:
        for turn in range(6):
            during = pool.map(distance, range(6))
            put(stack, "live", jobs[turn % 2])
            assert set(during) <= {10, 20}
            assert set(pool.map(distance, range(12))) == {(10, 20)[turn % 2]}


def test_a_model_stored_in_format_1_opens(stack):
    """The file is the Redis hash as the first release wrote it. It must never be changed.

    It was fitted, with standard scaling, to four rows (x=-1, kind=a) and one (x=4, kind=b).
    """
    fields = json.loads(Path(__file__).with_name("model_format_1.json").read_text())
    fields["scorer"] = base64.b64decode(fields["scorer"])
    stack.redis.client.hset("kmeans:model:local:format-1", mapping=fields)
    model = NamedModel.model_validate_json(stack.http.get("/v1/models/format-1").content)
    assert model.result.centroids == [[-1, 1, 0], [4, 0, 1]]
    rows = b"kind,x\na,-1\nb,6\na,\nc,-1\n"
    url, headers = "/v1/models/format-1/anomalies", {"Content-Type": "text/csv"}
    answer = stack.http.post(url, content=rows, headers=headers).json()
    assert answer["labels"] == [0, 1, 0, 0]
    assert answer["distances"] == pytest.approx([0, 1, 0.5, 1])
    assert answer["is_anomaly"][:2] == [False, True]


def test_a_record_from_a_later_release_is_not_misread(redis_server, redis_url):
    redis_server.client.hset("kmeans:model:local:m", mapping={"format": 2, "revision": "r"})
    with pytest.raises(FormatError):
        ModelStore(redis_server.client, Settings()).scorer("local", "m")


@pytest.fixture(scope="module")
def guarded():
    keys = ",".join(headers["Authorization"].split()[1] for headers in (ANN, BOB))
    with Stack(api_keys=keys, max_stored_bytes=QUOTA) as stack:
        yield stack


def test_a_key_sees_only_its_own_models(guarded):
    job = guarded.run(json={"data": [1, 2], "k": 1}, headers=ANN)
    assert put(guarded, "mine", job, headers=ANN).status_code == 201
    assert put(guarded, "mine", job, headers=BOB).status_code == 404
    assert guarded.http.get("/v1/models", headers=BOB).json()["models"] == []
    for method, path in [("GET", ""), ("DELETE", ""), ("POST", "/predict"), ("POST", "/anomalies")]:
        url = f"/v1/models/mine{path}"
        assert guarded.http.request(method, url, headers=BOB).status_code == 404
        assert guarded.http.request(method, url).status_code == 401
    assert guarded.http.get("/v1/models/mine", headers=ANN).status_code == 200


def test_models_count_against_the_quota_until_deleted(guarded):
    job = guarded.run(json={"data": [1, 2], "k": 1}, headers=ANN)
    redis = guarded.redis.client
    before = redis.hget("kmeans:stats", "stored_bytes"), set(redis.keys("kmeans:model:*"))
    kept = 0
    while (answer := put(guarded, f"m{kept}", job, headers=ANN)).status_code == 201:
        kept += 1
        assert int(redis.hget("kmeans:stats", "stored_bytes")) <= QUOTA
    assert answer.status_code == 429
    assert "KMEANS_MAX_STORED_BYTES" in answer.json()["detail"]
    assert put(guarded, "m0", job, headers=ANN).status_code == 200
    for number in range(kept):
        guarded.http.delete(f"/v1/models/m{number}", headers=ANN).raise_for_status()
    assert (redis.hget("kmeans:stats", "stored_bytes"), set(redis.keys("kmeans:model:*"))) == before


def test_a_model_outlives_its_job_and_a_crash_of_redis_and_the_api(guarded):
    job = guarded.run(json={"data": ROWS, "k": 2, "scale": "standard"}, headers=ANN)
    put(guarded, "kept", job, headers=ANN).raise_for_status()
    expected = guarded.http.post(f"/v1/jobs/{job['id']}/anomalies", json=ROWS, headers=ANN).json()
    guarded.http.delete(f"/v1/jobs/{job['id']}", headers=ANN).raise_for_status()
    for process in (guarded.api, guarded.redis):
        process.kill()
    for process in (guarded.redis, guarded.api):
        process.start()
    guarded.wait_ready()
    answer = guarded.http.post("/v1/models/kept/anomalies", json=ROWS, headers=ANN)
    assert answer.json() == expected
    assert {
        guarded.redis.client.ttl(key) for key in guarded.redis.client.keys("kmeans:model*")
    } == {-1}
