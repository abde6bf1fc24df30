"""The numbers in a table's columns, however they are stored or written."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.problems import MAX_ERRORS, Problem, invalid
from service.readers.columns import spelling
from service.readers.errors import invalid_all, quote
from service.readers.table import Column, Table, is_text

_SAMPLE_CELLS = 200
_MANY_WORDS = 20


def _without_gaps(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed text, null at gaps."""
    text = pc.utf8_trim_whitespace(text)
    is_gap = pc.is_in(pc.ascii_lower(text), pa.array(spelling.NUMBER_GAPS, text.type))
    return pc.if_else(is_gap, None, text) if pc.any(is_gap).as_py() else text


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers."""

    values: pa.ChunkedArray  # null at gaps and at words
    words: pa.ChunkedArray | None = None  # the cells that are not numbers, null elsewhere
    doubt: Problem | None = None  # set if the values depend on a guess of the decimal mark

    @property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers with some faulty cells, rather than of text."""
        if self.words is None:
            return True
        numbers, words = pc.count(self.values).as_py(), pc.count(self.words).as_py()
        distinct_words = pc.count_distinct(self.words).as_py()
        if distinct_words >= _MANY_WORDS and 4 * words >= numbers:  # codes such as 1601 and A/5
            return False
        return bool(numbers >= words or pc.count_distinct(self.values).as_py() > 2 * distinct_words)


class NumberReader:
    """Reads each of a table's columns as numbers once, with the file's decimal mark."""

    def __init__(self, table: Table, decimal: str | None) -> None:
        self.table = table
        self._given_mark = decimal
        self._parsed: dict[Column, Parsed | None] = {}
        self._samples: dict[Column, list[str]] = {}

    def sample(self, column: Column) -> list[str]:
        """Filled cells of a text column, spread over its length."""
        if column not in self._samples:
            self._samples[column] = _spread_sample(column.values)
        return self._samples[column]

    def parse(self, column: Column) -> Parsed | None:
        """None if the column's type holds no numbers."""
        if column not in self._parsed:
            self._parsed[column] = self._parse(column)
        return self._parsed[column]

    def require(self, column: Column, advice: str = "") -> pa.ChunkedArray:
        """The column's numbers, null at gaps. Any other cell is refused, with `advice`."""
        parsed = self.parse(column)
        if parsed is None:
            raise invalid("/data", f"The column {quote(column.name)} holds no numbers.{advice}")
        if parsed.words is not None:
            raise invalid_all(self._faults(column, parsed.words, advice))
        if parsed.doubt:
            raise parsed.doubt
        return parsed.values

    def _parse(self, column: Column) -> Parsed | None:
        kind = column.values.type
        if pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()):
            return Parsed(column.values)
        if pa.types.is_decimal(kind) or kind in (pa.float16(), pa.bool_(), pa.null()):
            return Parsed(column.values.cast(pa.float64()))
        if not is_text(column.values):
            return None
        text = _without_gaps(column.values)
        try:
            if spelling.are_truths(self.sample(column)):
                return Parsed(text.cast(pa.bool_()).cast(pa.float64()))
            if self._file_mark == "." or not (self._marks or self.table.doubt_points):
                return Parsed(text.cast(pa.float64()))
        except pa.ArrowInvalid:
            pass
        return self._parse_formatted(column, text)

    def _parse_formatted(self, column: Column, text: pa.ChunkedArray) -> Parsed:
        bare = text
        units = None
        if pc.any(pc.match_substring_regex(text, "[^-+0-9.,eE]|-$")).as_py():
            units = pc.struct_field(pc.extract_regex(text, spelling.UNIT), "unit").fill_null("")
            for pattern, replacement in spelling.TIDYING:
                bare = pc.replace_substring_regex(bare, pattern, replacement)
        fits = {mark: pc.match_substring_regex(bare, spelling.NUMBER[mark]) for mark in ".,"}
        points, commas = (pc.sum(fit, min_count=0).as_py() for fit in fits.values())
        own_mark = None if points == commas else "." if points > commas else ","
        mark = self._given_mark or own_mark or self._file_mark
        valid, unit = _keep_one_unit(fits[mark or "."], units)
        values = _to_floats(pc.if_else(valid, bare, None), mark or ".")
        return Parsed(
            pc.divide(values, 100.0) if unit == "%" else values,
            pc.if_else(valid, None, text) if pc.all(valid).as_py() is False else None,
            None if mark else self._doubt(column, text, bare),
        )

    def _doubt(
        self, column: Column, text: pa.ChunkedArray, bare: pa.ChunkedArray
    ) -> Problem | None:
        doubtful = pc.match_substring_regex(bare, spelling.AMBIGUOUS)
        if not (self.table.doubt_points or "," in self._marks):
            doubtful = pc.and_(doubtful, pc.match_substring(bare, ","))
        row = pc.index(doubtful, True).as_py()
        if row < 0:
            return None
        detail = (
            f"the mark in {quote(text[row].as_py())} could separate thousands or decimals. "
            'Set `decimal` to "." or ",", whichever the file uses for decimals.'
        )
        return invalid("/decimal", self.table.fault(row, column, detail)[1])

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the caller gave, or else that the file is seen to use."""
        if self._given_mark:
            return {self._given_mark}
        text_columns = (column for column in self.table.columns if is_text(column.values))
        return self.table.marks | spelling.evident_marks(map(self.sample, text_columns))

    @property
    def _file_mark(self) -> str | None:
        return next(iter(self._marks)) if len(self._marks) == 1 else None

    def _faults(
        self, column: Column, words: pa.ChunkedArray, advice: str
    ) -> Iterator[tuple[str, str]]:
        for row in pc.indices_nonzero(words.is_valid())[:MAX_ERRORS].to_pylist():
            word = words[row].as_py()
            detail = f"{quote(word)} {_why_no_number(word)}{advice}"
            if row == 0 and self.table.lines is not None and not self.table.named:
                detail += " If this line holds the column names, set `header`."
            yield self.table.fault(row, column, detail)


def _spread_sample(text: pa.ChunkedArray) -> list[str]:
    def filled(cells: pa.ChunkedArray) -> list[str]:
        if len(cells) > _SAMPLE_CELLS:
            # A golden-ratio walk, since even steps can fall in time with a pattern in the rows.
            rows = np.sort(np.arange(_SAMPLE_CELLS) * 0.6180339887 % 1) * len(cells)
            found = [cells[row].as_py() for row in rows.astype(int).tolist()]
        else:
            found = cells.to_pylist()
        return [cell.strip() for cell in found if cell and not spelling.is_gap(cell.strip())]

    sample = filled(text)
    if len(sample) < _SAMPLE_CELLS // 2 and len(text) > _SAMPLE_CELLS:
        return filled(_without_gaps(text).drop_null())
    return sample


def _keep_one_unit(
    valid: pa.ChunkedArray, units: pa.ChunkedArray | None
) -> tuple[pa.ChunkedArray, str]:
    """Narrow `valid` to the commonest unit. A currency may be written on some cells only."""
    if units is None:
        return valid, ""
    counts = pc.value_counts(units.filter(valid))
    ranked = counts.take(pc.array_sort_indices(counts.field(1), "descending")[:2]).field(0)
    kept = ranked.to_pylist()
    if not ("" in kept and spelling.is_currency("".join(kept))):
        kept = kept[:1]
    return pc.and_(valid, pc.is_in(units, pa.array(kept, units.type))), "".join(kept)


def _to_floats(bare: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    digits = pc.replace_substring(bare, "," if mark == "." else ".", "")
    if pc.any(pc.match_substring_regex(digits, spelling.GROUPING)).as_py():
        digits = pc.replace_substring_regex(digits, spelling.GROUPING, "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64())


def _why_no_number(word: str) -> str:
    if "\ufffd" in word:
        return "has bytes that are not valid text. Set `encoding`, such as windows-1252."
    if spelling.is_dash(word):
        return "could mean zero or a gap. Write 0, or leave the cell empty."
    if spelling.is_number(word):
        return "differs from the column's other numbers in its unit or `decimal` mark."
    return "is not a number."
