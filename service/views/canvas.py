"""The figure that every plot is drawn on, and the style that they share."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from service.views.colours import INK, MUTED, RULE

ImageFormat = Literal["svg", "png"]

SIZE_INCHES = (5.6, 5.0)
DPI = 200
STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b9c1cc",
    "axes.formatter.limits": (-4, 7),
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.labelsize": 10,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.titlesize": 13,
    "figure.titleweight": "bold",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 10.5,
    "grid.color": RULE,
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the viewer's fonts then draw scripts that matplotlib's own font lacks
    "svg.hashsalt": "kmeans",  # the same job gives the same bytes
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "xtick.labelsize": 9.5,
    "xtick.major.size": 0,
    "xtick.minor.size": 0,
    "ytick.color": MUTED,
    "ytick.labelsize": 9.5,
    "ytick.major.size": 0,
    "ytick.minor.size": 0,
}
_LAYOUT = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08, rect=(0, 0, 0.98, 1))

matplotlib.rcParams.update(STYLE)
# This warning would copy characters of users' column names to the log.
warnings.filterwarnings("ignore", "Glyph .* missing from")
_lock = threading.Lock()


@contextmanager
def canvas(title: str) -> Iterator[Figure]:
    """A figure to draw on, lay out and save. matplotlib is not thread-safe: figures take turns."""
    with _lock:
        figure = FigureCanvasAgg(Figure(figsize=SIZE_INCHES, dpi=DPI, layout=_LAYOUT)).figure
        figure.suptitle(title, x=0.02, horizontalalignment="left")
        yield figure


def lay_out(figure: Figure) -> None:
    """Fix where the axes lie, so that their transforms hold for the saved picture."""
    _LAYOUT.execute(figure)
    figure.set_layout_engine(None)
    for axes in figure.axes:
        axes.apply_aspect()


def save(figure: Figure, image_format: ImageFormat) -> bytes:
    image = io.BytesIO()
    metadata = {"Date": None} if image_format == "svg" else {}
    figure.savefig(image, format=image_format, metadata=metadata)
    return image.getvalue()
