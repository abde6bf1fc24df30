"""Turn the caller's data and options into a request. The service does all the validating."""

from __future__ import annotations

import io
import mmap
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec
import urllib3

from kmeans_client.transport import Payload

if TYPE_CHECKING:  # NumPy and pyarrow load when they are needed: sending a file needs neither.
    from numpy.typing import ArrayLike

Data: TypeAlias = "ArrayLike | Sequence[Mapping[str, object]] | str | os.PathLike[str] | bytes"

NPY = "application/x-npy"
ARROW = "application/vnd.apache.arrow.stream"
MEDIA_TYPES = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".ndjson": "application/x-ndjson",
    ".npy": NPY,
    ".parquet": "application/vnd.apache.parquet",
    ".arrow": ARROW,
    ".arrows": ARROW,
    ".feather": ARROW,
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
MAX_QUERY_BYTES = 1000  # Percent-encoded, it still fits a request line of 4 KB.

Body = tuple[str, Sequence[bytes | memoryview]]


def encode(data: Data, options: Mapping[str, object]) -> Payload:
    given = {name: value for name, value in options.items() if value is not None}
    body = _body(data)
    if body is None:
        return as_json({"data": data, **given})
    media_type, parts = body
    encoded = _json(given)
    if len(encoded) <= MAX_QUERY_BYTES:
        plain = msgspec.json.decode(encoded)
        query = {n: v if isinstance(v, str) else _json(v).decode() for n, v in plain.items()}
        return Payload(media_type, parts, query)
    form, form_type = urllib3.encode_multipart_formdata(
        {"options": encoded, "file": ("data", b"".join(parts), media_type)}
    )
    return Payload(form_type, [form])


def as_json(document: object) -> Payload:
    return Payload("application/json", [_json(document)])


def _body(data: Any) -> Body | None:
    """None for what goes as JSON, in which the service can point at a bad cell."""
    if isinstance(data, bytes):
        return "text/csv", [data]
    if isinstance(data, str | os.PathLike):
        return _file(Path(data))
    if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):
        return _frame(data)
    return _array(data) if hasattr(data, "__array__") else None


def _file(path: Path) -> Body:
    media_type = MEDIA_TYPES.get(path.suffix.lower(), "text/csv")
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < mmap.PAGESIZE:  # Pipes too, which cannot be mapped.
            return media_type, [file.read()]
        return media_type, [memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))]


def _array(data: Any) -> Body | None:
    import numpy as np

    array = np.asarray(data, order="C")
    if array.dtype.kind not in "biuf" or np.ma.is_masked(data):
        return None
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return NPY, [header.getvalue(), array.reshape(-1).view(np.uint8).data]


def _frame(frame: Any) -> Body:
    import pyarrow as pa

    if hasattr(frame, "iloc"):  # pandas would export its index, which would pass for a feature.
        columns = [_pandas_column(column) for _, column in frame.items()]
        table = pa.table(columns, names=[str(name) for name in frame.columns])
    else:
        table = pa.table(frame)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return ARROW, [memoryview(sink.getvalue())]


def _pandas_column(column: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(column)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # Mixed types: read as a CSV's cells would be.
        return pa.array(column.astype("string"))


def _json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_plain)


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__array__"):
        return value.__array__()
    if isinstance(value, range):
        return list(value)
    raise TypeError(
        f"Cannot send a {type(value).__name__}: give an array, a data frame, a list or a path."
    )
