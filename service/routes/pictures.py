"""A job's plots and its report."""

from typing import Any

from flask import Response

from kmeans_jobs.sample import PlotSample
from service.context import current, finished_job, job_ids, job_output, job_scorer
from service.problems import Problem
from service.spec import BINARY, NEEDS_RESULT, JobPath, blueprint_for
from service.views.canvas import ImageFormat
from service.views.clusters import draw_clusters
from service.views.elbow import draw_elbow
from service.views.report import REPORT_POLICY, render_report

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
PLOT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"

blueprint = blueprint_for("pictures", NEEDS_RESULT)


class PlotPath(JobPath):
    format: ImageFormat


def _answers(description: str, *media_types: str) -> dict[Any, Any]:
    content = {media_type: {"schema": BINARY} for media_type in media_types}
    return {200: {"description": description, "content": content}}


PICTURE = _answers("The picture.", *MEDIA_TYPES.values())


@blueprint.get("/v1/jobs/<job_id>/plots/elbow.<format>", responses=PICTURE)
def plot_elbow(path: PlotPath) -> Response:
    """SSE against k, with the recommended k and the evidence for it."""
    result = finished_job(path.job_id).job.result
    if result is None or result.sweep is None:
        raise Problem(404, "This job has no elbow plot: it was given k, so it ran no sweep.")
    with current().drawings.holding():
        image = draw_elbow(result.sweep, path.format).image
    return _private(image, MEDIA_TYPES[path.format], PLOT_POLICY)


@blueprint.get("/v1/jobs/<job_id>/plots/clusters.<format>", responses=PICTURE)
def plot_clusters(path: PlotPath) -> Response:
    """A sample of the rows coloured by cluster, with the centroids and the worst anomalies."""
    job = finished_job(path.job_id).job
    with current().drawings.holding():
        image = draw_clusters(job, _sample(job.id), path.format)
    return _private(image, MEDIA_TYPES[path.format], PLOT_POLICY)


@blueprint.get("/v1/jobs/<job_id>/report", responses=_answers("The report.", "text/html"))
def get_report(path: JobPath) -> Response:
    """One self-contained page: plots, profiles, top anomalies, columns and warnings."""
    job = finished_job(path.job_id).job
    sample, model, ids = _sample(job.id), job_scorer(job.id).model, job_ids(job.id)
    anomaly_ids = None if ids is None else ids.take(sample.anomaly_rows).to_pylist()
    with current().drawings.holding():
        page = render_report(job, sample, model, anomaly_ids)
    return _private(page.encode(), "text/html", f"{REPORT_POLICY}; frame-ancestors 'none'")


def _sample(job_id: str) -> PlotSample:
    return PlotSample.from_bytes(job_output(job_id, "sample").tobytes())


def _private(body: bytes, media_type: str, policy: str) -> Response:
    headers = {"Content-Security-Policy": policy, "Cache-Control": "no-store"}
    return Response(body, mimetype=media_type, headers=headers)
