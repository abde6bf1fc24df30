"""Whole HTTP trips, from request bytes to parsed answer, against scikit-learn called in process.

The service runs at its defaults on this machine, with Redis writing every job to disk. The
request rates need `wrk` on PATH.
"""

import io
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow.csv
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest

from benchmarks.datasets import generate, recompute_sse
from benchmarks.timing import measure, print_table
from tests.stack import Stack

JSON, NPY = "application/json", "application/x-npy"
WAIT = {"Prefer": "wait=60"}
BURST, BURST_CLIENTS = 1000, 32

Row = tuple[str, str, str, str]


class Caller:
    """One kept-alive connection. The standard library's client adds the least time of its own."""

    def __init__(self, stack: Stack) -> None:
        self._connection = HTTPConnection("127.0.0.1", stack.settings["port"])

    def call(self, method: str, path: str, body: bytes | None = None, **headers: str) -> Any:
        kind = NPY if body and body.startswith(b"\x93NUMPY") else JSON
        self._connection.request(method, path, body, {"Content-Type": kind, **headers})
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {content!r}")
        if response.headers["Content-Type"] == NPY:
            return np.load(io.BytesIO(content))
        return content and orjson.loads(content)

    def cluster(self, body: bytes, query: str = "") -> Any:
        job = self.call("POST", f"/v1/jobs?{query}", body, **WAIT)
        if job["status"] != "succeeded":
            raise RuntimeError(f"the job is {job['status']}: {job['error']}")
        return job


def run(data: Path) -> None:
    table = pyarrow.csv.read_csv(data / "tables" / "xclara.csv")
    xclara = np.column_stack([table["V1"], table["V2"]])
    with Stack() as stack:
        print_table(("Trip", "Service", "Peer", "Ratio"), _trips(stack, xclara))
        print_table(("Load", "Measured"), _loads(stack, xclara))


def _trips(stack: Stack, xclara: np.ndarray) -> Iterator[Row]:
    yield small_job(stack, xclara)
    for dtype in ("float32", "float64"):
        yield large_job(stack, generate("overlapping", 1_000_000, 16, 20, dtype))
    yield from scoring(stack)


def _loads(stack: Stack, xclara: np.ndarray) -> Iterator[tuple[str, str]]:
    yield start_beside_a_long_job(stack, xclara)
    yield burst(stack, xclara)


def small_job(stack: Stack, rows: np.ndarray) -> Row:
    ours = np.median(_times(partial(Caller(stack).cluster, _json(rows, k=3)), 200))
    peer = np.median(_times(lambda: KMeans(3, n_init=10, random_state=0).fit(rows), 60))
    return "xclara as JSON, k=3, median", _ms(ours), _ms(peer), f"{ours / peer:.2f} of its time"


def large_job(stack: Stack, rows: np.ndarray) -> Row:
    caller, body = Caller(stack), _npy(rows)

    def trip() -> tuple[Any, np.ndarray]:
        job = caller.cluster(body, "k=20")
        return job, caller.call("GET", f"/v1/jobs/{job['id']}/labels", Accept=NPY)

    job, labels = trip()
    ours = np.median(_times(trip, 5))
    peer, fitted = measure(lambda: KMeans(20, n_init=10, random_state=0).fit(rows), repeats=1)
    sse = recompute_sse(rows, job["result"]["centroids"], labels)
    share = sse / recompute_sse(rows, fitted.cluster_centers_, fitted.labels_)
    title = f"1,000,000 x 16 {rows.dtype} as npy, k=20, upload to labels"
    return title, _ms(ours), _ms(peer), f"{peer / ours:.1f}x faster, SSE {share:.4f} of its"


def scoring(stack: Stack) -> Iterator[Row]:
    caller = Caller(stack)
    training, new = np.split(generate("overlapping", 200_000, 16, 8, "float64"), 2)
    path = f"/v1/jobs/{caller.cluster(_npy(training), 'k=8')['id']}/anomalies"
    forest = IsolationForest(random_state=0).fit(training)
    peer = np.median(_times(lambda: forest.score_samples(new), 3))
    for accept in (NPY, JSON):
        ours = np.median(_times(partial(caller.call, "POST", path, _npy(new), Accept=accept), 15))
        title = f"Scoring 100,000 x 16 as npy, answer as {accept.split('/')[1].removeprefix('x-')}"
        yield title, _ms(ours), _ms(peer), f"{peer / ours:.1f}x faster"
    targets = ((stack.url + path, _json(new[:1])), (stack.url + "/healthz", b""))
    ours, health = np.median([[_rate(*target) for target in targets] for _ in range(3)], axis=0)
    title = "Scoring one row, 32 connections, against `/healthz`"
    yield title, f"{ours:,.0f}/s", f"{health:,.0f}/s", f"{ours / health:.2f} of its rate"


def start_beside_a_long_job(stack: Stack, rows: np.ndarray) -> tuple[str, str]:
    caller, body = Caller(stack), _json(rows, k=3)
    noise = _npy(generate("structureless", 200_000, 16, 1, "float32"))
    long = f"/v1/jobs/{caller.call('POST', '/v1/jobs?k=500&restarts=1000&tol=0', noise)['id']}"
    time.sleep(1)
    waits = [_between(caller.cluster(body), "created_at", "started_at") for _ in range(100)]
    if caller.call("GET", long)["status"] != "running":
        raise RuntimeError("the long job ended too soon")
    caller.call("DELETE", long)
    time.sleep(2)
    found = f"median {_ms(np.median(waits))}, longest {_ms(max(waits))}"
    return "From accepted to started, 100 small jobs beside a long one", found


def burst(stack: Stack, rows: np.ndarray) -> tuple[str, str]:
    """Any refusal, and any job that does not succeed, ends the benchmark with an error."""
    body = _json(rows, k=3)

    def submit_all(count: int) -> list[str]:
        caller = Caller(stack)
        return [caller.call("POST", "/v1/jobs", body)["id"] for _ in range(count)]

    shares = map(len, np.array_split(range(BURST), BURST_CLIENTS))
    caller, started = Caller(stack), time.perf_counter()
    with ThreadPoolExecutor(BURST_CLIENTS) as pool:
        ids = [job_id for part in pool.map(submit_all, shares) for job_id in part]
    accepting = time.perf_counter() - started
    caller.call("GET", f"/v1/jobs/{ids[-1]}", **WAIT)
    jobs = [caller.call("GET", f"/v1/jobs/{job_id}", **WAIT) for job_id in ids]
    if {job["status"] for job in jobs} != {"succeeded"}:
        raise RuntimeError("a job of the burst did not succeed")
    ends = {
        "first": min(j["created_at"] for j in jobs),
        "last": max(j["finished_at"] for j in jobs),
    }
    p99 = np.quantile([_between(job, "created_at", "finished_at") for job in jobs], 0.99)
    rate = BURST / _between(ends, "first", "last")
    return f"A burst of {BURST:,} xclara jobs from {BURST_CLIENTS} connections", (
        f"none refused or lost; accepted at {BURST / accepting:.0f}/s, finished at {rate:.0f}/s; "
        f"p99 from accepted to finished {p99:.1f} s"
    )


def _rate(url: str, body: bytes) -> float:
    """Requests a second: GET, or POST if there is a body."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        if body:
            lines = ('method = "POST"', f"body = '{body.decode()}'")
            lines += (f'headers["Content-Type"] = "{JSON}"',)
            print(*(f"wrk.{line}" for line in lines), sep="\n", file=script, flush=True)
        command = ["wrk", "-t1", "-c32", "-d2s", "-s", script.name, url]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def _times(call: Callable[[], object], repeats: int) -> list[float]:
    """Each call's seconds, after one that is not counted."""
    measure(call, repeats=1)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def _between(moments: dict[str, str], first: str, last: str) -> float:
    start, end = (datetime.fromisoformat(moments[name]) for name in (first, last))
    return (end - start).total_seconds()


def _json(rows: np.ndarray, **options: object) -> bytes:
    return orjson.dumps({"data": rows.tolist(), **options})


def _npy(rows: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, rows)
    return buffer.getvalue()


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"
