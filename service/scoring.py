"""Scoring the rows of the current request, for a job's model and for a named one alike."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from flask import Response, request

from kmeans_core import Contributions, InputError
from kmeans_jobs.arrays import Array
from kmeans_jobs.layout import ReadingOptions
from kmeans_jobs.options import AnomalyOptions, PredictOptions
from kmeans_jobs.scorer import Scorer
from service.body import read_body
from service.context import current
from service.problems import invalid
from service.readers import Scoring, read_scoring
from service.responses import (
    JSON,
    NPY,
    PER_ROW,
    Column,
    json_response,
    per_row_response,
    wanted_type,
)
from service.submission import check_limit

Options = TypeVar("Options", bound=ReadingOptions)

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
        return _respond(answer, rows, scorer.layout.features)


def _predict(scorer: Scorer, Y: Array, _: PredictOptions) -> dict[str, Any]:
    predicted = scorer.model.predict(Y)
    return {"labels": predicted.labels, "distances": predicted.distances}


def _score(scorer: Scorer, Y: Array, options: AnomalyOptions) -> dict[str, Any]:
    scored = scorer.model.score(
        Y, contamination=options.contamination, max_distance=options.max_distance
    )
    answer = {name: getattr(scored, name) for name in (*PER_ROW, "threshold")}
    if top := min(options.explain, Y.shape[1]):
        if len(Y) * top > MAX_CONTRIBUTIONS:
            raise invalid(
                "/explain", f"rows x explain is over {MAX_CONTRIBUTIONS}. Send fewer rows."
            )
        answer["contributions"] = scorer.model.contributions(Y, top)
    return answer


def _respond(answer: dict[str, Any], rows: Scoring[Any], names: list[str]) -> Response:
    media_type, found = wanted_type(), answer.get("contributions")
    if media_type == JSON:
        if found:
            answer["contributions"] = _named(found, names)
        if rows.skipped_lines:
            answer["skipped_lines"] = rows.skipped_lines
        return json_response(answer)
    if found and media_type == NPY:
        raise invalid("/explain", "Contributions come as JSON or CSV. Change the Accept header.")
    first_column = rows.ids() or ("row", np.arange(len(rows.matrix)))
    return per_row_response(answer, first_column, *(_as_columns(found, names) if found else ()))


def _named(found: Contributions, names: list[str]) -> list[list[dict[str, object]]]:
    return [
        [{"column": names[column], "share": share} for column, share in zip(*row, strict=True)]
        for row in zip(found.columns.tolist(), found.shares.tolist(), strict=True)
    ]


def _as_columns(found: Contributions, names: list[str]) -> Iterator[Column]:
    for rank in range(found.columns.shape[1]):
        yield f"column_{rank + 1}", pa.array(names).take(found.columns[:, rank])
        yield f"share_{rank + 1}", found.shares[:, rank]
