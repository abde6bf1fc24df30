"""Picks the reader for a request's content type."""

from pathlib import PurePath
from urllib.parse import parse_qsl

from werkzeug.http import parse_options_header

from kmeans_jobs.layout import ReadingOptions
from service.problems import Problem, invalid
from service.readers.errors import quote
from service.readers.formats.arrow import read_arrow
from service.readers.formats.delimited import read_delimited
from service.readers.formats.json_body import read_json
from service.readers.formats.json_lines import read_json_lines
from service.readers.formats.npy import read_npy
from service.readers.formats.parquet import read_parquet
from service.readers.formats.records import Records
from service.readers.formats.text import Body
from service.readers.formats.workbook import read_workbook
from service.readers.limits import Limits
from service.readers.multipart import read_multipart
from service.readers.options import Options, validate_options
from service.readers.table import Matrix, Table
from service.responses import CSV, JSON, NPY

Data = Matrix | Records | Table

TSV = "text/tab-separated-values"
JSON_LINES = "application/x-ndjson"
PARQUET = "application/vnd.apache.parquet"
ARROW = "application/vnd.apache.arrow.stream"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MULTIPART = "multipart/form-data"
MEDIA_TYPES = (JSON, NPY, CSV, TSV, JSON_LINES, PARQUET, ARROW, XLSX, MULTIPART)

_MAX_FILE_NAME_LENGTH = 255
_ALIASES = {
    "application/csv": CSV,
    "application/jsonl": JSON_LINES,
    "application/x-jsonlines": JSON_LINES,
    "application/x-parquet": PARQUET,
    "application/vnd.apache.arrow.file": ARROW,
}
_BY_SUFFIX = {
    suffix: media_type
    for media_type, suffixes in {
        JSON: ".json",
        NPY: ".npy",
        CSV: ".csv .txt .dat .data",
        TSV: ".tsv .tab",
        JSON_LINES: ".jsonl .ndjson",
        PARQUET: ".parquet .pq",
        ARROW: ".arrow .arrows .feather",
        XLSX: ".xlsx .xlsm .xls .ods",
    }.items()
    for suffix in suffixes.split()
}


def read_request(
    body: Body, content_type: str, query: str, schema: type[Options], limits: Limits
) -> tuple[Data, Options, str | None]:
    """The data, the options, and the name of an uploaded file."""
    media_type, parameters = _parse_content_type(content_type)
    pairs, members, name = parse_qsl(query, keep_blank_values=True), {}, None
    if media_type == MULTIPART:
        upload = read_multipart(body, parameters.get("boundary", ""), limits)
        body, pairs, members = upload.content, pairs + upload.fields, upload.options
        name = upload.name[:_MAX_FILE_NAME_LENGTH] or None
        media_type, parameters = _parse_content_type(upload.content_type)
        # The name comes first: browsers on Windows give a CSV file Excel's type.
        media_type = _BY_SUFFIX.get(PurePath(upload.name).suffix.lower(), media_type)
        if media_type not in MEDIA_TYPES or media_type == MULTIPART:
            detail = f"The file name {quote(upload.name)} must end in one of"
            raise Problem(415, f"{detail} {', '.join(_BY_SUFFIX)}.")
    if media_type not in MEDIA_TYPES:
        detail = f"Content-Type is {quote(media_type)}, but must be one of"
        raise Problem(415, f"{detail} {', '.join(MEDIA_TYPES)}.")
    if not body:
        raise invalid("/data", "The data is empty: it has 0 bytes.")
    if media_type == JSON:
        data, beside_data = read_json(body, limits)
        return data, validate_options(schema, pairs, beside_data | members), name
    charset = parameters.get("charset", "utf-8")
    if not charset.lower().startswith("utf") and "encoding" not in dict(pairs) | members:
        pairs.append(("encoding", charset))
    options = validate_options(schema, pairs, members)
    return _read_file(body, media_type, options, limits), options, name


def _read_file(body: Body, media_type: str, options: ReadingOptions, limits: Limits) -> Data:
    if media_type == NPY:
        return read_npy(body, limits)
    if media_type == JSON_LINES:
        return read_json_lines(body, options.encoding, limits)
    if media_type == PARQUET:
        return read_parquet(body, limits)
    if media_type == ARROW:
        return read_arrow(body, limits)
    if media_type == XLSX:
        return read_workbook(body, options, limits)
    return read_delimited(body, options, limits)


def _parse_content_type(header: str) -> tuple[str, dict[str, str]]:
    media_type, parameters = parse_options_header(header)
    return _ALIASES.get(media_type.lower(), media_type.lower()), parameters
