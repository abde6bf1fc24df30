"""The style that all plots share, and the one place where matplotlib runs."""

import io
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure

from service.views.colours import INK, MUTED, RULE

ImageFormat = Literal["svg", "png"]

SIZE_INCHES = (6.0, 5.2)
DPI = 200
SWITCH_INTERVAL_SECONDS = 0.0001
STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b9c1cc",
    "axes.formatter.limits": (-4, 7),
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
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

_lock = threading.Lock()


@contextmanager
def canvas(title: str) -> Iterator[Figure]:
    """A figure to draw on and save. matplotlib is not thread-safe, so figures take turns."""
    with _lock, _quick_handover(), matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # This warning would copy characters of users' column names to the log.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=SIZE_INCHES, dpi=DPI, layout="constrained")
        figure.suptitle(title, x=0.02, horizontalalignment="left")
        yield figure


def save(figure: Figure, image_format: ImageFormat) -> bytes:
    image = io.BytesIO()
    metadata = {"Date": None} if image_format == "svg" else {}
    figure.savefig(image, format=image_format, metadata=metadata)
    return image.getvalue()


@contextmanager
def _quick_handover() -> Iterator[None]:
    """Drawing holds the GIL. By default, other requests would wait 5 ms for it after each I/O."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
