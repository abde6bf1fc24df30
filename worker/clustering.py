"""From a job's stored input to everything that is kept of it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import orjson

import kmeans_core
from kmeans_core import Fit, Notice, Scores, Sweep
from kmeans_core.profile import Profiles, profile
from kmeans_jobs.arrays import Array, from_bytes
from kmeans_jobs.layout import Layout
from kmeans_jobs.leases import Outcome
from kmeans_jobs.options import JobOptions
from kmeans_jobs.sample import draw_sample
from kmeans_jobs.schemas import MIN_RANKED_ROWS, SweepResult
from kmeans_jobs.scorer import Scorer

FITTING_SHARE = 0.9
FIT_FIELDS = (
    *("k", "centroids", "sizes", "sse", "cluster_sse", "total_ss", "between_ss"),
    *("restarts", "iterations", "converged"),
)


def cluster(
    inputs: Mapping[str, Array],
    options: JobOptions,
    reading_warnings: Sequence[Notice],
    threads: int,
    on_progress: Callable[[float, str], None],
) -> Outcome:
    X, weights = inputs["matrix"], inputs.get("weights")
    layout = Layout.model_validate_json(inputs["layout"].tobytes())
    keywords = options.for_core(layout) | {
        "weights": weights,
        "threads": threads,
        "on_progress": lambda fraction, stage: on_progress(FITTING_SHARE * fraction, stage),
    }
    fit, sweep = _search(X, options, keywords)
    on_progress(FITTING_SHARE, "scoring")
    scored = fit.scores
    on_progress((1 + FITTING_SHARE) / 2, "profiling")
    profiles = profile(X, fit, layout.features, weights)
    sample = draw_sample(X, fit, scored.scores, scored.threshold)
    arrays = {
        "labels": fit.labels.astype(np.min_scalar_type(fit.k)),
        "scorer": from_bytes(Scorer(fit.model, layout).to_bytes()),
        "sample": from_bytes(sample.to_bytes()),
        **_ranked_anomalies(scored),
    }
    if "ids" in inputs:
        arrays["ids"] = inputs["ids"]
    found = (reading_warnings, sweep.warnings if sweep else (), fit.warnings, profiles.warnings)
    notices = dict.fromkeys((w.code, w.detail) for w in chain(*found))
    return Outcome(
        k=fit.k,
        result=_result(fit, sweep, scored, profiles),
        warnings=orjson.dumps([{"code": code, "detail": detail} for code, detail in notices]),
        arrays=arrays,
    )


def _search(X: Array, options: JobOptions, keywords: dict[str, Any]) -> tuple[Fit, Sweep | None]:
    if k := options.fixed_k:
        return kmeans_core.fit(X, k, **keywords), None
    sweep = kmeans_core.sweep(X, k_min=options.k_min or 1, k_max=options.k_max, **keywords)
    return sweep.best, sweep


def _ranked_anomalies(scored: Scores) -> dict[str, Array]:
    """Every flagged row, and at least MIN_RANKED_ROWS in all, worst first."""
    scores = scored.scores
    count = min(len(scores), max(MIN_RANKED_ROWS, int(scored.is_anomaly.sum())))
    candidates = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    rows = candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
    names = ("labels", "distances", "scores", "is_anomaly")
    return {
        "anomalies.rows": rows,
        "anomalies.threshold": np.array([scored.threshold]),
        **{f"anomalies.{name}": getattr(scored, name)[rows] for name in names},
    }


def _result(fit: Fit, sweep: Sweep | None, scored: Scores, profiles: Profiles) -> bytes:
    """A `Result` as JSON, straight from the arrays."""
    result = {
        **{name: getattr(fit, name) for name in FIT_FIELDS},
        "threshold": scored.threshold,
        "anomaly_count": scored.is_anomaly.sum(),
        "profiles": profiles.clusters,
        "overall": {"mean": profiles.mean, "spread": profiles.spread},
        "sweep": sweep and {name: getattr(sweep, name) for name in SweepResult.model_fields},
    }
    return orjson.dumps(result, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
