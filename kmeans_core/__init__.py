"""K-means clustering and anomaly scoring: NumPy in, NumPy out."""

from kmeans_core.errors import InputError, Notice
from kmeans_core.fitting import check, fit
from kmeans_core.model import Contributions, Model, Prediction, Scores
from kmeans_core.options import Options
from kmeans_core.result import Fit
from kmeans_core.sweeping import Sweep, sweep
from kmeans_core.threads import usable_cores
from kmeans_core.warmup import warm_up, warm_up_scoring

__all__ = [
    "Contributions",
    "Fit",
    "InputError",
    "Model",
    "Notice",
    "Options",
    "Prediction",
    "Scores",
    "Sweep",
    "check",
    "fit",
    "sweep",
    "usable_cores",
    "warm_up",
    "warm_up_scoring",
]
