"""Limits on what a body may decode to. Readers check them before they allocate."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from service.problems import Problem


@dataclass(frozen=True)
class Limits:
    max_cells: int
    max_columns: int
    max_body_bytes: int

    @property
    def max_objects(self) -> int:
        """The most values that may become Python objects, which are several times a cell's size."""
        return max(self.max_cells // 4, 1_000_000)

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > self.max_columns:
            raise _too_large(f"has {columns:,} columns", self.max_columns, "KMEANS_MAX_COLUMNS")
        if rows * columns > self.max_cells:
            shape = f"has {rows * columns:,} cells ({rows:,} rows of {columns:,})"
            raise _too_large(shape, self.max_cells, "KMEANS_MAX_CELLS")

    def check_values(self, count: int) -> None:
        """Refuse data whose parser would outgrow the limit before the shape is known."""
        if count > max(self.max_cells, 1_000_000) * 1.25:  # room for `weights` and `init`
            raise _too_large(f"has about {count:,} values", self.max_cells, "KMEANS_MAX_CELLS")

    def check_objects(self, count: int) -> None:
        if count > self.max_objects:
            raise _too_large(
                f"has about {count:,} values in a form that is read one value at a time",
                self.max_objects,
                "a quarter of KMEANS_MAX_CELLS; CSV, Parquet and npy may use all of it",
            )

    def check_decoded(self, sizes: Iterable[int]) -> None:
        """Refuse as soon as the parts of a compressed file add up to more than a body may be."""
        for size in accumulate(sizes):
            if size > self.max_body_bytes:
                unpacked = f"unpacks to {size:,} bytes or more"
                raise _too_large(unpacked, self.max_body_bytes, "KMEANS_MAX_BODY_BYTES")


def _too_large(fact: str, limit: int, setting: str) -> Problem:
    return Problem(413, f"The data {fact}; the limit is {limit:,} ({setting}).")
