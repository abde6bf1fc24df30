"""The elbow plot: SSE against k, with the recommended k and the measures that bear on it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from kmeans_jobs.schemas import SweepResult
from service.views.canvas import ImageFormat, canvas, lay_out, save
from service.views.colours import MUTED, PALETTE

CURVE = PALETTE[0]
MARK = "#b8480b"
LOG_SCALE_FALL = 30  # once the curve has fallen this far, a linear axis flattens the elbow
REASON_WIDTH = 72


@dataclass(frozen=True)
class Elbow:
    """The picture, and the strip of it that belongs to each k, as shares of its size."""

    image: bytes
    edges: list[float]  # from the left; one more than the sweep has values of k
    top: float
    bottom: float


def draw_elbow(sweep: SweepResult, image_format: ImageFormat, *, with_reason: bool = True) -> Elbow:
    with canvas(f"Recommended k = {sweep.recommended_k}") as figure:
        grid = figure.add_gridspec(2, 3, height_ratios=(2.9, 1))
        axes = figure.add_subplot(grid[0, :])
        _draw_curve(axes, sweep)
        figure.legend(loc="upper right", ncols=2, reverse=True, handletextpad=0, columnspacing=0.6)
        if with_reason:
            reason = textwrap.fill(sweep.reason, REASON_WIDTH)
            figure.supxlabel(reason, x=0.02, ha="left", fontsize=9.5, color=MUTED)
        measures = (
            ("Silhouette\nhigher is better", sweep.silhouette),
            ("Calinski-Harabasz\nhigher is better", sweep.calinski_harabasz),
            ("Davies-Bouldin\nlower is better", sweep.davies_bouldin),
        )
        for column, (title, values) in enumerate(measures):
            _draw_measure(figure.add_subplot(grid[1, column]), title, values, sweep)
        lay_out(figure)
        box = axes.get_position()
        return Elbow(save(figure, image_format), _edges(axes, sweep.k), 1 - box.y1, 1 - box.y0)


def _draw_curve(axes: Axes, sweep: SweepResult) -> None:
    sse = dict(zip(sweep.k, sweep.sse, strict=True))
    best = sweep.recommended_k
    axes.plot(sweep.k, sweep.sse, "o-", color=CURVE, markersize=5 if len(sse) <= 30 else 2.5)
    if sweep.runners_up:
        heights = [sse[k] for k in sweep.runners_up]
        axes.plot(sweep.runners_up, heights, "D", color=MARK, mfc="white", label="runner-up")
    axes.plot(best, sse[best], "o", color=MARK, markersize=10, mec="white", label="recommended")
    _mark_k(axes, sweep, ticks=12)
    axes.set_xlabel("k, the number of clusters")
    if min(sweep.sse) > 0 and sweep.sse[0] > LOG_SCALE_FALL * sse[best]:
        axes.set(yscale="log", ylabel="SSE (log scale)")
        axes.minorticks_off()
        if sweep.sse[0] < 1000 * sweep.sse[-1]:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    else:
        top = sweep.sse[0] or 1.0
        axes.set(ylim=(-0.04 * top, 1.08 * top), ylabel="SSE")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_tick)


def _draw_measure(
    axes: Axes, title: str, values: Sequence[float | None], sweep: SweepResult
) -> None:
    curve = np.array(values, dtype=float)  # None becomes NaN, a gap in the line
    axes.set_title(title, fontsize=9.5, color=MUTED, loc="left", y=1.0)
    if np.isnan(curve).all():
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "undefined", ha="center", va="center", color=MUTED)
        return
    axes.plot(sweep.k, curve, ".-", color=CURVE, linewidth=1.2, markersize=2.5)
    at_best = curve[sweep.k.index(sweep.recommended_k)]
    axes.plot(sweep.recommended_k, at_best, "o", color=MARK, markersize=6, mec="white")
    _mark_k(axes, sweep, ticks=3)
    axes.margins(y=0.15)
    axes.tick_params(labelsize=8.5)
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_tick)


def _mark_k(axes: Axes, sweep: SweepResult, ticks: int) -> None:
    margin = max(0.5, (sweep.k[-1] - sweep.k[0]) / 50)
    axes.set_xlim(sweep.k[0] - margin, sweep.k[-1] + margin)
    locator = MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    axes.xaxis.set_major_locator(locator)
    axes.axvline(sweep.recommended_k, color=MARK, linewidth=1, linestyle=(0, (4, 3)), zorder=1)
    axes.grid(visible=False, axis="x")


def _tick(value: float, _position: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if 1 <= abs(value) / size < 1000:
            return f"{value / size:g}{suffix}"
    return f"{value:zg}"


def _edges(axes: Axes, ks: Sequence[int]) -> list[float]:
    """The axes' sides, and the points halfway between neighbouring values of k."""
    to_figure = axes.transData - axes.figure.transFigure
    places = to_figure.transform([(k, 1) for k in ks])[:, 0]
    box = axes.get_position()
    return [box.x0, *(places[:-1] + places[1:]) / 2, box.x1]
