"""Bounds on what the requests of one process may hold at once. Past one, the answer is a 429."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from service.problems import busy


class Gate:
    """A number of places."""

    def __init__(self, places: int, refusal: str) -> None:
        self._places, self._refusal = threading.Semaphore(places), refusal

    def enter(self, patience: float = 0) -> None:
        if not self._places.acquire(timeout=patience):
            raise busy(self._refusal)

    def leave(self) -> None:
        self._places.release()

    @contextmanager
    def holding(self, patience: float = 0) -> Iterator[None]:
        self.enter(patience)
        try:
            yield
        finally:
            self.leave()


class Budget:
    """Bytes, charged as they arrive, so that a client cannot hold any by merely announcing them.

    Whoever holds the most may always go on. So uploads cannot all wait for each other, and the
    total stays below the capacity plus one body.
    """

    def __init__(self, capacity: int, refusal: str) -> None:
        self._capacity, self._refusal = capacity, refusal
        self._held: dict[object, int] = {}
        self._freed = threading.Condition()

    @contextmanager
    def account(self, patience: float) -> Iterator[Callable[[int], None]]:
        """Gives a function that charges bytes, waiting up to `patience` seconds for room."""
        holder = object()
        with self._freed:
            self._held[holder] = 0
        try:
            yield partial(self._charge, holder, patience)
        finally:
            with self._freed:
                del self._held[holder]
                self._freed.notify_all()

    def _charge(self, holder: object, patience: float, size: int) -> None:
        def may_go_on() -> bool:
            amounts = self._held.values()
            return sum(amounts) + size <= self._capacity or self._held[holder] == max(amounts)

        with self._freed:
            if not self._freed.wait_for(may_go_on, patience):
                raise busy(self._refusal)
            self._held[holder] += size
