"""From a finished fit to its model: one more pass over the training rows."""

import math

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.errors import InputError
from kmeans_core.geometry import nearest
from kmeans_core.model import Model, Scores
from kmeans_core.tails import Tail
from kmeans_core.training import Training
from kmeans_core.validation import LARGEST_VALUE, magnitude
from kmeans_core.yardstick import Yardstick

_SAME_SSE = 1e-7  # the fit's running sums keep at least ten digits
_CHANGED = "the training rows changed after the fit: use `model` before changing them"


def calibrate(
    training: Training, centroids: Floats, masses: Floats, sse: float
) -> tuple[Model, Scores]:
    """The model for these prepared `centroids` (k, d), and its scores of the training rows."""
    rows, team, contamination = training.rows, training.team, training.options.contamination
    # The rows may be the caller's own array, not a copy, and any time may have passed.
    if not magnitude(rows.values, team) <= LARGEST_VALUE:
        raise InputError(_CHANGED)
    labels, squares = nearest(rows, centroids, team)
    found = (squares * rows.weights if rows.weights.size else squares).sum()
    if not math.isclose(found, sse, rel_tol=_SAME_SSE):
        raise InputError(_CHANGED)

    yardstick, scores = Yardstick.learn(training, centroids, masses, labels)
    distances = np.sqrt(squares, out=squares)
    tail = Tail.of(scores, rows.weights, contamination)
    model = Model(training.preparation, centroids, yardstick, tail, float(contamination))
    return model, Scores(labels, distances, scores, scores > model.threshold, model.threshold)
