"""Reading bodies in process, and writing the same rows in every format."""

import csv
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from kmeans_jobs.options import AnomalyOptions, JobOptions
from service.problems import Problem
from service.readers import Limits, read_scoring, read_training
from service.readers.request import ARROW, CSV, JSON, JSON_LINES, PARQUET, TSV, XLSX

LIMITS = Limits(max_cells=10_000_000, max_columns=1000, max_body_bytes=1 << 26)


def read(body, media_type=CSV, query="", limits=LIMITS):
    return read_training(_as_bytes(body), media_type, query, JobOptions, limits)


def score(layout, body, media_type=CSV, query=""):
    return read_scoring(_as_bytes(body), media_type, query, AnomalyOptions, LIMITS, layout)


def refusal(reader, *arguments, status=422, **keywords):
    with pytest.raises(Problem) as caught:
        reader(*arguments, **keywords)
    assert caught.value.status == status, caught.value.detail
    return caught.value


def reasons(training):
    return {column.name: column.reason for column in training.summary.ignored_columns}


def _as_bytes(body):
    if isinstance(body, dict | list):
        body = json.dumps(body)
    return body.encode() if isinstance(body, str) else body


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rows(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def delimited(columns, delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows(columns))
    return file.getvalue().encode()


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def arrow(columns, compression=None, writer=pa.ipc.new_stream):
    file, table = io.BytesIO(), pa.table(columns)
    with writer(file, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as out:
        out.write_table(table)
    return file.getvalue()


def workbook(**sheets):
    """Each sheet is a list of rows, or a function that writes to the worksheet."""
    file = io.BytesIO()
    settings = {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, {"in_memory": True, **settings}) as book:
        for name, content in sheets.items():
            sheet = book.add_worksheet(name)
            if callable(content):
                content(sheet)
            else:
                for index, row in enumerate(content):
                    sheet.write_row(index, 0, row)
    return file.getvalue()


WRITERS = {
    CSV: delimited,
    TSV: lambda columns: delimited(columns, "\t"),
    JSON: lambda columns: json.dumps({"data": records(columns)}).encode(),
    JSON_LINES: lambda columns: "\n".join(map(json.dumps, records(columns))).encode(),
    PARQUET: parquet,
    ARROW: arrow,
    XLSX: lambda columns: workbook(data=rows(columns)),
}


def customers(count=60):
    """Two groups, with an id, a text, a category and one gap."""
    random = np.random.default_rng(0)
    group = np.arange(count) % 2
    income = (30_000 + 40_000 * group + random.normal(0, 2000, count)).round(2).tolist()
    income[5] = None
    return {
        "customer_id": [f"{number:05}" for number in range(7, 7 + count)],
        "name": [f"Name, {number}" for number in range(count)],
        "age": (25 + 30 * group + random.integers(0, 5, count)).tolist(),
        "income": income,
        "plan": [("basic", "plus")[index] for index in group],
    }
