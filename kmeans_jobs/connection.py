"""The connection to Redis, its keys and its scripts. lua/common.lua lists the keys."""

from importlib.resources import files
from typing import Any

import orjson
import redis
from redis.backoff import NoBackoff
from redis.commands.core import Script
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


class Scripts:
    """Runs the scripts in lua/ by name."""

    def __init__(self, client: redis.Redis) -> None:
        self._client = client
        self._loaded: dict[str, Script] = {}

    def run(self, name: str, /, *values: bytes | str | int, **arguments: object) -> Any:
        """`arguments` become the script's `args`; bulky `values` follow as ARGV[2...]."""
        if name not in self._loaded:
            folder = files("kmeans_jobs") / "lua"
            source = "".join((folder / f"{part}.lua").read_text() for part in ("common", name))
            self._loaded[name] = self._client.register_script(source)
        return self._loaded[name](args=(orjson.dumps(arguments), *values))
