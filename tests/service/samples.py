"""Requests and checks that the service's tests share."""

import io
import socket
from urllib.parse import urlsplit

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from tests.stack import wait_until

NPY = {"Content-Type": "application/x-npy"}
CSV = {"Content-Type": "text/csv"}
WAIT = {"Prefer": "wait=60"}
TINY = {"data": [0, 1, 2, 50, 51, 90], "k": 3}


def blobs(sizes=(120, 100, 80)):
    """Three round groups, at (0, 0), (20, 0) and (0, 20)."""
    centres = np.repeat([[0, 0], [20, 0], [0, 20]], sizes, axis=0)
    return centres + np.random.default_rng(0).standard_normal(centres.shape)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def slow_job(restarts=1000, **options):
    """Keywords for posting a large-lane job. At 1,000 restarts no test sees it finish."""
    rows = np.random.default_rng(0).random((20_000, 8), np.float32)
    params = {"k": 300, "restarts": restarts, "tol": 0, **options}
    return {"content": npy(rows), "params": params, "headers": NPY}


def submit(stack, **request):
    response = stack.http.post("/v1/jobs", **request)
    assert response.is_success, response.text
    return response.json()["id"]


def start(stack, **request):
    """Submit a job and return its id once it is running."""
    job_id = submit(stack, **request)
    wait_until(lambda: stack.http.get(f"/v1/jobs/{job_id}").json()["status"] == "running")
    return job_id


def problem(response, status):
    """The problem document, after checking its form."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    assert (status in (429, 503)) == ("Retry-After" in response.headers)
    assert response.json()["status"] == status
    return response.json()


def metrics(stack):
    families = text_string_to_metric_families(stack.http.get("/metrics").text)
    return {":".join([s.name, *s.labels.values()]): s.value for f in families for s in f.samples}


def connect(stack, first_bytes=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(stack.url).port), timeout=30)
    connection.sendall(first_bytes)
    return connection


def upload_head(framing):
    lines = ["POST /v1/jobs?k=1 HTTP/1.1", "Host: localhost", "Content-Type: text/csv", framing]
    return "\r\n".join([*lines, "", ""]).encode()
