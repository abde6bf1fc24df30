"""Turns the core's row and column numbers into the caller's lines and column names."""

from collections.abc import Sequence
from dataclasses import dataclass

from kmeans_core.errors import InputError
from service.problems import Problem, invalid
from service.readers.errors import pointer_to, quote
from service.readers.table import Lines, place_of_row


@dataclass(frozen=True)
class Places:
    keys: Sequence[str | int] | None = None  # each feature's column in the input, if not its index
    lines: Lines | None = None
    weight_key: str | int | None = None

    def explain(self, error: InputError) -> Problem:
        key: str | int | None = error.column
        if error.option == "weights" and self.weight_key is not None:
            if error.row is None:
                return invalid("/weight_column", _sentence(str(error)))
            key = self.weight_key
        elif error.option not in (None, "scale") or error.row is None:
            path = [step for step in (error.row, error.column) if step is not None and error.option]
            return invalid(pointer_to(error.option or "data", *path), _sentence(str(error)))
        elif error.column is not None and self.keys is not None:
            key = self.keys[error.column]
        place, pointer = place_of_row(self.lines, error.row), pointer_to("data", error.row)
        if key is not None:
            place += f", column {quote(key) if isinstance(key, str) else key}"
            pointer += pointer_to(key)
        return invalid(pointer, _sentence(f"{place}: {error.detail}"))


def _sentence(text: str) -> str:
    return text.rstrip(".") + "."
