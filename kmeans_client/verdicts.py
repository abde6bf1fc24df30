"""What the service answers about rows: one array entry for each row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DTYPES = {
    "rows": "int64",
    "labels": "int32",
    "distances": "float64",
    "scores": "float64",
    "is_anomaly": "bool",
}


class Contribution(msgspec.Struct):
    column: str
    share: float


@dataclass(frozen=True, eq=False)
class Prediction:
    labels: NDArray[np.int32]
    distances: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Anomalies(Prediction):
    scores: NDArray[np.float64]
    is_anomaly: NDArray[np.bool_]
    threshold: float
    contributions: list[list[Contribution]] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingAnomalies(Anomalies):
    rows: NDArray[np.int64]


Verdicts = TypeVar("Verdicts", bound=Prediction)


def decode(body: bytes, kind: type[Verdicts]) -> Verdicts:
    import numpy as np

    document: dict[str, Any] = msgspec.json.decode(body)
    fields = {name: document[name] for name in kind.__dataclass_fields__ if name in document}
    for name in fields.keys() & DTYPES:
        fields[name] = np.array(fields[name], DTYPES[name])
    if fields.get("contributions"):
        fields["contributions"] = msgspec.convert(fields["contributions"], list[list[Contribution]])
    return kind(**fields)
