"""Numbers and names, written for people to read."""

import math

SIGNIFICANT_DIGITS = 3
MAX_DIGITS = 15


def number(value: float, precision: float | None = None) -> str:
    """`value` to three significant digits of `precision`, which is the value itself by default.

    A column's spread as the precision gives its numbers the same decimals, and tells large numbers
    that are close together apart.
    """
    unit = abs(precision or value)
    if not unit:
        return "0"
    decimals = SIGNIFICANT_DIGITS - 1 - _exponent(unit)
    digits = _exponent(max(abs(value), unit)) + 1 + decimals
    if decimals > 7 or abs(value) >= 1e15:
        return f"{value:z.{min(digits, MAX_DIGITS)}g}"
    return f"{value:z,.{max(decimals, 0)}f}"


def _exponent(value: float) -> int:
    return math.floor(math.log10(value))


def percent(share: float) -> str:
    """A share that is never rounded to nothing or to everything."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.1 else f"{share:.0%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def label(name: str, width: int) -> str:
    """A user's name as one line of at most `width` characters, none of which XML forbids."""
    line = "".join(character if character.isprintable() else " " for character in name)
    line = " ".join(line.split())
    if len(line) <= width:
        return line
    tail = width // 3  # long names often differ only at the end
    return f"{line[: width - tail - 1]}…{line[-tail:]}"
