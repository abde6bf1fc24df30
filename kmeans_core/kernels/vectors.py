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

PANEL = 16  # centroids compared with a row at once, and rows whose bounds are checked at once
CHUNK = 8  # columns of a row read at once
AHEAD = 512  # values to prefetch past a row, when rows are read in order

INT = ir.IntType(32)
_SUFFIXES = {"float": "f32", "double": "f64", "i32": "i32"}

Lanes = Any  # how a vector is annotated: it exists only in compiled code


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """`typer` takes the arguments' types and returns a signature and the code's generator."""
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


def shuffle(builder: Any, vector: Any, lanes: Any, second: Any = None) -> Any:
    order = ir.Constant(ir.VectorType(INT, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector if second is None else second, order)


def broadcast(builder: Any, scalar: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, scalar, INT(0)), [0] * width)


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    return broadcast(builder, context.cast(builder, value, given, wanted.dtype), wanted.width)


def _operands(context: Any, builder: Any, signature: Any, values: Any, first: int = 0) -> list[Any]:
    pairs = zip(values[first:], signature.args[first:], strict=True)
    return [_spread(context, builder, *pair, signature.args[first]) for pair in pairs]


def _call(builder: Any, name: str, vector: Any, result: Any, values: list[Any]) -> Any:
    name = name.format(f"v{vector.count}{_SUFFIXES[str(vector.element)]}")
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    vector = context.get_value_type(Vector(signature.args[0].dtype, width))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer()), vector


def _first_lanes(context: Any, builder: Any, count: Any, given: Any, width: int) -> Any:
    limit = _spread(context, builder, count, given, Vector(types.int32, width))
    return builder.icmp_signed("<", ir.Constant(limit.type, list(range(width))), limit)


def _compare(builder: Any, vector: Vector, comparison: str, operands: list[Any]) -> Any:
    compare = builder.fcmp_ordered if isinstance(vector.dtype, types.Float) else builder.icmp_signed
    return compare(comparison, *operands)


def _define_operator(symbol: Any, name: str) -> None:
    """`name` is the builder's method for integers, or a comparison."""
    compares = not name[0].isalpha()

    @type_callable(symbol)  # type: ignore[untyped-decorator]
    def result_type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            if isinstance(left, Vector):
                return Vector(types.boolean, left.width) if compares else left
            return None

        return typer

    @lower_builtin(symbol, Vector, types.Any)  # type: ignore[untyped-decorator]
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, operands = signature.args[0], _operands(context, builder, signature, values)
        if compares:
            return _compare(builder, left, name, operands)
        return getattr(builder, "f" * isinstance(left.dtype, types.Float) + name)(*operands)


for _symbol, _name in [
    (operator.add, "add"),
    (operator.sub, "sub"),
    (operator.mul, "mul"),
    (operator.and_, "and_"),
    (operator.or_, "or_"),
    (operator.xor, "xor"),
    (operator.lt, "<"),
    (operator.le, "<="),
    (operator.gt, ">"),
    (operator.ge, ">="),
]:
    _define_operator(_symbol, _name)


@instruction
def filled(typing: Any, value: Any, width: Any) -> Any:
    vector = Vector(value, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], value, vector)

    return vector(value, width), generate


@instruction
def lane_numbers(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.Constant(ir.VectorType(INT, PANEL), list(range(PANEL)))

    return Vector(types.int32, PANEL)(), generate


@instruction
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, vector = _address(context, builder, signature, values, width.literal_value)
        return builder.load(address, typ=vector, align=1)

    return Vector(array.dtype, width.literal_value)(array, offset, width), generate


@instruction
def load_first(typing: Any, array: Any, offset: Any, count: Any) -> Any:
    """A chunk of which only the first `count` lanes are read. The others are zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, vector = _address(context, builder, signature, values, CHUNK)
        mask = _first_lanes(context, builder, values[2], count, CHUNK)
        arguments = [address, INT(1), mask, ir.Constant(vector, None)]
        return _call(builder, "llvm.masked.load.{}.p0", vector, vector, arguments)

    return Vector(array.dtype, CHUNK)(array, offset, count), generate


@instruction
def gather(typing: Any, table: Any, places: Any, offset: Any) -> Any:
    """`table[places[offset : offset + PANEL]]`, lane by lane: gather instructions are slower."""
    result = Vector(table.dtype, PANEL)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(table)(context, builder, values[0]).data
        indices = context.make_array(places)(context, builder, values[1]).data
        indices = builder.gep(indices, [context.cast(builder, values[2], offset, types.intp)])
        vector = ir.Constant(context.get_value_type(result), ir.Undefined)
        for lane in map(INT, range(PANEL)):
            place = builder.zext(builder.load(builder.gep(indices, [lane])), cgutils.intp_t)
            vector = builder.insert_element(
                vector, builder.load(builder.gep(source, [place])), lane
            )
        return vector

    return result(table, places, offset), generate


@instruction
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, _ = _address(context, builder, signature, values, vector.width)
        builder.store(values[2], address, align=1)

    return types.none(array, offset, vector), generate


@instruction
def store_first(typing: Any, array: Any, offset: Any, vector: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, kind = _address(context, builder, signature, values, vector.width)
        mask = _first_lanes(context, builder, values[3], count, vector.width)
        arguments = [values[2], address, INT(1), mask]
        _call(builder, "llvm.masked.store.{}.p0", kind, ir.VoidType(), arguments)

    return types.none(array, offset, vector, count), generate


@instruction
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, vector = _address(context, builder, signature, values, CHUNK)
        arguments = [address, INT(0), INT(3), INT(1)]  # to read, into every cache, as data
        _call(builder, "llvm.prefetch.p0", vector, ir.VoidType(), arguments)

    return types.none(array, offset), generate


def _conversion(dtype: Any, method: str) -> Callable[..., Any]:
    def convert(typing: Any, vector: Any) -> Any:
        result = Vector(dtype, vector.width)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, method)(values[0], context.get_value_type(result))

        return result(vector), generate

    return instruction(convert)


widen = _conversion(types.float64, "fpext")
to_singles = _conversion(types.float32, "sitofp")
to_bits = _conversion(types.int32, "bitcast")
from_bits = _conversion(types.float32, "bitcast")


@instruction
def to_pairs(typing: Any, floats: Any) -> Any:
    """Whole numbers as 16-bit integers, two to a lane."""
    result = Vector(types.int32, floats.width // 2)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers = builder.fptosi(values[0], ir.VectorType(INT, floats.width))
        shorts = builder.trunc(integers, ir.VectorType(ir.IntType(16), floats.width))
        return builder.bitcast(shorts, context.get_value_type(result))

    return result(floats), generate


def _apply(name: str) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _operands(context, builder, signature, values)
        return _call(builder, f"llvm.{name}.{{}}", operands[0].type, operands[0].type, operands)

    return generate


@instruction
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    return left(left, right, addend), _apply("fmuladd")


@instruction
def square_root(typing: Any, floats: Any) -> Any:
    return floats(floats), _apply("sqrt")


@instruction
def rounded(typing: Any, floats: Any) -> Any:
    return floats(floats), _apply("rint")


def _choice(comparison: str) -> Callable[..., Any]:
    def choose(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = _operands(context, builder, signature, values)
            return builder.select(_compare(builder, left, comparison, operands), *operands)

        return left(left, right), generate

    return instruction(choose)


minimum = _choice("<")
maximum = _choice(">")


@instruction
def where(typing: Any, flags: Any, chosen: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_operands(context, builder, signature, values, first=1))

    return chosen(flags, chosen, other), generate


@instruction
def flag_bits(typing: Any, flags: Any) -> Any:
    """One integer, whose bit i is lane i."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(flags.width)), cgutils.intp_t)

    return types.intp(flags), generate


def _alternate(parity: int) -> Callable[..., Any]:
    def pick(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return shuffle(builder, values[0], range(parity, 2 * left.width, 2), values[1])

        return left(left, right), generate

    return instruction(pick)


even_lanes = _alternate(0)  # of two vectors, one after the other
odd_lanes = _alternate(1)


@instruction
def total(typing: Any, floats: Any) -> Any:
    """The sum of the lanes, in the same order on every processor."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = range(half), range(half, 2 * half)
            vector = builder.fadd(shuffle(builder, vector, low), shuffle(builder, vector, high))
        return builder.extract_element(vector, INT(0))

    return floats.dtype(floats), generate
