"""The OpenAPI document: what flask-openapi finds in the routes, plus what it cannot see.

The routes that take rows read their own bodies and options, so those are described here.
"""

from functools import cache
from typing import Any

from flask_openapi import OpenAPI
from pydantic import BaseModel, ConfigDict, Field

from kmeans_jobs.options import AnomalyOptions, JobOptions, PredictOptions
from kmeans_jobs.schemas import JOB_ID_PATTERN, Anomalies, Prediction
from service import problems
from service.readers import MEDIA_TYPES
from service.responses import CSV, JSON, NPY

REFERENCE = "#/components/schemas/{model}"
BINARY = {"type": "string", "format": "binary"}
MULTIPART = "multipart/form-data"
OPTIONS: dict[str, type[BaseModel]] = {
    model.__name__: model for model in (JobOptions, PredictOptions, AnomalyOptions)
}
HEADERS = {
    "Prefer": "`wait=N` holds the answer until the job ends, for N seconds at most.",
    "Idempotency-Key": "A repeat of the request with this key returns the first job.",
}
DATA = {
    "description": "Rows as lists of numbers (a matrix) or as objects (a table), or one column.",
    "type": "array",
    "minItems": 1,
    "items": {
        "anyOf": [
            {"type": "array", "items": {"type": ["number", "null"]}, "minItems": 1},
            {"type": "object"},
            {"type": ["number", "null"]},
        ]
    },
}
EXAMPLES = {
    "JobOptions": {"data": [[1, 1], [1, 2], [2, 1], [8, 8], [8, 9], [9, 8]], "k": 2},
    "PredictOptions": {"data": [[1, 1], [9, 9]]},
    "AnomalyOptions": {"data": [[1, 1], [40, 40]]},
}


class Parameters(BaseModel):
    """Base of path and query models."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    @cache  # flask-openapi asks for the schema on every request, which takes a millisecond.
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        return super().model_json_schema(*args, **kwargs)


class JobPath(Parameters):
    job_id: str = Field(json_schema_extra={"pattern": f"^{JOB_ID_PATTERN}$"})


def _problem(description: str) -> dict[str, Any]:
    schema = {"$ref": REFERENCE.format(model="ProblemDocument")}
    return {"description": description, "content": {problems.MEDIA_TYPE: {"schema": schema}}}


PROBLEMS: dict[Any, Any] = {
    400: _problem("The body was cut off."),
    401: _problem("The API key is missing or wrong."),
    403: _problem("A foreign Host or a cross-site post, on a server with no keys."),
    404: _problem("No such job or model."),
    408: _problem("The upload stalled."),
    409: _problem("The job has no result."),
    413: _problem("The input is over a limit, which `detail` names."),
    415: _problem("A content type that the service does not read."),
    422: _problem("Bad options or data. `errors` names the option, or the row and column."),
    429: _problem("The server is at a limit. Try again after `Retry-After` seconds."),
    503: _problem("Redis is away. Try again after `Retry-After` seconds."),
}


def takes(options: type[BaseModel] | None = None, *headers: str, per_row: bool = False) -> Any:
    """A route's `openapi_extensions`: rows with these options, headers, and CSV and npy answers."""
    return {
        "x-takes": {"options": options and options.__name__, "headers": headers, "rows": per_row}
    }


PREDICT: dict[str, Any] = {
    "responses": {200: Prediction},
    "openapi_extensions": takes(PredictOptions, per_row=True),
}
ANOMALIES: dict[str, Any] = {
    "responses": {200: Anomalies},
    "openapi_extensions": takes(AnomalyOptions, per_row=True),
}


def complete(app: OpenAPI) -> dict[str, Any]:
    spec: dict[str, Any] = app.api_doc
    spec["components"]["schemas"] |= {_body_name(name): _json_body(name) for name in OPTIONS}
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            if path.startswith("/v1/"):
                operation["security"] = [{"key": []}, {}]
            else:
                del operation["responses"]["422"]
            if marks := operation.pop("x-takes", None):
                _expand(operation, marks)
    return spec


def _expand(operation: dict[str, Any], marks: dict[str, Any]) -> None:
    parameters = operation.setdefault("parameters", [])
    parameters += [
        {"name": name, "in": "header", "description": HEADERS[name], "schema": {"type": "string"}}
        for name in marks["headers"]
    ]
    if name := marks.get("options"):
        parameters += _query_parameters(name)
        operation["requestBody"] = _request_body(name)
    if marks["rows"]:
        operation["responses"]["200"]["content"] |= {t: {"schema": BINARY} for t in (CSV, NPY)}


def _body_name(options: str) -> str:
    return options.replace("Options", "Request")


def _json_body(options: str) -> dict[str, Any]:
    schema = OPTIONS[options].model_json_schema(ref_template=REFERENCE)
    return {
        "type": "object",
        "properties": {"data": DATA, **schema["properties"]},
        "required": ["data"],
        "additionalProperties": False,
    }


def _query_parameters(options: str) -> list[dict[str, Any]]:
    parameters = []
    for name, schema in OPTIONS[options].model_json_schema()["properties"].items():
        forms = [form for form in schema.get("anyOf", [schema]) if form.get("type") != "null"]
        if name in ("init", "weights"):
            continue  # These belong in a JSON body, or in a form's `options` part.
        parameter = {"name": name, "in": "query", "explode": False}
        description = schema.get("description", "")
        parameters.append({**parameter, "description": description, "schema": forms[0]})
    return parameters


def _request_body(options: str) -> dict[str, Any]:
    parts = {"file": BINARY, "options": {"type": "string", "description": "A JSON object."}}
    schema = {"$ref": REFERENCE.format(model=_body_name(options))}
    content = {
        JSON: {"schema": schema, "example": EXAMPLES[options]},
        MULTIPART: {"schema": {"type": "object", "properties": parts, "required": ["file"]}},
    }
    files = {
        media_type: {"schema": BINARY} for media_type in MEDIA_TYPES if media_type not in content
    }
    return {"required": True, "content": content | files}
