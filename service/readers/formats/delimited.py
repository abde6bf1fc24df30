"""CSV, TSV and their kin. The first lines decide how Arrow is asked to read the rest."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kmeans_jobs.layout import ReadingOptions
from service.problems import Problem, invalid
from service.readers.columns import spelling
from service.readers.columns.roles import is_zero_padded, may_identify
from service.readers.errors import no_rows
from service.readers.formats.text import Body, count_bytes, to_utf8
from service.readers.grid.dialect import Head, read_head, rows_text
from service.readers.grid.heading import column_names, find_heading
from service.readers.grid.trimming import empty_rows, trim
from service.readers.limits import Limits
from service.readers.table import Table, fold, is_text, name_columns

_GAPS = sorted(
    {form(gap) for gap in spelling.NUMBER_GAPS for form in (str.lower, str.upper, str.title)}
)
_SAMPLE_LINES = 20


def read_delimited(body: Body, options: ReadingOptions, limits: Limits) -> Table:
    text = to_utf8(body, options.encoding)
    head = read_head(text, options.delimiter, int(options.header or 0), limits)
    heading = find_heading(head.grid, options.header)
    if not (text := rows_text(text, head, heading.start)):
        raise no_rows()
    sample = [row for row in head.grid[heading.start :] if any(row)][:_SAMPLE_LINES]
    names = column_names(head.grid, heading, sample)
    columns = list(zip_longest(names, *sample, fillvalue=""))  # each a name, then some cells
    if len(text) * len(columns) > limits.max_cells:  # an empty line becomes a whole row
        limits.check_shape(max(count_bytes(text, b"\n"), count_bytes(text, b"\r")), len(columns))
    quotes = count_bytes(text, b'"')

    marks = {options.decimal} if options.decimal else spelling.evident_marks(c[1:] for c in columns)
    doubt_points = head.delimiter == ";" and not marks
    mark = "," if marks == {","} else "."
    plain = [_is_plain_column(name, cells, mark, options) for name, *cells in columns]
    arrays = _read_regular(text, head, quotes, plain, mark, doubt_points or len(marks) > 1)
    garbled = "\ufffd" in "".join(names)
    if arrays is None:
        decoded = str(text, errors="replace")
        garbled = garbled or "\ufffd" in decoded
        arrays = _read_as_text(decoded.encode(), head, len(columns), heading.start)

    table = Table(
        name_columns([name for name, *_ in columns], arrays),
        lines=range(heading.start + 1, heading.start + 1 + len(arrays[0])),
        preamble=heading.preamble,
        marks=set(marks),
        garbled=garbled,
        doubt_points=doubt_points,
    )
    limits.check_shape(table.rows, len(columns))
    if quotes % 2:
        _refuse_open_quote(table)
    return _check_widths(trim(table, options.decimal), len(names))


def _is_plain_column(name: str, cells: list[str], mark: str, options: ReadingOptions) -> bool:
    """Whether Arrow may convert the column: it seems to hold numbers whose spelling is no loss."""
    if may_identify(name) or fold(name) in map(fold, options.columns_as_written):
        return False
    filled = [cell for cell in cells if not spelling.is_gap(cell)]
    return all(spelling.is_plain(cell, mark) for cell in filled) and not is_zero_padded(filled)


def _read_regular(
    text: memoryview, head: Head, quotes: int, plain: list[bool], mark: str, mark_in_doubt: bool
) -> list[pa.ChunkedArray] | None:
    """Read with numbers converted as they are parsed. None if that could misread the file."""
    convert = pa.csv.ConvertOptions(
        column_types={str(i): pa.string() for i, is_plain in enumerate(plain) if not is_plain},
        null_values=_GAPS,
        true_values=[],
        false_values=[],
        decimal_point=mark,
    )
    try:
        arrays = _read_csv(text, head, len(plain), convert, newlines_in_values=quotes > 0)
    except pa.ArrowInvalid:
        return None
    kinds = {array.type for array in arrays}
    if pa.binary() in kinds or (mark_in_doubt and pa.float64() in kinds):
        return None
    # Conversion has made an empty line, which is skipped, the same as "NA,NA", which is a row.
    return None if empty_rows(arrays).any() else arrays


def _read_as_text(text: bytes, head: Head, width: int, start: int) -> list[pa.ChunkedArray]:
    """Read every cell as text; null where a line ends early."""
    convert = pa.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False)
    try:  # only on one thread does Arrow know the number of a faulty line
        return _read_csv(
            text, head, width, convert, threads=False, newlines_in_values=True, pad_short_rows=True
        )
    except pa.ArrowInvalid as error:
        if found := re.search(r"Row #(\d+): Expected \d+ columns, got", str(error)):
            raise _too_many_cells(start + int(found[1]), width) from None
        detail = "A line is too long to read. Look for a quote that is not closed."
        raise invalid("/data", detail) from None


def _read_csv(
    text: Body,
    head: Head,
    width: int,
    convert: pa.csv.ConvertOptions,
    threads: bool = True,
    **parsing: bool,
) -> list[pa.ChunkedArray]:
    longest_line = max(end - start for start, end in pairwise(head.offsets))
    read = pa.csv.ReadOptions(
        column_names=[str(position) for position in range(width)],
        block_size=min(max(1 << 20, 256 * longest_line), 1 << 26),
        use_threads=threads,
    )
    parse = pa.csv.ParseOptions(delimiter=head.delimiter, ignore_empty_lines=False, **parsing)
    return list(pa.csv.read_csv(pa.py_buffer(text), read, parse, convert).columns)


def _refuse_open_quote(table: Table) -> None:
    """Arrow reads all that follows a quote that is never closed as one last cell."""
    for column in table.columns:
        last = column.values[-1].as_py()
        if isinstance(last, str) and re.search("[\r\n]", last):
            raise invalid(*table.fault(table.rows - 1, column, "a quote is not closed."))


def _check_widths(table: Table, width: int) -> Table:
    """Refuse cells beyond the named columns, and note where lines end early."""
    surplus = [column.values for column in table.columns[width:]]
    if surplus and table.lines is not None and not (empty := empty_rows(surplus)).all():
        raise _too_many_cells(table.lines[int(np.argmin(empty))], width)
    columns = table.columns[:width]
    short_rows = {
        column.position: pc.index(column.values.is_null(), True).as_py()
        for column in columns
        if is_text(column.values) and column.values.null_count
    }
    return replace(table, columns=columns, short_rows=short_rows)


def _too_many_cells(line: int, width: int) -> Problem:
    detail = (
        f"Line {line} has more cells than the table's {width}. Put quotes round a cell that holds "
        "the delimiter, or set `delimiter` or `header`."
    )
    return invalid("/data", detail)
