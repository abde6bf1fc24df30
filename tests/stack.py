"""The service as separate real processes that a test or a benchmark can signal and restart."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
import redis

from kmeans_cli import embedded_redis

ROOT = Path(__file__).parent.parent
START_TIMEOUT = 300  # The very first start compiles the kernels.


def wait_until(condition, timeout=30, interval=0.02):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} was still false after {timeout} s")
        time.sleep(interval)
    return value


def survivors(processes):
    """Those that still run. In a container, nothing may be there to reap a dead orphan."""

    def alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(alive, processes))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    """This process's environment, with exactly the given `KMEANS_*` settings."""
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("KMEANS_")}
    own = {f"KMEANS_{name.upper()}": str(value) for name, value in settings.items()}
    return {**inherited, **own, "PYTHONPATH": str(ROOT)}


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log_path, env=None):
        self.command, self.log_path, self.env = command, log_path, env
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def pid(self):
        return self.popen.pid

    @property
    def running(self):
        return self.popen.poll() is None

    @property
    def log(self):
        return self.log_path.read_text()

    def events(self, name, **fields):
        """The log's records of one kind."""
        lines = self.log.split("\n")[:-1]
        records = (json.loads(line) for line in lines if f'"event":"{name}"' in line)
        return [record for record in records if record.items() >= fields.items()]

    def children(self):
        """Celery nodes or gunicorn workers, as `psutil.Process`."""
        return psutil.Process(self.pid).children()

    def signal(self, number):
        """Signal the main process alone."""
        self.popen.send_signal(number)

    def signal_all(self, number):
        """Signal the main process and its children, as when a host fails or freezes."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.popen.wait()

    def stop(self, timeout=30):
        """Send SIGTERM and return the exit status."""
        self.signal(signal.SIGTERM)
        return self.popen.wait(timeout)


class RedisServer(Process):
    """The Redis that `kmeans serve` runs; `options` are further flags for it."""

    def __init__(self, *options, prefix=()):
        # Not pytest's folder: the path of a Unix socket holds about 100 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="kmeans-"))
        path = self.folder / "redis.sock"
        self.url = f"unix://{path}"
        self.client = redis.Redis.from_url(self.url)
        command = [*prefix, *embedded_redis.command(self.folder, path), *map(str, options)]
        super().__init__(command, self.folder / "redis.log")

    def start(self):
        super().start()
        wait_until(self._answers)

    def _answers(self):
        assert self.running, self.log
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def close(self):
        self.client.close()
        self.kill()
        shutil.rmtree(self.folder)


class Stack:
    """Redis, gunicorn and `workers` Celery workers. Other keywords are `KMEANS_*` settings."""

    def __init__(self, workers=1, redis=None, **settings):
        self.redis = redis or RedisServer()
        self.settings = {"redis_url": self.redis.url, "port": free_port(), **settings}
        self.url = f"http://127.0.0.1:{self.settings['port']}"
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
        self.roles = []
        self.workers = []
        self.api = self._start("service")
        for _ in range(workers):
            self.add_worker()

    def __enter__(self):
        try:
            self.wait_ready()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def add_worker(self, prefix=(), **settings):
        """Start one more worker; `prefix` is a command to run it under."""
        self.workers.append(self._start("worker", prefix, **settings))
        return self.workers[-1]

    def _start(self, module, prefix=(), **settings):
        log_path = self.redis.folder / f"{module}-{len(self.roles)}.log"
        env = environment(**{**self.settings, **settings})
        self.roles.append(Process([*prefix, sys.executable, "-m", module], log_path, env))
        return self.roles[-1]

    def wait_ready(self):
        path = "/readyz" if self.workers else "/healthz"

        def ready():
            assert self.api.running, self.logs()
            assert not self.workers or any(w.running for w in self.workers), self.logs()
            with contextlib.suppress(httpx.TransportError):
                return self.http.get(path).status_code == 200

        wait_until(ready, START_TIMEOUT, interval=0.1)

    def finished(self, job_id, timeout=90, **request):
        """The job's document once it has ended."""

        def ended():
            headers = {"Prefer": "wait=5", **request.get("headers", {})}
            response = self.http.get(f"/v1/jobs/{job_id}", headers=headers)
            if response.status_code == 503:
                return None
            job = response.raise_for_status().json()
            return job["status"] not in ("queued", "running") and job

        return wait_until(ended, timeout)

    def run(self, **request):
        """Post a job (keywords as for `httpx.post`) and return its document once it has ended."""
        response = self.http.post("/v1/jobs", **request)
        assert response.is_success, response.text
        return self.finished(response.json()["id"], **request)

    def logs(self):
        return "\n".join(f"--- {p.log_path.name}\n{p.log}" for p in [self.redis, *self.roles])

    def close(self):
        self.http.close()
        for role in self.roles:
            role.kill()
        self.redis.close()
