"""Sharing work between threads, and reporting progress from the calling one."""

import copy
import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from itertools import count
from pathlib import Path
from threading import Event, get_ident
from typing import Any, TypeVar

from kmeans_core.kernels.blocks import block_bounds
from kmeans_core.kernels.vectors import PANEL

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
OnProgress = Callable[[float, str], object]

MOST_BLOCKS = 32
# Work is estimated in processor cycles, and never timed, so results do not depend on the load.
BLOCK_CYCLES = 400_000  # the least that pays for waking a thread
SLICE_CYCLES = 500_000_000  # the most between two chances to stop

_CPU_QUOTAS = [
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
]


@functools.cache
def usable_cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for paths in _CPU_QUOTAS:
        if Path(paths[0]).exists():
            quota, period = " ".join(Path(path).read_text() for path in paths).split()
            if quota.isdigit():
                return max(1, min(cores or 1, int(quota) // int(period)))
    return cores or 1


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_BLOCKS, thread_name_prefix="kmeans")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def count_blocks(cycles: float) -> int:
    """How many blocks to cut this much work into: a power of two, whatever the thread count."""
    return min(MOST_BLOCKS, 1 << (int(cycles / BLOCK_CYCLES) // 2).bit_length())


class Team:
    """The threads of one call. If `on_progress` raises, they all stop and the error propagates."""

    def __init__(self, threads: int | None = None, on_progress: OnProgress | None = None) -> None:
        self.size = threads or usable_cores()
        self._on_progress = on_progress
        self._progress: list[Any] = [0.0, "starting"]
        self._stopping = Event()
        self._caller = get_ident()

    def share(self, ways: int) -> "Team":
        """The part of the team that each of `ways` tasks in a `map` may use for itself."""
        part = copy.copy(self)
        part.size = max(1, self.size // ways)
        return part

    def report(self, fraction: float, stage: str) -> None:
        self._progress[:] = max(fraction, self._progress[0]), stage
        self.check_in()

    def check_in(self) -> None:
        if get_ident() != self._caller:
            if self._stopping.is_set():
                raise CancelledError
        elif self._on_progress:
            self._on_progress(*self._progress)

    def map(self, task: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Run `task` on each item. The caller takes part, so a slow thread holds nothing up."""
        if self.size == 1 or len(items) == 1:
            return [task(item) for item in items]
        outcomes: dict[int, Outcome] = {}
        tickets = count()

        def work() -> None:
            while (ticket := next(tickets)) < len(items):
                outcomes[ticket] = task(items[ticket])

        helpers = [_pool().submit(work) for _ in range(min(self.size, len(items)) - 1)]
        try:
            work()
            for helper in helpers:
                while not helper.cancel() and not _ends_soon(helper):
                    self.check_in()
        except BaseException:
            self._stopping.set()
            wait(helpers)
            raise
        return [outcomes[ticket] for ticket in range(len(items))]

    def over_blocks(
        self, task: Callable[[int, int, int], object], rows: int, row_cycles: float, blocks: int
    ) -> None:
        """Call `task(block, start, stop)` over all rows, in order within each block.

        Each `start` is a multiple of PANEL, as the kernels need.
        """
        step = math.ceil(SLICE_CYCLES / row_cycles / PANEL) * PANEL

        def run_block(block: int) -> None:
            first, last = block_bounds(rows, block, blocks)
            for start in range(first, last, step):
                task(block, start, min(start + step, last))
                self.check_in()

        self.map(run_block, range(blocks))

    def over_rows(self, task: Callable[[int, int], object], rows: int, row_cycles: float) -> None:
        """Call `task(start, stop)` over all rows, for work in which rows are independent."""
        blocks = count_blocks(rows * row_cycles)
        if blocks == 1:
            task(0, rows)
            self.check_in()
            return
        self.over_blocks(lambda _, start, stop: task(start, stop), rows, row_cycles, blocks)


def _ends_soon(helper: Future[None]) -> bool:
    try:
        helper.result(timeout=0.2)
    except TimeoutError:
        return False
    return True
