"""Timing calls and printing the figures."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Outcome = TypeVar("Outcome")

# A peer's idle threads spin for a while after its call, and would slow whoever is timed next.
_SETTLE_SECONDS = 0.15


def measure(
    call: Callable[[], Outcome], repeats: int = 5, seconds: float = 1.5
) -> tuple[float, Outcome]:
    """The least time of `repeats` calls, or of those that start within `seconds`; and a result."""
    time.sleep(_SETTLE_SECONDS)
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < seconds):
        start = time.perf_counter()
        outcome = call()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
