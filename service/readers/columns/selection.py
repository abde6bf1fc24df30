"""Gives each column of a training table its part: feature, weight, id, or none."""

from dataclasses import dataclass

from kmeans_jobs.layout import IgnoredColumn, TrainingOptions
from service.problems import invalid
from service.readers.columns.categories import require_scalars
from service.readers.columns.ids import choose_id_column
from service.readers.columns.numbers import NumberReader
from service.readers.columns.roles import ID, ROW_NUMBER, why_ignored
from service.readers.errors import pointer_to, quote, quote_all
from service.readers.table import Column, Table


@dataclass(frozen=True)
class Selection:
    features: list[Column]
    categorical: set[Column]
    weights: Column | None
    ids: Column | None
    ignored: list[IgnoredColumn]


def select_columns(numbers: NumberReader, options: TrainingOptions) -> Selection:
    table = numbers.table
    categorical = require_columns(table, options.categorical or [], "categorical")
    weights = _optional_column(table, options.weight_column, "weight_column")
    ids = _optional_column(table, options.id_column, "id_column")
    reasons = {column: why_ignored(column, numbers) for column in table.columns}
    if ids:
        require_scalars(ids)
        reasons[ids] = ID
    if weights:
        reasons[weights] = "weights"
    if options.columns is None:
        features = measurements(reasons | dict.fromkeys(categorical), table)
    else:
        listed = require_columns(table, options.columns, "columns")
        features = list(dict.fromkeys(listed + categorical))
        _refuse_empty(features, reasons)
    used = set(features)
    unused = {column: reason for column, reason in reasons.items() if column not in used}
    ignored = [
        IgnoredColumn(name=column.name, reason=reason or "not in `columns`")
        for column, reason in unused.items()
    ]
    return Selection(features, set(categorical), weights, ids or choose_id_column(unused), ignored)


def measurements(reasons: dict[Column, str | None], table: Table) -> list[Column]:
    """The columns with no reason to be left out."""
    if features := [column for column, reason in reasons.items() if reason is None]:
        return features
    if list(reasons.values()) == [ROW_NUMBER]:  # alone, it numbers nothing
        return list(reasons)
    found = quote_all([f"{column.name[:40]}: {reason}" for column, reason in reasons.items()])
    hint = ", or set `delimiter`" if len(reasons) == 1 and table.lines is not None else ""
    detail = f"No column holds measurements ({found}). Choose with `columns` or `categorical`"
    raise invalid("/data", f"{detail}{hint}.")


def require_columns(table: Table, names: list[str], option: str) -> list[Column]:
    columns = [table.require(name, pointer_to(option, index)) for index, name in enumerate(names)]
    if len(set(columns)) < len(columns):
        raise invalid(pointer_to(option), f"`{option}` names a column twice.")
    return columns


def _optional_column(table: Table, name: str | None, option: str) -> Column | None:
    return None if name is None else table.require(name, pointer_to(option))


def _refuse_empty(features: list[Column], reasons: dict[Column, str | None]) -> None:
    for column in features:
        if reasons[column] == "empty":
            raise invalid("/columns", f"The column {quote(column.name)} is empty.")
