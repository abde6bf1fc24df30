"""What a route uses to describe itself. `service.openapi` makes the document of it."""

from functools import cache
from typing import Any

from flask_openapi import APIBlueprint
from pydantic import BaseModel, ConfigDict, Field

from kmeans_jobs.options import AnomalyOptions, PredictOptions
from kmeans_jobs.schemas import JOB_ID_PATTERN, Anomalies, Prediction

BINARY = {"type": "string", "format": "binary"}


class Parameters(BaseModel):
    """Base of path and query models."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    @cache  # flask-openapi asks for the schema on every request, which takes a millisecond.
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        return super().model_json_schema(*args, **kwargs)


class JobPath(Parameters):
    job_id: str = Field(json_schema_extra={"pattern": f"^{JOB_ID_PATTERN}$"})


# Problems for a route to declare.
NEEDS_RESULT: dict[Any, Any] = {409: None}
NEEDS_REDIS: dict[Any, Any] = {503: None}


def blueprint_for(tag: str, responses: dict[Any, Any] | None = None) -> APIBlueprint:
    """A group of routes. Each is known in the document by the name of its function."""
    return APIBlueprint(
        tag,
        __name__,
        abp_tags=[{"name": tag}],
        abp_responses=responses,
        operation_id_callback=lambda name, **_: name,
    )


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
