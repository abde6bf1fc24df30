"""Long-polls. One subscription per process hears of every job that ends."""

import contextlib
import threading
import time
from collections.abc import Generator

import redis

from kmeans_jobs.connection import key

# A waiter also looks for itself: an announcement can be missed, and Redis can go away.
RECHECK_SECONDS = 0.4


class Waiters:
    def __init__(self, client: redis.Redis, capacity: int) -> None:
        self._redis, self._capacity = client, capacity
        self._waiting: dict[threading.Event, bytes] = {}
        self._lock = threading.Lock()
        self._listener: threading.Thread | None = None

    def watch(self, job_id: str, seconds: float) -> Generator[None, None, None]:
        """Yield whenever the job may have ended, until time is up. Never, if too many wait."""
        deadline = time.monotonic() + seconds
        announced = threading.Event()
        with self._lock:
            if len(self._waiting) >= self._capacity:
                return
            self._waiting[announced] = job_id.encode()
            if self._listener is None:  # Not before: a thread does not survive gunicorn's fork.
                self._listener = threading.Thread(target=self._listen, daemon=True)
                self._listener.start()
        try:
            yield
            while self._capacity and (left := deadline - time.monotonic()) > 0:
                announced.wait(min(left, RECHECK_SECONDS))
                announced.clear()
                yield
        finally:
            with self._lock:
                del self._waiting[announced]

    def close(self) -> None:
        """Send every waiter home with the job as it stands, so that the process can leave."""
        self._capacity = 0

    def _listen(self) -> None:
        while True:
            with contextlib.suppress(redis.RedisError), self._redis.pubsub() as subscription:
                subscription.subscribe(key("ended"))
                while True:
                    if message := subscription.get_message(timeout=5):
                        self._announce(message)
            time.sleep(RECHECK_SECONDS)

    def _announce(self, message: dict[str, object]) -> None:
        """When the subscription begins, any job may have ended unheard."""
        with self._lock:
            for event, job_id in self._waiting.items():
                if message["data"] == job_id or message["type"] == "subscribe":
                    event.set()
