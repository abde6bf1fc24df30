"""The worker's first process: it warms the kernels, keeps a Celery node per lane, and sweeps."""

import contextlib
import gc
import logging
import multiprocessing
import signal
import time
from multiprocessing.process import BaseProcess

import redis
from threadpoolctl import threadpool_limits

import kmeans_core
from kmeans_jobs.census import Census
from kmeans_jobs.connection import connect
from kmeans_jobs.logs import log
from kmeans_jobs.queue import LANES, Lane
from kmeans_jobs.settings import Settings
from worker.capacity import plan
from worker.flag import Flag
from worker.health import own_name
from worker.node import run_node
from worker.sweeper import Sweeper

SHUTDOWN_SECONDS = 8  # Docker sends SIGKILL ten seconds after SIGTERM.


class Supervisor:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._capacity = plan(settings, kmeans_core.usable_cores())
        client = connect(settings)
        self._census = Census(client)
        self._sweeper = Sweeper(client, settings)
        self._stopping = Flag()
        self._ready = {lane: Flag() for lane in LANES}
        self._nodes: dict[Lane, BaseProcess] = {}
        self._redis_answers = True

    def run(self) -> None:
        # Warmed once here, every forked process is ready at once, and so is its replacement.
        kmeans_core.warm_up()
        threadpool_limits(1)
        gc.freeze()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._stopping.set(True))
        log("worker started", processes=self._capacity.processes, threads=self._capacity.threads)
        try:
            while not self._stopping:
                self._start_missing_nodes()
                self._tend()
                self._pause()
        finally:
            self._stop()

    def _start_missing_nodes(self) -> None:
        for lane in LANES:
            if node := self._nodes.get(lane):
                if node.is_alive():
                    continue
                log("node died", logging.WARNING, lane=lane, status=node.exitcode)
            self._ready[lane].set(False)
            arguments = (self._settings, lane, self._capacity, self._ready[lane], self._stopping)
            self._nodes[lane] = multiprocessing.get_context("fork").Process(
                target=run_node, args=arguments
            )
            self._nodes[lane].start()

    def _tend(self) -> None:
        try:
            self._sweeper.sweep()
            if all(self._ready.values()):
                self._census.report_in(own_name(), self._settings.lease)
            self._redis_answers = True
        except redis.RedisError as error:
            if self._redis_answers:
                log("redis unavailable", logging.WARNING, cause=type(error).__name__)
            self._redis_answers = False

    def _pause(self) -> None:
        """Sleep for a tick, or less if the nodes become ready or a signal comes."""
        until = time.monotonic() + self._settings.tick
        was_ready = all(self._ready.values())
        while time.monotonic() < until and not self._stopping:
            if all(self._ready.values()) != was_ready:
                return
            time.sleep(0.05)

    def _stop(self) -> None:
        """Running jobs see the flag and go back to the queue, so the nodes can leave at once."""
        self._stopping.set(True)
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        for node in self._nodes.values():
            node.terminate()
        with contextlib.suppress(redis.RedisError):
            self._census.sign_off(own_name())
        for node in self._nodes.values():
            node.join(max(0, deadline - time.monotonic()))
            node.kill()
        log("worker stopped")
