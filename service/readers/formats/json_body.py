"""A JSON body: `{"data": rows, ...options}`, or the rows alone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import orjson
import simdjson
from pydantic_core import from_json

from service.problems import invalid
from service.readers.errors import invalid_all, no_rows, pointer_to
from service.readers.formats.records import Records
from service.readers.formats.text import Body, count_bytes, to_utf8
from service.readers.limits import Limits
from service.readers.table import Matrix

_SIMD_PAYS_FROM = 1024  # bytes
_NUMBER_OR_GAP = {float, int, type(None)}
_KINDS = {str: "a string", bool: "true or false", list: "a list", dict: "an object"}


def read_json(body: Body, limits: Limits) -> tuple[Matrix | Records, dict[str, Any]]:
    """The data, and the body's other members."""
    text = to_utf8(body, None)
    if len(text) >= _SIMD_PAYS_FROM and (plain := _read_plain_matrix(text, limits)):
        return plain
    document = parse_json(text, limits, "")
    members = document if isinstance(document, dict) else {"data": document}
    if "data" not in members:
        raise invalid("/data", 'The body must hold the rows under "data".')
    return from_rows(members.pop("data"), limits), members


def parse_json(text: Body, limits: Limits, pointer: str) -> Any:
    """Python objects. NaN and 1e999 pass here, so that they can be refused by row and column."""
    check_objects(text, limits)
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text)  # a quarter faster, but it takes neither
    try:
        return from_json(bytes(text))
    except ValueError as error:
        raise invalid(pointer, f"This is not valid JSON in UTF-8: {error}.") from None


def check_objects(text: Body, limits: Limits) -> None:
    if len(text) > limits.max_objects:
        limits.check_objects(count_bytes(text, b",[{\n"))


def from_rows(rows: object, limits: Limits) -> Matrix | Records:
    """Parsed JSON rows: objects, lists of numbers, or bare numbers (one column)."""
    if not isinstance(rows, list):
        raise invalid("/data", "`data` must be a list of rows.")
    if not rows:
        raise no_rows()
    if isinstance(rows[0], dict):
        return Records(rows, limits)
    if not isinstance(rows[0], list):
        limits.check_shape(len(rows), 1)
        return _to_matrix(rows, 1)
    width = len(rows[0])
    limits.check_shape(len(rows), width)
    if set(map(type, rows)) != {list} or set(map(len, rows)) != {width}:
        raise invalid_all(_shape_faults(rows, width))
    if not width:
        raise invalid("/data/0", "The data has no columns.")
    return _to_matrix(list(chain.from_iterable(rows)), width)


def _to_matrix(cells: list[Any], width: int) -> Matrix:
    try:
        if _NUMBER_OR_GAP.issuperset(map(type, cells)):
            return np.array(cells, np.float64).reshape(-1, width)
    except OverflowError:
        pass
    raise invalid_all(_cell_faults(cells, width))


def _shape_faults(rows: list[Any], width: int) -> Iterator[tuple[str, str]]:
    for index, row in enumerate(rows):
        if not isinstance(row, list):
            yield pointer_to("data", index), f"Row {index} is not a list, as row 0 is."
        elif len(row) != width:
            column = min(len(row), width)
            detail = f"the row's length is {len(row)}, but row 0's is {width}."
            yield pointer_to("data", index, column), f"Row {index}, column {column}: {detail}"


def _cell_faults(cells: list[Any], width: int) -> Iterator[tuple[str, str]]:
    for index, cell in enumerate(cells):
        if type(cell) in _KINDS:
            detail = f"expected a number, not {_KINDS[type(cell)]}."
        elif isinstance(cell, int) and cell.bit_length() > 1023:
            detail = "the number is too large."
        else:
            continue
        row, column = divmod(index, width)
        yield pointer_to("data", row, column), f"Row {row}, column {column}: {detail}"


def _read_plain_matrix(text: Body, limits: Limits) -> tuple[Matrix, dict[str, Any]] | None:
    """Read a regular matrix of plain numbers with no Python object per cell; None for all else."""
    if count_bytes(text[: 1 << 16], b"{") > 1:
        return None
    brackets = count_bytes(text, b"[")
    if len(text) > limits.max_cells:
        limits.check_values(max(brackets, count_bytes(text, b",")))
    try:
        document = simdjson.Parser().parse(text)
        members = _members(document)
        rows = members.pop("data")
        cells = np.frombuffer(rows.as_buffer(of_type="d"))
        options = {name: _minified(value) for name, value in members.items()}
        # `as_buffer` flattens. A list that is not a row shows as one bracket too many.
        count = brackets - 1 - sum(value.count(b"[") for value in options.values())
        width = len(rows[0]) if count else 1
        if not cells.size or (count and (count != len(rows) or set(map(len, rows)) != {width})):
            return None
    except (ValueError, TypeError, LookupError, AttributeError, RuntimeError):
        return None
    limits.check_shape(cells.size // width, width)
    members = {name: parse_json(value, limits, pointer_to(name)) for name, value in options.items()}
    return cells.reshape(-1, width), members


def _members(document: object) -> dict[str, Any]:
    if not isinstance(document, simdjson.Object):
        return {"data": document}
    if len(document) > 100 or len(set(document)) != len(document):
        raise ValueError("each look-up by name is a scan, and finds only the first of two")
    return {name: document[name] for name in document}


def _minified(value: object) -> bytes:
    return (
        value.mini if isinstance(value, simdjson.Array | simdjson.Object) else orjson.dumps(value)
    )
