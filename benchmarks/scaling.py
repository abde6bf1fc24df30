"""Time and peak memory of `fit` as the rows grow. Each size gets a process of its own (Linux)."""

import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import kmeans_core
from benchmarks.datasets import generate
from benchmarks.timing import print_table

SHAPES = [(2, 16, "float32"), (16, 20, "float32"), (32, 200, "float32"), (16, 20, "float64")]
ROWS = [500_000, 5_000_000]
ALLOWANCE = 40  # bytes a row, on top of the input's size


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure_fit(rows, columns, k, dtype):
    kmeans_core.warm_up()
    values = generate("overlapping", rows, columns, k, dtype)
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
    before, times = memory("VmRSS"), []
    for _ in range(3):
        start = time.perf_counter()
        kmeans_core.fit(values, k)
        times.append(time.perf_counter() - start)
    extra = memory("VmHWM") - before
    return [
        f"{rows:,} x {columns} f{8 * values.itemsize}, k={k}",
        f"{min(times) * 1e3:.0f}",
        f"{min(times) / rows * 1e9:.0f}",
        f"{extra / rows:.0f}",
        columns * values.itemsize + ALLOWANCE,
    ]


def run(data: Path) -> None:
    header = ["Input", "ms", "ns a row", "Extra bytes a row", "Allowed"]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        cases = ((rows, *shape) for shape in SHAPES for rows in ROWS)
        print_table(header, (pool.submit(measure_fit, *case).result() for case in cases))
