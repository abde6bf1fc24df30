"""Named arrays in one Redis hash, cut into chunks so that no command stalls other clients.

The field `NAME` holds an array's dtype and shape, and `NAME:0`, `NAME:1`... hold its bytes.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import orjson
import redis
from numpy.typing import NDArray
from redis.client import Pipeline

Array = NDArray[Any]

CHUNK = (1 << 20) - 64  # with Redis's own header, just fills an allocation of 1 MiB
CHUNKS_PER_TRIP = 4
TRIP_BYTES = CHUNKS_PER_TRIP * CHUNK
STAGING_SECONDS = 300


class ArrayGoneError(LookupError):
    """The arrays were deleted, or expired, while they were being read."""


def from_bytes(content: bytes) -> Array:
    return np.frombuffer(content, np.uint8)


def bytes_of(array: Array) -> Array:
    """The bytes of an array in C order; a view of it if it is laid out so."""
    return array.reshape(-1).view(np.uint8)


def stage(client: redis.Redis, key: str, arrays: Mapping[str, Array]) -> tuple[Pipeline, int]:
    """Write arrays that expire unless a script adopts them, and count their fields.

    The last batch is left in the returned transaction, for the caller to add that script and
    execute it. A small job then costs one trip and one write to disk.
    """
    transaction, count = client.pipeline(), 0
    for batch in _batches(arrays):
        transaction.execute()
        transaction.hset(key, mapping=batch)
        transaction.expire(key, STAGING_SECONDS)
        count += len(batch)
    return transaction, count


def _batches(arrays: Mapping[str, Array]) -> Iterator[dict[Any, Any]]:
    batch: dict[str, bytes | memoryview] = {}
    size = 0
    for name, array in arrays.items():
        batch[name] = orjson.dumps([array.dtype.str, array.shape])
        content = bytes_of(array).data
        for index, start in enumerate(range(0, len(content), CHUNK)):
            if size >= TRIP_BYTES:
                yield batch
                batch, size = {}, 0
            batch[f"{name}:{index}"] = chunk = content[start : start + CHUNK]
            size += len(chunk)
    yield batch


def load(
    client: redis.Redis, key: str, names: Sequence[str], rows: slice = slice(None)
) -> dict[str, Array]:
    """A run of rows of each of these arrays that is there, fetching only the chunks it needs."""
    arrays: dict[str, Array] = {}
    pieces: list[tuple[str, int, Array]] = []
    for name, header in zip(names, client.hmget(key, list(names)), strict=True):
        if header is not None:
            dtype, (length, *row_shape) = orjson.loads(header)
            first, stop, _ = rows.indices(length)
            arrays[name] = array = np.empty((max(0, stop - first), *row_shape), dtype)
            pieces += _pieces(name, bytes_of(array), first * array.itemsize * math.prod(row_shape))
    for start in range(0, len(pieces), CHUNKS_PER_TRIP):
        trip = pieces[start : start + CHUNKS_PER_TRIP]
        chunks = client.hmget(key, [field for field, _, _ in trip])
        for (field, skip, target), chunk in zip(trip, chunks, strict=True):
            if not isinstance(chunk, bytes):
                raise ArrayGoneError(field)
            target[:] = from_bytes(chunk)[skip : skip + len(target)]
    return arrays


def _pieces(name: str, target: Array, offset: int) -> Iterator[tuple[str, int, Array]]:
    """For the stored bytes from `offset` on: a chunk's field, bytes to skip, and what it fills."""
    while len(target):
        index, skip = divmod(offset, CHUNK)
        size = CHUNK - skip
        yield f"{name}:{index}", skip, target[:size]
        target, offset = target[size:], offset + size
