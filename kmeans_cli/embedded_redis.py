"""Find or fetch a Redis server, and run it privately and durably in one folder."""

import asyncio
import contextlib
import fcntl
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import click
import platformdirs
import psutil

OLDEST_MAJOR_VERSION = 7
FETCHED_VERSION = "8.8.0"
LOG_FILE = "redis.log"
PID_FILE = "redis.pid"

DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",  # A job that got its 202 is on disk.
    "auto-aof-rewrite-min-size": "1gb",  # At 64 MB, one large upload sets off several rewrites.
    "save": "",
    "maxmemory-policy": "noeviction",
    "rdbcompression": "no",  # Floats hardly compress, and trying slows every log rewrite.
}


def command(folder: Path, socket: Path) -> list[str]:
    """The command line of a Redis that keeps its data in `folder` and opens no TCP port."""
    options = {
        **DURABLE,
        "dir": str(folder),
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "loglevel": "warning",
        "logfile": LOG_FILE,
        "pidfile": PID_FILE,
    }
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return [str(_executable_for(folder)), *flags]


def socket_path(folder: Path, scratch: Path) -> Path:
    """In `folder`, where redis-cli can find it, if a socket's name and a URL can hold that."""
    path = folder / "redis.sock"
    return path if re.fullmatch(r"[\w./-]{1,100}", str(path), re.ASCII) else scratch / path.name


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold `folder` for one server: two that append to the same files would corrupt them."""
    with contextlib.ExitStack() as cleanup:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = cleanup.enter_context((folder / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(
                f"Another `kmeans serve` is using {folder}. Stop it, or choose another --data-dir."
            ) from None
        except OSError as error:
            raise click.ClickException(f"Cannot keep data in {folder}: {error.strerror}.") from None
        _stop_orphan(folder)
        yield


def _stop_orphan(folder: Path) -> None:
    """Stop the server of an earlier run whose launcher and supervisor were both killed."""
    with contextlib.suppress(FileNotFoundError, ValueError, psutil.Error):
        server = psutil.Process(int((folder / PID_FILE).read_text()))
        # After a reboot the number may belong to another program.
        if server.name().startswith(("redis", "valkey")) and folder.samefile(server.cwd()):
            server.kill()  # Safe: all that it has acknowledged is on disk.
            server.wait(timeout=5)


def executable() -> Path:
    """A recent enough server on PATH, else conda-forge's, fetched once into the user's cache."""
    for name in ("redis-server", "valkey-server"):
        found = shutil.which(name)
        if found and _major_version(found) >= OLDEST_MAJOR_VERSION:
            return Path(found).absolute()
    return _fetched()


def _executable_for(folder: Path) -> Path:
    """Stay with the server that wrote `folder`: an older one on PATH could not read its files."""
    link = folder / "server"
    if not link.exists():
        link.unlink(missing_ok=True)
        link.symlink_to(executable())
    return link.readlink()


def _major_version(program: str) -> int:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"v=(\d+)\.", banner)
    return int(version[1]) if version else 0


def _fetched() -> Path:
    cache = platformdirs.user_cache_path("kmeans-service", ensure_exists=True)
    prefix = cache / f"redis-{FETCHED_VERSION}"
    complete = prefix / "complete"
    with (cache / "fetch.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            click.echo(f"Fetching Redis {FETCHED_VERSION} from conda-forge (once).", err=True)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(prefix))
            complete.touch()
    return prefix / "bin" / "redis-server"


async def _install(prefix: Path) -> None:
    import rattler  # Slow to import, and needed once.

    try:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"redis-server=={FETCHED_VERSION}"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, show_progress=False)
    except Exception as error:  # rattler's errors have no common base class.
        raise click.ClickException(
            f"Could not fetch Redis from conda-forge: {error}\n"
            f"Put redis-server {OLDEST_MAJOR_VERSION} or later on PATH, or pass --redis-url."
        ) from error
