"""The report: one HTML page that needs no other file and runs no script."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from kmeans_core import Model
from kmeans_jobs.sample import PlotSample
from kmeans_jobs.schemas import Job, Result
from service.views import text
from service.views.clusters import draw_clusters
from service.views.colours import cluster_colours
from service.views.elbow import draw_elbow

MAX_CLUSTERS = 200
MAX_COLUMNS = 30
MAX_NAMES = 100
SHADE_STEPS = (0.35, 0.75, 1.5)  # in overall spreads from the overall mean
CAUSES = 3
MIN_CAUSE_SHARE = 0.1

STYLE = (files("service.views") / "assets" / "report.css").read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


_STYLE_HASH = _base64(hashlib.sha256(STYLE.encode()).digest())
REPORT_POLICY = (
    f"default-src 'none'; img-src data:; style-src 'sha256-{_STYLE_HASH}'; "
    "base-uri 'none'; form-action 'none'"
)


def shade(mean: float, overall_mean: float, overall_spread: float) -> str:
    """The CSS class for how far a mean lies above or below the overall one."""
    if not overall_spread:
        return ""
    effect = (mean - overall_mean) / overall_spread
    level = sum(abs(effect) >= step for step in SHADE_STEPS)
    return f"{'high' if effect > 0 else 'low'}{level}" if level else ""


_templates = Environment(
    loader=PackageLoader("service.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "base64": _base64,
    "counted": text.counted,
    "label": text.label,
    "number": text.number,
    "percent": text.percent,
}
_templates.globals |= {
    "shade": shade,
    "MAX_NAMES": MAX_NAMES,
    "POLICY": REPORT_POLICY,
    "STYLE": STYLE,
}


def render_report(
    job: Job, sample: PlotSample, model: Model, ids: Sequence[str | None] | None
) -> str:
    """The report of a job that succeeded. `ids` name the sample's anomalies."""
    result = job.result
    assert result is not None
    return _templates.get_template("report.html").render(
        job=job,
        input=job.input,
        result=result,
        ids=ids,
        colours=cluster_colours(sample.centroids),
        clusters_plot=draw_clusters(job, sample, "svg"),
        is_projected=len(sample.components) > 0,
        elbow=result.sweep and draw_elbow(result.sweep, "svg", with_reason=False),
        profiles=result.profiles[:MAX_CLUSTERS],
        precisions=dict(zip(job.input.columns, _precisions(result), strict=True)),
        columns=_telling_columns(result),
        anomalies=_anomalies(sample, model),
    )


def _precisions(result: Result) -> list[float]:
    """What each column's numbers are rounded to: its spread, unless far clusters inflate that."""
    within = np.median([profile.spread for profile in result.profiles], axis=0)
    overall = np.array(result.overall.spread)
    precisions: list[float] = np.where(
        within > 0, np.minimum(overall, 10 * within), overall
    ).tolist()
    return precisions


def _telling_columns(result: Result) -> list[int]:
    """The MAX_COLUMNS columns whose means differ most between clusters, in input order."""
    gaps = np.subtract([profile.mean for profile in result.profiles], result.overall.mean)
    spreads = np.array(result.overall.spread)
    effects = np.divide(gaps, spreads, out=np.zeros_like(gaps), where=spreads > 0)
    between = np.array(result.sizes) @ np.square(effects)
    return sorted(np.argsort(-between, kind="stable")[:MAX_COLUMNS].tolist())


def _anomalies(sample: PlotSample, model: Model) -> list[dict[str, Any]]:
    """The worst rows, each with the columns and values that contribute most to its score."""
    values = sample.anomaly_values
    if not len(values):
        return []
    causes = model.contributions(values, CAUSES)
    return [
        {
            "row": int(sample.anomaly_rows[rank]),
            "cluster": int(sample.labels[rank]),
            "score": float(sample.anomaly_scores[rank]),
            "causes": [
                (int(column), None if np.isnan(row[column]) else float(row[column]))
                for place, column in enumerate(causes.columns[rank])
                if place == 0 or causes.shares[rank, place] >= MIN_CAUSE_SHARE
            ],
        }
        for rank, row in enumerate(values)
    ]
