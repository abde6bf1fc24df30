"""How numbers and gaps are written in cells. The patterns suit both `re` and Arrow's RE2."""

import re
from collections.abc import Iterable, Sequence

# What stands for "no value" in a column of any kind, and in a column of numbers; in lower case.
GAPS = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n"})
NUMBER_GAPS = GAPS | {"none", "n.a.", "?", "."}

YEARS = range(1800, 2200)

GROUPING = "[ '\u00a0\u2009\u202f\u2019]"
CURRENCY = "(?:US|[ACR])?[$€£¥₹₩₽₺₪₫₴฿]"
_SPACE = "[ \u00a0\u202f]"
_WORD = "[A-Za-z°µ][A-Za-z/²³]{0,7}"
UNIT = f"{_SPACE}*(?P<unit>{CURRENCY}|%$|°[CF]?$|{_SPACE}{_WORD}$){_SPACE}*"


def _number(mark: str, groups: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}|(?:{GROUPING}[0-9]{{3}})+)"
    return f"^[-+]?(?:(?:{whole})(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?$"


# A number with no unit, by decimal mark. Indian grouping is 12,34,567.
NUMBER = {
    ".": _number(r"\.", "(?:,[0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3}"),
    ",": _number(",", r"(?:\.[0-9]{3})+"),
}
# Rewrites that leave a cell in that form: units go, and (5), 5- and a typeset minus become -5.
TIDYING = [(UNIT, ""), (r"^\((.*)\)$", r"-\1"), (r"^(.*\d)-$", r"-\1"), ("^[\u2212\u2013]", "-")]
AMBIGUOUS = "^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"

_PLAIN = {
    mark: re.compile(rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?")
    for mark in NUMBER
}
_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
_TIDYING = [(re.compile(pattern), replacement) for pattern, replacement in TIDYING]
_DIGIT = re.compile("[0-9]")
_LONGEST_NUMBER = 64


def is_gap(cell: str) -> bool:
    return cell.lower() in NUMBER_GAPS


def is_plain(cell: str, mark: str = ".") -> bool:
    """Whether the cell is a number with no grouping or unit."""
    return _PLAIN[mark].fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return is_plain(cell) or bool(possible_marks(cell))


def possible_marks(cell: str) -> set[str]:
    """The decimal marks under which the cell is a number."""
    if len(cell) > _LONGEST_NUMBER or not _DIGIT.search(cell):
        return set()
    if not is_plain(cell):
        for pattern, replacement in _TIDYING:
            cell = pattern.sub(replacement, cell)
    return {mark for mark, pattern in _NUMBER.items() if pattern.match(cell)}


def evident_marks(columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks that samples of columns prove: 2,5 proves the comma, and 1,234 nothing."""
    evident: set[str] = set()
    for cells in columns:
        if "." in evident and "," not in "".join(cells):
            continue
        readings = [possible_marks(cell) for cell in cells if not is_gap(cell)]
        if 2 * sum(map(bool, readings)) >= len(readings):
            evident.update(*(marks for marks in readings if len(marks) == 1))
    return evident


def are_truths(cells: Iterable[str]) -> bool:
    words = {cell.lower() for cell in cells}
    return bool(words) and words <= {"true", "false"}


def is_currency(unit: str) -> bool:
    return re.fullmatch(CURRENCY, unit) is not None


def is_dash(cell: str) -> bool:
    return bool(cell) and not cell.strip("-\u2013\u2014")
