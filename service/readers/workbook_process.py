"""The process that opens a workbook for `workbook.py`: its bytes in, one JSON object out.

It imports nothing of the service's, so that it starts in milliseconds.
"""

import io
import os
import resource
import sys
import zipfile
from contextlib import suppress
from typing import Any

import orjson
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum


def main() -> None:
    request = orjson.loads(sys.argv[1])
    for kind, limit in (
        (resource.RLIMIT_AS, request["memory"]),
        (resource.RLIMIT_CPU, request["seconds"]),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):  # a tighter limit is in force already
            resource.setrlimit(kind, (limit, limit))
    try:
        reply = orjson.dumps(_read(sys.stdin.buffer.read(), request), default=_as_text)
    except MemoryError:
        os.abort()
    except BaseException as error:  # a panic in Rust is not an Exception
        reply = orjson.dumps({"error": str(error)[:200]})
    sys.stdout.buffer.write(
        reply if len(reply) <= request["bytes"] else b'{"bytes":%d}' % len(reply)
    )
    sys.stdout.flush()
    os._exit(0)


def _read(body: bytes, request: dict[str, Any]) -> dict[str, Any]:
    if body.startswith(b"PK"):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(body)).infolist())
        if size > request["bytes"]:
            return {"bytes": size}
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    sheets = _find_sheets(workbook, request["sheet"])
    if len(sheets) != 1:
        asked = request["sheet"] is not None
        return {"sheets": workbook.sheet_names if asked else [sheet.name for sheet in sheets]}
    (sheet,) = sheets
    height, width = (sheet.end[0] + 1, sheet.width) if sheet.end else (0, 0)
    if (height - 1) * width > request["cells"]:
        return {"shape": (height, width)}
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    above = [[None] * width] * (height - len(rows))  # so that rows keep their numbers
    return {"shape": (height, width), "rows": above + rows}


def _find_sheets(workbook: CalamineWorkbook, wanted: str | None) -> list[CalamineSheet]:
    """The sheet of that name or position, or else the visible sheets that could be the table."""
    names = workbook.sheet_names
    if wanted is None:
        found = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    else:
        found = (
            [name for name in names if name == wanted]
            or [name for name in names if name.casefold() == wanted.casefold()]
            or [name for position, name in enumerate(names, 1) if str(position) == wanted]
        )
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in found]
    if wanted is not None:
        return sheets
    filled = [sheet for sheet in sheets if sheet.height]
    return filled if len(filled) < 2 else list(filter(_holds_numbers, filled)) or filled


def _holds_numbers(sheet: CalamineSheet) -> bool:
    """Whether the sheet is more than a cover or notes: two of its first rows have a number."""
    rows = sheet.to_python(nrows=200)
    return sum(any(type(cell) in (int, float) for cell in row) for row in rows) >= 2


def _as_text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    main()
