"""The axes of the cluster plot: how many, what they are called, and how far they reach."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kmeans_core.arrays import Floats
from kmeans_jobs.sample import PlotSample
from kmeans_jobs.schemas import Job
from service.views.text import label, percent

NAME_WIDTH = 38
SHORT_NAME_WIDTH = 24
LEADING_COLUMNS = 2
MIN_LEADING_SHARE = 0.08
MAX_STRETCH = 2
PINNED_MARGIN = 0.25


def limits(sample: PlotSample) -> Floats:
    """The lowest and highest coordinates to draw (2, p). Points beyond are pinned to them.

    There is a limit only where anomalies would otherwise squeeze the ordinary rows into a corner.
    """
    ordinary = sample.points[len(sample.anomaly_rows) :]
    span = np.ptp(ordinary, axis=0)
    is_squeezed = (span > 0) & (np.ptp(sample.points, axis=0) > MAX_STRETCH * span)
    margin = np.where(is_squeezed, PINNED_MARGIN * span, np.inf)
    return np.array([ordinary.min(axis=0) - margin, ordinary.max(axis=0) + margin])


def end_at_limits(axes: Any, points: Floats, bounds: Floats) -> None:
    """Inside the frame, a pinned point would seem to have the value that it was moved to."""
    for direction, values, (lowest, highest) in zip("xyz", points.T, bounds.T, strict=False):
        low, high = getattr(axes, f"get_{direction}lim")()
        low = lowest if values.min() < lowest else low
        high = highest if values.max() > highest else high
        axes.set(**{f"{direction}lim": (low, high)})


def add_axes(figure: Figure, job: Job, sample: PlotSample) -> Any:
    """Axes with one, two or three named directions. The 3-D kind has no type stubs."""
    names = _axis_names(job, sample)
    axes: Any
    if len(names) == 3:
        axes = figure.add_subplot(projection="3d", computed_zorder=False)
        axes.view_init(elev=22, azim=-58)
        axes.set_box_aspect((1.1, 1.1, 0.9), zoom=1.04)
        axes.tick_params(labelsize=8.5, pad=0)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            axis.set_pane_color("#f8fafc")
            axis.set_major_locator(MaxNLocator(4))
    else:
        axes = figure.add_subplot()
        axes.locator_params(nbins=6)
    axes.set(**{f"{direction}label": name for direction, name in zip("xyz", names, strict=False)})
    if len(names) == 1:
        axes.set(ylim=(-0.6, len(sample.centroids) - 0.4), yticks=[], ylabel="One lane per cluster")
        axes.spines.left.set_visible(False)
    return axes


def _axis_names(job: Job, sample: PlotSample) -> list[str]:
    columns = job.input.columns
    if len(sample.components):
        return [
            f"Principal component {axis + 1} ({percent(min(share, 1))} of variance)"
            + _meaning(sample.components[axis], columns)
            for axis, share in enumerate(sample.explained)
        ]
    width = NAME_WIDTH if len(columns) < 3 else SHORT_NAME_WIDTH
    suffix = " (normalised)" if job.options.get("metric") == "cosine" else ""
    return [label(name, width) + suffix for name in columns]


def _meaning(component: Floats, columns: list[str]) -> str:
    """A second line that names the columns which lead a component (d,), if any do."""
    leaders = [
        f"{'more' if component[column] > 0 else 'less'} {label(columns[column], SHORT_NAME_WIDTH)}"
        for column in np.argsort(-np.abs(component))[:LEADING_COLUMNS]
        if component[column] ** 2 >= MIN_LEADING_SHARE
    ]
    line = ", ".join(leaders)
    return line and f"\n{line if len(line) <= NAME_WIDTH else leaders[0]} →"
