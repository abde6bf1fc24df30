"""Each feature through HTTP, the command line, the client and the library."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import kmeans_core
from benchmarks.timing import measure, print_table
from kmeans_client import Client
from kmeans_client.payloads import NPY
from tests.stack import Stack, environment

SHAPES = [(4_000, 5), (700_000, 12)]
K = 7

Call = Callable[[], object]


def run(data: Path) -> None:
    with Stack() as stack, Client(stack.url) as client, tempfile.TemporaryDirectory() as folder:
        for rows, columns in SHAPES:
            path = Path(folder, "rows.npy")
            np.save(path, _mixture(rows, columns))
            print_table(
                [f"{rows:,} x {columns}, ms", "HTTP", "Command", "Client", "Library"],
                (
                    [feature, *map(_milliseconds, calls)]
                    for feature, calls in _features(stack, client, path)
                ),
            )
        print(f"`kmeans --help`: {_milliseconds(_command(stack, '--help'))} ms")


def _mixture(rows: int, columns: int) -> np.ndarray:
    rng = np.random.default_rng(rows)
    groups = rng.choice(K, rows, p=rng.dirichlet(np.full(K, 4)))
    return rng.normal(0, 4, (K, columns))[groups] + rng.normal(size=(rows, columns))


def _features(stack: Stack, client: Client, path: Path) -> Iterator[tuple[str, list[Call | None]]]:
    X, body, out = np.load(path), path.read_bytes(), path.with_name("out")
    job, model = client.cluster(X, k=K).id, kmeans_core.fit(X, K).model
    command = functools.partial(_command, stack)

    def http(route: str, content: bytes | None = None, accept: str = "*/*") -> Call:
        headers = {"Content-Type": NPY, "Accept": accept, "Prefer": "wait=60"}
        request = stack.http.build_request(
            "POST" if content else "GET", f"/v1/jobs{route}", content=content, headers=headers
        )
        return lambda: stack.http.send(request).raise_for_status()

    yield "Fit", [
        http(f"?k={K}", body),
        command("cluster", path, "--k", K),
        lambda: client.cluster(X, k=K),
        lambda: kmeans_core.fit(X, K),
    ]  # fmt: skip
    yield "Sweep", [
        http("", body),
        command("cluster", path),
        lambda: client.cluster(X),
        lambda: kmeans_core.sweep(X),
    ]  # fmt: skip
    yield "Predict", [
        http(f"/{job}/predict", body, NPY),
        command("predict", job, path),
        lambda: client.predict(job, X),
        lambda: model.predict(X),
    ]  # fmt: skip
    yield "Anomalies", [
        http(f"/{job}/anomalies", body, NPY),
        command("anomalies", job, path),
        lambda: client.anomalies(job, X),
        lambda: model.score(X),
    ]  # fmt: skip
    yield "Labels", [
        http(f"/{job}/labels", accept=NPY),
        command("show", job, "--labels", out),
        lambda: client.labels(job),
        None,
    ]  # fmt: skip
    yield "Plot", [
        http(f"/{job}/plots/clusters.png"),
        command("show", job, "--plot", f"{out}.png"),
        lambda: client.plot(job),
        None,
    ]  # fmt: skip
    yield "Report", [
        http(f"/{job}/report"),
        command("show", job, "--report", out),
        lambda: client.report(job),
        None,
    ]  # fmt: skip


def _command(stack: Stack, *arguments: object) -> Call:
    line = [sys.executable, "-m", "kmeans_cli", *map(str, arguments)]
    env = environment(url=stack.url)
    return lambda: subprocess.run(line, env=env, capture_output=True, check=True)


def _milliseconds(call: Call | None) -> str:
    if call is None:
        return "-"
    milliseconds = 1000 * measure(call, repeats=5, seconds=1)[0]
    return f"{milliseconds:.1f}" if milliseconds < 10 else f"{milliseconds:,.0f}"
