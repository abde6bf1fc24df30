"""CSV, TSV and their kin. The first lines decide how Arrow is asked to read the rest."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kmeans_jobs.layout import ReadingOptions
from service.readers import spelling
from service.readers.body import Body, count_bytes, count_lines, to_utf8
from service.readers.dialect import Head, read_head
from service.readers.errors import invalid, no_rows
from service.readers.heading import Grid, find_heading
from service.readers.limits import Limits
from service.readers.numbers import is_text
from service.readers.roles import is_zero_padded, may_identify
from service.readers.table import Table, fold, name_columns
from service.readers.trimming import empty_rows, trim

_GAP_SPELLINGS = sorted(
    {form(gap) for gap in spelling.NUMBER_GAPS for form in (str.lower, str.upper, str.title)}
)
_TYPED_LINES = 20


def read_delimited(body: Body, options: ReadingOptions, limits: Limits) -> Table:
    text = to_utf8(body, options.encoding)
    head = read_head(text, options.delimiter, int(options.header or 0), limits)
    heading = find_heading(head.grid, options.header)
    sample = [row for row in head.grid[heading.start :] if any(row)][:_TYPED_LINES]
    rest = _without_empty_end(text[head.offsets[heading.start] :], head.delimiter)
    if not rest:
        raise no_rows()
    names = _names(None if heading.header is None else head.grid[heading.header], sample)
    cells = [list(column) for column in zip_longest(names, *sample, fillvalue="")]
    if len(rest) * len(cells) > limits.max_cells:
        limits.check_shape(count_lines(rest), len(cells))
    marks = {options.decimal} if options.decimal else spelling.evident_marks(c[1:] for c in cells)
    doubt_points = head.delimiter == ";" and not marks
    mark = "," if marks == {","} else "."
    certain = len(marks) < 2 and not doubt_points
    numeric = [_is_plain_column(c[0], c[1:], mark, certain, options) for c in cells]
    rest = _tidy_spaces(rest, head)
    arrays = _read_typed(rest, head, numeric, mark)
    garbled = False
    if arrays is None:
        decoded = str(rest, errors="replace")
        garbled = "\ufffd" in decoded
        arrays = _read_text(decoded.encode(), head, len(cells), heading.start)
    table = Table(
        name_columns([column[0] for column in cells], arrays),
        lines=range(heading.start + 1, heading.start + 1 + len(arrays[0])),
        preamble=heading.preamble,
        marks=set(marks),
        garbled=garbled or "\ufffd" in "".join(names),
        doubt_points=doubt_points,
    )
    limits.check_shape(table.rows, len(cells))
    _refuse_open_quote(table, rest)
    return _check_widths(trim(table, options.decimal), len(names))


def _without_empty_end(text: memoryview, delimiter: str) -> memoryview:
    tail = bytes(text[-(1 << 16) :])
    filled = len(tail.rstrip(b" \t\r\n\x1a" + delimiter.encode()))
    if not filled and len(tail) == len(text):
        return text[:0]
    line_end = re.compile(rb"[\r\n]|\Z").search(tail, filled)
    return text[: len(text) - len(tail) + line_end.start()] if line_end else text


def _names(header: list[str] | None, sample: Grid) -> list[str]:
    """One name for each column that rows may fill."""
    widths = [len(row) for row in sample]
    if header is None:
        return [""] * max(widths, key=widths.count, default=1)
    if header[0] == "#" and set(widths) == {len(header) - 1}:  # as numpy.savetxt writes it
        return header[1:]
    # R's write.table gives the row names no cell in the header.
    labels = [row[0] for row in sample]
    are_row_names = labels == [str(n + 1) for n in range(len(labels))] or not any(
        map(spelling.is_number, labels)
    )
    if set(widths) == {len(header) + 1} and all(row[-1] for row in sample) and are_row_names:
        return ["", *header] if len(set(labels)) == len(labels) > 2 else header
    return header


def _is_plain_column(
    name: str, cells: list[str], mark: str, certain: bool, options: ReadingOptions
) -> bool:
    """Whether Arrow may convert the column: it seems to hold numbers whose spelling is no loss."""
    filled = [cell for cell in cells if not spelling.is_gap(cell)]
    if may_identify(name) or fold(name) in map(fold, options.columns_as_written):
        return False
    if not filled or is_zero_padded(filled):
        return False
    if not certain and any(re.match(spelling.AMBIGUOUS, cell) for cell in filled):
        return False
    return all(spelling.is_plain(cell, mark) for cell in filled)


def _tidy_spaces(text: memoryview, head: Head) -> memoryview:
    """Remove the spaces that Arrow would misread: those that align columns or precede a quote."""
    if head.delimiter == " ":
        return memoryview(re.sub(rb"(?m)(?:^|(?<= )) +| (?= *\r?$)", b"", text))
    before_quote = re.compile(b"(?<=" + re.escape(head.delimiter.encode()) + b') +(?="[^",;\r\n])')
    if before_quote.search(text[: head.offsets[-1]]):
        return memoryview(before_quote.sub(b"", text))
    return text


def _read_options(head: Head, width: int, threads: bool = True) -> pa.csv.ReadOptions:
    longest = max(end - start for start, end in pairwise(head.offsets))
    return pa.csv.ReadOptions(
        column_names=[str(position) for position in range(width)],
        block_size=min(max(1 << 20, 256 * longest), 1 << 26),
        use_threads=threads,
    )


def _parse_options(head: Head, **more: object) -> pa.csv.ParseOptions:
    return pa.csv.ParseOptions(
        delimiter=head.delimiter, ignore_empty_lines=False, newlines_in_values=True, **more
    )


def _read_typed(
    text: memoryview, head: Head, numeric: list[bool], mark: str
) -> list[pa.ChunkedArray] | None:
    """Read a regular file, with numbers converted as they are parsed; None for any other."""
    kinds = {str(i): pa.float64() if plain else pa.string() for i, plain in enumerate(numeric)}
    convert = pa.csv.ConvertOptions(
        column_types=kinds, null_values=_GAP_SPELLINGS, decimal_point=mark
    )
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(text), _read_options(head, len(kinds)), _parse_options(head), convert
        )
    except pa.ArrowInvalid:
        return None
    # Conversion has made an empty line, which is skipped, the same as "NA,NA", which is a row.
    return None if empty_rows(table.columns).any() else list(table.columns)


def _read_text(text: bytes, head: Head, width: int, start: int) -> list[pa.ChunkedArray]:
    """Read every cell as text; null where a line ends early."""
    convert = pa.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False)
    parse = _parse_options(head, pad_short_rows=True)
    try:
        return list(
            pa.csv.read_csv(
                pa.py_buffer(text), _read_options(head, width, False), parse, convert
            ).columns
        )
    except pa.ArrowInvalid as error:
        if found := re.search(r"Row #(\d+): Expected \d+ columns, got", str(error)):
            raise _too_many_cells(start + int(found[1]), width) from None
        detail = "A line is too long to read. Look for a quote that is not closed."
        raise invalid("/data", detail) from None


def _refuse_open_quote(table: Table, text: memoryview) -> None:
    """Arrow reads all that follows a quote that is never closed as one last cell."""
    for column in table.columns:
        last = column.values[-1].as_py()
        if isinstance(last, str) and re.search("[\r\n]", last) and count_bytes(text, b'"') % 2:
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


def _too_many_cells(line: int, width: int) -> Exception:
    detail = (
        f"Line {line} has more cells than the table's {width}. Put quotes round a cell that holds "
        "the delimiter, or set `delimiter` or `header`."
    )
    return invalid("/data", detail)
