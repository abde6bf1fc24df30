"""Compiling the kernels, or loading them from their cache, before the first real call."""

import numpy as np

from kmeans_core.model import Model
from kmeans_core.preparation import Preparation
from kmeans_core.sweeping import sweep
from kmeans_core.tails import Tail
from kmeans_core.yardstick import Yardstick

_DTYPES = (np.float32, np.float64)


def warm_up() -> None:
    """Make every kernel ready. The rows are many enough to be sampled, and cut into blocks."""
    rows = np.random.default_rng(0).normal(size=(100_000, 2))
    for dtype in _DTYPES:
        sweep(rows.astype(dtype), 2, 4, threads=1).best.model.score(rows[:1].astype(dtype))


def warm_up_scoring() -> None:
    """Make ready just the kernels that a stored model needs."""
    point, weights = np.ones((1, 1)), np.ones(1)
    yardstick, tail = Yardstick(weights, *np.ones((2, 2, 1, 1))), Tail(weights, weights)
    model = Model(Preparation(), point, yardstick, tail, 0.01)
    for dtype in _DTYPES:
        model.score(point.astype(dtype))
