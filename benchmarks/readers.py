"""Each input format beside its library alone, on the same bytes and to the same matrix."""

import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

import kmeans_core
from benchmarks.table_files import FORMATS, Format
from benchmarks.timing import measure, print_table
from kmeans_core.arrays import Floats, Matrix
from kmeans_jobs.options import JobOptions
from kmeans_jobs.settings import Settings
from service.readers import Limits, read_training
from service.readers.request import JSON, XLSX
from tests.stack import Stack

ROWS, COLUMNS = 200_000, 16
REPEATS = 20
SHEET_ROWS = 1_000_000  # a sheet holds little more

_SETTINGS = Settings()
_LIMITS = Limits(_SETTINGS.max_cells, _SETTINGS.max_columns, _SETTINGS.max_body_bytes)


def run(data: Path) -> None:
    X = np.random.default_rng(0).normal(50, 10, (10 * ROWS, COLUMNS)).round(4)
    bodies = {form: form.write(X[:ROWS]) for form in FORMATS}
    header = ["Format", "Rows", "MB", "Library: decode", "Library: to matrix", "Ours", "Ratio"]
    print("From the body to the checked matrix, in ms. The ratio is ours to the library's.")
    print_table(header, (_compare(form, body, X[:ROWS]) for form, body in bodies.items()))
    print_table(header, _ten_times(X))
    _compare_with_lists(next(body for form, body in bodies.items() if form.name == "JSON matrix"))
    print("\nFrom the request to its 202, in ms: upload, reading, checks, and Redis's fsync.")
    print_table(["Format", "Rows", "POST /v1/jobs"], _submissions(bodies))


def _ours(body: bytes, content_type: str) -> Matrix:
    matrix = read_training(body, content_type, "", JobOptions, _LIMITS).matrix
    kmeans_core.check(matrix, 1)
    return matrix


def _compare(form: Format, body: bytes, X: Floats) -> list[object]:
    decodings = []

    def library() -> Floats:
        start = time.perf_counter()
        decoded = form.decode(body)
        decodings.append(time.perf_counter() - start)
        return form.to_matrix(decoded)

    theirs, expected = measure(library, REPEATS)
    ours, matrix = measure(partial(_ours, body, form.content_type), REPEATS)
    assert np.array_equal(matrix, X), form.name
    assert np.array_equal(expected, X), form.name
    times = (f"{1000 * seconds:,.1f}" for seconds in (min(decodings), theirs, ours))
    return [form.name, f"{len(X):,}", len(body) // 10**6, *times, f"{ours / theirs:.2f}"]


def _ten_times(X: Floats) -> Iterator[list[object]]:
    for form in FORMATS:
        rows = X[:SHEET_ROWS] if form.content_type == XLSX else X
        yield _compare(form, form.write(rows), rows)


def _compare_with_lists(body: bytes) -> None:
    rows = TypeAdapter(list[list[float]])
    theirs = measure(lambda: rows.validate_python(json.loads(body)["data"]))[0]
    ours = measure(partial(_ours, body, JSON))[0]
    print(
        f"A JSON matrix of {ROWS:,} rows: {1000 * ours:.0f} ms, against {1000 * theirs:.0f} ms for "
        f"json.loads and pydantic lists ({theirs / ours:.1f}x)."
    )


def _submissions(bodies: dict[Format, bytes]) -> Iterator[list[object]]:
    with Stack(workers=0) as stack:  # so that no fit competes for the cores

        def submit(form: Format) -> None:
            headers = {"Content-Type": form.content_type}
            stack.http.post("/v1/jobs", content=bodies[form], headers=headers).raise_for_status()

        for form in bodies:
            seconds = measure(partial(submit, form), repeats=3)[0]
            yield [form.name, f"{ROWS:,}", f"{1000 * seconds:,.0f}"]
