"""Scoring the rows of the current request, for a job's model and for a named one alike."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from flask import Response, request

from kmeans_core import InputError
from kmeans_jobs.arrays import Array
from kmeans_jobs.layout import ReadingOptions
from kmeans_jobs.options import AnomalyOptions, PredictOptions
from kmeans_jobs.scorer import Scorer
from service.body import read_body
from service.context import current
from service.problems import invalid
from service.readers import read_scoring
from service.responses import CSV, JSON, csv_response, json_response, npy_response, wanted_type
from service.submission import check_limit

Options = TypeVar("Options", bound=ReadingOptions)

PER_ROW = ("labels", "distances", "scores", "is_anomaly")
MAX_CONTRIBUTIONS = 1_000_000


def predict(scorer: Scorer) -> Response:
    return _answer(scorer, PredictOptions, _predict)


def anomalies(scorer: Scorer) -> Response:
    return _answer(scorer, AnomalyOptions, _score)


def _answer(
    scorer: Scorer,
    options_class: type[Options],
    compute: Callable[[Scorer, Array, Options], dict[str, Any]],
) -> Response:
    context, environ = current(), request.environ
    content_type, query = environ.get("CONTENT_TYPE", ""), environ["QUERY_STRING"]
    with read_body() as body:
        rows = read_scoring(body, content_type, query, options_class, context.limits, scorer.layout)
        work = rows.matrix.size * len(scorer.model.centroids)
        check_limit(
            "/data", "The work (rows x columns x k)", work, "max_scoring_work", context.settings
        )
        try:
            answer = compute(scorer, rows.matrix, rows.options)
        except InputError as error:
            raise rows.explain(error) from None
        if rows.skipped_lines:
            answer["skipped_lines"] = rows.skipped_lines
        return _respond(answer)


def _predict(scorer: Scorer, Y: Array, _: PredictOptions) -> dict[str, Any]:
    predicted = scorer.model.predict(Y)
    return {"labels": predicted.labels, "distances": predicted.distances}


def _score(scorer: Scorer, Y: Array, options: AnomalyOptions) -> dict[str, Any]:
    scored = scorer.model.score(
        Y, contamination=options.contamination, max_distance=options.max_distance
    )
    answer = {name: getattr(scored, name) for name in (*PER_ROW, "threshold")}
    if options.explain:
        answer["contributions"] = _contributions(scorer, Y, min(options.explain, Y.shape[1]))
    return answer


def _contributions(scorer: Scorer, Y: Array, top: int) -> list[list[dict[str, object]]]:
    if len(Y) * top > MAX_CONTRIBUTIONS:
        raise invalid("/explain", f"rows x explain is over {MAX_CONTRIBUTIONS}. Send fewer rows.")
    found, names = scorer.model.contributions(Y, top), scorer.layout.features
    return [
        [{"column": names[column], "share": share} for column, share in zip(*row, strict=True)]
        for row in zip(found.columns.tolist(), found.shares.tolist(), strict=True)
    ]


def _respond(answer: dict[str, Any]) -> Response:
    media_type = wanted_type()
    if media_type == JSON:
        return json_response(answer)
    if "contributions" in answer:
        raise invalid("/explain", "Contributions come only as JSON. Change the Accept header.")
    columns = {name: answer[name] for name in PER_ROW if name in answer}
    if media_type == CSV:
        response = csv_response({"rows": np.arange(len(answer["labels"])), **columns})
    else:
        response = npy_response(np.rec.fromarrays(list(columns.values()), names=list(columns)))
    if "threshold" in answer:
        response.headers["Anomaly-Threshold"] = repr(float(answer["threshold"]))
    return response
