"""A fitted model: labels and anomaly verdicts for new rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kmeans_core import archive
from kmeans_core.arrays import Floats, Integers, Matrix
from kmeans_core.errors import InputError
from kmeans_core.geometry import central_point, frame_rows, nearest
from kmeans_core.options import require_integer, require_number
from kmeans_core.preparation import Preparation
from kmeans_core.tails import Tail
from kmeans_core.threads import Team
from kmeans_core.validation import as_matrix, row_blocks
from kmeans_core.yardstick import Yardstick

_NO_WEIGHTS = np.empty(0)


@dataclass(frozen=True, eq=False)
class Prediction:
    labels: Integers  # (n,)
    distances: Floats  # (n,), to the row's centroid, in prepared units


@dataclass(frozen=True, eq=False)
class Scores(Prediction):
    scores: Floats  # (n,)
    is_anomaly: NDArray[np.bool_]  # (n,)
    threshold: float  # of the scores, or of the distances if `max_distance` was given


@dataclass(frozen=True, eq=False)
class Contributions:
    columns: NDArray[np.intp]  # (n, top), largest share first
    shares: Floats  # (n, top); a row's shares over all columns add up to 1, or are all 0


@dataclass(frozen=True, eq=False)
class Model:
    """What it says of a row never depends on the other rows in the call."""

    preparation: Preparation
    prepared_centroids: Floats  # (k, d)
    yardstick: Yardstick
    tail: Tail
    contamination: float

    @cached_property
    def centroids(self) -> Floats:
        """(k, d), in the input's units."""
        return self.preparation.restore(self.prepared_centroids)

    @cached_property
    def threshold(self) -> float:
        """The score that `contamination` of the training rows exceed."""
        return self.tail.threshold(self.contamination)

    def predict(self, rows: ArrayLike) -> Prediction:
        """The nearest centroid of each of `rows` (n, d)."""
        _, labels, distances = self._locate(rows, Team())
        return Prediction(labels, distances)

    def score(
        self, rows: ArrayLike, contamination: float | None = None, max_distance: float | None = None
    ) -> Scores:
        """Flag the `rows` (n, d) that score above all but `contamination` of the training rows.

        With `max_distance`, flag those further than that from their centroid instead.
        """
        threshold, team = self._choose_threshold(contamination, max_distance), Team()
        prepared, labels, distances = self._locate(rows, team)
        scores = self.yardstick.score(prepared, labels, team)
        judged = scores if max_distance is None else distances
        return Scores(labels, distances, scores, judged > threshold, threshold)

    def contributions(self, rows: ArrayLike, top: int) -> Contributions:
        """The `top` columns that add most to the score of each of `rows` (n, d)."""
        require_integer("top", top, least=1)
        team = Team()
        prepared, labels, _ = self._locate(rows, team)
        scores = self.yardstick.score(prepared, labels, team)
        shape = (len(prepared), min(top, prepared.shape[1]))
        columns, shares = np.empty(shape, np.intp), np.empty(shape)
        for block in row_blocks(prepared):
            terms = self.yardstick.terms(prepared[block], labels[block], scores[block])
            totals = terms.sum(axis=1, keepdims=True)
            np.divide(terms, totals, out=terms, where=totals > 0)
            columns[block] = np.argsort(-terms, axis=1, kind="stable")[:, :top]
            shares[block] = np.take_along_axis(terms, columns[block], axis=1)
        return Contributions(columns, shares)

    def to_bytes(self) -> bytes:
        return archive.pack(self)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Model":
        return archive.unpack(cls, stored)

    def _choose_threshold(self, contamination: float | None, max_distance: float | None) -> float:
        if max_distance is not None:
            if contamination is not None:
                detail = "give contamination or max_distance, not both"
                raise InputError(detail, option="max_distance")
            require_number("max_distance", max_distance, below=math.inf)
            return float(max_distance)
        if contamination is not None:
            require_number("contamination", contamination, below=1)
            return self.tail.threshold(contamination)
        return self.threshold

    def _locate(self, rows: ArrayLike, team: Team) -> tuple[Matrix, Integers, Floats]:
        """The prepared rows, their labels and their distances."""
        values, columns = as_matrix(rows), self.prepared_centroids.shape[1]
        if values.shape[1] != columns:
            raise InputError(f"the model needs rows of {columns} columns, not {values.shape[1]}")
        prepared, largest = self.preparation.apply_and_measure(values, team)
        framed = frame_rows(prepared, _NO_WEIGHTS, max(largest, self._largest), self._origin)
        labels, squares = nearest(framed, self.prepared_centroids, team)
        return prepared, labels, np.sqrt(squares, out=squares)

    @cached_property
    def _largest(self) -> float:
        return float(np.abs(self.prepared_centroids).max())

    @cached_property
    def _origin(self) -> Floats:
        return central_point(self.prepared_centroids)
