"""Find or fetch a Redis server, and run it privately and durably in one folder."""

import asyncio
import fcntl
import re
import shutil
import subprocess
from pathlib import Path

import click
import platformdirs

OLDEST_MAJOR_VERSION = 7
FETCHED_VERSION = "8.8.0"

DURABLE = {
    "appendonly": "yes",
    "appendfsync": "always",  # A job that got its 202 is on disk.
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
    }
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return [str(_executable_for(folder)), *flags]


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
