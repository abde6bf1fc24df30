"""From a request to a queued job: validate, hold against the limits, store, wake a worker."""

import orjson
from flask import request

import kmeans_core
from kmeans_core.choice import USUAL_RANGE
from kmeans_jobs.arrays import from_bytes
from kmeans_jobs.logs import log
from kmeans_jobs.options import JobOptions
from kmeans_jobs.queue import wake
from kmeans_jobs.record import JobRecord
from kmeans_jobs.schemas import MIN_RANKED_ROWS
from kmeans_jobs.settings import Settings
from kmeans_jobs.store import Submission, Verdict
from service.body import read_body
from service.context import current, owner
from service.problems import RETRY_SOON, Problem, busy, invalid
from service.readers import Training, read_training

USUAL_RESTARTS = 3
BYTES_PER_CENTROID_CELL = 100  # with its profile, as JSON
BYTES_PER_LABEL = 2
BYTES_PER_RANKED_ROW = 40  # with its share of the plot sample


def submit() -> JobRecord:
    """The job that the current request asks for."""
    context = current()
    with read_body() as body:
        query = request.query_string.decode(errors="replace")
        training = read_training(
            body, request.content_type or "", query, JobOptions, context.limits
        )
        submission = _submission(training, context.settings)
        key = request.headers.get("Idempotency-Key") or None
        verdict, record = context.jobs.submit(owner(), submission, key)
    if record is None:
        raise _refusal(verdict, context.settings)
    if verdict == "accepted":
        wake(context.celery, submission.lane)  # If this fails, a sweeper sends the message.
        rows, columns = training.matrix.shape
        log("job accepted", job_id=record.id, lane=submission.lane, rows=rows, columns=columns)
    return record


def _submission(training: Training[JobOptions], settings: Settings) -> Submission:
    options, layout, X = training.options, training.layout, training.matrix
    rows, columns = X.shape
    first_k = options.fixed_k or options.k_min or 1
    last_k = min(rows, options.fixed_k or options.k_max or first_k + USUAL_RANGE - 1)
    clusters = (first_k + last_k) * max(0, last_k - first_k + 1) // 2
    work = X.size * clusters * (options.restarts or USUAL_RESTARTS)
    _check_limits(options, last_k * columns, work, settings)
    keywords = options.for_core(layout)
    if not training.summary.missing_cells:
        keywords["missing"] = "error"  # spares the check a pass for the columns' means
    try:
        kmeans_core.check(X, first_k, weights=training.weights, **keywords)
    except kmeans_core.InputError as error:
        if error.option == "k" and not options.k:  # the core was asked about the least k
            option = "init" if options.init else "k_min"
            error = kmeans_core.InputError(error.detail, option=option)
        raise training.explain(error) from None
    arrays = {"matrix": X, "layout": from_bytes(layout.model_dump_json().encode())}
    if training.weights is not None:
        arrays["weights"] = training.weights
    if training.ids is not None:
        arrays["ids"] = from_bytes(training.ids)
    ttl = options.ttl or settings.ttl
    defaults = {
        "ttl": ttl,
        "timeout": options.timeout or settings.timeout,
        "missing": layout.missing,
    }
    return Submission(
        lane="small" if work <= settings.small_work else "large",
        options=options.model_copy(update=defaults).model_dump_json().encode(),
        input=training.summary.model_dump_json().encode(),
        warnings=orjson.dumps([{"code": c, "detail": d} for c, d in training.warnings]),
        arrays=arrays,
        ttl=ttl,
        expected_result_bytes=_result_bytes(rows, last_k * columns),
    )


def _result_bytes(rows: int, centroid_cells: int) -> int:
    ranked = BYTES_PER_RANKED_ROW * min(rows, MIN_RANKED_ROWS)
    return BYTES_PER_CENTROID_CELL * centroid_cells + BYTES_PER_LABEL * rows + ranked


def _check_limits(options: JobOptions, centroid_cells: int, work: int, settings: Settings) -> None:
    k_option = "/k" if options.fixed_k else "/k_max"
    asked = [
        ("/k", "k", options.fixed_k, "max_k"),
        ("/k_min", "k_min", options.k_min, "max_k"),
        ("/k_max", "k_max", options.k_max, "max_k"),
        ("/restarts", "restarts", options.restarts, "max_restarts"),
        ("/timeout", "timeout", options.timeout, "max_timeout"),
        ("/ttl", "ttl", options.ttl, "max_ttl"),
        (k_option, "k x columns", centroid_cells, "max_centroid_cells"),
        (k_option, "The work (rows x columns x clusters x restarts)", work, "max_work"),
    ]
    for pointer, what, value, setting in asked:
        check_limit(pointer, what, value or 0, setting, settings)


def check_limit(pointer: str, what: str, value: float, setting: str, settings: Settings) -> None:
    if value > (limit := getattr(settings, setting)):
        detail = (
            f"{what} is {value:.15g}, over the limit of {limit:.15g} (KMEANS_{setting.upper()})."
        )
        raise invalid(pointer, detail)


def _refusal(verdict: Verdict, settings: Settings) -> Problem:
    quota = f"{settings.max_stored_bytes} bytes (KMEANS_MAX_STORED_BYTES)"
    return {
        "different": invalid(
            "/Idempotency-Key", "This Idempotency-Key was first used for a different request."
        ),
        "queue_full": busy(f"{settings.max_queued} jobs are waiting already (KMEANS_MAX_QUEUED)."),
        "store_full": busy(
            f"The store is full at {quota}. Delete jobs, or wait until some expire."
        ),
        "too_large": Problem(413, f"The job needs more than the whole store of {quota}."),
        "incomplete": Problem(503, "Redis lost the upload. Send it again.", headers=RETRY_SOON),
    }[verdict]
