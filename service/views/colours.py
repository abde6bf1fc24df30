"""One colour per cluster, the same in every picture and table of a job."""

import numpy as np

from kmeans_core.arrays import Floats

# Okabe and Ito's colour-blind safe palette, with an indigo for its black, which marks centroids.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#e6d520")
INK = "#1b2430"
MUTED = "#586474"
RULE = "#e3e7ed"


def cluster_colours(centroids: Floats) -> list[str]:
    """Colour centroids (k, p) in plot coordinates.

    More hues could not be told apart. So a cluster beyond the palette takes the colour whose
    nearest user is farthest away, and its number identifies it.
    """
    places = (centroids - centroids.min(axis=0)) / np.maximum(np.ptp(centroids, axis=0), 1e-300)
    nearest_user = np.full((len(PALETTE), len(places)), np.inf)
    colours = []
    for cluster, place in enumerate(places):
        choice = int(nearest_user[:, cluster].argmax())
        distances = np.square(places - place).sum(axis=1)
        np.minimum(nearest_user[choice], distances, out=nearest_user[choice])
        colours.append(PALETTE[choice])
    return colours
