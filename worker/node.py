"""One Celery prefork node.

The small node takes small jobs only, so one can always start while large ones run. The large node
takes either kind. Two nodes are needed because Celery cannot keep a slot of its pool for one queue.
"""

import os
import signal
import warnings

from celery import platforms, signals

from kmeans_jobs.connection import connect
from kmeans_jobs.leases import Leases
from kmeans_jobs.queue import LANES, TASK_NAME, Lane, create_celery, queue_name
from kmeans_jobs.settings import Settings
from worker.capacity import Capacity
from worker.flag import Flag
from worker.health import own_name
from worker.task import JobRunner


def run_node(
    settings: Settings, lane: Lane, capacity: Capacity, ready: Flag, stopping: Flag
) -> None:
    platforms.set_pdeathsig("SIGKILL")
    # Celery prints notes for a terminal, and advice on flags that this command does not have.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    runner = JobRunner(Leases(connect(settings), settings), settings, capacity.threads, stopping)
    app = create_celery(settings)
    app.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_pool_start_method="fork",
        worker_proc_alive_timeout=30,
    )

    def run_next_job(job_lane: Lane) -> None:
        runner.run_next(job_lane)

    app.task(name=TASK_NAME)(run_next_job)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # keep ours
    signals.worker_ready.connect(lambda **_: ready.set(True), weak=False)
    signals.worker_process_init.connect(_leave_shutdown_to_the_supervisor, weak=False)
    app.Worker(
        hostname=f"{lane}@{own_name()}",
        queues=[queue_name(served) for served in (LANES if lane == "large" else [lane])],
        concurrency=capacity.processes[lane],
        pool_cls="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _leave_shutdown_to_the_supervisor(**_: object) -> None:
    """systemd signals every process of a service. A pool child must live to release its job."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
