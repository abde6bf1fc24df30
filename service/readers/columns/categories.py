"""One-hot encoding. Spellings that differ in case, spacing or number format are one category."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from service.problems import invalid
from service.readers.columns import spelling
from service.readers.errors import quote
from service.readers.limits import Limits
from service.readers.table import Column

UNSEEN, GAP = -1, -2

_MAX_LABEL_LENGTH = 200


def find_categories(column: Column, limits: Limits) -> list[str]:
    """The column's categories in order, each in its commonest spelling."""
    counts = pc.value_counts(require_scalars(column))
    if len(counts) > limits.max_columns:
        detail = (
            f"The column {quote(column.name)} has {len(counts):,} categories, and each would be a "
            f"column; the limit is {limits.max_columns:,} (KMEANS_MAX_COLUMNS)."
        )
        raise invalid("/categorical", detail)
    spellings: Counter[str] = Counter()
    for label, count in zip(_labels(counts.field(0)), counts.field(1).to_pylist(), strict=True):
        spellings[label] += count
    by_key = {_key(label): label for label in sorted(spellings, key=lambda s: (spellings[s], s))}
    categories = [by_key[key] for key in sorted(by_key) if key != _GAP_KEY]
    if not categories:
        raise invalid("/categorical", f"The column {quote(column.name)} is empty.")
    return categories


def category_codes(column: Column, categories: list[str]) -> NDArray[np.int32]:
    """Each row's index in `categories`, or UNSEEN, or GAP."""
    values = require_scalars(column)
    distinct = pc.unique(values)
    known = {_key(category): code for code, category in enumerate(categories)} | {_GAP_KEY: GAP}
    codes = np.array([known.get(_key(label), UNSEEN) for label in _labels(distinct)], np.int32)
    indices: NDArray[np.int32] = pc.index_in(values, distinct).to_numpy()
    return codes[indices]


def require_scalars(column: Column) -> pa.ChunkedArray:
    """The column's values, if they can be written as text."""
    if not pa.types.is_binary(column.values.type):
        with suppress(pa.ArrowException):
            column.values.drop_null()[:1].cast(pa.large_string())
            return column.values
    raise invalid("/data", f"The column {quote(column.name)} holds no text or numbers.")


def _labels(values: pa.Array) -> list[str]:
    texts = values.cast(pa.large_string()).fill_null("").to_pylist()
    return [" ".join(text[:_MAX_LABEL_LENGTH].split()) for text in texts]


_GAP_KEY = (2, 0.0, "")


def _key(label: str) -> tuple[int, float, str]:
    """What identifies a category and orders it: numbers by value, then words."""
    text = unicodedata.normalize("NFKC", label).casefold()
    if text in spelling.GAPS:
        return _GAP_KEY
    if spelling.is_plain(text, ",") and not re.match(spelling.AMBIGUOUS, text):
        text = text.replace(",", ".")
    if spelling.is_plain(text):
        return 0, int(text) if text.isdigit() else float(text), ""
    return 1, 0.0, text
