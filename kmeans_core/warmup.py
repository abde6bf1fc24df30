"""Compiling the kernels, or loading them from their cache, before the first real call."""

from itertools import product

import numpy as np

from kmeans_core.fitting import fit
from kmeans_core.model import Model
from kmeans_core.preparation import Preparation
from kmeans_core.sweeping import sweep
from kmeans_core.tails import Tail
from kmeans_core.yardstick import Yardstick

_DTYPES = (np.float32, np.float64)


def warm_up() -> None:
    """Make every kernel ready. A small table and a large one take different paths."""
    rows = np.random.default_rng(0).normal(size=(100_000, 2))
    for dtype, count in product(_DTYPES, (100, len(rows))):
        table = rows[:count].astype(dtype)
        fit(table, 2, threads=1)
        sweep(table, 2, 4, threads=1).best.model.score(table[:1])


def warm_up_scoring() -> None:
    """Make ready just the kernels that a stored model needs."""
    point, weights = np.ones((1, 1)), np.ones(1)
    yardstick, tail = Yardstick(weights, *np.ones((2, 2, 1, 1))), Tail(weights, weights)
    model = Model(Preparation(), point, yardstick, tail, 0.01)
    for dtype in _DTYPES:
        model.score(point.astype(dtype))
