"""Generated inputs whose number of groups is known."""

import numpy as np

from kmeans_core.arrays import Floats

# The least distance between two centres, in standard deviations, and the range of group sizes.
MIXTURES = {
    "separate": (10, 40, 300),
    "close": (6, 40, 300),
    "very uneven": (10, 20, 1000),
    "tiny": (10, 8, 25),
    "stretched": (12, 40, 300),
    "heavy-tailed": (14, 40, 300),
}
CLOUDS = ("uniform", "stretched uniform", "Gaussian", "stretched Gaussian", "rounded Gaussian")
_COLUMNS = (2, 2, 3, 5, 10, 20, 50, 100)


def mixture(kind: str, seed: int) -> tuple[Floats, int]:
    """Rows in 2 to 50 groups and 2 to 100 columns, and the number of groups."""
    random = np.random.default_rng([seed, list(MIXTURES).index(kind)])
    gap, smallest, largest = MIXTURES[kind]
    k, columns = round(2 * 25 ** random.random()), int(random.choice(_COLUMNS))
    groups = []
    for centre in _scatter(k, columns, gap, random):
        size = round(smallest * (largest / smallest) ** random.random())
        noise = random.normal(size=(size, columns))
        if kind == "stretched":
            noise = (noise * random.uniform(0.3, 1.7, columns)) @ _rotation(columns, random)
        if kind == "heavy-tailed":  # Student's t with four degrees of freedom
            noise /= np.sqrt(random.chisquare(4, (size, 1)) / 4)
        groups.append(centre + noise)
    return random.permutation(np.vstack(groups)), k


def cloud(kind: str, seed: int) -> Floats:
    """30 to 20,000 rows in 1 to 100 columns, with no groups."""
    random = np.random.default_rng([seed, len(MIXTURES) + CLOUDS.index(kind)])
    count, columns = round(30 * 667 ** random.random()), int(random.choice([1, *_COLUMNS]))
    rows = (random.uniform if "uniform" in kind else random.normal)(size=(count, columns))
    if "stretched" in kind:
        rows = (rows * random.lognormal(size=columns)) @ _rotation(columns, random)
    return np.round(4 * rows) if "rounded" in kind else rows


def _scatter(k: int, columns: int, gap: float, random: np.random.Generator) -> list[Floats]:
    """Random centres at least `gap` apart, in a box that grows until they fit."""
    centres: list[Floats] = []
    side = gap * k ** (1 / columns) / 2
    while len(centres) < k:
        centre = random.uniform(0, side, columns)
        if all(np.linalg.norm(centre - other) >= gap for other in centres):
            centres.append(centre)
        else:
            side *= 1.005
    return centres


def _rotation(columns: int, random: np.random.Generator) -> Floats:
    return np.linalg.qr(random.normal(size=(columns, columns)))[0]
