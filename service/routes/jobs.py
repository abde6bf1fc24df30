"""Submitting, polling, listing, cancelling and deleting jobs."""

import re
from contextlib import closing, suppress

from flask import Response, request
from pydantic import Field
from redis import RedisError

from kmeans_jobs.logs import log
from kmeans_jobs.options import JobOptions
from kmeans_jobs.record import JobRecord
from kmeans_jobs.schemas import Job, JobPage, Status
from service import submission
from service.connections import has_hung_up
from service.context import current, existing_job, owner
from service.problems import RETRY_SOON, unknown_job
from service.responses import json_response
from service.spec import JobPath, Parameters, blueprint_for, takes

blueprint = blueprint_for("jobs")

WAIT = re.compile(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)"?\s*(?:$|[,;])', re.IGNORECASE)


class PageQuery(Parameters):
    status: Status | None = None
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern="^[0-9]{1,18}$")


@blueprint.post(
    "/v1/jobs",
    responses={200: Job, 202: Job},
    openapi_extensions=takes(JobOptions, "Prefer", "Idempotency-Key"),
)
def submit_job() -> Response:
    """Cluster rows: JSON with its options, or a file with the options in the query string."""
    record = submission.submit()
    with suppress(RedisError):  # The job is safe, so the caller must learn its id.
        record = _awaited(record)
    response = _document(record, 200 if record.ended else 202)
    response.location = f"{request.script_root}/v1/jobs/{record.id}"
    return response


@blueprint.get("/v1/jobs/<job_id>", responses={200: Job}, openapi_extensions=takes(None, "Prefer"))
def get_job(path: JobPath) -> Response:
    """The job, in any state."""
    return _document(_awaited(existing_job(path.job_id)))


@blueprint.get("/v1/jobs", responses={200: JobPage})
def list_jobs(query: PageQuery) -> Response:
    """Your jobs, newest first, without their results."""
    records, cursor = current().jobs.page(owner(), query.status, query.limit, query.cursor)
    return json_response({"jobs": [record.summary() for record in records], "next_cursor": cursor})


@blueprint.post("/v1/jobs/<job_id>/cancel", responses={200: Job})
def cancel_job(path: JobPath) -> Response:
    """Stop the job. One that has ended stays as it is."""
    if current().jobs.cancel(owner(), path.job_id):
        log("job cancelled", job_id=path.job_id)
    return _document(existing_job(path.job_id))


@blueprint.delete("/v1/jobs/<job_id>", responses={204: None})
def delete_job(path: JobPath) -> Response:
    """Stop the job and remove it with its data."""
    if not current().jobs.delete(owner(), path.job_id):
        raise unknown_job()
    log("job deleted", job_id=path.job_id)
    return Response(status=204)


def _awaited(record: JobRecord) -> JobRecord:
    """The job once it has ended, or as it stands after `Prefer: wait=N`."""
    asked = WAIT.search(request.headers.get("Prefer", ""))
    if asked and not record.ended:
        context = current()
        seconds = min(float(asked[1]), context.settings.max_wait)
        with closing(context.waiters.watch(record.id, seconds)) as moments:
            for _ in moments:
                record = existing_job(record.id)
                if record.ended or has_hung_up(request.environ["gunicorn.socket"]):
                    break
    return record


def _document(record: JobRecord, status: int = 200) -> Response:
    response = json_response(record.document(), status)
    if not record.ended:
        response.headers.update(RETRY_SOON)
    return response
