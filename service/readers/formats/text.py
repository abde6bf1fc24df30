"""Whole-body operations on text, which work on any buffer and copy it only where they must."""

import codecs
import json

import numpy as np
from numpy.typing import NDArray

from kmeans_core.threads import Team

Body = bytes | memoryview

_BLOCK_BYTES = 1 << 19  # keeps NumPy's temporaries in cache


def to_utf8(body: Body, encoding: str | None) -> memoryview:
    """The text as UTF-8 with no byte-order mark. Bytes that were not valid are not refused here."""
    view = memoryview(body)
    encoding = encoding or json.detect_encoding(bytes(view[:4]))
    if not encoding.startswith("utf-8"):
        view = memoryview(str(view, encoding, "replace").encode(errors="replace"))
    return view[3:] if bytes(view[:3]) == codecs.BOM_UTF8 else view


def count_bytes(body: Body, wanted: bytes) -> int:
    """How many of the body's bytes are among `wanted`."""
    data = np.frombuffer(body, np.uint8)
    blocks = [data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES)]

    def count(block: NDArray[np.uint8]) -> int:
        return sum(int(np.count_nonzero(block == byte)) for byte in wanted)

    return sum(Team().map(count, blocks))
