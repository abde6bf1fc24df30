"""The cluster plot: rows coloured by cluster, centroids as stars, anomalies ringed."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from kmeans_core.arrays import Floats
from kmeans_jobs.sample import Indices, PlotSample
from kmeans_jobs.schemas import Job
from service.views import frame
from service.views.canvas import ImageFormat, canvas, lay_out, save
from service.views.colours import INK, MUTED, cluster_colours
from service.views.numbering import number_stars
from service.views.text import counted

Style = dict[str, Any]

MAX_NUMBERED_CLUSTERS = 100
LANE_WIDTH = 0.9
DENSITY_BINS = 16
FULL_LANE_NEIGHBOURS = 10  # a few rows stay near the middle of their lane
MARKS: Style = {"linestyle": "", "clip_on": False, "in_layout": False}
RING: Style = MARKS | {"marker": "o", "markersize": 7, "mfc": "none", "mec": INK, "mew": 0.7}
PINNED: Style = RING | {"marker": "D"}
STAR: Style = MARKS | {"marker": "*", "color": INK, "mec": "white", "mew": 0.7, "zorder": 4}


def draw_clusters(job: Job, sample: PlotSample, image_format: ImageFormat) -> bytes:
    k = len(sample.centroids)
    bounds = frame.limits(sample)
    points, centroids = sample.points.clip(*bounds), sample.centroids.clip(*bounds)
    is_pinned = (points != sample.points)[: len(sample.anomaly_rows)].any(axis=1)
    is_pinned_star = (centroids != sample.centroids).any(axis=1)
    if points.shape[1] == 1:
        points, centroids = _in_lanes(points[:, 0], sample.labels, centroids[:, 0])
    anomalies = points[: len(is_pinned)]
    star_size = min(16, 30 / k**0.3)
    with canvas(f"{counted(k, 'cluster')} in {counted(job.input.rows, 'row')}") as figure:
        axes = frame.add_axes(figure, job, sample)
        _draw_rows(axes, points, to_rgba_array(cluster_colours(sample.centroids))[sample.labels])
        axes.plot(*anomalies[~is_pinned].T, **RING)
        axes.plot(*anomalies[is_pinned].T, **PINNED)
        axes.plot(*centroids[is_pinned_star].T, **PINNED | {"markersize": star_size})
        axes.plot(*centroids.T, markersize=star_size, **STAR)
        frame.end_at_limits(axes, sample.points, bounds)
        _add_legend(figure, job, sample, int(is_pinned.sum()))
        lay_out(figure)
        if 1 < k <= MAX_NUMBERED_CLUSTERS:
            number_stars(figure, _pixels(axes, centroids), star_size)
        return save(figure, image_format)


def _in_lanes(values: Floats, labels: Indices, centroids: Floats) -> tuple[Floats, Floats]:
    """Give one column (m,) heights: each cluster gets a lane, and its rows spread out across it."""
    lanes = centroids.argsort().argsort()
    offsets = np.random.default_rng(0).uniform(-LANE_WIDTH / 2, LANE_WIDTH / 2, len(values))
    for cluster in range(len(centroids)):
        offsets[labels == cluster] *= _density(values[labels == cluster])
    return np.column_stack([values, lanes[labels] + offsets]), np.column_stack([centroids, lanes])


def _density(values: Floats) -> Floats:
    """How crowded it is round each of `values` (n,), from 0 to 1."""
    places = (values - values.min()) / (np.ptp(values) or 1.0)
    counts, edges = np.histogram(places, DENSITY_BINS, range=(0, 1))
    neighbours = np.convolve(counts, [1, 2, 1], mode="same") - 2.0  # less the value itself
    crowding: Floats = np.interp(places, (edges[:-1] + edges[1:]) / 2, neighbours)
    return crowding / max(float(neighbours.max()), FULL_LANE_NEIGHBOURS)


def _draw_rows(axes: Any, points: Floats, colours: Floats) -> None:
    area = float(np.clip(12_000 / len(points), 6, 30))
    flat = {"depthshade": False} if points.shape[1] == 3 else {}
    # Reversed, so that the anomalies lie on top.
    axes.scatter(
        *points[::-1].T, c=colours[::-1], s=area, alpha=0.75, linewidths=0, rasterized=True, **flat
    )


def _pixels(axes: Any, points: Floats) -> Floats:
    if points.shape[1] == 3:
        homogeneous = np.column_stack([points, np.ones(len(points))]) @ axes.get_proj().T
        points = homogeneous[:, :2] / homogeneous[:, 3:]
    pixels: Floats = axes.transData.transform(points)
    return pixels


def _add_legend(figure: Figure, job: Job, sample: PlotSample, pinned: int) -> None:
    entries: list[tuple[Style, str]] = [(STAR | {"markersize": 13}, "centroid")]
    if ringed := len(sample.anomaly_rows):
        worst = f"worst {ringed} of " if ringed < sample.anomaly_count else ""
        entries.append((RING, worst + counted(sample.anomaly_count, "anomaly", "anomalies")))
    if pinned:
        entries.append((PINNED, f"{pinned} off the scale"))
    handles = [Line2D([], [], label=text, **style) for style, text in entries]
    figure.legend(
        handles=handles, loc="outside lower left", ncols=3, handletextpad=0, columnspacing=0.6
    )
    if len(sample.points) < job.input.rows:
        note = f"{len(sample.points):,} drawn"
        figure.text(0.98, 0.978, note, ha="right", va="top", fontsize=9.5, color=MUTED)
