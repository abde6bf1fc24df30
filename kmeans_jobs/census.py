"""What the whole installation is doing. It is counted in Redis, so every process sees the same."""

from dataclasses import dataclass
from typing import Any

import redis

from kmeans_jobs.connection import key, milliseconds, run_script
from kmeans_jobs.queue import LANES, Lane


@dataclass(frozen=True)
class Figures:
    queued: dict[Lane, int]
    oldest_seconds: dict[Lane, float]
    running: int
    workers: int
    stats: dict[str, int]  # as `count` and `observe` in lua/common.lua name them


class Census:
    def __init__(self, client: redis.Redis) -> None:
        self._redis: Any = client

    def report_in(self, worker: str, valid_seconds: float) -> None:
        run_script(self._redis, "workers", name=worker, valid=milliseconds(valid_seconds))

    def sign_off(self, worker: str) -> None:
        self._redis.zrem(key("workers"), worker)

    def workers(self) -> list[str]:
        return [name.decode() for name in run_script(self._redis, "workers")]

    def figures(self) -> Figures:
        with self._redis.pipeline() as transaction:
            transaction.time().zcard(key("running")).hgetall(key("stats"))
            for lane in LANES:
                queue = key("queued", lane)
                transaction.zcard(queue).zrange(queue, 0, 0, withscores=True)
            (seconds, microseconds), running, stats, *lanes = transaction.execute()
        now = seconds * 1e6 + microseconds
        ages = [(now - first[0][1]) / 1e6 if first else 0.0 for first in lanes[1::2]]
        return Figures(
            queued=dict(zip(LANES, lanes[::2], strict=True)),
            oldest_seconds=dict(zip(LANES, ages, strict=True)),
            running=running,
            workers=len(self.workers()),
            stats={name.decode(): int(value) for name, value in stats.items()},
        )
