"""gunicorn's configuration."""

import gc
import logging
import resource
from typing import Any

from celery import platforms
from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from threadpoolctl import threadpool_limits

import kmeans_core
from kmeans_jobs.settings import Settings
from service.app import create_app
from service.connections import GatheringWorker

CONNECTIONS = 1000
OPEN_FILES = 4096
MAX_DEFAULT_PROCESSES = 8


class RootLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's own messages through our JSON handler."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.INFO
        self.error_log.setLevel(cfg.loglevel.upper())
        self.error_log.propagate = True


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        super().__init__()

    def load_config(self) -> None:
        settings = self.settings
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        processes = min(max(2, kmeans_core.usable_cores()), MAX_DEFAULT_PROCESSES)
        options = {
            "bind": f"{host}:{settings.port}",
            "workers": settings.api_processes or processes,
            "worker_class": GatheringWorker,
            "threads": settings.api_threads,
            "worker_connections": CONNECTIONS + settings.api_threads,
            "keepalive": 75,  # longer than the idle limit of the usual load balancers
            "timeout": 120,  # parsing a huge body can hold the interpreter for a while
            "graceful_timeout": 8,
            "limit_request_line": 8190,
            "preload_app": True,
            "control_socket_disable": True,
            "logger_class": RootLogger,
            "loglevel": settings.log_level,
            "post_fork": _die_with_parent,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        _raise_open_files_limit()
        app = create_app(self.settings)
        kmeans_core.warm_up_scoring()
        threadpool_limits(1)
        gc.freeze()
        return app


def _die_with_parent(_arbiter: object, _worker: object) -> None:
    """An orphan would keep the port from the API's replacement."""
    platforms.set_pdeathsig("SIGKILL")


def _raise_open_files_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard), hard))
