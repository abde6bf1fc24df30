"""The first lines of a text file as cells, with the delimiter that divides them best."""

import csv
import re
from dataclasses import dataclass

from service.problems import invalid
from service.readers.columns.spelling import is_number
from service.readers.errors import quote
from service.readers.grid.heading import HEAD_LINES, Grid
from service.readers.limits import Limits

# On a tie the earlier wins: "1,5;2,5" holds two numbers whether split at ";" or at ",".
_DELIMITERS = "\t;|,"
_HEAD_BYTES = 1 << 15
_FEWEST_HEAD_LINES = 12
_MAX_HEAD_BYTES = 1 << 22
_JUDGED_LINES = 20
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_SIGNATURES = {
    b"PK\x03\x04": "xlsx or zip",
    b"PAR1": "Parquet",
    b"\x93NUM": "npy",
    b"\x1f\x8b\x08": "gzip",
}


@dataclass(frozen=True)
class Head:
    delimiter: str
    grid: Grid
    offsets: list[int]  # where each line of the grid starts in the text, then where the last ends


def read_head(text: memoryview, delimiter: str | None, header_line: int, limits: Limits) -> Head:
    for signature, kind in _SIGNATURES.items():
        if text[: len(signature)] == signature:
            raise invalid("/data", f"The data was sent as text, but it is in {kind} format.")
    lines, offsets = _first_lines(text, header_line)
    present = [d for d in _DELIMITERS if any(d in line for line in lines)] or [","]
    heads = [head for d in delimiter or present if (head := _split(lines, offsets, d))]
    if not heads:
        detail = f"A cell in the first lines is longer than {csv.field_size_limit():,} characters."
        raise invalid("/data", f"{detail} Look for a quote that is not closed, or set `delimiter`.")
    best = max(heads, key=_merit) if len(heads) > 1 else heads[0]
    if delimiter is None:
        best = _prefer_spaces(lines, offsets, best)
        _refuse_doubtful_comma(best)
    limits.check_shape(1, max(map(len, best.grid), default=0))
    return best


def rows_text(text: memoryview, head: Head, start: int) -> memoryview:
    """The text from line `start` on, less an empty end and spaces that Arrow would misread."""
    text, delimiter = text[head.offsets[start] :], head.delimiter.encode()
    tail = bytes(text[-_HEAD_BYTES:])
    filled = len(tail.rstrip(b" \t\r\n\x1a" + delimiter))
    if line_end := re.compile(rb"[\r\n]").search(tail, filled):
        text = text[: len(text) - len(tail) + line_end.start()]
    if delimiter == b" ":  # those that align columns
        return memoryview(re.sub(rb"(?m)(?:^|(?<= )) +| (?= *\r?$)", b"", text))
    before_quote = re.compile(b"(?<=" + re.escape(delimiter) + b') +(?="[^",;\r\n])')
    if before_quote.search(text[: head.offsets[-1]]):
        return memoryview(before_quote.sub(b"", text))
    return text


def _first_lines(text: memoryview, header_line: int) -> tuple[list[str], list[int]]:
    lines: list[str] = []
    offsets = [0]
    for match in _LINE.finditer(text[:_MAX_HEAD_BYTES]):
        if match.end() == _MAX_HEAD_BYTES < len(text):
            if lines:
                break
            raise invalid("/data", f"The first line is longer than {_MAX_HEAD_BYTES:,} bytes.")
        lines.append(str(match[0], errors="replace"))
        offsets.append(match.end())
        enough = HEAD_LINES if match.end() < _HEAD_BYTES else _FEWEST_HEAD_LINES
        if len(lines) >= min(header_line, 10_000) + enough:
            break
    return lines, offsets


def _split(lines: list[str], offsets: list[int], delimiter: str) -> Head | None:
    if delimiter == " ":
        lines = [line.strip(" \r\n") for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    grid, starts = [], [0]
    try:
        for cells in reader:
            grid.append([cell.strip() for cell in cells] or [""])
            starts.append(offsets[reader.line_num])
    except csv.Error:
        return None
    return Head(delimiter, grid, starts)


def _last_rows(head: Head) -> Grid:
    return [row for row in head.grid if any(row)][-_JUDGED_LINES:]


def _merit(head: Head) -> tuple[int, int]:
    """How many numbers the delimiter sets free, and then how many lines it divides."""
    rows = _last_rows(head)
    widths = [len(row) for row in rows]
    usual = max(widths, key=widths.count, default=0)
    regular = [row for row in rows if len(row) == usual]
    return sum(is_number(cell) for row in regular for cell in row), len(regular) * (usual > 1)


def _prefer_spaces(lines: list[str], offsets: list[int], best: Head) -> Head:
    """Spaces are common inside cells, so they delimit only where nothing else does."""
    rows = _last_rows(best)[-2:]
    if best.delimiter != "," or not rows or not any(" " in cell for cell in rows[-1]):
        return best
    spaced = _split(lines, offsets, " ")
    if spaced is None or _merit(spaced) <= _merit(best):
        return best
    first, last = next(filter(any, spaced.grid)), _last_rows(spaced)[-1]
    if len(first) == 1 and is_number(rows[-1][0]):  # "mass" above "1 200" is one column
        return best
    return spaced if all(len(row) == 1 for row in rows) or all(map(is_number, last)) else best


def _refuse_doubtful_comma(head: Head) -> None:
    """One name above lines such as 1,5 is one column of decimals, or a title above two columns."""
    rows = [row for row in head.grid if any(row)]
    if head.delimiter != "," or len(rows) < 2 or len(rows[0]) != 1 or is_number(rows[0][0]):
        return
    joined = [",".join(row) for row in rows[1:] if len(row) > 1]
    if joined and all(map(is_number, joined)):
        detail = (
            f"{quote(joined[0])} could be one number or several, since the first line has one "
            'cell. Set `delimiter` to ";" for one column, or to "," for several.'
        )
        raise invalid("/delimiter", detail)
