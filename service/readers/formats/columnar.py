"""What Parquet and Arrow share: columns that arrive typed, and may be small only while encoded."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.problems import invalid
from service.readers.errors import no_rows
from service.readers.limits import Limits
from service.readers.table import NESTED, Table, is_text, name_columns

_DAMAGE = (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error)


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise invalid("/data", f"The data is not {kind} that can be read: {cause}.") from None


def is_usable(kind: pa.DataType) -> bool:
    return _stand_in(kind) is None


def to_table(schema: pa.Schema, usable: list[pa.ChunkedArray], rows: int, limits: Limits) -> Table:
    """A table from the values of the schema's usable columns. The others are only listed."""
    if schema and not rows:
        raise no_rows()
    for array in usable:
        array.validate(full=True)  # until now Arrow has trusted the offsets in the data
        if len(array) != rows:
            raise ValueError("its columns differ in length")
    usable = list(map(_without_extension, usable))
    limits.check_decoded(_text_bytes(chunk) for array in usable for chunk in array.chunks)
    expanded = map(_expanded, usable)
    arrays = [
        next(expanded) if kind is None else pa.chunked_array([pa.nulls(rows, kind)])
        for kind in map(_stand_in, schema.types)
    ]
    return Table(name_columns(schema.names, arrays))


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


def _without_extension(array: pa.ChunkedArray) -> pa.ChunkedArray:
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
    elif is_text(text):
        lengths = pc.binary_length(text)
    else:
        return 0
    used = lengths.take(chunk.indices) if is_dictionary else lengths
    return int(pc.sum(used, min_count=0).as_py())


def _expanded(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """The array with no dictionary or views, which few of Arrow's functions take."""
    if not pa.types.is_dictionary(array.type):
        return array.cast(pa.large_string()) if pa.types.is_string_view(array.type) else array
    kind = array.type.value_type
    kind = pa.large_string() if kind in (pa.string(), pa.string_view()) else kind
    return pa.chunked_array([c.dictionary.cast(kind).take(c.indices) for c in array.chunks], kind)
