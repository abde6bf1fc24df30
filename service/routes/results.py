"""What a job that succeeded can be asked."""

import numpy as np
from flask import Response
from pydantic import Field

from kmeans_jobs.schemas import Labels, TrainingAnomalies
from service import scoring
from service.context import current, job_ids, job_input, job_scorer, top_anomalies
from service.responses import CSV, NPY, csv_response, json_response, npy_response, wanted_type
from service.spec import ANOMALIES, NEEDS_RESULT, PREDICT, JobPath, Parameters, blueprint_for, takes

blueprint = blueprint_for("results", NEEDS_RESULT)


class LabelsQuery(Parameters):
    offset: int = Field(0, ge=0, le=2**53)
    limit: int | None = Field(None, ge=1, le=2**53, description="Default: all rows.")


class AnomaliesQuery(Parameters):
    limit: int = Field(
        100, ge=1, le=2**53, description="Every flagged row is kept, and at least the worst 1,000."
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
    if media_type == CSV and summary.id_column is not None:
        return csv_response([(summary.id_column, job_ids(path.job_id)[rows]), ("label", labels)])
    if media_type == CSV:
        return csv_response([("row", query.offset + np.arange(len(labels))), ("label", labels)])
    return json_response({"labels": labels, "offset": query.offset, "total": summary.rows})


@blueprint.post("/v1/jobs/<job_id>/predict", **PREDICT)
def predict(path: JobPath) -> Response:
    """The nearest centroid of each new row."""
    return scoring.predict(job_scorer(path.job_id))


@blueprint.post("/v1/jobs/<job_id>/anomalies", **ANOMALIES)
def score_anomalies(path: JobPath) -> Response:
    """Which new rows are anomalies."""
    return scoring.anomalies(job_scorer(path.job_id))


@blueprint.get("/v1/jobs/<job_id>/anomalies", responses={200: TrainingAnomalies})
def get_anomalies(path: JobPath, query: AnomaliesQuery) -> Response:
    """The most anomalous training rows, worst first."""
    answer = top_anomalies(path.job_id, query.limit)
    if (ids := job_ids(path.job_id)) is not None:
        answer["ids"] = ids.take(answer["rows"]).to_pylist()
    return json_response(answer)
