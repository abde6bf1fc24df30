"""The stored form of a dataclass: an npz file of plain arrays, named after its fields. No pickle.

Stored records must open in every later release. Renaming a field, or changing what it means, takes
a new FORMAT_VERSION and a way to read the old ones.
"""

import io
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kmeans_core.errors import InputError

FORMAT_VERSION = 1

Record = TypeVar("Record")


def pack(record: object) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, version=FORMAT_VERSION, **dict(_flatten(record, "")))
    return buffer.getvalue()


def unpack(kind: type[Record], stored: bytes) -> Record:
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        if (version := int(arrays["version"])) != FORMAT_VERSION:
            detail = f"the record has format {version}, and this release reads {FORMAT_VERSION}"
            raise InputError(detail)
        record: Record = _build(kind, arrays, "")
    return record


def _flatten(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _flatten(value, f"{prefix}{field.name}.")
        elif value is not None:
            yield prefix + field.name, value


def _build(kind: Any, arrays: Mapping[str, NDArray[Any]], prefix: str) -> Any:
    values = {}
    for field in fields(kind):
        if is_dataclass(field.type):
            values[field.name] = _build(field.type, arrays, f"{prefix}{field.name}.")
        elif (array := arrays.get(prefix + field.name)) is not None:
            values[field.name] = array if array.ndim else array.item()
    return kind(**values)
