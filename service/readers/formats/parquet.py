"""Parquet. What it would decode to is held against the limits first."""

import pyarrow as pa
import pyarrow.parquet as pq

from service.readers.formats.columnar import is_usable, refusing_damage, to_table
from service.readers.formats.parquet_pages import page_sizes
from service.readers.formats.text import Body
from service.readers.limits import Limits
from service.readers.table import Table

Chunks = list[pq.ColumnChunkMetaData]


def read_parquet(body: Body, limits: Limits) -> Table:
    with refusing_damage("a Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(body), pre_buffer=True)
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        names = [field.name for field in file.schema_arrow if is_usable(field.type)]
        if len(set(names)) < len(names):
            raise ValueError("two columns have the same name")
        chunks = _chunks_of(file, set(names))
        limits.check_values(sum(max(chunk.num_values, 0) for chunk in chunks))
        limits.check_decoded(page_sizes(body, chunks))
        table = _read_columns(body, names, chunks, limits)
        return to_table(file.schema_arrow, table.columns, table.num_rows, limits)


def _chunks_of(file: pq.ParquetFile, names: set[str]) -> Chunks:
    groups = range(file.num_row_groups)
    # A damaged entry makes `column` abort the process. Planning a read of no rows raises instead.
    next(file.reader.iter_batches(0, groups), None)
    indices = [index for index, leaf in enumerate(file.schema) if leaf.path in names]
    return [file.metadata.row_group(group).column(index) for group in groups for index in indices]


def _read_columns(body: Body, names: list[str], chunks: Chunks, limits: Limits) -> pa.Table:
    """Text can grow far beyond its pages, by a dictionary or by shared prefixes.

    A dictionary is kept, to be measured later. Prefixed text is measured batch by batch.
    """
    text = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    prefixed = {chunk.path_in_schema for chunk in text if "DELTA_BYTE_ARRAY" in chunk.encodings}
    as_dictionary = {chunk.path_in_schema for chunk in text} - prefixed
    file = pq.ParquetFile(pa.BufferReader(body), read_dictionary=as_dictionary, pre_buffer=False)
    if not prefixed:
        return file.read(names)
    longest_row = len(prefixed) * max(page_sizes(body, text), default=1)
    batches, size = [], 0
    for batch in file.iter_batches(max(limits.max_body_bytes // longest_row, 1), columns=names):
        size += batch.select(list(prefixed)).nbytes
        limits.check_decoded([size])
        batches.append(batch)
    return pa.Table.from_batches(batches) if batches else pa.table({})
