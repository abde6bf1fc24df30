"""Jobs, models and progress as text."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from kmeans_client import Job, JobSummary, ModelSummary, Result

SHOWN_COLUMNS = 20
BAR_STEPS = 100


def printable(text: str) -> str:
    """A column's name must not move the cursor or break a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: ascii(control[0])[1:-1], text)


def as_json(document: object) -> bytes:
    import msgspec

    return msgspec.json.encode(document)


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[Job], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    stages = itertools.repeat("")  # Never read: it gives the type of what stands beside the bar.
    with click.progressbar(
        stages,
        BAR_STEPS,
        file=sys.stderr,
        show_eta=False,
        item_show_func=lambda stage: stage,
        update_min_steps=0,  # A new stage is shown even if the bar has not moved.
    ) as bar:
        yield lambda job: bar.update(
            round(job.progress.fraction * BAR_STEPS) - bar.pos, job.progress.stage
        )


def job_text(job: Job) -> str:
    return "\n".join(map(printable, _describe(job)))


def job_list(jobs: Sequence[JobSummary]) -> str:
    rows = [
        (j.id, j.status, _time(j.created_at), j.input.rows, len(j.input.columns), j.k or "-")
        for j in jobs
    ]
    return "\n".join(_table([("id", "status", "created", "rows", "columns", "k"), *rows], left=3))


def model_list(models: Sequence[ModelSummary]) -> str:
    rows = [(m.name, m.job_id, _time(m.created_at), m.k) for m in models]
    return "\n".join(_table([("name", "job", "created", "k"), *rows], left=3))


def _describe(job: Job) -> Iterator[str]:
    state = job.status if job.ended else f"{job.status}, {job.progress.fraction:.0%}"
    yield f"Job {job.id}: {state}. {job.input.rows:,} rows x {len(job.input.columns)} columns."
    if job.input.ignored_columns:
        yield "Left out: " + ", ".join(f"{c.name} ({c.reason})" for c in job.input.ignored_columns)
    if job.error:
        yield job.error.detail
    if job.result:
        yield from _clusters(job.result, job.input.columns)


def _clusters(result: Result, columns: Sequence[str]) -> Iterator[str]:
    explained = f"{result.between_ss / result.total_ss:.1%}" if result.total_ss else "all"
    yield f"k = {result.k}, SSE {result.sse:.8g}; the clusters explain {explained} of the variance."
    if result.sweep:
        yield result.sweep.reason
    yield ""
    centroids = zip(*map(_numbers, zip(*result.centroids, strict=True)), strict=True)
    rows = [
        (label, result.sizes[label], *centroid[:SHOWN_COLUMNS])
        for label, centroid in enumerate(centroids)
    ]
    yield from _table([("cluster", "size", *columns[:SHOWN_COLUMNS]), *rows])
    if len(columns) > SHOWN_COLUMNS:
        yield f"... and {len(columns) - SHOWN_COLUMNS} more columns, which --json prints."


def _numbers(column: Sequence[float]) -> list[str]:
    """Four digits of the column's spread, so that timestamps differ and fractions line up."""
    spread = max(column) - min(column) or abs(column[0]) or 1
    decimals = max(0, 3 - math.floor(math.log10(spread)))
    if decimals > 12 or spread > 1e15:
        return [f"{value:.6g}" for value in column]
    return [f"{value:z.{decimals}f}" for value in column]


def _table(rows: Sequence[Sequence[object]], left: int = 0) -> list[str]:
    """The first `left` columns are aligned left, the others right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    formats = [f"{'<' if at < left else '>'}{width}" for at, width in enumerate(widths)]
    return ["  ".join(map(format, row, formats)) for row in cells]


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%dT%H:%M:%S}"
