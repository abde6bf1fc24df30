"""`kmeans serve`: check that the service can start, start it, and prove that it works."""

import contextlib
import errno
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
import redis

from kmeans_cli import embedded_redis, supervisor
from kmeans_client import Client, KMeansError
from kmeans_jobs.settings import Settings, SettingsError, load_settings

TRIAL_ROWS = [[1, 1], [1, 2], [2, 1], [8, 8], [8, 9], [9, 8]]
TRIAL_SECONDS = 20
QUIET_LOAD_SECONDS = 5


def serve(data_dir: Path) -> None:
    """Run until a signal says to stop. Every other setting comes from the environment."""
    _interrupt_on_stop_signals()
    if sys.stderr.isatty():  # A person is watching, and should see the URL rather than the log.
        os.environ.setdefault("KMEANS_LOG_LEVEL", "warning")
    settings = _checked_settings()
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kmeans-")))
        stages = [{role: supervisor.python("-m", role) for role in ("service", "worker")}]
        if "redis_url" in settings.model_fields_set:
            _check_redis(settings.redis_url)
            stored, logs = "the Redis that you named", "above"
        else:
            stages.insert(0, {"redis": cleanup.enter_context(_own_redis(data_dir, scratch))})
            stored, logs = str(data_dir), f"above, or in {data_dir / embedded_redis.LOG_FILE}"
        compile_kernels()
        process = cleanup.enter_context(supervisor.running(stages, scratch))
        url = _local_url(settings)
        with Client(url, api_key=next(iter(settings.api_keys), ""), retries=0) as client:
            if not _became_ready(client, process):
                raise click.ClickException(f"The service could not start. The cause is {logs}.")
            click.echo(_trial_job(client))
        click.echo(f"Jobs and models are kept in {stored}.\nReady at {url} (Ctrl-C stops it)")
        process.wait()
        raise click.ClickException("The process supervisor ended, so the service has stopped.")


def compile_kernels() -> None:
    """Fill Numba's cache in one process, or each child would compile the same code at once."""
    command = supervisor.python("-c", "import kmeans_core; kmeans_core.warm_up()")
    with subprocess.Popen(command, start_new_session=True) as compiler:
        try:
            compiler.wait(QUIET_LOAD_SECONDS)
        except subprocess.TimeoutExpired:
            click.echo("Compiling the kernels for this processor (once; a minute or so).", err=True)
            compiler.wait()
        finally:
            compiler.kill()
    if compiler.returncode:
        raise click.ClickException("The kernels did not compile. The cause is above.")


def _interrupt_on_stop_signals() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it.
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _checked_settings() -> Settings:
    try:
        settings = load_settings()
        settings.check_bind()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
    host, port = settings.host, settings.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise click.ClickException(f"Port {port} is in use: choose another --port.") from None
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}") from None
    return settings


def _check_redis(url: str) -> None:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5) as server:
            server.ping()
    except redis.BusyLoadingError:
        pass
    except (redis.RedisError, ValueError, TypeError) as error:  # The last two: a malformed URL.
        raise click.ClickException(f"Cannot use the Redis that you named: {error}") from None


@contextlib.contextmanager
def _own_redis(data_dir: Path, scratch: Path) -> Iterator[list[str]]:
    with embedded_redis.claimed(data_dir):
        path = embedded_redis.socket_path(data_dir, scratch)
        os.environ["KMEANS_REDIS_URL"] = f"unix://{path}"
        yield embedded_redis.command(data_dir, path)


def _local_url(settings: Settings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"


def _became_ready(client: Client, process: subprocess.Popen[bytes]) -> bool:
    """False once a program has ended: what fails at the start would fail after each restart."""
    programs: set[psutil.Process] = set()
    while not client.is_ready():
        if process.poll() is not None or not all(program.is_running() for program in programs):
            return False
        programs.update(psutil.Process(process.pid).children())
        time.sleep(0.05)
    return True


def _trial_job(client: Client) -> str:
    """A full queue or a strict limit can refuse this job, and neither is a reason to stop."""
    try:
        job = client.submit(TRIAL_ROWS, k=2)
        try:
            result = client.wait(job, timeout=TRIAL_SECONDS).result
        finally:
            client.delete(job)
    except (KMeansError, TimeoutError) as error:
        return f"The trial job did not finish: {error}"
    centroids = " and ".join(f"({x:.2f}, {y:.2f})" for x, y in result.centroids)
    return (
        f"A trial job of {len(TRIAL_ROWS)} rows found centroids {centroids}, SSE {result.sse:.2f}."
    )
