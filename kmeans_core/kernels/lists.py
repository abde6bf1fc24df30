"""Lists of row numbers, built from a vector of flags without a branch."""

import numpy as np

from kmeans_core.arrays import Indices
from kmeans_core.kernels.compiler import inline, signed
from kmeans_core.kernels.vectors import (
    PANEL,
    Lanes,
    filled,
    flag_bits,
    lane_numbers,
    load,
    minimum,
    store,
)

_BYTE_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_SET_FIRST = np.ascontiguousarray(np.argsort(1 - _BYTE_BITS, axis=1, kind="stable"), np.uint32)
_SET_COUNTS = _BYTE_BITS.sum(axis=1, dtype=np.uint8)


@inline
def append_flagged(listed: Indices, count: int, flags: Lanes, first: int) -> int:
    """Append `first` + lane for each flagged lane, and return the new count.

    `listed` needs room for PANEL entries more than it will hold.
    """
    bits = flag_bits(flags)
    for lane in range(0, PANEL, 8):
        byte = bits >> lane & 255
        store(listed, count, load(_SET_FIRST, 8 * byte, 8) + (first + lane))
        count += _SET_COUNTS[byte]
    return count


@inline
def pad(listed: Indices, count: int) -> int:
    """Follow the first `count` entries with row numbers that are safe to read; return `count`."""
    store(listed, count, filled(listed[0], PANEL))
    return signed(count)


@inline
def list_run(listed: Indices, start: int, stop: int) -> int:
    """Make a padded list of the rows from `start` up to `stop`; return how many."""
    for first in range(start, stop, PANEL):
        store(listed, first - start, minimum(lane_numbers() + first, stop - 1))
    return stop - start
