"""Parquet and Arrow. Both compress, so their decoded size is checked before they are decoded."""

from collections.abc import Iterator
from contextlib import contextmanager
from struct import error as struct_error

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from service.readers.body import Body
from service.readers.errors import invalid, no_rows
from service.readers.limits import Limits
from service.readers.packed_sizes import arrow_sizes, parquet_page_sizes
from service.readers.records import NESTED
from service.readers.table import Table, name_columns

_ARROW_FILE_PREFIX = b"ARROW1\0\0"  # an Arrow file is this, a stream, and an index


def read_parquet(body: Body, limits: Limits) -> Table:
    with _refusing_damage("a Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(body), pre_buffer=True)
        footer = file.metadata
        limits.check_shape(footer.num_rows, footer.num_columns)
        # A damaged entry makes `column` below abort the process. Planning a read raises instead.
        next(file.reader.iter_batches(0, range(footer.num_row_groups)), None)
        leaves = [footer.schema.column(index) for index in range(footer.num_columns)]
        schema = footer.schema.to_arrow_schema()
        flat = {field.name for field in schema if _stand_in(field.type) is None}
        chunks = [
            footer.row_group(group).column(index)
            for group in range(footer.num_row_groups)
            for index, leaf in enumerate(leaves)
            if leaf.path in flat
        ]
        limits.check_shape(
            sum(max(chunk.num_values, 0) for chunk in chunks) // max(len(flat), 1), len(flat)
        )
        limits.check_decoded_parts(parquet_page_sizes(body, chunks))
        table = _read_flat_columns(body, footer, flat, chunks, limits)
        read = iter(table.columns)
        arrays = [
            next(read)
            if field.name in flat
            else pa.chunked_array([pa.nulls(len(table), _stand_in(field.type))])
            for field in schema
        ]
        return _to_table(schema.names, arrays, limits)


def read_arrow(body: Body, limits: Limits) -> Table:
    with _refusing_damage("an Arrow stream or file"):
        stream = pa.py_buffer(body)
        if bytes(body[:8]) == _ARROW_FILE_PREFIX:
            stream = stream[8:]
        limits.check_decoded_parts(arrow_sizes(stream))
        options = pa.ipc.IpcReadOptions(ensure_alignment=pa.ipc.Alignment.DataTypeSpecific)
        table = pa.ipc.open_stream(stream, options=options).read_all()
        limits.check_shape(*table.shape)
        return _to_table(table.column_names, table.columns, limits)


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        LookupError,
        OverflowError,
        RecursionError,
        struct_error,
    ) as error:
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise invalid("/data", f"The data is not {kind} that can be read: {cause}.") from None


def _read_flat_columns(
    body: Body,
    footer: pq.FileMetaData,
    names: set[str],
    chunks: list[pq.ColumnChunkMetaData],
    limits: Limits,
) -> pa.Table:
    """Text can grow far beyond its pages, by a dictionary or by shared prefixes."""
    text = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    prefixed = {chunk.path_in_schema for chunk in text if "DELTA_BYTE_ARRAY" in chunk.encodings}
    as_dictionary = {chunk.path_in_schema for chunk in text} - prefixed
    file = pq.ParquetFile(
        pa.BufferReader(body), metadata=footer, read_dictionary=as_dictionary, pre_buffer=False
    )
    columns = [field.name for field in file.schema_arrow if field.name in names]
    if len(columns) != len(names):
        raise ValueError("two columns have the same name")
    if not prefixed:
        return file.read(columns)
    longest_value = max(parquet_page_sizes(body, text), default=1)
    batches, size = [], 0
    for batch in file.iter_batches(
        max(limits.max_body_bytes // longest_value // len(prefixed), 1), columns=columns
    ):
        size += batch.select(list(prefixed)).nbytes
        limits.check_decoded(size)
        batches.append(batch)
    return pa.Table.from_batches(batches) if batches else pa.table({})


def _stand_in(kind: pa.DataType) -> pa.DataType | None:
    """The type of the nulls that replace a column whose values are of no use; else None."""
    if isinstance(kind, pa.BaseExtensionType):
        return _stand_in(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return _stand_in(kind.value_type)
    if kind.num_fields or pa.types.is_nested(kind) or pa.types.is_interval(kind):
        return NESTED
    binary = (pa.binary(), pa.large_binary(), pa.binary_view())
    return pa.binary() if kind in binary or pa.types.is_fixed_size_binary(kind) else None


def _to_table(names: list[str], arrays: list[pa.ChunkedArray], limits: Limits) -> Table:
    if arrays and not len(arrays[0]):
        raise no_rows()
    if len(set(map(len, arrays))) > 1:
        raise ValueError("its columns differ in length")
    arrays = list(map(_checked, arrays))
    limits.check_decoded_parts(
        _text_bytes(chunk)
        for array in arrays
        if not pa.types.is_primitive(array.type)
        for chunk in array.chunks
    )
    return Table(name_columns(names, list(map(_expanded, arrays))))


def _checked(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow trusts the offsets and lengths in a stream until it is asked to check them."""
    if (kind := _stand_in(array.type)) is not None:
        return pa.chunked_array([pa.nulls(len(array), kind)])
    array.validate(full=True)
    if isinstance(array.type, pa.BaseExtensionType):
        return pa.chunked_array([chunk.storage for chunk in array.chunks])
    return array


def _text_bytes(chunk: pa.Array) -> int:
    """The size of an array's text once each row has a copy of its own."""
    is_dictionary = pa.types.is_dictionary(chunk.type)
    text = chunk.dictionary if is_dictionary else chunk
    if pa.types.is_string_view(text.type) and len(text):
        views = np.frombuffer(text.buffers()[1], np.uint32, 4 * len(text), 16 * text.offset)
        lengths = pa.array(views[::4])
    elif text.type in (pa.string(), pa.large_string()):
        lengths = pc.binary_length(text)
    else:
        return 0
    used = lengths.take(chunk.indices) if is_dictionary else lengths
    return int(pc.sum(used, min_count=0).as_py())


def _expanded(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """The array with no dictionary or views, which few of Arrow's functions take."""
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view())
    if pa.types.is_dictionary(array.type):
        kind = pa.large_string() if is_text else kind
        return pa.chunked_array(
            [c.dictionary.cast(kind).take(c.indices) for c in array.chunks], kind
        )
    return array.cast(pa.large_string()) if pa.types.is_string_view(kind) else array
