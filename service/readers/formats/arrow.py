"""Arrow streams, and Arrow (Feather) files."""

import struct
from collections.abc import Iterator

import pyarrow as pa

from service.readers.formats.columnar import is_usable, refusing_damage, to_table
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.table import Table

_FILE_PREFIX = b"ARROW1\0\0"  # a file is this, a stream, and an index
# Field numbers in Arrow's Message.fbs.
_MESSAGE_HEADER, _DICTIONARY_DATA, _BATCH_BUFFERS, _BATCH_COMPRESSION = 2, 1, 2, 3


def read_arrow(body: Body, limits: Limits) -> Table:
    stream = pa.py_buffer(body)[8 if bytes(body[:8]) == _FILE_PREFIX else 0 :]
    options = pa.ipc.IpcReadOptions(ensure_alignment=pa.ipc.Alignment.DataTypeSpecific)
    with refusing_damage("an Arrow stream or file"):
        limits.check_decoded(_unpacked_sizes(stream))
        table = pa.ipc.open_stream(stream, options=options).read_all()
        limits.check_shape(*table.shape)
        usable = [column for column in table.columns if is_usable(column.type)]
        return to_table(table.schema, usable, table.num_rows, limits)


def _unpacked_sizes(stream: pa.Buffer) -> Iterator[int]:
    """What each compressed buffer asks for. pyarrow would allocate it, and cannot report it."""
    for message in pa.ipc.MessageReader.open_stream(stream):
        metadata = message.metadata.to_pybytes()
        if b"ARROW:experimental_compression" in metadata:
            raise ValueError("it is compressed in the way of Arrow 0.17; save it again")
        if message.type not in ("record batch", "dictionary"):
            continue
        batch = _field(metadata, struct.unpack_from("<I", metadata)[0], _MESSAGE_HEADER)
        if message.type == "dictionary":
            batch = _field(metadata, batch, _DICTIONARY_DATA)
        buffers = _field(metadata, batch, _BATCH_BUFFERS)
        if buffers and _field(metadata, batch, _BATCH_COMPRESSION):
            for index in range(struct.unpack_from("<I", metadata, buffers)[0]):
                offset, length = struct.unpack_from("<QQ", metadata, buffers + 4 + 16 * index)
                if length:  # a compressed buffer starts with its full size, or with -1 if stored
                    yield max(struct.unpack_from("<q", message.body or b"", offset)[0], length)


def _field(flatbuffer: bytes, table: int, number: int) -> int:
    """Where a field of a FlatBuffers table points; 0 if it is absent."""
    fields = table - struct.unpack_from("<i", flatbuffer, table)[0]
    slot = 4 + 2 * number
    if not table or slot >= struct.unpack_from("<H", flatbuffer, fields)[0]:
        return 0
    offset: int = struct.unpack_from("<H", flatbuffer, fields + slot)[0]
    return offset and table + offset + int(struct.unpack_from("<I", flatbuffer, table + offset)[0])
