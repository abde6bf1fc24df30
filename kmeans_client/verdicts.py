"""What the service answers about rows: one array entry for each row."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from kmeans_client.payloads import NPY

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from urllib3 import BaseHTTPResponse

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    labels: NDArray[np.int32]
    distances: NDArray[np.float64]
    skipped_lines: list[int] = field(default_factory=list)


@dataclass(frozen=True, eq=False, kw_only=True)
class Anomalies(Prediction):
    scores: NDArray[np.float64]
    is_anomaly: NDArray[np.bool_]
    threshold: float
    contributions: list[list[Contribution]] = field(default_factory=list)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingAnomalies(Anomalies):
    rows: NDArray[np.int64]
    ids: list[str | None] = field(default_factory=list)


Verdicts = TypeVar("Verdicts", bound=Prediction)


def decode(response: BaseHTTPResponse, kind: type[Verdicts]) -> Verdicts:
    import numpy as np

    document: dict[str, Any]
    if response.headers["Content-Type"] == NPY:
        records = np.load(io.BytesIO(response.data))
        document = {name: records[name] for name in records.dtype.names}
        if threshold := response.headers.get("Anomaly-Threshold"):
            document["threshold"] = float(threshold)
    else:
        document = msgspec.json.decode(response.data)
    fields = {name: document[name] for name in kind.__dataclass_fields__ if name in document}
    for name in fields.keys() & DTYPES:
        fields[name] = np.array(fields[name], DTYPES[name])
    if "contributions" in fields:
        fields["contributions"] = msgspec.convert(fields["contributions"], list[list[Contribution]])
    return kind(**fields)
