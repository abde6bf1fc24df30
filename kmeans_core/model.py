"""A fitted model: labels and anomaly scores for new rows."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmeans_core.arrays import Floats, Integers
from kmeans_core.errors import InputError
from kmeans_core.geometry import central_point, frame_rows, nearest
from kmeans_core.preparation import Preparation
from kmeans_core.threads import Team
from kmeans_core.training import Training
from kmeans_core.validation import as_matrix

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Prediction:
    labels: Integers  # (n,)
    distances: Floats  # (n,), in prepared units


@dataclass(frozen=True)
class Scores(Prediction):
    scores: Floats  # (n,)
    is_anomaly: NDArray[np.bool_]  # (n,)
    threshold: float


@dataclass(frozen=True)
class Contributions:
    columns: NDArray[np.intp]  # (n, top)
    shares: Floats  # (n, top)


@dataclass(frozen=True, eq=False)
class Model:
    preparation: Preparation
    prepared_centroids: Floats  # (k, d)
    quantiles: Floats
    contamination: float

    @classmethod
    def calibrate(
        cls, training: Training, centroids: Floats, masses: Floats, sse: float
    ) -> "Model":
        _, squares = nearest(training.rows, centroids, training.team)
        quantiles = np.quantile(np.sqrt(squares), np.linspace(0, 1, 1001))
        return cls(training.preparation, centroids, quantiles, training.options.contamination)

    @property
    def centroids(self) -> Floats:
        return self.preparation.restore(self.prepared_centroids)

    def predict(self, rows: ArrayLike) -> Prediction:
        values, centroids, team = as_matrix(rows), self.prepared_centroids, Team()
        if values.shape[1] != centroids.shape[1]:
            raise InputError(f"the model has {centroids.shape[1]} columns, not {values.shape[1]}")
        prepared, largest = self.preparation.apply_and_measure(values, team)
        largest = max(largest, float(np.abs(centroids).max()))
        framed = frame_rows(prepared, np.empty(0), largest, central_point(centroids))
        labels, squares = nearest(framed, centroids, team)
        return Prediction(labels, np.sqrt(squares))

    def score(
        self, rows: ArrayLike, contamination: float | None = None, max_distance: float | None = None
    ) -> Scores:
        found = self.predict(rows)
        share = self.contamination if contamination is None else contamination
        threshold = float(self.quantiles[round((1 - share) * 1000)])
        threshold = threshold if max_distance is None else max_distance
        flagged = found.distances > threshold
        return Scores(found.labels, found.distances, found.distances, flagged, threshold)

    def contributions(self, rows: ArrayLike, top: int) -> Contributions:
        gaps = self.preparation.apply(rows) - self.prepared_centroids[self.predict(rows).labels]
        squares = np.square(gaps)
        columns = np.argsort(-squares, axis=1)[:, :top]
        shares = squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)
        return Contributions(columns, np.take_along_axis(shares, columns, axis=1))

    def to_bytes(self) -> bytes:
        fields = {**vars(self), **vars(self.preparation), "version": FORMAT_VERSION}
        del fields["preparation"]
        buffer = io.BytesIO()
        np.savez(buffer, **{name: value for name, value in fields.items() if value is not None})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Model":
        with np.load(io.BytesIO(stored)) as saved:
            steps = (saved.get(name) for name in ("fill", "centre", "spread"))
            preparation = Preparation(*steps, bool(saved["normalise"]))  # type: ignore[call-arg]
            contamination = float(saved["contamination"])
            return cls(preparation, saved["prepared_centroids"], saved["quantiles"], contamination)
