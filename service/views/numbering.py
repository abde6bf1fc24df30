"""Writes each cluster's number beside its star, where it covers no other number."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from kmeans_core.arrays import Floats

POINTS_PER_INCH = 72
DIGIT_SIZE = (0.7, 0.9)  # width and height, in font sizes
DIAGONAL = 0.8
CORNERS = DIAGONAL * np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
SIDES = np.vstack([CORNERS, [(1, 0), (-1, 0), (0, 1), (0, -1)]])  # in order of preference


def number_stars(figure: Figure, pixels: Floats, star_size: float) -> None:
    """Number the stars at `pixels` (k, 2) of a figure that is laid out. Sizes are in points."""
    stars = pixels * POINTS_PER_INCH / figure.dpi
    font_size = 3 + star_size / 2
    width = figure.get_figwidth() * POINTS_PER_INCH
    for cluster, (x, y) in free_places(stars, star_size / 2, font_size, width):
        figure.text(
            x / POINTS_PER_INCH,
            y / POINTS_PER_INCH,
            str(cluster),
            transform=figure.dpi_scale_trans,
            horizontalalignment="center",
            verticalalignment="center_baseline",
            fontsize=font_size,
            fontweight="bold",
            path_effects=[withStroke(linewidth=font_size / 4, foreground="white")],
        )


def free_places(
    stars: Floats, radius: float, font_size: float, width: float
) -> Iterator[tuple[int, Floats]]:
    """Clusters and the centres of their numbers. In a crowd, the later (smaller) ones get none."""
    size = font_size * np.array(DIGIT_SIZE) * (len(str(len(stars) - 1)), 1)
    reach = radius + size / 2
    taken = np.empty((0, 2))
    for cluster, star in enumerate(stars):
        places = star + SIDES * reach
        places = places[(_overlaps(places, taken, size) == 0) & (places[:, 0] < width - size[0])]
        if len(places):
            place = places[_overlaps(places, stars, DIAGONAL * reach - 1).argmin()]
            taken = np.vstack([taken, place])
            yield cluster, place


def _overlaps(places: Floats, others: Floats, clearance: Floats) -> NDArray[np.intp]:
    """How many of `others` (n, 2) lie within `clearance` (2,) of each of `places` (m, 2)."""
    counts: NDArray[np.intp] = (
        (np.abs(places[:, None] - others) < clearance).all(axis=2).sum(axis=1)
    )
    return counts
