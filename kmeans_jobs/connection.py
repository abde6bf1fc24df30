"""The connection to Redis, its keys and its scripts. lua/common.lua lists the keys."""

from functools import cache
from importlib.resources import files
from typing import Any

import orjson
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from kmeans_jobs.settings import Settings


def connect(settings: Settings) -> redis.Redis:
    """A client that fails fast. Whoever can afford to wait does the retrying."""
    return redis.Redis.from_url(
        settings.redis_url,
        socket_timeout=settings.redis_timeout,
        socket_connect_timeout=settings.redis_timeout,
        socket_read_size=1 << 18,
        retry=Retry(NoBackoff(), 0),
        max_connections=2 * settings.api_threads,
        protocol=2,
    )


def key(*parts: str) -> str:
    return ":".join(("kmeans", *parts))


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def run_script(
    client: redis.Redis, name: str, /, *values: bytes | str | int, **arguments: object
) -> Any:
    """Run a script of lua/. `arguments` become its `args`; bulky `values` follow as ARGV[2...].

    The source is sent each time, so that it works in a transaction and after a restart alike.
    """
    return client.eval(_source(name), 0, orjson.dumps(arguments), *values)


@cache
def _source(name: str) -> str:
    folder = files("kmeans_jobs") / "lua"
    return "".join((folder / f"{part}.lua").read_text() for part in ("common", name))
