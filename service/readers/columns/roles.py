"""Which columns are measurements, and why the others are not.

Dropping a measurement is as wrong as clustering on an id, so a column of numbers is left out only
when its name and its values agree, or when it is the first column and counts the rows.
"""

import math
import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.readers.columns import spelling
from service.readers.columns.numbers import NumberReader
from service.readers.table import Column, is_text

ID, ROW_NUMBER, TEXT = "id", "row number", "text"

_THINGS = (
    "account|acct|agent|booking|card|case|claim|client|contract|cust|customer|device|emp|employee|"
    "event|invoice|item|loan|member|movie|order|participant|passenger|patient|person|policy|"
    "product|record|respondent|roll|row|sample|serial|session|stock|store|student|subject|ticket|"
    "transaction|user|vendor"
)
# These match a name as lower-case words: "CustomerID" and "CUSTOMER_ID" are "customer id".
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)( [0-9]+)?|(.* )?({_THINGS}) ?(id|number|no|nr|#|code|key)|"
    r"(.* )?(zip|zip ?code|post(al)? ?code|(tele)?phone( ?(number|no))?|sku|isbn|ean|upc|ssn)"
)
_ID_NAME_IF_DISTINCT = re.compile(rf"id .*|({_THINGS})( ?num)?|key|pk|code")
_ID_ENDINGS = ("id", "nr", "nummer", "number", "ref")
_ROW_NAME = re.compile(
    r"#|no|nr|index|idx|row ?(names?|num|number|no|index)?|(s|sl|sr) ?no|unnamed [0-9]+|"
    r"index level [0-9]+"
)
_DATE_NAME = re.compile(
    r"(?!.*to date)(.* )?(date|datetime|timestamp)( .*)?|.* at|"
    r"(created|updated|modified|joined|hired|born)( on)?|dob|birthday|birthdate"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{4}}-\d\d$|\d\d?:\d\d|"
    rf"\d\d?[- ]{_MONTH}|{_MONTH}[- ]\d",
    re.IGNORECASE,
)
_FEWEST_ROWS_TO_COUNT = 10  # 1, 2, 3 is as likely a measurement
_LOWEST_FIRST_ID = 1000
# A date as a number: a spreadsheet's days from 1927 to 2064, or digits, or seconds since 1970.
_DATE_RANGES = ((10_000, 60_000), (19_000_101, math.inf))


def why_ignored(column: Column, numbers: NumberReader) -> str | None:
    """None for a column of measurements."""
    kind = column.values.type
    if pa.types.is_nested(kind):
        return "nested values"
    if pa.types.is_temporal(kind):
        return "date"
    if pa.types.is_binary(kind):
        return "binary"
    if column.values.null_count == len(column.values):
        return "empty"
    if pa.types.is_boolean(kind):
        return "true or false"
    if is_text(column.values) and (reason := _why_text_ignored(column, numbers.sample(column))):
        return reason
    parsed = numbers.parse(column)
    if parsed is None or not parsed.is_numeric:
        return TEXT
    if parsed.words is not None and not column.named and numbers.table.named and column.position:
        return "no name"
    return _why_numbers_ignored(column, parsed.values, numbers.table.named)


def may_identify(name: str) -> bool:
    """Whether a column of this name must keep its exact digits."""
    words = _words(name)
    return bool(_ID_NAME.fullmatch(words) or _ID_NAME_IF_DISTINCT.fullmatch(words))


def is_zero_padded(cells: list[str]) -> bool:
    """Whether the cells are codes such as 0042, too long to be hours or months."""
    return any(cell.startswith("0") for cell in cells) and all(
        cell.isdigit() and len(cell) == len(cells[0]) > 3 for cell in cells
    )


def _why_text_ignored(column: Column, sample: list[str]) -> str | None:
    if not sample:
        return "empty"
    if _ID_NAME.fullmatch(_words(column.name)) and not any(map(_is_fraction, sample)):
        return ID
    if is_zero_padded(sample):
        return ID
    dates = [cell for cell in sample if _DATE.match(cell) and not spelling.is_number(cell)]
    if 2 * len(dates) > len(sample):
        return "date"
    if any(map(spelling.is_number, sample)):
        return None
    return "true or false" if spelling.are_truths(sample) else TEXT


def _why_numbers_ignored(column: Column, values: pa.ChunkedArray, has_header: bool) -> str | None:
    if _filled(values[:1]) == 0 and _filled(values) == 0:
        return "empty"
    words = _words(column.name)
    nameless = has_header and not column.named
    if (_ROW_NAME.fullmatch(words) or (nameless and column.position == 0)) and _are_keys(values):
        return ROW_NUMBER
    if _ID_NAME.fullmatch(words) and _are_whole(values):
        return ID
    if _ID_NAME_IF_DISTINCT.fullmatch(words) and _are_keys(values):
        return ID
    if words.endswith(_ID_ENDINGS) and _count_starts_at(values) is not None:
        return ID
    if column.position == 0 and (start := _count_starts_at(values)) is not None:
        if start in (0, 1):
            return ROW_NUMBER
        if start >= _LOWEST_FIRST_ID and start not in spelling.YEARS:
            return ID
    if _DATE_NAME.fullmatch(words) and _could_be_dates(values):
        return "date"
    if nameless and 2 * _filled(values) < len(values):
        return "no name"
    return None


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).replace("#", " # ")
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _is_fraction(cell: str) -> bool:
    return spelling.is_plain(cell.replace(",", ".")) and float(cell.replace(",", ".")) % 1 > 0


def _could_be_dates(values: pa.ChunkedArray) -> bool:
    least, most = pc.min_max(values).as_py().values()
    return any(low <= least and most <= high for low, high in _DATE_RANGES)


def _filled(values: pa.ChunkedArray) -> int:
    return len(values) - int(pc.sum(values.is_null(nan_is_null=True), min_count=0).as_py())


def _are_whole(values: pa.ChunkedArray) -> bool:
    if pa.types.is_integer(values.type):
        return True
    return not pc.any(pc.less(pc.floor(values), values)).as_py()


def _are_consecutive(values: pa.ChunkedArray) -> bool:
    if values.null_count or not _are_whole(values[:1]):
        return False
    with np.errstate(invalid="ignore", over="ignore"):  # the core will refuse such values
        return all((np.diff(part.to_numpy()) == 1).all() for part in (values[:100], values))


def _are_keys(values: pa.ChunkedArray) -> bool:
    """Whether the values are whole numbers, a different one in each row."""
    if _are_consecutive(values):
        return True
    return _are_whole(values) and pc.count_distinct(values).as_py() == len(values)


def _count_starts_at(values: pa.ChunkedArray) -> int | None:
    """The first value, if there are enough and each is one more than the last."""
    if len(values) >= _FEWEST_ROWS_TO_COUNT and _are_consecutive(values):
        return int(values[0].as_py())
    return None
