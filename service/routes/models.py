"""Named models: keep a job's model, and score rows against it by name."""

import re

from flask import Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kmeans_jobs.logs import log
from kmeans_jobs.models import NAME_PATTERN, ModelPage, NamedModel
from kmeans_jobs.schemas import JOB_ID_PATTERN
from kmeans_jobs.scorer import Scorer
from service import scoring
from service.body import read_body
from service.context import current, finished_job, job_output, owner
from service.problems import Problem, busy, invalid
from service.readers import bad_options
from service.responses import JSON, json_response
from service.spec import ANOMALIES, NEEDS_RESULT, PREDICT, Parameters, blueprint_for

blueprint = blueprint_for("models")

MAX_REQUEST_BYTES = 4096


class ModelPath(Parameters):
    name: str = Field(pattern=f"^{NAME_PATTERN}$")


class ModelsQuery(Parameters):
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=f"^{NAME_PATTERN}$")


class ModelRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    job_id: str = Field(pattern=f"^{JOB_ID_PATTERN}$")


@blueprint.put(
    "/v1/models/<name>",
    responses={200: NamedModel, 201: NamedModel, **NEEDS_RESULT},
    request_body={
        "required": True,
        "content": {JSON: {"schema": ModelRequest.model_json_schema()}},
    },
)
def put_model(path: ModelPath) -> Response:
    """Keep a job's model under this name, with no expiry. One that is there is replaced."""
    if re.fullmatch(JOB_ID_PATTERN, path.name):  # clients take either, and tell them by their form
        raise invalid("/name", "A model's name must not have the form of a job's id.")
    context, job = current(), finished_job(_requested_job_id())
    scorer = job_output(job.id, "scorer").tobytes()
    verdict, model = context.models.put(owner(), path.name, job, scorer)
    if verdict == "store_full":
        quota = f"{context.settings.max_stored_bytes} bytes (KMEANS_MAX_STORED_BYTES)"
        raise busy(f"The store is full at {quota}. Delete jobs or models.")
    log(f"model {verdict}", job_id=job.id)
    return json_response(model, 201 if verdict == "created" else 200)


@blueprint.get("/v1/models/<name>", responses={200: NamedModel})
def get_model(path: ModelPath) -> Response:
    """The model, with the options, input and result of the job that it came from."""
    if (model := current().models.get(owner(), path.name)) is None:
        raise _unknown_model()
    return json_response(model)


@blueprint.get("/v1/models", responses={200: ModelPage})
def list_models(query: ModelsQuery) -> Response:
    """Your models, in order of name."""
    return json_response(current().models.page(owner(), query.limit, query.cursor))


@blueprint.delete("/v1/models/<name>", responses={204: None})
def delete_model(path: ModelPath) -> Response:
    """Remove the model."""
    if not current().models.delete(owner(), path.name):
        raise _unknown_model()
    log("model deleted")
    return Response(status=204)


@blueprint.post("/v1/models/<name>/predict", **PREDICT)
def predict_by_name(path: ModelPath) -> Response:
    """The nearest centroid of each new row."""
    return scoring.predict(_scorer(path.name))


@blueprint.post("/v1/models/<name>/anomalies", **ANOMALIES)
def score_by_name(path: ModelPath) -> Response:
    """Which new rows are anomalies."""
    return scoring.anomalies(_scorer(path.name))


def _requested_job_id() -> str:
    # Any content type will do, as with `curl -d`: no web page can send a PUT unasked.
    with read_body() as body:
        if len(body) > MAX_REQUEST_BYTES:
            raise Problem(413, 'The body must be just {"job_id": "..."}.')
        try:
            return ModelRequest.model_validate_json(bytes(body)).job_id
        except ValidationError as error:
            raise bad_options(error) from None


def _scorer(name: str) -> Scorer:
    if (scorer := current().models.scorer(owner(), name)) is None:
        raise _unknown_model()
    return scorer


def _unknown_model() -> Problem:
    return Problem(404, "There is no model of this name.")
