"""How long the plots and the report of a million-row job take over HTTP. Nothing is cached."""

import io
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.datasets import generate
from benchmarks.timing import print_table
from tests.stack import Stack

ROWS = 1_000_000
JOBS = (  # columns, groups, options
    (2, 5, {}),
    (1, 3, {"k": 3}),
    (2, 50, {"k": 50}),
    (3, 50, {"k": 50}),
    (32, 20, {"k": 20}),
    (8, 12, {}),
)
PICTURES = ("clusters.png", "clusters.svg", "elbow.png", "elbow.svg")
REPEATS = 5


def run(data: Path) -> None:
    print(f"Median (and slowest) of {REPEATS} requests, in ms. The server's first one is included.")
    with Stack() as stack:
        print_table(("Job", *PICTURES, "Report"), _rows(stack))


def _rows(stack: Stack) -> Iterator[list[str]]:
    for columns, groups, options in JOBS:
        body = io.BytesIO()
        np.save(body, generate("separate", ROWS, columns, groups, "float32"))
        headers = {"Content-Type": "application/x-npy"}
        job = stack.run(content=body.getvalue(), headers=headers, params=options)
        is_sweep, path = job["result"]["sweep"] is not None, f"/v1/jobs/{job['id']}"
        yield [
            f"{ROWS:,} x {columns}, k={job['k']}{' by sweep' if is_sweep else ''}",
            *(
                _time(stack, f"{path}/plots/{name}") if is_sweep or "clusters" in name else "-"
                for name in PICTURES
            ),
            _time(stack, f"{path}/report"),
        ]


def _time(stack: Stack, path: str) -> str:
    milliseconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        stack.http.get(path).raise_for_status()
        milliseconds.append(1000 * (time.perf_counter() - start))
    return f"{np.median(milliseconds):.0f} ({max(milliseconds):.0f})"
