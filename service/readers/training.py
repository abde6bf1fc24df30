"""A submitted job's rows: choose the columns, build the matrix, and record how."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kmeans_core.errors import InputError
from kmeans_core.threads import Team
from kmeans_core.validation import as_matrix, magnitude
from kmeans_jobs.layout import InputSummary, Layout, SourceColumn, TrainingOptions
from service.problems import Problem, invalid
from service.readers.columns.categories import find_categories
from service.readers.columns.features import build_matrix, check_matrix_names, refuse_short_rows
from service.readers.columns.ids import encode_ids
from service.readers.columns.numbers import NumberReader
from service.readers.columns.selection import Selection, select_columns
from service.readers.errors import quote
from service.readers.formats.records import Records
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.places import Places
from service.readers.request import read_request
from service.readers.table import Matrix, Table, default_name, is_text

Options = TypeVar("Options", bound=TrainingOptions)

_MAX_LISTED_LINES = 100
_ADVICE = " Correct it, leave the column out with `columns`, or list it in `categorical`."


@dataclass(frozen=True)
class Training(Generic[Options]):
    options: Options
    matrix: Matrix  # (rows, features), NaN at gaps
    weights: NDArray[np.float64] | None
    layout: Layout
    summary: InputSummary
    places: Places
    ids: bytes | None = None
    warnings: list[tuple[str, str]] = field(default_factory=list)  # code, detail

    def explain(self, error: InputError) -> Problem:
        return self.places.explain(error)


def read_training(
    body: Body, content_type: str, query: str, schema: type[Options], limits: Limits
) -> Training[Options]:
    """Read a submit request. The core's `check` judges the values; pass its error to `explain`."""
    data, options, name = read_request(body, content_type, query, schema, limits)
    if options.weights is not None and options.weight_column is not None:
        raise invalid("/weight_column", "Give `weights` or `weight_column`, not both.")
    if isinstance(data, np.ndarray):
        training = _from_matrix(data, options)
    else:
        training = _from_table(data.table() if isinstance(data, Records) else data, options, limits)
    return replace(training, summary=training.summary.model_copy(update={"name": name}))


def _from_matrix(matrix: Matrix, options: Options) -> Training[Options]:
    for option in ("categorical", "id_column"):
        if getattr(options, option):
            detail = f"`{option}` needs a table, such as CSV or JSON objects; this is a matrix."
            raise invalid(f"/{option}", detail)
    rows, width = matrix.shape
    check_matrix_names(options.columns, width)
    names = options.columns or [default_name(position) for position in range(width)]
    positions, weights, weight_position = list(range(width)), _listed_weights(options), None
    if options.weight_column is not None:
        if options.weight_column not in names or width == 1:
            detail = "`weight_column` must be one of two or more columns that `columns` names."
            raise invalid("/weight_column", detail)
        weight_position = positions.pop(names.index(options.weight_column))
        weights = matrix[:, weight_position].astype(np.float64)
        matrix = matrix.take(positions, axis=1)
    layout = Layout(
        columns=[SourceColumn(name=names[position], position=position) for position in positions],
        named=options.columns is not None,
        width=width,
        missing=options.missing or "error",
    )
    summary = InputSummary(
        rows=rows,
        columns=layout.features,
        missing_cells=_count_gaps(matrix, layout),
        weight_column=options.weight_column,
    )
    places = Places(positions, weight_key=weight_position)
    return Training(options, matrix, weights, layout, summary, places)


def _from_table(table: Table, options: Options, limits: Limits) -> Training[Options]:
    numbers = NumberReader(table, options.decimal)
    chosen = select_columns(numbers, options)
    sources = [
        SourceColumn(
            name=column.name,
            position=column.position,
            categories=find_categories(column, limits) if column in chosen.categorical else None,
        )
        for column in chosen.features
    ]
    layout = Layout(
        columns=sources,
        named=table.named,
        width=len(table.columns),
        missing=options.missing or "mean",
    )
    if table.garbled:
        _refuse_garbled_text(layout, chosen)
    matrix = build_matrix(numbers, chosen.features, sources, limits, _ADVICE)
    weights = _listed_weights(options)
    if chosen.weights:
        refuse_short_rows(table, chosen.weights)
        weights = numbers.require(chosen.weights).cast(pa.float64(), safe=False).to_numpy()
    summary = _summarise(table, chosen, layout, _count_gaps(matrix, layout))
    keys = [source.name for source in sources for _ in source.features]
    places = Places(keys, table.lines, summary.weight_column)
    ids = encode_ids(chosen.ids.values) if chosen.ids else None
    return Training(options, matrix, weights, layout, summary, places, ids, list(_warnings(table)))


def _listed_weights(options: TrainingOptions) -> NDArray[np.float64] | None:
    return None if options.weights is None else np.array(options.weights, np.float64)


def _count_gaps(matrix: Matrix, layout: Layout) -> dict[str, int]:
    if layout.missing == "error" or np.isfinite(magnitude(as_matrix(matrix), Team())):
        return {}
    counts = np.count_nonzero(np.isnan(matrix), axis=0).tolist()
    names = (column.name for column in layout.columns for _ in column.features)
    return {name: count for name, count in zip(names, counts, strict=True) if count}


def _summarise(
    table: Table, chosen: Selection, layout: Layout, gaps: dict[str, int]
) -> InputSummary:
    return InputSummary(
        rows=table.rows,
        columns=layout.features,
        ignored_columns=chosen.ignored,
        categorical={
            column.name: column.categories for column in layout.columns if column.categories
        },
        missing_cells=gaps,
        id_column=chosen.ids.name if chosen.ids else None,
        weight_column=chosen.weights.name if chosen.weights else None,
        skipped_lines=[*table.preamble, *table.skipped_lines][:_MAX_LISTED_LINES],
        skipped_line_count=len(table.preamble) + len(table.skipped_lines),
    )


def _refuse_garbled_text(layout: Layout, chosen: Selection) -> None:
    """Undecodable bytes do no harm in a column that is left out, but they would in the result."""
    texts = layout.features
    if chosen.ids and is_text(ids := chosen.ids.values):
        garbled_ids = ids.filter(pc.match_substring(ids, "\ufffd"))
        texts = [*texts, chosen.ids.name, *garbled_ids[:1].to_pylist()]
    for text in texts:
        if "\ufffd" in text:
            detail = (
                f"{quote(text)} has bytes that are not UTF-8. Set `encoding` to the file's "
                "character set, such as windows-1252, or save the file as UTF-8."
            )
            raise invalid("/encoding", detail)


def _warnings(table: Table) -> Iterator[tuple[str, str]]:
    if count := len(table.skipped_lines):
        detail = (
            f"Lines that are empty or hold a total or a note have no label: {count:,} in all, "
            f"from line {table.skipped_lines[0]}. `input.skipped_lines` lists them."
        )
        yield "skipped_lines", detail
