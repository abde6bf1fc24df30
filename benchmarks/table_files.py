"""One matrix as a file of each format, and how that format's library alone would read it."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
import simdjson
import xlsxwriter
from python_calamine import CalamineWorkbook
from werkzeug.formparser import FormDataParser

from kmeans_core.arrays import Floats
from service.readers import request

_BOUNDARY = "7d9a41c2e5b83f60"


@dataclass(frozen=True)
class Format:
    name: str
    content_type: str
    write: Callable[[Floats], bytes]
    decode: Callable[[bytes], Any]  # the library's own call
    to_matrix: Callable[[Any], Floats]  # from what that call returns


def _table(X: Floats) -> pa.Table:
    return pa.table({f"m{index}": column for index, column in enumerate(X.T)})


def _written(write: Callable[[io.BytesIO], object]) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _csv(X: Floats, delimiter: str = ",") -> bytes:
    options = pa.csv.WriteOptions(delimiter=delimiter)
    return _written(lambda file: pa.csv.write_csv(_table(X), file, options))


def _json(X: Floats) -> bytes:
    return orjson.dumps({"data": X}, option=orjson.OPT_SERIALIZE_NUMPY)


def _objects(X: Floats, separator: bytes) -> bytes:
    batches = _table(X).to_batches(10_000)
    return separator.join(orjson.dumps(row) for batch in batches for row in batch.to_pylist())


def _arrow(X: Floats) -> bytes:
    table, file = _table(X), io.BytesIO()
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)
    return file.getvalue()


def _form(X: Floats) -> bytes:
    heading = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="a.csv"'
    return f"{heading}\r\n\r\n".encode() + _csv(X) + f"\r\n--{_BOUNDARY}--\r\n".encode()


def _xlsx(X: Floats) -> bytes:
    """XlsxWriter's workbook with the header. It would take minutes over the rows."""
    empty, file = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(empty) as book:
        book.add_worksheet().write_row(0, 0, _table(X[:1]).column_names)
    cells = _json(X)[10:-3].replace(b"],[", b"</v></c></row><row><c><v>")
    rows = b"<row><c><v>" + cells.replace(b",", b"</v></c><c><v>") + b"</v></c></row>"
    with (
        zipfile.ZipFile(empty) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</row>", b"</row>" + rows))
    return file.getvalue()


def _read_csv(body: bytes, delimiter: str = ",") -> pa.Table:
    options = pa.csv.ParseOptions(delimiter=delimiter)
    return pa.csv.read_csv(pa.py_buffer(body), parse_options=options)


def _read_form(body: bytes) -> pa.Table:
    parser = FormDataParser(lambda *_, **__: io.BytesIO())
    files = parser.parse(io.BytesIO(body), request.MULTIPART, len(body), {"boundary": _BOUNDARY})[2]
    return _read_csv(files["file"].read())


def _read_json(body: bytes) -> Floats:
    rows: Any = simdjson.Parser().parse(body).at_pointer("/data")
    return np.frombuffer(rows.as_buffer(of_type="d")).reshape(len(rows), -1)


def _tensor(table: pa.Table) -> Floats:
    return np.asarray(table.to_tensor())


FORMATS = [
    Format(
        "npy",
        request.NPY,
        lambda X: _written(lambda file: np.save(file, X)),
        lambda body: np.load(io.BytesIO(body)),
        np.asarray,
    ),
    Format("JSON matrix", request.JSON, _json, _read_json, np.asarray),
    Format(
        "JSON records",
        request.JSON,
        lambda X: b'{"data":[' + _objects(X, b",") + b"]}",
        orjson.loads,
        lambda document: _tensor(pa.Table.from_pylist(document["data"])),
    ),
    Format(
        "JSON Lines",
        request.JSON_LINES,
        lambda X: _objects(X, b"\n"),
        lambda body: pa.json.read_json(pa.py_buffer(body)),
        _tensor,
    ),
    Format("CSV", request.CSV, _csv, _read_csv, _tensor),
    Format("TSV", request.TSV, lambda X: _csv(X, "\t"), lambda b: _read_csv(b, "\t"), _tensor),
    Format(
        "CSV in a form", f"{request.MULTIPART}; boundary={_BOUNDARY}", _form, _read_form, _tensor
    ),
    Format(
        "Parquet",
        request.PARQUET,
        lambda X: _written(lambda file: pq.write_table(_table(X), file)),
        lambda body: pq.ParquetFile(pa.BufferReader(body)).read(),
        _tensor,
    ),
    Format("Arrow", request.ARROW, _arrow, lambda b: pa.ipc.open_stream(b).read_all(), _tensor),
    Format(
        "xlsx",
        request.XLSX,
        _xlsx,
        lambda b: CalamineWorkbook.from_filelike(io.BytesIO(b)).get_sheet_by_index(0).to_python(),
        lambda rows: np.array(rows[1:]),
    ),
]
