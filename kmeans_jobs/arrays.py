"""Named arrays in one Redis hash, cut into chunks so that no command stalls other clients.

The field `NAME` holds an array's dtype and shape, and `NAME:0`, `NAME:1`... hold its bytes.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np
import orjson
import redis
from numpy.typing import NDArray

Array = NDArray[Any]

CHUNK = (1 << 20) - 64  # with Redis's own header, just fills an allocation of 1 MiB
CHUNKS_PER_TRIP = 4
STAGING_SECONDS = 300


class ArrayGoneError(LookupError):
    """The arrays were deleted, or expired, while they were being read."""


def from_bytes(content: bytes) -> Array:
    return np.frombuffer(content, np.uint8)


def stage(client: redis.Redis, key: str, arrays: Mapping[str, Array]) -> int:
    """Write arrays that expire unless a script adopts them. Returns the number of fields."""
    count = 0
    for batch in _batches(arrays):
        with client.pipeline() as transaction:
            transaction.hset(key, mapping=batch)
            transaction.expire(key, STAGING_SECONDS)
            transaction.execute()
        count += len(batch)
    return count


def _batches(arrays: Mapping[str, Array]) -> Iterator[dict[Any, Any]]:
    batch: dict[str, bytes | memoryview] = {}
    size = 0
    for name, array in arrays.items():
        batch[name] = orjson.dumps([array.dtype.str, array.shape])
        content = bytes_of(array).data
        for index, start in enumerate(range(0, len(content), CHUNK)):
            if size >= CHUNKS_PER_TRIP * CHUNK:
                yield batch
                batch, size = {}, 0
            batch[f"{name}:{index}"] = chunk = content[start : start + CHUNK]
            size += len(chunk)
    yield batch


def bytes_of(array: Array) -> Array:
    """The bytes of an array in C order; a view of it if it is laid out so."""
    return array.reshape(-1).view(np.uint8)


def load(client: redis.Redis, key: str, name: str, rows: slice = slice(None)) -> Array:
    """A run of rows of one array, fetching only the chunks that hold them."""
    header = client.hget(key, name)
    if header is None:
        raise ArrayGoneError(name)
    dtype, (length, *row_shape) = orjson.loads(header)
    first, stop, _ = rows.indices(length)
    array = np.empty((max(0, stop - first), *row_shape), dtype)
    offset = first * array.itemsize * math.prod(row_shape)
    _fill(bytes_of(array), offset, client, key, name)
    return array


def load_all(client: redis.Redis, key: str) -> dict[str, Array]:
    names = [field.decode() for field in cast(list[bytes], client.hkeys(key)) if b":" not in field]
    if not names:
        raise ArrayGoneError(key)
    return {name: load(client, key, name) for name in names}


def _fill(target: Array, offset: int, client: redis.Redis, key: str, name: str) -> None:
    indices = range(offset // CHUNK, math.ceil((offset + len(target)) / CHUNK))
    filled = 0
    for start in range(0, len(indices), CHUNKS_PER_TRIP):
        fields = [f"{name}:{index}" for index in indices[start : start + CHUNKS_PER_TRIP]]
        for chunk in client.hmget(key, fields):
            if not isinstance(chunk, bytes):
                raise ArrayGoneError(name)
            part = from_bytes(chunk)[(offset + filled) % CHUNK :][: len(target) - filled]
            target[filled : filled + len(part)] = part
            filled += len(part)
