"""The entry to every fit: check the input once, and prepare it for the kernels."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.arrays import Floats
from kmeans_core.errors import InputError
from kmeans_core.geometry import frame_rows, with_codes
from kmeans_core.kernels.distance import Rows
from kmeans_core.options import Options, require_integer
from kmeans_core.preparation import Preparation
from kmeans_core.threads import Team
from kmeans_core.validation import (
    LARGEST_VALUE,
    SMALLEST_SCALE,
    as_matrix,
    as_weights,
    magnitude,
    refuse_bad_cells,
)


@dataclass(frozen=True)
class Training:
    rows: Rows  # prepared
    init: Floats | None  # (k, d), prepared
    preparation: Preparation
    options: Options
    team: Team

    @classmethod
    def of(cls, data: ArrayLike, k: int, init: ArrayLike | None, options: Options) -> "Training":
        training = cls.check(data, k, init, options)
        return replace(training, rows=with_codes(training.rows, training.team))

    @classmethod
    def check(cls, data: ArrayLike, k: int, init: ArrayLike | None, options: Options) -> "Training":
        """Everything that can refuse the input. The rows have no codes yet."""
        team = Team(options.threads, options.on_progress)
        team.report(0.0, "preparing")
        values = as_matrix(data)
        require_integer("k", k, least=1)
        if k > len(values):
            raise InputError(f"{k} clusters need {k} rows, but there are {len(values)}", option="k")
        weights = as_weights(options.weights, len(values))
        learns = options.missing == "mean" or options.scale == "standard"
        if learns and not magnitude(values, team) <= LARGEST_VALUE:
            refuse_bad_cells(values, allow_gaps=options.missing == "mean")
        preparation = Preparation.learn(values, weights, options)
        prepared, largest = preparation.apply_and_measure(values, team)
        if 0 < largest < SMALLEST_SCALE:
            detail = f"every value is within ±{SMALLEST_SCALE}, too small to square: rescale them"
            raise InputError(detail)
        start = None
        if init is not None:
            start = _prepare_init(init, (k, values.shape[1]), preparation)
            largest = max(largest, float(np.abs(start).max()))
        return cls(frame_rows(prepared, weights, largest), start, preparation, options, team)


def _prepare_init(init: ArrayLike, shape: tuple[int, int], preparation: Preparation) -> Floats:
    start = as_matrix(init, "init").astype(np.float64)
    if start.shape != shape:
        detail = "expected {} centroids of {} columns, not {} of {}".format(*shape, *start.shape)
        raise InputError(detail, option="init")
    refuse_bad_cells(start, allow_gaps=False, option="init")
    try:
        return preparation.apply(start).astype(np.float64)
    except InputError as error:
        raise InputError(error.detail, option="init", row=error.row, column=error.column) from None
