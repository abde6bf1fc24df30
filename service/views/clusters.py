"""The cluster plot: rows coloured by cluster, centroids as stars, anomalies ringed."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from kmeans_core.arrays import Floats
from kmeans_jobs.sample import PlotSample
from kmeans_jobs.schemas import Job
from service.views.canvas import ImageFormat, canvas, save
from service.views.colours import INK, MUTED, PALETTE, cluster_colours
from service.views.text import counted, label, percent

MAX_NUMBERED_CLUSTERS = 100
NAME_WIDTH = 32
DENSITY_BINS = 60
RING: dict[str, Any] = {"marker": "o", "markersize": 8, "mfc": "none", "mec": INK, "mew": 0.9}
BEYOND: dict[str, Any] = RING | {"marker": "D", "markersize": 7}
STAR: dict[str, Any] = {"marker": "*", "color": INK, "mec": "white", "mew": 0.7}


def draw_clusters(job: Job, sample: PlotSample, image_format: ImageFormat) -> bytes:
    k = len(sample.centroids)
    colours = cluster_colours(sample.centroids)
    points, is_beyond = _within_view(sample)
    centroids = sample.centroids
    if points.shape[1] == 1:
        points = np.column_stack([points, _swarm_heights(points[:, 0])])
        centroids = np.column_stack([centroids, np.zeros(k)])
    with canvas(f"{counted(k, 'cluster')} in {counted(job.input.rows, 'row')}") as figure:
        axes = _add_axes(figure, _axis_names(job, sample))
        _draw_rows(axes, points, to_rgba_array(colours)[sample.labels])
        anomalies = points[: len(is_beyond)]
        axes.plot(*anomalies[~is_beyond].T, linestyle="", **RING)
        axes.plot(*anomalies[is_beyond].T, linestyle="", clip_on=False, in_layout=False, **BEYOND)
        _draw_centroids(axes, centroids)
        _end_axes_at_pinned_points(axes, points, sample.points)
        _add_legend(figure, job, sample, colours, int(is_beyond.sum()))
        return save(figure, image_format)


def _within_view(sample: PlotSample) -> tuple[Floats, Any]:
    """Pin far anomalies to the edge, or one wild row would squeeze all the others into a dot.

    Returns the points (m, p), and for each anomaly whether it was moved.
    """
    anomalies = len(sample.anomaly_rows)
    bulk = np.vstack([sample.points[anomalies:], sample.centroids])
    reach = np.ptp(bulk, axis=0) / 2
    reach[reach == 0] = np.inf
    points = np.clip(sample.points, bulk.min(axis=0) - reach, bulk.max(axis=0) + reach)
    return points, (points != sample.points)[:anomalies].any(axis=1)


def _end_axes_at_pinned_points(axes: Any, drawn: Floats, true: Floats) -> None:
    """Inside the frame, a pinned point would seem to have the value that it was moved to."""
    for direction, shown, values in zip("xyz", drawn.T, true.T, strict=False):
        low, high = getattr(axes, f"get_{direction}lim")()
        low = shown.min() if shown.min() > values.min() else low
        high = shown.max() if shown.max() < values.max() else high
        axes.set(**{f"{direction}lim": (low, high)})


def _swarm_heights(values: Floats) -> Floats:
    """Random heights that spread one column's values into the shape of their distribution."""
    places = (values - values.min()) / (np.ptp(values) or 1.0)
    counts, edges = np.histogram(places, DENSITY_BINS, range=(0, 1))
    smooth = np.convolve(counts, [1, 2, 1], mode="same")
    density = np.interp(places, (edges[:-1] + edges[1:]) / 2, smooth / smooth.max())
    heights: Floats = density * np.random.default_rng(0).uniform(-1, 1, len(values))
    return heights


def _axis_names(job: Job, sample: PlotSample) -> list[str]:
    if len(sample.explained):
        return [
            f"Principal component {number} ({percent(min(share, 1))} of variance)"
            for number, share in enumerate(sample.explained, start=1)
        ]
    width = NAME_WIDTH if len(job.input.columns) < 3 else NAME_WIDTH * 2 // 3
    suffix = " (normalised)" if job.options.get("metric") == "cosine" else ""
    return [label(name, width) + suffix for name in job.input.columns]


def _add_axes(figure: Figure, names: list[str]) -> Any:
    """Axes with one, two or three named directions. The 3-D kind has no type stubs."""
    axes: Any
    if len(names) == 3:
        axes = figure.add_subplot(projection="3d", computed_zorder=False)
        axes.view_init(elev=22, azim=-58)
        axes.set_box_aspect((1.1, 1.1, 0.85), zoom=0.98)
        axes.tick_params(labelsize=8.5, pad=1)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            axis.set_pane_color("#f8fafc")
            axis.set_major_locator(MaxNLocator(4))
    else:
        axes = figure.add_subplot()
        axes.locator_params(nbins=6)
    axes.set(**{f"{direction}label": name for direction, name in zip("xyz", names, strict=False)})
    if len(names) == 1:
        axes.set(ylim=(-1.15, 1.15), yticks=[], ylabel="Spread out to show density")
        axes.spines.left.set_visible(False)
    return axes


def _draw_rows(axes: Any, points: Floats, colours: Floats) -> None:
    area = float(np.clip(14_000 / len(points), 7, 36))
    flat = {"depthshade": False} if points.shape[1] == 3 else {}
    # Reversed, so that the anomalies lie on top.
    axes.scatter(
        *points[::-1].T, c=colours[::-1], s=area, alpha=0.75, linewidths=0, rasterized=True, **flat
    )


def _draw_centroids(axes: Any, centroids: Floats) -> None:
    k = len(centroids)
    size = 17 if k <= len(PALETTE) else 11 if k <= MAX_NUMBERED_CLUSTERS else 6
    axes.plot(*centroids.T, linestyle="", markersize=size, zorder=4, **STAR)
    if not 1 < k <= MAX_NUMBERED_CLUSTERS:
        return
    beside = offset_copy(axes.transData, axes.figure, size / 3, size / 3, units="points")
    for cluster, centroid in enumerate(centroids):
        axes.text(
            *centroid,
            str(cluster),
            transform=beside,
            fontsize=11 if k <= len(PALETTE) else 8,
            fontweight="bold",
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
            in_layout=False,
            zorder=5,
        )


def _add_legend(
    figure: Figure, job: Job, sample: PlotSample, colours: list[str], beyond: int
) -> None:
    entries = [(STAR | {"markersize": 13}, "centroid")]
    if ringed := len(sample.anomaly_rows):
        worst = f"worst {ringed} of " if ringed < sample.anomaly_count else ""
        entries.append((RING, worst + counted(sample.anomaly_count, "anomaly", "anomalies")))
    if beyond:
        entries.append((BEYOND, f"{beyond} off the scale"))
    handles = [Line2D([], [], linestyle="", label=text, **style) for style, text in entries]
    figure.legend(
        handles=handles, loc="outside lower left", ncols=3, handletextpad=0.1, columnspacing=1.2
    )
    if len(sample.points) < job.input.rows:
        note = f"{len(sample.points):,} drawn"
        figure.text(0.98, 0.978, note, ha="right", va="top", fontsize=9.5, color=MUTED)
