"""What the compressed parts of Parquet and Arrow data say they unpack to.

Arrow allocates whatever each part's own header asks for, and has no way to report or cap the sum
beforehand. A Parquet footer does give totals, but nothing holds the pages to them.
"""

import struct
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from service.readers.body import Body

_SMALLEST_CHARGE = 256  # for a page, so that countless empty ones also reach the limit

# Thrift's compact protocol, and the fields of Parquet's PageHeader.
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12
_UNCOMPRESSED_SIZE, _COMPRESSED_SIZE = 2, 3

# Field numbers in Arrow's Message.fbs.
_MESSAGE_HEADER, _DICTIONARY_DATA, _BATCH_BUFFERS, _BATCH_COMPRESSION = 2, 1, 2, 3


def parquet_page_sizes(body: Body, chunks: list[pq.ColumnChunkMetaData]) -> Iterator[int]:
    for chunk in chunks:
        at = chunk.data_page_offset
        if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < at:
            at = chunk.dictionary_page_offset
        end = at + chunk.total_compressed_size
        while 0 < at < end:
            header, at = _read_struct(body, at)
            at += max(header.get(_COMPRESSED_SIZE, 0), 0)
            yield max(header.get(_UNCOMPRESSED_SIZE, 0), _SMALLEST_CHARGE)


def _read_struct(body: Body, at: int) -> tuple[dict[int, int], int]:
    """A Thrift struct's integer fields by number, and where it ends."""
    integers, number = {}, 0
    while tag := body[at]:
        at, kind, number = at + 1, tag & 15, number + (tag >> 4)
        if tag < 16 or number > 64:
            raise ValueError("a page header is damaged")
        if kind in _INTEGERS:
            zigzag, at = _read_varint(body, at)
            integers[number] = (zigzag >> 1) ^ -(zigzag & 1)
        elif kind == _BINARY:
            length, at = _read_varint(body, at)
            at += length
        elif kind == _STRUCT:
            _, at = _read_struct(body, at)
        elif kind not in _BOOLEANS:
            raise ValueError("a page header is damaged")
    return integers, at + 1


def _read_varint(body: Body, at: int) -> tuple[int, int]:
    value = shift = 0
    while (byte := body[at]) > 127 and shift < 64:
        value |= (byte & 127) << shift
        at, shift = at + 1, shift + 7
    return value | byte << shift, at + 1


def arrow_sizes(stream: pa.Buffer) -> Iterator[int]:
    for message in pa.ipc.MessageReader.open_stream(stream):
        metadata = message.metadata.to_pybytes()
        if b"ARROW:experimental_compression" in metadata:
            raise ValueError("it is compressed in the way of Arrow 0.17; save it again")
        if message.type not in ("record batch", "dictionary"):
            continue
        batch = _child(metadata, struct.unpack_from("<I", metadata)[0], _MESSAGE_HEADER)
        if message.type == "dictionary":
            batch = _child(metadata, batch, _DICTIONARY_DATA)
        buffers = _child(metadata, batch, _BATCH_BUFFERS)
        if buffers and _child(metadata, batch, _BATCH_COMPRESSION):
            for index in range(struct.unpack_from("<I", metadata, buffers)[0]):
                offset, length = struct.unpack_from("<QQ", metadata, buffers + 4 + 16 * index)
                if length:  # a compressed buffer starts with its full size, or with -1 if stored
                    yield max(struct.unpack_from("<q", message.body or b"", offset)[0], length)


def _child(flatbuffer: bytes, table: int, number: int) -> int:
    """Where a field of a FlatBuffers table points; 0 if it is absent."""
    fields = table - struct.unpack_from("<i", flatbuffer, table)[0]
    slot = 4 + 2 * number
    if not table or slot >= struct.unpack_from("<H", flatbuffer, fields)[0]:
        return 0
    offset: int = struct.unpack_from("<H", flatbuffer, fields + slot)[0]
    return offset and table + offset + int(struct.unpack_from("<I", flatbuffer, table + offset)[0])
