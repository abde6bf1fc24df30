"""Spreadsheets. They are opened in a process of their own, whose memory is capped.

calamine lays a sheet out densely and copies a shared string into each cell that uses it, so a tiny
file can ask for gigabytes, and a failed allocation in Rust ends the process that made it.
"""

import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from kmeans_jobs.layout import ReadingOptions
from service.problems import Problem, invalid
from service.readers.errors import no_rows, quote, quote_all
from service.readers.formats.records import to_columns
from service.readers.formats.text import Body
from service.readers.grid.heading import HEAD_LINES, find_heading
from service.readers.grid.trimming import trim
from service.readers.limits import Limits
from service.readers.table import Table, name_columns

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_BASE_MEMORY = 1 << 29
_MEMORY_PER_BYTE = 32  # of the unzipped workbook
_MEMORY_PER_CELL = 64


def read_workbook(body: Body, options: ReadingOptions, limits: Limits) -> Table:
    rows = _load_rows(body, options.sheet, limits)
    head = [list(map(_as_cell, row)) for row in rows[: int(options.header or 0) + HEAD_LINES]]
    heading = find_heading(head, options.header)
    if heading.start >= len(rows):
        raise no_rows()
    names = [""] * len(rows[0]) if heading.header is None else head[heading.header]
    limits.check_shape(len(rows) - heading.start, len(names))
    arrays = to_columns(rows[heading.start :], range(len(names)))
    lines = range(heading.start + 1, len(rows) + 1)
    table = Table(name_columns(names, arrays), lines, preamble=heading.preamble)
    return trim(table, options.decimal)


def _load_rows(body: Body, sheet: str | int | None, limits: Limits) -> list[list[Any]]:
    size = _unzipped_size(body)
    limits.check_decoded([size])
    memory = _BASE_MEMORY + min(_MEMORY_PER_BYTE * size, _MEMORY_PER_CELL * limits.max_objects)
    command = [sys.executable, "-P", str(_SCRIPT), str(memory), orjson.dumps(sheet).decode()]
    process = subprocess.run(command, input=body, capture_output=True, check=False)
    if process.returncode < 0:
        detail = (
            f"The workbook needs more than {memory:,} bytes to open, the limit for its size and "
            "KMEANS_MAX_CELLS. Look for a stray cell far from the table, or save it as CSV."
        )
        raise Problem(413, detail)
    process.check_returncode()
    limits.check_decoded([len(process.stdout)])
    match orjson.loads(process.stdout):
        case {"rows": list(rows)}:
            return rows
        case {"sheets": names}:
            missing = f"There is no sheet {quote(str(sheet))}"
            cause = "Several sheets hold data" if sheet is None else missing
            raise invalid("/sheet", f"{cause}. Set `sheet` to one of {quote_all(names)}.")
        case reply:
            raise invalid(
                "/data", f"The data is not a workbook that can be read: {reply['error']}."
            )


def _unzipped_size(body: Body) -> int:
    try:
        return sum(member.file_size for member in zipfile.ZipFile(pa.BufferReader(body)).infolist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return len(body)  # an xls file, or one that calamine will refuse


def _as_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
