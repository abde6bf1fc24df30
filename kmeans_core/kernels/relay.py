"""Threads that share the passes of a run without leaving compiled code.

Waking a thread through Python takes as long as a short pass. So one thread leads, and opens each
pass on a shared board; the others watch the board and take blocks from it.
"""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from kmeans_core.kernels.assignment import assign
from kmeans_core.kernels.blocks import block_bounds
from kmeans_core.kernels.compiler import inline, kernel
from kmeans_core.kernels.distance import Rows
from kmeans_core.kernels.partition import Partition
from kmeans_core.kernels.vectors import instruction

Board = NDArray[np.int64]
# Blocks not yet taken; those taken from the back; those done; and whether the run goes on.
OPEN, FROM_BACK, DONE, RUNNING = range(4)

_yield_core = types.ExternalFunction("sched_yield", types.int32())


def _atomic(operation: str) -> Any:
    def change(typing: Any, board: Any, entry: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = context.make_array(board)(context, builder, values[0]).data
            return builder.atomic_rmw(
                operation, builder.gep(data, values[1:2]), values[2], "seq_cst"
            )

        return types.int64(board, types.intp, types.int64), generate

    return instruction(change)


_add = _atomic("add")  # each returns the entry's old value
_set = _atomic("xchg")


@kernel
def new_board() -> Board:
    board = np.zeros(RUNNING + 1, np.int64)
    board[RUNNING] = True
    return board


@inline
def _assign_block(rows: Rows, partition: Partition, block: int, board: Board) -> None:
    start, stop = block_bounds(len(rows.values), block, len(partition.changes))
    assign(rows, partition, block, start, stop)
    _add(board, DONE, 1)


@inline
def lead_pass(rows: Rows, partition: Partition, board: Board) -> None:
    """Assign every row. The leader takes blocks from the front, so each core keeps its own."""
    block, blocks = 0, len(partition.changes)
    board[FROM_BACK] = board[DONE] = 0
    _set(board, OPEN, blocks)
    while _add(board, OPEN, -1) > 0:
        _assign_block(rows, partition, block, board)
        block += 1
    while _add(board, DONE, 0) < blocks and _add(board, RUNNING, 0):
        _yield_core()


@inline
def follow(rows: Rows, partition: Partition, board: Board) -> None:
    """Help with each pass, until the board's RUNNING is cleared."""
    last = len(partition.changes) - 1
    while _add(board, RUNNING, 0):
        if _add(board, OPEN, -1) > 0:
            _assign_block(rows, partition, last - _add(board, FROM_BACK, 1), board)
        else:
            _yield_core()
