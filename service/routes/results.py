"""What a job that succeeded can be asked."""

import numpy as np
from flask import Response
from pydantic import Field

from kmeans_jobs.arrays import Array
from kmeans_jobs.schemas import MIN_RANKED_ROWS, Labels, TrainingAnomalies
from service import scoring
from service.context import current, job_ids, job_input, job_scorer, top_anomalies
from service.responses import (
    CSV,
    JSON,
    NPY,
    Column,
    csv_response,
    json_response,
    npy_response,
    per_row_response,
    wanted_type,
)
from service.spec import ANOMALIES, NEEDS_RESULT, PREDICT, JobPath, Parameters, blueprint_for, takes

blueprint = blueprint_for("results", NEEDS_RESULT)


class LabelsQuery(Parameters):
    offset: int = Field(0, ge=0, le=2**53)
    limit: int | None = Field(None, ge=1, le=2**53, description="Default: all rows.")


class AnomaliesQuery(Parameters):
    limit: int = Field(
        100,
        ge=1,
        le=2**53,
        description=f"At most the flagged rows or {MIN_RANKED_ROWS:,}, whichever is more.",
    )


@blueprint.get(
    "/v1/jobs/<job_id>/labels", responses={200: Labels}, openapi_extensions=takes(per_row=True)
)
def get_labels(path: JobPath, query: LabelsQuery) -> Response:
    """Each row's cluster, in input order. `Accept` chooses JSON, CSV or npy."""
    summary = job_input(path.job_id)
    rows = slice(query.offset, query.offset + (query.limit or summary.rows))
    labels = current().jobs.output(path.job_id, "labels", rows)
    media_type = wanted_type()
    if media_type == NPY:
        return npy_response(labels.astype(np.int32))
    if media_type == CSV:
        numbers = query.offset + np.arange(len(labels))
        return csv_response([_row_names(path.job_id, numbers), ("label", labels)])
    return json_response({"labels": labels, "offset": query.offset, "total": summary.rows})


@blueprint.post("/v1/jobs/<job_id>/predict", **PREDICT)
def predict(path: JobPath) -> Response:
    """The nearest centroid of each new row."""
    return scoring.predict(job_scorer(path.job_id))


@blueprint.post("/v1/jobs/<job_id>/anomalies", **ANOMALIES)
def score_anomalies(path: JobPath) -> Response:
    """Which new rows are anomalies."""
    return scoring.anomalies(job_scorer(path.job_id))


@blueprint.get(
    "/v1/jobs/<job_id>/anomalies",
    responses={200: TrainingAnomalies},
    openapi_extensions=takes(per_row=True),
)
def get_anomalies(path: JobPath, query: AnomaliesQuery) -> Response:
    """The most anomalous training rows, worst first."""
    answer = top_anomalies(path.job_id, query.limit)
    if wanted_type() != JSON:
        return per_row_response(answer, _row_names(path.job_id, answer["rows"]))
    if (ids := job_ids(path.job_id)) is not None:
        answer["ids"] = ids.take(answer["rows"]).to_pylist()
    return json_response(answer)


def _row_names(job_id: str, rows: Array) -> Column:
    """The table's ids of these rows, or their numbers if it had none."""
    id_column = job_input(job_id).id_column
    return ("row", rows) if id_column is None else (id_column, job_ids(job_id).take(rows))
