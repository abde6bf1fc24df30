"""The commands that run the service."""

import os
import runpy
from pathlib import Path

import click

commands = click.Group()

host_option = click.option("--host", help="Address to listen on.  [default: 127.0.0.1]")
port_option = click.option(
    "--port", type=click.IntRange(1, 65535), metavar="PORT", help="Port.  [default: 8000]"
)
redis_option = click.option(
    "--redis-url", metavar="URL", help="The Redis to use: redis://, rediss:// or unix://."
)
SETTINGS = "Every setting is also an environment variable, such as KMEANS_REDIS_URL."


@commands.command(epilog=SETTINGS)
@host_option
@port_option
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    envvar="KMEANS_DATA_DIR",
    help="Where jobs and models are kept.  [default: kmeans-service in your user data folder]",
)
@redis_option
def serve(data_dir: Path | None, **settings: object) -> None:
    """Run the whole service: Redis (unless one is named), workers and API."""
    import platformdirs

    from kmeans_cli import launcher

    _export(settings)
    launcher.serve(data_dir or platformdirs.user_data_path("kmeans-service"))


@commands.command(epilog=SETTINGS)
@host_option
@port_option
@redis_option
def api(**settings: object) -> None:
    """Run only the HTTP API."""
    _export(settings)
    runpy.run_module("service", run_name="__main__")


@commands.command(epilog=SETTINGS)
@redis_option
def worker(**settings: object) -> None:
    """Run only this host's workers."""
    _export(settings)
    runpy.run_module("worker", run_name="__main__")


def _export(settings: dict[str, object]) -> None:
    """Child processes read their settings from the environment."""
    for name, value in settings.items():
        if value is not None:
            os.environ[f"KMEANS_{name.upper()}"] = str(value)
