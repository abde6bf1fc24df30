"""Look-ups that a process trusts for a moment, without any caller seeing a stale answer.

Scoring one row costs less than asking Redis whether the model is still there. So the answer is
reused for up to TRUST_SECONDS, and whoever deletes or replaces a model waits that long before
saying so. Only durations matter: the hosts' clocks need not agree.
"""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Answer = TypeVar("Answer")

TRUST_SECONDS = 0.025


def briefly_cached(look_up: Callable[[str, str], Answer]) -> Callable[[str, str], Answer]:
    """Wrap a look-up by owner and name. If it raises, nothing is cached."""

    @lru_cache(256)
    def during(_period: float, owner: str, name: str) -> Answer:
        return look_up(owner, name)

    return lambda owner, name: during(time.monotonic() // TRUST_SECONDS, owner, name)


def outlast_caches() -> None:
    time.sleep(TRUST_SECONDS)
