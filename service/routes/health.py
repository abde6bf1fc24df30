"""Probes and metrics. They hold no user's data and need no key."""

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from service.context import current
from service.metrics import FiguresCollector
from service.problems import RETRY_SOON, Problem
from service.responses import json_response
from service.spec import NEEDS_REDIS, blueprint_for

blueprint = blueprint_for("operations")


class Health(BaseModel):
    status: str


class Readiness(Health):
    workers: int


@blueprint.get("/healthz", responses={200: Health})
def check_health() -> Response:
    """The process is alive. Redis is not asked."""
    return json_response({"status": "ok"})


@blueprint.get("/readyz", responses={200: Readiness, **NEEDS_REDIS})
def check_readiness() -> Response:
    """Redis answers, and a warmed-up worker is there."""
    workers = current().census.workers()
    if not workers:
        raise Problem(503, "No worker is ready.", headers=RETRY_SOON)
    return json_response({"status": "ok", "workers": len(workers)})


@blueprint.get(
    "/metrics",
    responses={
        200: {"content": {"text/plain": {"schema": {"type": "string"}}}},
        **NEEDS_REDIS,
    },
)
def get_metrics() -> Response:
    """Prometheus metrics of the whole installation, the same from every process."""
    context = current()
    collector = FiguresCollector(context.census.figures(), context.settings)
    return Response(generate_latest(collector), content_type=CONTENT_TYPE_PLAIN_0_0_4)
