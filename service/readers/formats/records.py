"""Tables from Python values: JSON records, and the cells of a spreadsheet."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, repeat
from math import isfinite
from operator import getitem
from typing import Any

import numpy as np
import pyarrow as pa

from service.problems import invalid
from service.readers.errors import pointer_to
from service.readers.limits import Limits
from service.readers.table import NESTED, Lines, Matrix, Table, name_columns, place_of_row

Cell = Callable[[Any, Any], Any]

_BLOCK_ROWS = 1024  # a block's objects stay in cache while each of its columns is gathered
_NUMBERS = {float, int}


@dataclass(frozen=True)
class Records:
    """Rows as JSON objects, not yet turned into columns: a few can be scored without that."""

    rows: list[Any]
    limits: Limits
    lines: Lines | None = None

    def plain_matrix(self, names: list[str]) -> Matrix | None:
        """The values under `names`, if every record has a number under each."""
        self.limits.check_shape(len(self.rows), len(names))
        try:
            cells = [row[name] for row in self.rows for name in names]
            if _NUMBERS.issuperset(map(type, cells)):
                return np.array(cells, np.float64).reshape(-1, len(names))
        except (KeyError, TypeError, OverflowError):
            pass
        return None

    def table(self) -> Table:
        if set(map(type, self.rows)) != {dict}:
            row = next(i for i, record in enumerate(self.rows) if not isinstance(record, dict))
            place = place_of_row(self.lines, row)
            raise invalid(pointer_to("data", row), f"{place} is not an object, as the first is.")
        names = list(self.rows[0])
        if set(map(len, self.rows)) == {len(names)}:
            with suppress(KeyError):  # usually all have the same keys, which saves collecting them
                return self._table_of(names, getitem)
        return self._table_of(list(dict.fromkeys(chain.from_iterable(self.rows))), dict.get)

    def _table_of(self, names: list[str], cell: Cell) -> Table:
        self.limits.check_shape(len(self.rows), len(names))
        return Table(name_columns(names, to_columns(self.rows, names, cell)), self.lines)


def to_columns(rows: list[Any], keys: Sequence[Any], cell: Cell = getitem) -> list[pa.ChunkedArray]:
    """One Arrow column for each key, of `cell(row, key)` in each row."""

    def gather(some: list[Any], key: object) -> pa.Array:
        return _to_array(list(map(cell, some, repeat(key))))

    blocks = (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))
    columns = zip(*([gather(block, key) for key in keys] for block in blocks), strict=True)
    return [
        pa.chunked_array(chunks if len({c.type for c in chunks}) == 1 else [gather(rows, key)])
        for key, chunks in zip(keys, columns, strict=True)
    ]


def _to_array(values: Sequence[Any]) -> pa.Array:
    """An array of the values' type. Mixed values become text, to be judged as a CSV column is."""
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= _NUMBERS:
            return pa.array(values, pa.float64() if float in kinds else pa.int64())
    except (OverflowError, pa.ArrowInvalid):  # an integer too long for the type
        pass
    if kinds == {str} or kinds == {bool}:
        return pa.array(values, pa.bool_() if bool in kinds else pa.large_string())
    if kinds <= {list, dict}:
        return pa.nulls(len(values), NESTED)
    return pa.array(map(_as_text, values), pa.large_string(), size=len(values))


def _as_text(value: object) -> str | None:
    if isinstance(value, float) and isfinite(value):
        if value.is_integer():
            return str(int(value))
        # 1234e-3 means the same whichever decimal mark the text cells beside it use.
        sign, digits, exponent = Decimal(repr(value)).as_tuple()
        return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    if isinstance(value, list | dict):
        return "[...]" if isinstance(value, list) else "{...}"
    return None if value is None else str(value)
