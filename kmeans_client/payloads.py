"""Turn the caller's data and options into a request. The service does all the validating."""

from __future__ import annotations

import io
import json
import mmap
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import msgspec
from urllib3.fields import RequestField

from kmeans_client.transport import Payload

if TYPE_CHECKING:  # NumPy and pyarrow load when they are needed: sending a file needs neither.
    from numpy.typing import ArrayLike

Data: TypeAlias = "ArrayLike | Sequence[Mapping[str, object]] | str | os.PathLike[str] | bytes"

JSON, CSV, NPY = "application/json", "text/csv", "application/x-npy"
ARROW = "application/vnd.apache.arrow.stream"
MAX_QUERY_BYTES = 1000  # Percent-encoded, it still fits a request line of 4 KB.


class Body(NamedTuple):
    """A file's `name` lets the service tell its format; `media_type` applies if that cannot."""

    media_type: str
    parts: Sequence[bytes | memoryview]
    name: str = ""


def encode(data: Data, options: Mapping[str, object], *, keep_name: bool = False) -> Payload:
    """A form carries a file's name and long options, but takes the service longer to read."""
    given = {name: value for name, value in options.items() if value is not None}
    body = _body(data)
    if body is None:
        return as_json({"data": data, **given})
    encoded = _json(given)
    needs_name = body.name and (keep_name or not body.name.endswith(".csv"))
    if needs_name or len(encoded) > MAX_QUERY_BYTES:
        return _form(body, encoded)
    query = {name: v if isinstance(v, str) else _json(v).decode() for name, v in given.items()}
    return Payload(body.media_type, body.parts, query)


def as_json(document: object) -> Payload:
    return Payload(JSON, [_json(document)])


def _form(body: Body, options: bytes) -> Payload:
    """A multipart form around the body's parts, which urllib3's own encoder would copy twice."""
    boundary = os.urandom(16).hex()

    def heading(name: str, file_name: str | None, media_type: str) -> bytes:
        field = RequestField(name, b"", file_name)
        field.make_multipart(content_type=media_type)
        return f"--{boundary}\r\n{field.render_headers()}".encode(errors="replace")

    start = heading("options", None, JSON) + options + b"\r\n"
    start += heading("file", body.name or "data", body.media_type)
    end = f"\r\n--{boundary}--\r\n".encode()
    return Payload(f"multipart/form-data; boundary={boundary}", [start, *body.parts, end])


def _body(data: Any) -> Body | None:
    """None for what goes as JSON, in which the service can point at a bad cell."""
    if isinstance(data, bytes):
        return Body(CSV, [data])
    if isinstance(data, str | os.PathLike):
        return _file(Path(data))
    if hasattr(data, "columns") and hasattr(data, "__arrow_c_stream__"):
        return _frame(data)
    return _array(data) if hasattr(data, "__array__") else None


def _file(path: Path) -> Body:
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < mmap.PAGESIZE:  # Pipes too, which cannot be mapped.
            content = memoryview(file.read())
        else:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    if path.suffix == ".npy":  # Unpacking a form would take longer than reading the array.
        return Body(NPY, [content])
    return Body(CSV, [content], path.name)


def _array(data: Any) -> Body | None:
    import numpy as np

    array = np.asarray(data, order="C")
    if array.dtype.kind not in "biuf" or np.ma.is_masked(data):
        return None
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return Body(NPY, [header.getvalue(), array.reshape(-1).view(np.uint8).data])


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
    return Body(ARROW, [memoryview(sink.getvalue())])


def _pandas_column(column: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(column)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # Mixed types: read as a CSV's cells would be.
        return pa.array(column.astype("string"))


def _json(value: object) -> bytes:
    text = msgspec.json.encode(value, enc_hook=_plain)
    if b"null" in text:  # msgspec writes infinity so too, which would pass for a gap.
        return json.dumps(msgspec.to_builtins(value, enc_hook=_plain)).encode()
    return text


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
