"""Refusals that name their cause."""

from collections.abc import Iterable
from itertools import islice

MAX_ERRORS = 20


class ReadError(Exception):
    """A request that cannot be read. `errors` holds a JSON pointer and a detail for each fault."""

    def __init__(self, status: int, detail: str, errors: Iterable[dict[str, str]] = ()) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.errors = list(errors)


def invalid(pointer: str, detail: str) -> ReadError:
    return invalid_all([(pointer, detail)])


def invalid_all(faults: Iterable[tuple[str, str]]) -> ReadError:
    """A 422 for the first few (pointer, detail) pairs, of which there must be at least one."""
    errors = [{"pointer": at, "detail": detail} for at, detail in islice(faults, MAX_ERRORS)]
    return ReadError(422, errors[0]["detail"], errors)


def no_rows() -> ReadError:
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
