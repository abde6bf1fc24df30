"""A form upload: the part `file`, and options as further fields or as JSON in `options`."""

from dataclasses import dataclass
from typing import Any

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.sansio.multipart import Data, Epilogue, Field, File, MultipartDecoder, NeedData

from service.readers.body import Body
from service.readers.errors import invalid
from service.readers.json_body import parse_json
from service.readers.limits import Limits
from service.readers.options import Pairs

_MAX_PARTS = 100
_MAX_FIELD_BYTES = 1 << 20
_STEP_BYTES = 1 << 18


@dataclass(frozen=True)
class Upload:
    content: bytearray
    name: str
    content_type: str
    fields: Pairs
    options: dict[str, Any]  # the part `options`, a JSON object


def read_multipart(body: Body, boundary: str, limits: Limits) -> Upload:
    try:
        parts = _split(memoryview(body), boundary)
    except (ValueError, RequestEntityTooLarge):
        detail = f"The body is not a whole multipart form of at most {_MAX_PARTS} parts."
        raise invalid("", detail) from None
    files = [(part, content) for part, content in parts if part.name == "file"]
    if len(files) != 1:
        raise invalid("/file", f"The form must have one part named `file`; it has {len(files)}.")
    others = [(part.name, content) for part, content in parts if part.name != "file"]
    options = _json_options([content for name, content in others if name == "options"], limits)
    others = [(name, content) for name, content in others if name != "options"]
    if sum(len(content) for _, content in others) > _MAX_FIELD_BYTES:
        raise invalid("", f"The form's fields must be under {_MAX_FIELD_BYTES:,} bytes in all.")
    # A browser sends the fields that were left empty.
    fields = [(str(name), value.decode(errors="replace")) for name, value in others if value]
    part, content = files[0]
    name = part.filename if isinstance(part, File) else ""
    return Upload(content, name, part.headers.get("Content-Type", ""), fields, options)


def _json_options(parts: list[bytearray], limits: Limits) -> dict[str, Any]:
    if not any(parts):
        return {}
    options = parse_json(parts[0], limits, "/options")
    if len(parts) > 1 or not isinstance(options, dict):
        raise invalid("/options", "The part `options` must be one JSON object.")
    return options


def _split(body: memoryview, boundary: str) -> list[tuple[Field | File, bytearray]]:
    decoder = MultipartDecoder(boundary.encode(), 4 * _STEP_BYTES, max_parts=_MAX_PARTS)
    parts: list[tuple[Field | File, bytearray]] = []
    start = 0
    while not isinstance(event := decoder.next_event(), Epilogue):
        if isinstance(event, NeedData):
            decoder.receive_data(bytes(body[start : start + _STEP_BYTES]) or None)
            start += _STEP_BYTES
        elif isinstance(event, Field | File):
            parts.append((event, bytearray()))
        elif isinstance(event, Data):
            parts[-1][1].extend(event.data)
    return parts
