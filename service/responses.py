"""Answers as JSON, and those with one value per row also as CSV and npy."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from flask import Response, request

from kmeans_jobs.arrays import Array

JSON, CSV, NPY = "application/json", "text/csv", "application/x-npy"

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
NUMBER = r"^[+-]?\d+(\.\d+)?$"


def json_response(document: object, status: int = 200, media_type: str = JSON) -> Response:
    body = orjson.dumps(document, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, content_type=media_type)


def wanted_type() -> str:
    """JSON unless `Accept` prefers CSV or npy."""
    if request.environ.get("HTTP_ACCEPT", JSON) in (JSON, "*/*"):
        return JSON
    return request.accept_mimetypes.best_match((JSON, CSV, NPY), JSON)


def npy_response(array: Array) -> Response:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return Response(buffer.getvalue(), content_type=NPY)


def csv_response(columns: Iterable[tuple[str, Any]]) -> Response:
    """Columns as (name, NumPy or pyarrow array). Users' text stays text, in names as in cells."""
    names, arrays = zip(*columns, strict=True)
    values = [a if isinstance(a, np.ndarray) else _as_text(a) for a in arrays]
    header = io.StringIO()
    csv.writer(header).writerow(_as_text(pa.array(names)).to_pylist())
    sink = io.BytesIO()
    sink.write(
        header.getvalue().removesuffix("\r\n").encode() + b"\n"
    )  # pyarrow would quote every name
    options = pyarrow.csv.WriteOptions(include_header=False)
    pyarrow.csv.write_csv(pa.table(values, names=names), sink, options)
    return Response(sink.getvalue(), mimetype=CSV)


def _as_text(texts: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER)
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
