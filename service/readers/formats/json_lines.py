"""JSON Lines: one row on each line."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.json
from pydantic_core import from_json

from service.problems import invalid
from service.readers.columns.roles import may_identify
from service.readers.errors import pointer_to
from service.readers.formats.json_body import check_objects, from_rows
from service.readers.formats.records import Records
from service.readers.formats.text import Body, count_bytes, to_utf8
from service.readers.limits import Limits
from service.readers.table import Matrix, Table, name_columns

_ARROW_PAYS_FROM = 1 << 16  # bytes
_SAMPLE_LINES = 100
_LINE_END = re.compile(rb"\n")


def read_json_lines(body: Body, encoding: str | None, limits: Limits) -> Matrix | Records | Table:
    text = to_utf8(body, encoding)
    if len(text) >= _ARROW_PAYS_FROM and (table := _read_regular(text, limits)):
        return table
    return _read_line_by_line(text, limits)


def _read_regular(text: memoryview, limits: Limits) -> Table | None:
    """Read flat records that keep to the keys and types of the first few; None for all else.

    Left to infer a schema, Arrow would make a full column of every key that it meets.
    """
    ends = [end.end() for end in islice(_LINE_END.finditer(text[: 1 << 20]), _SAMPLE_LINES)]
    sample = _read_line_by_line(text[: ends[-1]], limits) if len(ends) > 1 else None
    if not isinstance(sample, Records):
        return None
    columns = sample.table().columns
    if any(pa.types.is_nested(column.values.type) for column in columns):
        return None
    most_rows = len(text) // 2
    if most_rows * len(columns) > limits.max_cells:
        most_rows = count_bytes(text, b"{")
    if most_rows * len(columns) > limits.max_cells:
        return None
    schema = pa.schema((column.name, _widen(column.name, column.values.type)) for column in columns)
    options = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
    try:
        table = pa.json.read_json(pa.py_buffer(text), parse_options=options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    limits.check_shape(*table.shape)
    return Table(name_columns(table.column_names, table.columns))


def _widen(name: str, kind: pa.DataType) -> pa.DataType:
    """Later lines may hold fractions, but a long id must stay exact."""
    return pa.float64() if pa.types.is_integer(kind) and not may_identify(name) else kind


def _read_line_by_line(text: memoryview, limits: Limits) -> Matrix | Records:
    check_objects(text, limits)
    rows: list[object] = []
    numbers = []
    for number, line in enumerate(bytes(text).splitlines(), start=1):
        if line.strip():
            try:
                rows.append(from_json(line))
            except ValueError as error:
                cause = str(error).replace("line 1 ", "")
                detail = f"Line {number} is not one valid JSON value in UTF-8: {cause}."
                raise invalid(pointer_to("data", len(rows)), detail) from None
            numbers.append(number)
    data = from_rows(rows, limits)
    return replace(data, lines=np.array(numbers)) if isinstance(data, Records) else data
