"""NumPy's .npy format. Row-major float32 and float64 are used where they lie in the body."""

import io
import math
import tokenize
from functools import lru_cache
from typing import Any

import numpy as np

from service.problems import invalid
from service.readers.errors import no_rows
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.table import Matrix

_MAX_HEADER_BYTES = 10_000  # NumPy's own limit


def read_npy(body: Body, limits: Limits) -> Matrix:
    length_bytes = 2 if bytes(body[6:7]) == b"\x01" else 4
    length = min(int.from_bytes(body[8 : 8 + length_bytes], "little"), _MAX_HEADER_BYTES)
    start = 8 + length_bytes + length
    shape, fortran_order, dtype = _read_header(bytes(body[:start]))
    limits.check_shape(*shape)
    expected, sent = math.prod(shape) * dtype.itemsize, len(body) - start
    if sent != expected:
        detail = f"The npy header promises {expected:,} bytes of data, but {sent:,} follow it."
        raise invalid("/data", detail)
    array = np.frombuffer(body, dtype, offset=start).reshape(
        shape, order="F" if fortran_order else "C"
    )
    single = dtype.kind == "f" and dtype.itemsize <= 4
    with np.errstate(over="ignore", invalid="ignore"):  # the core names a value out of range
        return np.require(array, np.float32 if single else np.float64, ["C", "A"])


@lru_cache(maxsize=256)  # NumPy evaluates the header as Python, which costs more than scoring a row
def _read_header(header: bytes) -> tuple[tuple[int, int], bool, np.dtype[Any]]:
    file = io.BytesIO(header)
    try:
        if np.lib.format.read_magic(file) == (1, 0):
            shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, fortran_order, dtype = np.lib.format.read_array_header_2_0(file)
    except (ValueError, TypeError, IndexError, SyntaxError, RecursionError, tokenize.TokenError):
        raise invalid("/data", "The body is not an npy file, as numpy.save writes it.") from None
    if dtype.kind not in "fiub":
        raise invalid("/data", f"The array must hold real numbers, not {dtype.name}.")
    if len(shape) not in (1, 2):
        raise invalid("/data", f"The array must have 1 or 2 dimensions, not {len(shape)}.")
    if min(shape) < 1:
        raise no_rows() if shape[0] < 1 else invalid("/data", "The data has no columns.")
    return (int(shape[0]), int(math.prod(shape[1:]))), fortran_order, dtype
