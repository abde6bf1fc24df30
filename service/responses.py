"""Answers as JSON, and those with one value per row also as CSV and npy."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from flask import Response, request

from kmeans_jobs.arrays import Array

Column = tuple[str, Any]  # a name, and a NumPy or pyarrow array

JSON, CSV, NPY = "application/json", "text/csv", "application/x-npy"

# The fields with one value per row, and their titles in CSV.
PER_ROW = {
    "labels": "label",
    "distances": "distance",
    "scores": "score",
    "is_anomaly": "is_anomaly",
}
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


def per_row_response(answer: Mapping[str, Any], first: Column, *last: Column) -> Response:
    """Labels and scores as npy records, or as CSV between the columns given."""
    if wanted_type() == CSV:
        middle = [(title, answer[name]) for name, title in PER_ROW.items() if name in answer]
        response = csv_response([first, *middle, *last])
    else:
        names = [name for name in ("rows", *PER_ROW) if name in answer]
        dtype = [(name, answer[name].dtype) for name in names]
        response = npy_response(np.rec.fromarrays([answer[name] for name in names], dtype))
    if "threshold" in answer:
        response.headers["Anomaly-Threshold"] = repr(float(answer["threshold"]))
    return response


def npy_response(array: Array) -> Response:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return Response(buffer.getvalue(), content_type=NPY)


def csv_response(columns: Iterable[Column]) -> Response:
    """Users' text stays text, in names as in cells."""
    names, arrays = zip(*columns, strict=True)
    values = [a if isinstance(a, np.ndarray) else _as_text(a) for a in arrays]
    header = io.StringIO()
    csv.writer(header).writerow(_as_text(pa.array(names)).to_pylist())  # pyarrow would quote all
    sink = io.BytesIO()
    sink.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    options = pyarrow.csv.WriteOptions(include_header=False)
    pyarrow.csv.write_csv(pa.table(values, names=names), sink, options)
    return Response(sink.getvalue(), mimetype=CSV)


def _as_text(texts: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER)
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
