"""Parquet and Arrow."""

import pyarrow as pa
import pyarrow.parquet as pq

from service.readers.body import Body
from service.readers.limits import Limits
from service.readers.table import Table, name_columns


def read_parquet(body: Body, limits: Limits) -> Table:
    table = pq.ParquetFile(pa.BufferReader(body)).read()
    return Table(name_columns(table.column_names, table.columns))


def read_arrow(body: Body, limits: Limits) -> Table:
    table = pa.ipc.open_stream(pa.py_buffer(body)).read_all()
    return Table(name_columns(table.column_names, table.columns))
