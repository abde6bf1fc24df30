"""What the core tells its caller when input is wrong, or a result needs care."""

from dataclasses import dataclass


class InputError(ValueError):
    """Bad input. Names the option, or the row and column (from 0), where it knows them."""

    def __init__(
        self,
        detail: str,
        *,
        option: str | None = None,
        row: int | None = None,
        column: int | None = None,
    ) -> None:
        places = {"option": option, "row": row, "column": column}
        where = ", ".join(f"{kind} {place}" for kind, place in places.items() if place is not None)
        super().__init__(f"{where}: {detail}" if where else detail)
        self.detail, self.option, self.row, self.column = detail, option, row, column


@dataclass(frozen=True)
class Notice:
    """A warning about a result that still stands."""

    code: str
    detail: str
