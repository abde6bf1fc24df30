"""What every reader gives: a matrix, or a table of named Arrow columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from service.problems import invalid
from service.readers.errors import pointer_to, quote, quote_all

Matrix = NDArray[np.floating[Any]]
Lines = range | NDArray[np.intp]

NESTED = pa.list_(pa.null())  # the type of a column of lists or objects, whose values are not kept
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    position: int
    values: pa.ChunkedArray
    named: bool = True  # false if the name is one of ours


@dataclass(frozen=True)
class Table:
    """Columns of equal length, with what is needed to point at a cell in the caller's terms."""

    columns: list[Column]
    lines: Lines | None = None  # each row's line in the file, from 1
    skipped_lines: Sequence[int] = ()  # from the first row on: empty lines, totals and notes
    preamble: Sequence[int] = ()  # above the first row, and not the header
    short_rows: dict[int, int] = field(default_factory=dict)  # position: first row to end before it
    marks: set[str] = field(default_factory=set)  # decimal marks seen in cells already converted
    garbled: bool = False  # whether some bytes were not valid text, and became U+FFFD
    doubt_points: bool = False  # whether 1.234 may be a thousand, for all the file shows

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def named(self) -> bool:
        return any(column.named for column in self.columns)

    def find(self, name: str) -> Column | None:
        """The column of that name, or the only one that differs just in case and spacing."""
        if name in self._by_name:
            return self._by_name[name]
        alike = self._by_folded_name.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str, pointer: str) -> Column:
        if column := self.find(name):
            return column
        names = quote_all(list(self._by_name))
        hint = " If a name is garbled, set `encoding`." if self.garbled else ""
        raise invalid(pointer, f"There is no column {quote(name)}; the data has {names}.{hint}")

    def fault(self, row: int, column: Column, detail: str) -> tuple[str, str]:
        """The pointer to a cell, and `detail` after the cell's place."""
        place = f"{place_of_row(self.lines, row)}, column {quote(column.name)}"
        return pointer_to("data", row, column.name), f"{place}: {detail}"

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            groups.setdefault(fold(column.name), []).append(column)
        return groups


def name_columns(names: Sequence[str], arrays: Sequence[pa.ChunkedArray]) -> list[Column]:
    """Columns with tidy, distinct names: an empty one becomes `x3`, a repeat `age (2)`."""
    if not arrays:
        raise invalid("/data", "The data has no columns.")
    columns: dict[str, Column] = {}
    copies: dict[str, int] = {}
    for position, (given, values) in enumerate(zip(names, arrays, strict=True)):
        tidy = " ".join(given[:_MAX_NAME_LENGTH].split())
        name = base = tidy or default_name(position)
        while name in columns:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        columns[name] = Column(name, position, values, named=bool(tidy))
    return list(columns.values())


def is_text(values: pa.ChunkedArray | pa.Array) -> bool:
    return values.type in (pa.string(), pa.large_string())


def default_name(position: int) -> str:
    return f"x{position}"


def place_of_row(lines: Lines | None, row: int) -> str:
    return f"Row {row}" if lines is None else f"Line {lines[row]}"


def fold(name: str) -> str:
    """A name without what differs between exports: letter case, spacing and Unicode form."""
    return re.sub(r"[\s_]+|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())
