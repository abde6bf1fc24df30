"""Finds where the table starts in the first lines of a text file or a sheet."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from service.problems import invalid
from service.readers.columns.spelling import YEARS, is_dash, is_gap, is_number

Grid = list[list[str]]  # trimmed cells, line by line

HEAD_LINES = 200
_FEWEST_ROWS_AS_EVIDENCE = 5


@dataclass(frozen=True)
class Heading:
    header: int | None  # the index of the line of names
    start: int  # the index of the first row of data

    @property
    def preamble(self) -> list[int]:
        """The numbers, from 1, of the titles, notes and units above the data."""
        return [index + 1 for index in range(self.start) if index != self.header]


def find_heading(grid: Grid, header: bool | int | None) -> Heading:
    """Apply the option `header`, and find whatever it leaves open."""
    numeric = _numeric_columns(grid)
    first_record = _first_record(grid, numeric)
    if header is None or isinstance(header, bool):
        line = _line_of_names(grid[:first_record], numeric) if header is not False else None
        if line is None and header is not False:
            line = _numbers_as_names(grid, first_record, forced=bool(header))
    elif header > len(grid):
        raise invalid("/header", f"`header` must be one of the first {len(grid)} lines.")
    else:
        line = header - 1
    if line is None:
        start = next((i for i, row in enumerate(grid) if not _is_title(row, numeric)), len(grid))
        return Heading(None, min(start, first_record))
    start = line + 1
    if start < first_record and _holds_units(grid[start], numeric):
        start += 1
    while start < len(grid) and not any(grid[start]):
        start += 1
    return Heading(line, start)


def column_names(grid: Grid, heading: Heading, rows: Grid) -> list[str]:
    """One name for each column that the rows of a text file may fill."""
    widths = [len(row) for row in rows]
    if heading.header is None:
        return [""] * max(widths, key=widths.count, default=1)
    names = grid[heading.header]
    if names[0] == "#" and set(widths) == {len(names) - 1}:  # as numpy.savetxt writes it
        return names[1:]
    if set(widths) == {len(names) + 1} and _start_with_row_names(rows):  # as R's write.table does
        return ["", *names]
    return names


def _start_with_row_names(rows: Grid) -> bool:
    labels = [row[0] for row in rows]
    counting = labels == [str(number + 1) for number in range(len(rows))]
    distinct_words = len(set(labels)) == len(rows) and not any(map(is_number, labels))
    return len(rows) > 2 and all(row[-1] for row in rows) and (counting or distinct_words)


def _numeric_columns(grid: Grid) -> list[int]:
    """The columns that hold mostly numbers in the last few rows that have any."""
    numbers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    rows = 0
    for row in reversed(grid):
        found = {index for index, cell in enumerate(row) if is_number(cell)}
        if found:
            numbers.update(found)
            words.update(i for i, cell in enumerate(row) if i not in found and not is_gap(cell))
            rows += 1
        if rows == 20:
            break
    return [i for i in sorted(numbers) if numbers[i] >= words[i] and 4 * numbers[i] >= rows]


def _first_record(grid: Grid, numeric: list[int]) -> int:
    """The first line with numbers where the table has them, and not a note such as `Rows:,200`."""
    first_remark = len(grid)
    for index, row in enumerate(grid):
        cells = _cells(row, numeric)
        if sum(map(is_number, cells)) >= max(_count_words(cells), 1):
            if not _is_remark(row):
                return index
            first_remark = min(first_remark, index)
    return first_remark


def _is_remark(row: list[str]) -> bool:
    is_label = row[0].endswith(":") and not row[-1].endswith(":")
    return is_label or row[0].startswith(("# ", "```", "sep="))


def _line_of_names(above: Grid, numeric: list[int]) -> int | None:
    """Of the lines above the first record, the one that names most columns."""
    if not numeric:  # nothing tells names from rows, so take the first line that is no title
        filled = [index for index, row in enumerate(above) if any(row) and not _is_remark(row)]
        return next((i for i in filled if any(above[i][1:])), filled[0] if filled else None)
    best, most = None, (0, False)
    for index, row in enumerate(above):
        names_numbers = 2 * _count_words(_cells(row, numeric)) >= len(numeric)
        if not names_numbers or not (len(numeric) == 1 or any(row[1:])):
            continue
        rank = sum(map(bool, row)), not _is_remark(row)
        # Of two full lines the upper has the names and the lower the units, but a title is alone.
        after_title = rank == most and (rank[0] == 1 or not any(above[index - 1]))
        if rank > most or (after_title and not row[0][:1].isdigit()):
            best, most = index, rank
    return best


def _numbers_as_names(grid: Grid, index: int, forced: bool) -> int | None:
    """The first record, if it is years or pandas' 0, 1, 2 above rows that are no such thing."""
    if index == len(grid):
        return None
    row, below = grid[index], [row for row in grid[index + 1 :] if any(row)]
    labels = [int(cell) if _is_short_integer(cell) else -1 for cell in row if is_number(cell)]
    if forced or len(labels) < 2 or not below:
        return index if forced else None
    if all(label in YEARS for label in labels) and all(a < b for a, b in pairwise(labels)):
        return None if any(map(_holds_only_years, below)) else index
    if labels != list(range(len(labels))):
        return None
    if row[0] == "" and all(other[0] for other in below):  # the unnamed index
        return index
    whole = (
        all(cell.lstrip("-").isdigit() for cell in other if is_number(cell)) for other in below
    )
    return index if len(below) >= _FEWEST_ROWS_AS_EVIDENCE and not any(whole) else None


def _holds_only_years(row: list[str]) -> bool:
    return all(_is_short_integer(cell) and int(cell) in YEARS for cell in row if is_number(cell))


def _is_short_integer(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 6


def _holds_units(row: list[str], numeric: list[int]) -> bool:
    """Whether the line below the names has units or rules, where a row has numbers or gaps."""
    filled = [cell for cell in row if cell]
    cells = _cells(row, numeric)
    if not filled or any(cell[:1].isdigit() for cell in filled):
        return False
    if all(is_dash(cell) or cell[0] in "([" for cell in filled):
        return bool(numeric)
    words = _count_words(cells)
    return words > 1 or (words == 1 and len(row) > 1 and len(filled) == 1)


def _is_title(row: list[str], numeric: list[int]) -> bool:
    """Whether a line above a table with no header is something other than a row."""
    if not any(row):
        return True
    alone = not any(row[1:]) and _count_words(row[:1]) == 1 and not row[0][0].isdigit()
    return bool(numeric) and (_is_remark(row) or (alone and numeric != [0]))


def _cells(row: list[str], columns: list[int]) -> list[str]:
    return [row[index] for index in columns if index < len(row)]


def _count_words(cells: list[str]) -> int:
    return sum(not is_gap(cell) and not is_number(cell) for cell in cells)
