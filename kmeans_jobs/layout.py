"""How a caller's columns become the matrix that is clustered, and the options that steer it."""

import codecs
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Missing = Literal["error", "mean"]
Name = Annotated[str, Field(max_length=1000)]

# Python's own transformations, which no file is saved in. Some take quadratic time.
_NOT_CHARACTER_SETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ReadingOptions(_Record):
    """Options of every request that carries rows."""

    columns: list[Name] | None = Field(
        default=None, min_length=1, description="Names a matrix's columns; selects a table's."
    )
    delimiter: str | None = Field(
        default=None,
        description="The character between the cells of a text file, or `tab` or `space`.",
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark of numbers that are written as text."
    )
    header: bool | Annotated[int, Field(ge=1)] | None = Field(
        default=None,
        description="Whether the file has column names, or the line they are on (from 1).",
    )
    encoding: Name | None = Field(
        default=None,
        description="A text file's character set if not Unicode, such as `windows-1252`.",
    )
    sheet: Name | Annotated[int, Field(ge=1)] | None = Field(
        default=None, description="A workbook's sheet, by name or by position (from 1)."
    )

    @property
    def columns_as_written(self) -> list[str]:
        """Columns whose cells must keep their spelling, even if they look like numbers."""
        return []

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        if value is None:
            return None
        value = {"tab": "\t", "\\t": "\t", "space": " "}.get(value, value)
        if len(value) != 1 or not value.isascii() or value in '\0\r\n"':
            raise ValueError("must be one ASCII character other than a quote, `tab` or `space`")
        return value

    @field_validator("header", mode="before")
    @classmethod
    def _flag_or_line(cls, value: object) -> object:
        # pandas reads header=0 as "on the first line" and lax parsing as "none": refuse to guess.
        line = int(value) if isinstance(value, str) and value.isdecimal() else value
        if type(line) is int and line < 1:
            raise ValueError("must be true, false or a line number, counted from 1")
        return line

    @field_validator("encoding")
    @classmethod
    def _character_set(cls, value: str | None) -> str | None:
        if value is None:
            return None
        try:
            if codecs.lookup(value).name not in _NOT_CHARACTER_SETS and "a".encode(value):
                return value
        except LookupError:
            pass
        raise ValueError("must name a character set, such as windows-1252")


class TrainingOptions(ReadingOptions):
    """The options of a job that decide what its matrix holds."""

    categorical: list[Name] | None = Field(
        default=None, description="Table columns to one-hot encode."
    )
    weights: list[Annotated[float, Field(allow_inf_nan=False)]] | None = Field(
        default=None, exclude=True, fail_fast=True, description="One weight for each row."
    )
    weight_column: Name | None = Field(
        default=None, description="The column that holds row weights."
    )
    id_column: Name | None = Field(
        default=None, description="The table column to put beside the labels. Found if not given."
    )
    missing: Missing | None = Field(
        default=None,
        description="What a gap gets. Default: `mean` for a table, `error` for a matrix.",
    )

    @property
    def columns_as_written(self) -> list[str]:
        return [*(self.categorical or []), *([self.id_column] if self.id_column else [])]


class SourceColumn(_Record):
    """A column of the input that is used: as one feature, or as one for each category."""

    name: str
    position: int
    categories: list[str] | None = None

    @property
    def features(self) -> list[str]:
        if self.categories is None:
            return [self.name]
        return [f"{self.name}={category}" for category in self.categories]


class Layout(_Record):
    """What a model keeps in order to read new rows as it read its training rows."""

    format_version: Literal[1] = 1
    columns: list[SourceColumn]
    named: bool = Field(description="Whether the names came from the caller.")
    width: int = Field(description="Columns in the training input, used or not.")
    missing: Missing

    @cached_property
    def features(self) -> list[str]:
        """One name for each column of the matrix."""
        return [feature for column in self.columns for feature in column.features]

    @cached_property
    def unscaled(self) -> list[int]:
        """The matrix's one-hot columns, which `scale` leaves alone."""
        one_hot = (column.categories for column in self.columns for _ in column.features)
        return [index for index, categories in enumerate(one_hot) if categories]


class IgnoredColumn(_Record):
    name: str
    reason: str


class InputSummary(_Record):
    """What was read from the request."""

    name: str | None = Field(default=None, description="The name of an uploaded file.")
    rows: int
    columns: list[str] = Field(description="The features, in the order of a centroid's values.")
    ignored_columns: list[IgnoredColumn] = []
    categorical: dict[str, list[str]] = Field(
        default={}, description="One-hot columns' categories."
    )
    missing_cells: dict[str, int] = Field(
        default={}, description="Gaps in each column that has any."
    )
    id_column: str | None = None
    weight_column: str | None = None
    skipped_lines: list[int] = Field(
        default=[], description="The first 100 lines that are neither the header nor a row, from 1."
    )
    skipped_line_count: int = 0
