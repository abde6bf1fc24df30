"""The innermost loop: dot products of a few coded rows with a panel of coded centroids."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

from kmeans_core.kernels.vectors import INT, PANEL, broadcast, instruction, shuffle

STRIP = 8  # rows in one call

_SUMS = ir.VectorType(INT, PANEL)
_PRODUCTS = ir.VectorType(INT, 2 * PANEL)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * PANEL)


class Blocking(NamedTuple):
    rows: int  # how many rows' sums fit in the registers
    folds_early: bool  # x86 adds neighbouring products as it multiplies; Arm keeps them apart


def blocking_for(triple: str, features: str) -> Blocking:
    if not triple.startswith("x86"):
        return Blocking(2, folds_early=False)
    return Blocking(8 if "+avx512bw" in features else 4, folds_early=True)


def _fold(builder: Any, products: Any) -> Any:
    return builder.add(*(shuffle(builder, products, range(odd, 2 * PANEL, 2)) for odd in (0, 1)))


def _accumulate(builder: Any, rows: list[Any], panel: Any, pairs: Any, early: bool) -> list[Any]:
    def widened(vector: Any) -> Any:
        return builder.sext(builder.bitcast(vector, _SHORTS), _PRODUCTS)

    zeros = ir.Constant(_SUMS if early else _PRODUCTS, None)
    sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
    with cgutils.for_range(builder, pairs) as loop:
        across = widened(builder.load(builder.gep(panel, [loop.index]), align=1))
        for row, running in zip(rows, sums, strict=True):
            pair = broadcast(builder, builder.load(builder.gep(row, [loop.index])), PANEL)
            products = builder.mul(across, widened(pair))
            term = _fold(builder, products) if early else products
            builder.store(builder.add(builder.load(running), term), running)
    return [builder.load(one) if early else _fold(builder, builder.load(one)) for one in sums]


@instruction
def multiply_strip(typing: Any, pairs: Any, listed: Any, panel: Any, products: Any) -> Any:
    """Fill `products` (STRIP, PANEL) for the rows `pairs[listed[:STRIP]]` and `panel`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, numbers, across, target = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        width = builder.extract_value(source.shape, 1)
        vectors, results = (builder.bitcast(a.data, _SUMS.as_pointer()) for a in (across, target))
        triple, _, features = context.codegen().magic_tuple()
        step, early = blocking_for(triple, features)
        for first in range(0, STRIP, step):
            slots = [INT(slot) for slot in range(first, first + step)]
            chosen = (builder.load(builder.gep(numbers.data, [slot])) for slot in slots)
            offsets = (builder.mul(builder.zext(row, width.type), width) for row in chosen)
            rows = [builder.gep(source.data, [offset]) for offset in offsets]
            sums = _accumulate(builder, rows, vectors, width, early)
            for slot, vector in zip(slots, sums, strict=True):
                builder.store(vector, builder.gep(results, [slot]), align=1)

    return types.none(pairs, listed, panel, products), generate
