"""`fit`: the best clustering that can be found for one k."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core import lloyd
from kmeans_core.arrays import Floats
from kmeans_core.options import Keywords, Options
from kmeans_core.result import Fit, describe
from kmeans_core.search import Search
from kmeans_core.training import Training

_TRANSFER_SIZE = 2000  # in larger clusters, one row moves the mean too little to matter
_EXACT_ROWS = 10_000  # so few that running until no label changes costs next to nothing


def check(
    X: ArrayLike, k: int, *, init: ArrayLike | None = None, **options: Unpack[Keywords]
) -> None:
    """Raise the `InputError` that `fit` would, without fitting."""
    Training.check(X, k, init, Options(**options))


def fit(X: ArrayLike, k: int, *, init: ArrayLike | None = None, **options: Unpack[Keywords]) -> Fit:
    """Cluster the rows of `X` (n, d) into `k` clusters. `Options` describes the keywords.

    With `init` (k, d), this is one plain Lloyd run from those centroids, with no search.
    """
    training = Training.of(X, k, init, Options(**options))
    if training.init is not None:
        return _fit_from_init(training, training.init)
    return refine(training, *_search(training, int(k)))


def _search(training: Training, k: int) -> tuple[Floats, int]:
    """The best centroids and the number of restarts. The samples are freed on return."""
    search = Search(training, k)
    best = search.find(k, report=lambda share: training.team.report(0.1 + share / 2, "searching"))
    return best.means, search.restarts


def refine(training: Training, centroids: Floats, restarts: int) -> Fit:
    """Finish a search: converge from `centroids` (k, d) on all rows."""
    training.team.report(0.6, "refining")
    rules, count = training.options.rules(), len(training.rows.values)
    rules = rules._replace(
        momentum=lloyd.MOMENTUM,
        transfers=count < _TRANSFER_SIZE * len(centroids) and not rules.spherical,
        tol=0.0 if count < _EXACT_ROWS else rules.tol,
        final=True,
    )
    return describe(training, lloyd.run(training.rows, centroids, rules, training.team), restarts)


def _fit_from_init(training: Training, init: Floats) -> Fit:
    # Plain Lloyd crosses long plateaus, so the centroids must also be still, relative to the data.
    rows, options = training.rows, training.options
    variance = rows.values[:: max(1, len(rows.values) // 512)].var(axis=0, dtype=np.float64).mean()
    rules = options.rules()._replace(max_shift=float(options.tol * variance), final=True)
    training.team.report(0.1, "refining")
    return describe(training, lloyd.run(rows, init, rules, training.team), restarts=1)
