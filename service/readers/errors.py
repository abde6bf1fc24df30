"""The wording of refusals."""

from collections.abc import Iterable
from itertools import islice

from service.problems import MAX_ERRORS, Problem, invalid


def invalid_all(faults: Iterable[tuple[str, str]]) -> Problem:
    """A 422 for the first few (pointer, detail) pairs, of which there must be at least one."""
    errors = list(islice(faults, MAX_ERRORS))
    return Problem(422, errors[0][1], errors)


def no_rows() -> Problem:
    return invalid("/data", "The data has no rows.")


def pointer_to(*path: object) -> str:
    """An RFC 6901 pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def quote(text: str) -> str:
    """A user's text, cut to fit in a message."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def quote_all(texts: list[str]) -> str:
    rest = len(texts) - MAX_ERRORS
    return ", ".join(map(quote, texts[:MAX_ERRORS])) + (f" and {rest} more" if rest > 0 else "")
