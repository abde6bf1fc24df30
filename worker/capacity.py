"""How a host's cores are shared between the two lanes."""

from dataclasses import dataclass

from kmeans_jobs.queue import Lane
from kmeans_jobs.settings import Settings

CORES_PER_PROCESS = 4


@dataclass(frozen=True)
class Capacity:
    """A small job runs on one thread, and a large one on `threads`."""

    processes: dict[Lane, int]
    threads: int


def plan(settings: Settings, cores: int) -> Capacity:
    """Fit processes times threads to the cores.

    Under four cores the one small slot shares a core with the large job. It is busy for
    milliseconds, and keeping a core idle for it would halve the speed of every large job.
    """
    small = settings.small_processes or max(1, cores // CORES_PER_PROCESS)
    rest = max(1, cores - small) if cores >= CORES_PER_PROCESS else cores
    large = settings.worker_processes or max(
        1, rest // (settings.worker_threads or CORES_PER_PROCESS)
    )
    threads = settings.worker_threads or max(1, rest // large)
    return Capacity({"small": small, "large": large}, threads)
