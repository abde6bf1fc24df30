"""The process that opens a workbook for `workbook.py`: its bytes in, one JSON object out.

It imports nothing of the service's, so that it starts in milliseconds. It aborts if it needs more
memory than its first argument allows. The second is the option `sheet`, as JSON.
"""

import io
import os
import resource
import sys
from contextlib import suppress

import orjson
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

_MAX_SECONDS = 300


def main(memory: int, sheet: str | int | None) -> None:
    caps = {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: _MAX_SECONDS, resource.RLIMIT_CORE: 0}
    for kind, cap in caps.items():
        with suppress(ValueError, OSError):  # a tighter limit is in force already
            resource.setrlimit(kind, (cap, cap))
    try:
        reply = _read(sys.stdin.buffer.read(), sheet)
    except BaseException as error:  # a panic in Rust is not an Exception
        if isinstance(error, MemoryError) or "Cell limit exceeded" in str(error):
            os.abort()
        reply = orjson.dumps({"error": str(error)[:200]})
    sys.stdout.buffer.write(reply)


def _read(body: bytes, wanted: str | int | None) -> bytes:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    if wanted is None:
        sheets = _likely_sheets(workbook)
        if len(sheets) > 1:
            return orjson.dumps({"sheets": [sheet.name for sheet in sheets]})
    elif name := _find_name(workbook.sheet_names, str(wanted)):
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False)]
    else:
        return orjson.dumps({"sheets": workbook.sheet_names})
    reply = bytearray(b'{"rows":[')
    for sheet in sheets:  # one, or none if all are empty
        for row in sheet.iter_rows(preserve_errors=True, empty_as_none=True):
            reply += orjson.dumps(row, default=_as_text) + b","
    return bytes(reply.rstrip(b",")) + b"]}"


def _find_name(names: list[str], wanted: str) -> str | None:
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    return (by_position | {name.casefold(): name for name in names}).get(wanted.casefold())


def _likely_sheets(workbook: CalamineWorkbook) -> list[CalamineSheet]:
    """The visible sheets that hold numbers, or else those that hold anything."""
    names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = [sheet for sheet in sheets if sheet.height]
    return list(filter(_holds_numbers, filled)) or filled


def _holds_numbers(sheet: CalamineSheet) -> bool:
    """Whether the sheet is more than a cover or notes: two of its first rows have a number."""
    rows = sheet.to_python(nrows=200)
    return sum(any(type(cell) in (int, float) for cell in row) for row in rows) >= 2


def _as_text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    main(int(sys.argv[1]), orjson.loads(sys.argv[2]))
