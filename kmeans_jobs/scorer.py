"""Everything that scoring new rows needs from a job."""

from dataclasses import dataclass
from typing import Self

from kmeans_core import Model
from kmeans_jobs.layout import Layout


@dataclass(frozen=True)
class Scorer:
    model: Model
    layout: Layout

    def to_bytes(self) -> bytes:
        """One line of JSON, then the model. Each carries its own format version."""
        return self.layout.model_dump_json().encode() + b"\n" + self.model.to_bytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        layout, _, model = stored.partition(b"\n")
        return cls(Model.from_bytes(model), Layout.model_validate_json(layout))
