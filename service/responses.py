"""Answers as JSON, and those with one value per row also as CSV and npy."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from flask import Response, request

from kmeans_jobs.arrays import Array

JSON, CSV, NPY = "application/json", "text/csv", "application/x-npy"
CSV_NAMES = {"labels": "label", "distances": "distance", "scores": "score", "rows": "row"}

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


def csv_response(columns: Mapping[str, Any], ids: tuple[str, Any] | None = None) -> Response:
    """`ids` is the name and the values of the caller's own id column, which then comes first."""
    names = [CSV_NAMES.get(name, name) for name in columns]
    values = list(columns.values())
    if ids:
        names.insert(0, _as_text(pa.array([ids[0]]))[0].as_py())
        values.insert(0, _as_text(ids[1]))
    sink = io.BytesIO()
    quoting = "needed" if ids else "none"
    options = pyarrow.csv.WriteOptions(quoting_header=quoting)
    pyarrow.csv.write_csv(pa.table(values, names=names), sink, options)
    return Response(sink.getvalue(), mimetype=CSV)


def _as_text(texts: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER)
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
