"""Short vectors for kernels, as LLVM's portable vector types.

LLVM maps them to AVX2, AVX-512 or NEON registers. Its own vectoriser neither keeps a block of
sums in registers nor handles rows of a few columns well. Offsets count elements from the start
of a C-contiguous array and are not checked. Where an operand is a scalar, it fills every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

PANEL = 16  # centroids compared with a row at once
CHUNK = 8  # columns of a row read at once

_INT = ir.IntType(32)
_SUFFIXES = {"float": "f32", "double": "f64", "i32": "i32"}


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """`typer` takes the arguments' types and returns a signature and the code's generator."""
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(_INT, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, order)


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INT(0)), [0] * wanted.width)


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    pairs = zip(values, signature.args, strict=True)
    return [_spread(context, builder, *pair, signature.args[0]) for pair in pairs]


def _call(builder: Any, name: str, vector: Any, result: Any, values: list[Any]) -> Any:
    name = name.format(f"v{vector.count}{_SUFFIXES[str(vector.element)]}")
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    vector = context.get_value_type(Vector(signature.args[0].dtype, width))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer()), vector


def _define_operator(symbol: Any, method: str) -> None:
    @type_callable(symbol)  # type: ignore[untyped-decorator]
    def result_type(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(symbol, Vector, types.Any)  # type: ignore[untyped-decorator]
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, method)(*_operands(context, builder, signature, values))


for _symbol, _method in [
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.and_, "and_"),
    (operator.or_, "or_"),
]:
    _define_operator(_symbol, _method)


@_instruction
def filled(typing: Any, value: Any, width: Any) -> Any:
    vector = Vector(value, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], value, vector)

    return vector(value, width), generate


@_instruction
def lane_numbers(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.Constant(ir.VectorType(_INT, PANEL), list(range(PANEL)))

    return Vector(types.int32, PANEL)(), generate


@_instruction
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, vector = _address(context, builder, signature, values, width.literal_value)
        return builder.load(address, typ=vector, align=1)

    return Vector(array.dtype, width.literal_value)(array, offset, width), generate


@_instruction
def load_first(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """A chunk of which only the first `count` lanes are read. The others are zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, vector = _address(context, builder, signature, values, CHUNK)
        limit = _spread(context, builder, values[2], count, Vector(types.int32, CHUNK))
        mask = builder.icmp_signed("<", ir.Constant(limit.type, list(range(CHUNK))), limit)
        arguments = [address, _INT(1), mask, ir.Constant(vector, None)]
        return _call(builder, "llvm.masked.load.{}.p0", vector, vector, arguments)

    return Vector(array.dtype, CHUNK)(array, offset, count), generate


@_instruction
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, _ = _address(context, builder, signature, values, vector.width)
        builder.store(values[2], address, align=1)

    return types.none(array, offset, vector), generate


@_instruction
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, vector = _address(context, builder, signature, values, CHUNK)
        arguments = [address, _INT(0), _INT(3), _INT(1)]  # to read, into every cache, as data
        _call(builder, "llvm.prefetch.p0", vector, ir.VoidType(), arguments)

    return types.none(array, offset), generate


def _conversion(dtype: Any, method: str) -> Callable[..., Any]:
    def convert(typing: Any, value: Any) -> Any:
        result = Vector(dtype, value.width) if isinstance(value, Vector) else dtype

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, method)(values[0], context.get_value_type(result))

        return result(value), generate

    return _instruction(convert)


widen = _conversion(types.float64, "fpext")
narrow = _conversion(types.float32, "fptrunc")
to_bits = _conversion(types.int32, "bitcast")
from_bits = _conversion(types.float32, "bitcast")


@_instruction
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature, values)
        return _call(builder, "llvm.fmuladd.{}", operands[0].type, operands[0].type, operands)

    return left(left, right, addend), generate


def _choice(comparison: str) -> Callable[..., Any]:
    def choose(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = _operands(context, builder, signature, values)
            compare = builder.icmp_signed if left.dtype == types.int32 else builder.fcmp_ordered
            return builder.select(compare(comparison, *operands), *operands)

        return left(left, right), generate

    return _instruction(choose)


minimum = _choice("<")
maximum = _choice(">")


@_instruction
def replace(typing: Any, integers: Any, old: Any, new: Any) -> Any:
    """`integers`, with `new` in the lanes that equal `old`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept, sought, replacement = _operands(context, builder, signature, values)
        return builder.select(builder.icmp_signed("==", kept, sought), replacement, kept)

    return integers(integers, old, new), generate


@_instruction
def smallest(typing: Any, integers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.smin.{}", values[0].type, _INT, list(values))

    return types.int32(integers), generate


@_instruction
def total(typing: Any, floats: Any) -> Any:
    """The sum of the lanes, in the same order on every processor."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            vector = builder.fadd(_shuffle(builder, vector, low), _shuffle(builder, vector, high))
        return builder.extract_element(vector, _INT(0))

    return floats.dtype(floats), generate
