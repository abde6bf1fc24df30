"""Options from a query string, a form or a JSON body, validated as one pydantic model."""

import csv
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ValidationError

from kmeans_jobs.layout import ReadingOptions
from service.problems import Problem, invalid
from service.readers.errors import invalid_all, pointer_to, quote

Options = TypeVar("Options", bound=ReadingOptions)
Pairs = list[tuple[str, str]]


def validate_options(schema: type[Options], pairs: Pairs, members: Mapping[str, Any]) -> Options:
    """Validate text `pairs` leniently, and the `members` of a JSON body with their exact types."""
    fields = _fields_from_text(schema, pairs)
    if repeats := fields.keys() & members.keys():
        raise _given_twice(min(repeats))
    try:
        options = schema.model_validate(members, strict=True)
        return schema.model_validate({**fields, **members}) if fields else options
    except ValidationError as error:
        raise bad_options(error) from None


def bad_options(error: ValidationError) -> Problem:
    return invalid_all(_faults(error))


def _fields_from_text(schema: type[ReadingOptions], pairs: Pairs) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, text in pairs:
        if name in _list_fields(schema):
            fields.setdefault(name, []).extend(_split_list(name, text))
        elif fields.setdefault(name, text) != text:
            raise _given_twice(name)
    return fields


@cache
def _list_fields(schema: type[ReadingOptions]) -> set[str]:
    def holds_list(annotation: object) -> bool:
        return get_origin(annotation) is list or any(map(holds_list, get_args(annotation)))

    return {name for name, field in schema.model_fields.items() if holds_list(field.annotation)}


def _split_list(name: str, text: str) -> list[Any]:
    """A JSON array, or comma-separated items that may be quoted as in CSV."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):  # a column may be called "[m]"
            return list(json.loads(text))
    try:
        return next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error:
        raise invalid(pointer_to(name), f"`{name}` is not a comma-separated list.") from None


def _given_twice(name: str) -> Problem:
    return invalid(pointer_to(name), f"The option {quote(name)} is given twice.")


def _faults(error: ValidationError) -> Iterable[tuple[str, str]]:
    for fault in error.errors(include_url=False, include_context=False, include_input=False):
        # Below the option's name, only list indices are places; the rest name union members.
        path = [*fault["loc"][:1], *(step for step in fault["loc"][1:] if isinstance(step, int))]
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if fault["type"] == "extra_forbidden":
            yield pointer_to(*path), f"There is no option {quote(str(path[0]))}."
        elif path:
            yield pointer_to(*path), f"`{'/'.join(map(str, path))}`: {message}."
        else:
            yield "", f"{message}."
