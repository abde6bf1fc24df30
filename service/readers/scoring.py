"""New rows, read as a model's training rows were."""

from dataclasses import dataclass
from typing import Generic

import numpy as np
import pyarrow as pa

from kmeans_core.errors import InputError
from kmeans_jobs.layout import Layout
from service.problems import Problem, invalid
from service.readers.columns.features import build_matrix, check_matrix_names
from service.readers.columns.ids import choose_id_column, ids_as_text
from service.readers.columns.numbers import NumberReader
from service.readers.columns.roles import why_ignored
from service.readers.columns.selection import measurements, require_columns
from service.readers.errors import quote_all
from service.readers.formats.records import Records
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.options import Options
from service.readers.places import Places
from service.readers.request import read_request
from service.readers.table import Column, Matrix, Table, name_columns

_BY_INDEX = Places()


@dataclass(slots=True)
class Scoring(Generic[Options]):
    options: Options
    matrix: Matrix  # (rows, the layout's features), NaN at gaps
    places: Places
    source: Table | Records | None = None

    @property
    def skipped_lines(self) -> list[int]:
        """Lines among or below the rows that are not rows, from 1."""
        return list(self.source.skipped_lines) if isinstance(self.source, Table) else []

    def ids(self) -> tuple[str, pa.ChunkedArray] | None:
        """The name of the table's id column and its values as text, if it has one."""
        if self.source is None:
            return None
        table = self.source.table() if isinstance(self.source, Records) else self.source
        numbers, used = NumberReader(table, self.options.decimal), set(self.places.keys or ())
        others = [column for column in table.columns if column.name not in used]
        column = choose_id_column({column: why_ignored(column, numbers) for column in others})
        return (column.name, ids_as_text(column.values)) if column else None

    def explain(self, error: InputError) -> Problem:
        return self.places.explain(error)


def read_scoring(
    body: Body, content_type: str, query: str, schema: type[Options], limits: Limits, layout: Layout
) -> Scoring[Options]:
    """Read a predict or anomalies request. Pass an error of the core's to `explain`."""
    data, options, _ = read_request(body, content_type, query, schema, limits)
    if isinstance(data, np.ndarray):
        check_matrix_names(options.columns, data.shape[1])
        in_order = not layout.named or options.columns in (None, layout.features)
        if in_order and data.shape[1] == len(layout.features):
            return Scoring(options, data, _BY_INDEX)
        data = _as_table(data, options.columns)
    elif isinstance(data, Records):
        plain = layout.named and not layout.unscaled and options.columns is None
        if plain and (matrix := data.plain_matrix(layout.features)) is not None:
            return Scoring(options, matrix, Places(layout.features, data.lines), data)
        data = data.table()
    numbers = NumberReader(data, options.decimal)
    columns = _match_columns(numbers, layout, options.columns)
    matrix = build_matrix(numbers, columns, layout.columns, limits)
    keys = [
        column.name
        for column, source in zip(columns, layout.columns, strict=True)
        for _ in source.features
    ]
    return Scoring(options, matrix, Places(keys, data.lines), data)


def _as_table(matrix: Matrix, names: list[str] | None) -> Table:
    arrays = [pa.chunked_array([column]) for column in matrix.T]
    return Table(name_columns(names or [""] * len(arrays), arrays))


def _match_columns(numbers: NumberReader, layout: Layout, listed: list[str] | None) -> list[Column]:
    """The table's column for each of the layout's: by name if both have names, else in order."""
    table = numbers.table
    if layout.named and table.named:
        return _match_by_name(table, layout)
    if listed is not None:
        columns = require_columns(table, listed, "columns")
    elif table.lines is not None and len(table.columns) == layout.width != len(layout.columns):
        columns = [table.columns[source.position] for source in layout.columns]
    elif table.named and not layout.unscaled:
        columns = measurements({c: why_ignored(c, numbers) for c in table.columns}, table)
    else:
        columns = table.columns
    if len(columns) != len(layout.columns):
        raise _wrong_width(layout, columns)
    return columns


def _match_by_name(table: Table, layout: Layout) -> list[Column]:
    columns = [table.require(source.name, "/data") for source in layout.columns]
    if len(set(columns)) < len(columns):
        names = quote_all([source.name for source in layout.columns])
        raise invalid("/data", f"The data must have a column of its own for each of {names}.")
    return columns


def _wrong_width(layout: Layout, columns: list[Column]) -> Problem:
    names = quote_all([source.name for source in layout.columns])
    detail = (
        f"The model takes {len(layout.columns)} columns ({names}); the data has {len(columns)}."
    )
    if len(columns) == 1 and len(columns[0].values) == len(layout.columns):
        detail += " A flat list is one column: send one row as [[...]]."
    elif columns[0].named:
        detail += " Choose them with `columns`."
    return invalid("/data", detail)
