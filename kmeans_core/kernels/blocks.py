"""Where blocks of rows begin and end. Python and the kernels must agree, so both call this."""

from numba.extending import register_jitable

from kmeans_core.kernels.vectors import PANEL


@register_jitable  # type: ignore[untyped-decorator]
def block_bounds(rows: int, block: int, blocks: int) -> tuple[int, int]:
    """The block's first row, a multiple of PANEL, and the row after its last."""
    bands = -(-rows // PANEL)
    return bands * block // blocks * PANEL, min(bands * (block + 1) // blocks * PANEL, rows)
