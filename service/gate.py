"""A bound on how much of something the requests of one process may hold at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from service.problems import busy


class Gate:
    def __init__(self, capacity: int, refusal: str) -> None:
        self._capacity, self._refusal = capacity, refusal
        self._held = 0
        self._changed = threading.Condition()

    def take(self, amount: int = 1, patience: float = 0, own: int = 0) -> None:
        """Wait up to `patience` seconds for room, then raise a 429.

        A request that is alone may pass the capacity, or it could never be served. `own` is what
        it holds already.
        """
        with self._changed:
            if not self._changed.wait_for(
                lambda: self._held == own or self._held + amount <= self._capacity, patience
            ):
                raise busy(self._refusal)
            self._held += amount

    def give_back(self, amount: int = 1) -> None:
        with self._changed:
            self._held -= amount
            self._changed.notify_all()

    @contextmanager
    def holding(self, amount: int = 1, patience: float = 0, own: int = 0) -> Iterator[None]:
        self.take(amount, patience, own)
        try:
            yield
        finally:
            self.give_back(amount)
