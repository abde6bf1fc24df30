"""Spreadsheets. They are opened in a process of their own, whose memory is capped.

calamine lays a sheet out densely and copies a shared string into each cell that uses it, so a tiny
file can ask for gigabytes, and a failed allocation in Rust ends the process that made it.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import orjson

from kmeans_jobs.layout import ReadingOptions
from service.readers.body import Body
from service.readers.errors import ReadError, invalid, no_rows, quote, quote_all
from service.readers.heading import HEAD_LINES, find_heading
from service.readers.limits import Limits
from service.readers.records import to_columns
from service.readers.table import Table, name_columns
from service.readers.trimming import trim

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_BASE_MEMORY = 1 << 28
_MEMORY_PER_CELL = 64
_MAX_SECONDS = 300


def read_workbook(body: Body, options: ReadingOptions, limits: Limits) -> Table:
    rows = _load_rows(body, options.sheet, limits)
    head = [list(map(_as_cell, row)) for row in rows[: int(options.header or 0) + HEAD_LINES]]
    heading = find_heading(head, options.header)
    if heading.start >= len(rows):
        raise no_rows()
    names = [""] * len(rows[0]) if heading.header is None else head[heading.header]
    limits.check_shape(len(rows) - heading.start, len(names))
    arrays = to_columns(rows[heading.start :], len(names))
    lines = range(heading.start + 1, len(rows) + 1)
    table = Table(name_columns(names, arrays), lines, preamble=heading.preamble)
    return trim(table, options.decimal)


def _load_rows(body: Body, sheet: str | int | None, limits: Limits) -> list[list[Any]]:
    memory = _BASE_MEMORY + _MEMORY_PER_CELL * limits.max_objects
    request = {
        "sheet": sheet if sheet is None else str(sheet),
        "memory": memory,
        "seconds": _MAX_SECONDS,
        "bytes": limits.max_body_bytes,
        "cells": min(limits.max_cells, limits.max_objects),
    }
    command = [sys.executable, "-P", str(_SCRIPT), orjson.dumps(request).decode()]
    process = subprocess.run(command, input=body, capture_output=True, check=False)
    if process.returncode < 0 or process.stdout.startswith(b'{"error":"Cell limit exceeded'):
        detail = (
            f"The workbook is too large to open in {memory:,} bytes (set by KMEANS_MAX_CELLS) and "
            f"{_MAX_SECONDS} seconds. Look for a stray cell far from the table."
        )
        raise ReadError(413, detail)
    process.check_returncode()
    reply = orjson.loads(process.stdout)
    if "error" in reply:
        raise invalid("/data", f"The data is not a workbook that can be read: {reply['error']}.")
    limits.check_decoded(reply.get("bytes", 0))
    if "sheets" in reply:
        if not reply["sheets"]:
            raise no_rows()
        cause = (
            "Several sheets hold data"
            if sheet is None
            else f"There is no sheet {quote(str(sheet))}"
        )
        raise invalid("/sheet", f"{cause}. Set `sheet` to one of {quote_all(reply['sheets'])}.")
    height, width = reply["shape"]
    limits.check_shape(height - 1, width)
    limits.check_objects((height - 1) * width)
    rows: list[list[Any]] = reply["rows"]
    return rows


def _as_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
