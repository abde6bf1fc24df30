"""Whole-body operations that work on any buffer, and copy it only where they must."""

import codecs
import json
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Body = bytes | bytearray | memoryview

_BLOCK_BYTES = 1 << 17  # keeps NumPy's temporaries in cache
_NUMPY_PAYS_FROM = 1 << 13


def to_utf8(body: Body, encoding: str | None) -> memoryview:
    """The text as UTF-8 with no byte-order mark. Bytes that were not valid are not refused here."""
    view = memoryview(body)
    encoding = encoding or json.detect_encoding(bytes(view[:4]))
    if not encoding.startswith("utf-8"):
        view = memoryview(str(view, encoding, "replace").encode(errors="replace"))
    return view[3:] if bytes(view[:3]) == codecs.BOM_UTF8 else view


def count_bytes(body: Body, wanted: bytes) -> int:
    """How many of the body's bytes are among `wanted`."""
    if len(body) < _NUMPY_PAYS_FROM:
        return sum(map(bytes(body).count, wanted))
    return sum(int(np.count_nonzero(block == byte)) for block in _blocks(body) for byte in wanted)


def count_lines(body: Body) -> int:
    """Lines that end in LF, CRLF or CR."""
    lines = 1
    for block in _blocks(body):
        feeds = block == ord("\n")
        lone_returns = (block[:-1] == ord("\r")) > feeds[1:]
        lines += int(np.count_nonzero(feeds) + np.count_nonzero(lone_returns))
    return lines


def _blocks(body: Body) -> Iterator[NDArray[np.uint8]]:
    data = np.frombuffer(body, np.uint8)
    return (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
