"""Each feature through HTTP, the command line, the client and the library.

HTTP is a bare kept-alive connection whose answer is not decoded. The command's time includes
starting Python, and it prints CSV where HTTP and the client get npy.
"""

import functools
import http.client
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import kmeans_core
from benchmarks.datasets import generate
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
            X = generate("uneven", rows, columns, K, "float64")
            features = _features(stack, client, X, Path(folder))
            print_table(
                [f"{rows:,} x {columns}, ms", "HTTP", "Command", "Client", "Library"],
                ([name, *map(_milliseconds, calls)] for name, calls in features.items()),
            )
        print(f"`kmeans --help`: {_milliseconds(_command(stack, '--help'))} ms")


def _features(
    stack: Stack, client: Client, X: np.ndarray, folder: Path
) -> dict[str, list[Call | None]]:
    npy, csv, out = folder / "rows.npy", folder / "rows.csv", folder / "out.png"
    np.save(npy, X)
    pyarrow.csv.write_csv(pa.table({f"x{i}": c for i, c in enumerate(X.round(4).T)}), csv)
    job, model = client.cluster(X, k=K).id, kmeans_core.fit(X, K).model
    client.save_model("named", client.cluster(csv, k=K))
    request, command = functools.partial(_request, stack), functools.partial(_command, stack)
    return {
        "Fit": [
            request(f"jobs?k={K}", npy),
            command("cluster", npy, "--k", K),
            lambda: client.cluster(X, k=K),
            lambda: kmeans_core.fit(X, K),
        ],
        "Fit, from CSV": [
            request(f"jobs?k={K}", csv),
            command("cluster", csv, "--k", K),
            lambda: client.cluster(csv, k=K),
            None,
        ],
        "Sweep": [
            request("jobs", npy),
            command("cluster", npy),
            lambda: client.cluster(X),
            lambda: kmeans_core.sweep(X),
        ],
        "Predict": [
            request(f"jobs/{job}/predict", npy),
            command("predict", job, npy),
            lambda: client.predict(job, X),
            lambda: model.predict(X),
        ],
        "Anomalies": [
            request(f"jobs/{job}/anomalies", npy),
            command("anomalies", job, npy),
            lambda: client.anomalies(job, X),
            lambda: model.score(X),
        ],
        "Anomalies by name, from CSV": [
            request("models/named/anomalies", csv),
            command("anomalies", "named", csv),
            lambda: client.anomalies("named", csv),
            None,
        ],
        "Labels": [
            request(f"jobs/{job}/labels"),
            command("show", job, "--labels", out),
            lambda: client.labels(job),
            None,
        ],
        "Plot": [
            request(f"jobs/{job}/plots/clusters.png"),
            command("show", job, "--plot", out),
            lambda: client.plot(job),
            None,
        ],
        "Report": [
            request(f"jobs/{job}/report"),
            command("show", job, "--report", out),
            lambda: client.report(job),
            None,
        ],
    }


def _request(stack: Stack, route: str, file: Path | None = None) -> Call:
    connection = http.client.HTTPConnection("127.0.0.1", stack.settings["port"])
    headers = {"Accept": f"{NPY}, */*;q=0.1", "Prefer": "wait=60"}
    if file:
        headers["Content-Type"] = NPY if file.suffix == ".npy" else "text/csv"
    body = file and file.read_bytes()

    def call() -> None:
        connection.request("POST" if file else "GET", f"/v1/{route}", body, headers)
        response = connection.getresponse()
        answer = response.read()
        assert response.status == 200, answer

    return call


def _command(stack: Stack, *arguments: object) -> Call:
    line = [sys.executable, "-m", "kmeans_cli", *map(str, arguments)]
    env = environment(url=stack.url)
    return lambda: subprocess.run(line, env=env, stdout=subprocess.DEVNULL, check=True)


def _milliseconds(call: Call | None) -> str:
    if call is None:
        return "-"
    milliseconds = 1000 * measure(call, repeats=5, seconds=1)[0]
    return f"{milliseconds:.1f}" if milliseconds < 10 else f"{milliseconds:,.0f}"
