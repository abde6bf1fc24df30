"""What the pages of a Parquet file say they unpack to.

pyarrow allocates whatever each page's header asks for, and cannot report or cap the sum. The
footer gives totals too, but nothing holds the pages to them.
"""

from collections.abc import Iterator

import pyarrow.parquet as pq

from service.readers.formats.text import Body

_SMALLEST_CHARGE = 256  # for a page, so that countless empty ones also reach the limit

# Thrift's compact protocol, and the fields of Parquet's PageHeader.
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12
_UNCOMPRESSED_SIZE, _COMPRESSED_SIZE = 2, 3


def page_sizes(body: Body, chunks: list[pq.ColumnChunkMetaData]) -> Iterator[int]:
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
