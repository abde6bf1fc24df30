"""Removes what lies among and below the rows of a text file or a sheet but is not a row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import starmap
from math import isclose

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from service.readers.columns.numbers import NumberReader
from service.readers.columns.spelling import is_gap, is_number
from service.readers.errors import no_rows
from service.readers.table import Table, is_text

Figure = tuple[float, pa.ChunkedArray]

_MAX_NOTES = 20
_MAX_SUMMARIES = 3
_FEWEST_ROWS_TO_SUM = 5
_ROUNDING = 0.005  # a sheet shows its totals rounded
_SUMMARY_LABEL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|avg|mean|合计|合計)\b.{0,20}",
    re.IGNORECASE,
)


def trim(table: Table, decimal: str | None) -> Table:
    """Drop empty rows, and the notes and totals at the foot. `table.lines` must be set."""
    empty = empty_rows([column.values for column in table.columns])
    rows = np.flatnonzero(~empty)
    rows = rows[: len(rows) - _count_notes(table, rows)]
    if not len(rows):
        raise no_rows()
    trimmed = _keep(table, rows)
    for count in range(min(_MAX_SUMMARIES, len(rows) - 2), 0, -1):
        if _ends_in_summaries(trimmed, count, decimal):
            rows = rows[:-count]
            trimmed = _keep(table, rows)
            break
    if len(rows) == table.rows:
        return table
    last = table.rows - int(np.argmin(empty[::-1]))  # empty lines at the end shift no label
    dropped = np.ones(last, bool)
    dropped[rows] = False
    return replace(trimmed, skipped_lines=np.asarray(table.lines)[:last][dropped].tolist())


def empty_rows(columns: list[pa.ChunkedArray]) -> NDArray[np.bool_]:
    empty = np.full(len(columns[0]), all(is_text(c) or c.null_count for c in columns))
    for values in columns:
        if not empty.any():
            break
        blank = (
            pc.equal(pc.utf8_trim_whitespace(values), "") if is_text(values) else values.is_null()
        )
        empty &= blank.fill_null(True).to_numpy()
    return empty


def _keep(table: Table, rows: NDArray[np.intp]) -> Table:
    if len(rows) == table.rows:
        return table
    unbroken = rows[-1] == len(rows) - 1
    columns = [
        replace(column, values=column.values[: len(rows)] if unbroken else column.values.take(rows))
        for column in table.columns
    ]
    return replace(table, columns=columns, lines=np.asarray(table.lines)[rows])


def _cells(table: Table, row: int) -> list[object]:
    return [column.values[row].as_py() for column in table.columns]


def _count_notes(table: Table, rows: NDArray[np.intp]) -> int:
    """How many of the last `rows` are a lone text that is set off from the table."""
    notes = 0
    for count in range(1, min(_MAX_NOTES, len(rows) - 1) + 1):
        first, *others = _cells(table, rows[-count])
        if not others or not isinstance(first, str) or is_number(first) or is_gap(first):
            break
        if any(str(cell).strip() for cell in others if cell is not None):
            break
        after_empty_line = rows[-count] - rows[-count - 1] > 1
        if after_empty_line or first.startswith(("#", "```", "(", "*", "\x1a")) or ": " in first:
            notes = count
    return notes


def _ends_in_summaries(table: Table, count: int, decimal: str | None) -> bool:
    """Whether each of the last `count` rows holds the totals or means of the rows above them.

    A label alone does not decide it, since a customer may be called Total.
    """
    end = table.rows - count
    rows, numbers = range(end, table.rows), NumberReader(table, decimal)
    if all(_is_labelled(table, row) for row in rows):
        return all(any(starmap(_is_sum_or_mean, _figures(numbers, row, end))) for row in rows)
    return count == 1 and end >= _FEWEST_ROWS_TO_SUM and _are_sums(_figures(numbers, end, end))


def _is_labelled(table: Table, row: int) -> bool:
    texts = (column.values[row].as_py() for column in table.columns[:3] if is_text(column.values))
    return any(text and _SUMMARY_LABEL.fullmatch(text.strip()) for text in texts)


def _figures(numbers: NumberReader, row: int, end: int) -> Iterator[Figure]:
    """Each number in the row, with its column's numbers above `end`."""
    for column in numbers.table.columns:
        cell = column.values[row].as_py()
        if cell is None or (isinstance(cell, str) and not is_number(cell.strip())):
            continue
        parsed = numbers.parse(column)
        if parsed and (value := parsed.values[row].as_py()) is not None:
            yield value, parsed.values[:end].cast(pa.float64(), safe=False)


def _is_sum_or_mean(value: float, above: pa.ChunkedArray) -> bool:
    candidates = pc.sum(above).as_py(), pc.mean(above).as_py()
    return any(exact and isclose(value, exact, rel_tol=_ROUNDING) for exact in candidates)


def _are_sums(figures: Iterable[Figure]) -> bool:
    """With no label, every number must be an exact sum, and two must be of values that vary."""
    telling = 0
    for value, above in figures:
        if not isclose(value, pc.sum(above, min_count=0).as_py(), rel_tol=1e-6):
            return False
        telling += value != 0 and pc.count_distinct(above).as_py() > 2
    return telling >= 2
