"""The id column, kept beside a job so that its labels can be joined to the caller's rows."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from service.readers.columns.roles import ID, ROW_NUMBER, TEXT
from service.readers.table import Column, is_text

_SAMPLE_ROWS = 1000


def choose_id_column(reasons: dict[Column, str | None]) -> Column | None:
    """The best of the columns that tell rows apart: an id, a row number, or a leading name."""
    ids, row_numbers, names = (
        [column for column, reason in reasons.items() if reason == wanted]
        for wanted in (ID, ROW_NUMBER, TEXT)
    )
    candidates = ids + row_numbers + [column for column in names if column.position == 0]
    return next(filter(_tells_rows_apart, candidates), ids[0] if ids else None)


def encode_ids(values: pa.ChunkedArray) -> bytes:
    """An Arrow IPC stream of one column, a format that is versioned and stable."""
    table = pa.table({"id": values})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def decode_ids(blob: bytes | memoryview) -> pa.ChunkedArray:
    return ids_as_text(pa.ipc.open_stream(pa.py_buffer(blob)).read_all().column(0))


def ids_as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """One string for each row; empty where the row had no id."""
    if values.type in (pa.float32(), pa.float64()):
        with suppress(pa.ArrowInvalid):  # so that 1234567890123 is not written as 1.23e+12
            values = pc.if_else(pc.is_nan(values), None, values).cast(pa.int64())
    text = pc.utf8_trim_whitespace(values) if is_text(values) else values
    return text.cast(pa.large_string()).fill_null("")


def _tells_rows_apart(column: Column) -> bool:
    sample = column.values[:_SAMPLE_ROWS]
    return bool(pc.count_distinct(sample).as_py() == len(sample))
