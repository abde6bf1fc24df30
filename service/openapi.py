"""The OpenAPI document: what flask-openapi finds in the routes, plus what it cannot see.

The routes that take rows read their own bodies and options, so those are described here.
"""

from typing import Any

from flask_openapi import OpenAPI
from pydantic import BaseModel

from kmeans_jobs.options import AnomalyOptions, JobOptions, PredictOptions
from service.access import GUARDED_PREFIX
from service.problems import MEDIA_TYPE
from service.readers import MEDIA_TYPES
from service.responses import CSV, JSON, NPY
from service.spec import BINARY

REFERENCE = "#/components/schemas/{model}"
MULTIPART = "multipart/form-data"
OPTIONS: dict[str, type[BaseModel]] = {
    model.__name__: model for model in (JobOptions, PredictOptions, AnomalyOptions)
}
HEADERS = {
    "Prefer": "`wait=N` holds the answer until the job ends, for N seconds at most.",
    "Idempotency-Key": "A repeat of the request with this key returns the first job.",
}
RETRY_AFTER = {"Retry-After": {"required": True, "schema": {"type": "integer"}}}
LOCATION = {"Location": {"required": True, "schema": {"type": "string"}}}
PROBLEMS = {
    400: "The request is not valid HTTP, or its body was cut off.",
    401: "The API key is missing or wrong.",
    403: "A foreign Host or a cross-site post, on a server with no keys.",
    404: "No such job or model.",
    408: "The upload stalled.",
    409: "The job has no result.",
    413: "The input is over a limit, which `detail` names.",
    414: "The URL is too long.",
    415: "A content type that the service does not read.",
    422: "Bad options or data. `errors` names the option, or the row and column.",
    429: "The server is at a limit. Try again after `Retry-After` seconds.",
    431: "The headers are too long.",
    503: "Redis is away, or no worker is ready. Try again after `Retry-After` seconds.",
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


def complete(app: OpenAPI) -> dict[str, Any]:
    spec: dict[str, Any] = app.api_doc
    spec["components"]["schemas"] |= {_body_name(name): _json_body(name) for name in OPTIONS}
    spec["components"]["responses"] = {f"Problem{status}": _problem(status) for status in PROBLEMS}
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            if marks := operation.pop("x-takes", None):
                _expand(operation, marks)
            if path.startswith(GUARDED_PREFIX):
                operation["security"] = [{"key": []}, {}]
            _list_problems(path, operation)
    return spec


def _problem(status: int) -> dict[str, Any]:
    schema = {"$ref": REFERENCE.format(model="ProblemDocument")}
    response = {"description": PROBLEMS[status], "content": {MEDIA_TYPE: {"schema": schema}}}
    return response | ({"headers": RETRY_AFTER} if status in (429, 503) else {})


def _list_problems(path: str, operation: dict[str, Any]) -> None:
    """Those that the route declares, and those that follow from its form."""
    responses = operation["responses"]
    statuses = {400, 403, 414, 431, *map(int, responses)} - {422}
    if path.startswith(GUARDED_PREFIX):
        statuses |= {401, 422, 429, 503}
    if "{" in path:
        statuses.add(404)
    if "requestBody" in operation:
        statuses |= {408, 413, 415}
    if 202 in statuses:
        responses["202"]["headers"] = RETRY_AFTER | LOCATION
    responses |= {str(s): {"$ref": f"#/components/responses/Problem{s}"} for s in PROBLEMS}
    operation["responses"] = {str(status): responses[str(status)] for status in sorted(statuses)}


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
        if name in ("init", "weights"):
            continue  # These belong in a JSON body, or in a form's `options` part.
        forms = [form for form in schema.get("anyOf", [schema]) if form.get("type") != "null"]
        schema.pop("default")  # or the API browser would send it beside a JSON body's own value
        parameters.append(
            {
                "name": name,
                "in": "query",
                "description": schema.pop("description"),
                "explode": False,
                "schema": {"anyOf": forms} if len(forms) > 1 else forms[0],
            }
        )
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
