"""A form upload: the part `file`, and options as further fields or as JSON in `options`."""

import io
from dataclasses import dataclass
from typing import Any, cast

import pyarrow as pa
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import MultiPartParser

from service.problems import invalid
from service.readers.formats.json_body import parse_json
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.options import Pairs

_MAX_PARTS = 100
_MAX_FIELD_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Upload:
    content: Body
    name: str
    content_type: str
    fields: Pairs
    options: dict[str, Any]


def read_multipart(body: Body, boundary: str, limits: Limits) -> Upload:
    parser = MultiPartParser(lambda *_, **__: io.BytesIO(), max_form_parts=_MAX_PARTS)
    try:
        form, files = parser.parse(pa.BufferReader(body), boundary.encode(), len(body))
    except (ValueError, RequestEntityTooLarge):
        detail = f"The body is not a whole multipart form of at most {_MAX_PARTS} parts."
        raise invalid("", detail) from None
    json_parts = [text.encode() for text in form.poplist("options") if text]
    json_parts += [part.read() for part in files.poplist("options")]
    if [name for name, _ in files.items(multi=True)] != ["file"]:
        raise invalid("/file", "The form must have one file, in a part named `file`.")
    options = parse_json(json_parts[0], limits, "/options") if json_parts else {}
    if len(json_parts) > 1 or not isinstance(options, dict):
        raise invalid("/options", "The part `options` must be one JSON object.")
    # A browser sends the fields that were left empty.
    fields = [(name, value) for name, value in form.items(multi=True) if value]
    if sum(len(value) for _, value in fields) > _MAX_FIELD_CHARACTERS:
        raise invalid("", "The form's fields are too long. Send long lists as JSON in `options`.")
    file = files["file"]
    content = cast(io.BytesIO, file.stream).getvalue()
    return Upload(content, file.filename or "", file.content_type or "", fields, options)
