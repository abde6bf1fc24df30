"""From a table's chosen columns to the matrix. Training and scoring both end here."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from kmeans_core.threads import Team
from kmeans_jobs.layout import SourceColumn
from service.problems import invalid
from service.readers.columns.categories import GAP, category_codes
from service.readers.columns.numbers import NumberReader
from service.readers.limits import Limits
from service.readers.table import Column, Matrix, Table

_BLOCK_CELLS = 1 << 17  # a block is transposed while it is in cache
_FEWEST_BLOCK_ROWS = 512


def build_matrix(
    numbers: NumberReader,
    columns: Sequence[Column],
    sources: Sequence[SourceColumn],
    limits: Limits,
    advice: str = "",
) -> Matrix:
    """The (rows, features) matrix, NaN at gaps; `columns[i]` is read as `sources[i]` says."""
    table = numbers.table
    limits.check_shape(table.rows, sum(len(source.features) for source in sources))
    features: list[pa.ChunkedArray | pa.Array] = []
    for column, source in zip(columns, sources, strict=True):
        refuse_short_rows(table, column)
        if source.categories is None:
            features.append(numbers.require(column, advice))
        else:
            codes = category_codes(column, source.categories)
            gaps = codes == GAP
            features += (
                pa.array((codes == code).view(np.uint8), mask=gaps)
                for code in range(len(source.categories))
            )
    return _interleave(features, table.rows)


def refuse_short_rows(table: Table, column: Column) -> None:
    """A cell left out anywhere in a line shifts the rest, so a short line is not a gap."""
    if (row := table.short_rows.get(column.position)) is not None:
        detail = "the line ends before this column. Give each line all its cells, empty or not."
        raise invalid(*table.fault(row, column, detail))


def check_matrix_names(names: list[str] | None, width: int) -> None:
    if names is not None and not len(names) == len(set(names)) == width:
        detail = f"`columns` must give {width} different names, one for each column of the matrix."
        raise invalid("/columns", detail)


def _interleave(features: list[pa.ChunkedArray | pa.Array], rows: int) -> Matrix:
    single = all(feature.type == pa.float32() for feature in features)
    matrix = np.empty((rows, len(features)), np.float32 if single else np.float64)
    if not single:  # Arrow picks the tensor's type from its columns'
        features = [features[0].cast(pa.float64(), safe=False), *features[1:]]
    table = pa.table(features, names=[""] * len(features))
    batches = table.to_batches(max(_BLOCK_CELLS // len(features), _FEWEST_BLOCK_ROWS))
    starts = [0, *accumulate(map(len, batches))]

    def fill(index: int) -> None:
        matrix[starts[index] : starts[index + 1]] = batches[index].to_tensor(null_to_nan=True)

    Team().map(fill, [index for index, batch in enumerate(batches) if len(batch)])
    return matrix
