"""32 float32 numbers as one value, which stays in the CPU's vector registers.

Numba vectorises a loop over an array, but then a running sum lives in memory, and is read and written for each
term. LLVM splits these values into whatever registers the CPU has. In arithmetic, a number stands for 32 copies.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from .compiling import instruction

WIDTH = 32
_VECTOR, _INT = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
_INFINITY = _VECTOR([float("inf")] * WIDTH)


class _LanesType(types.Type):
    """What Numba knows them by."""


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """The 32 numbers from `array[index]` on, along the last axis. The index is a tuple, and is not checked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LANES(array, index), emit


@instruction
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, index, lanes), emit


@instruction
def copies(_: Any, number: Any) -> Any:
    return _LANES(number), _on_lanes(lambda _, lanes: lanes)


@instruction
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once where the CPU can. The operators are never fused, so equal code rounds equally."""
    return _LANES(a, b, c), _on_lanes(partial(_call, "fmuladd", _VECTOR))


@instruction
def lesser(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _on_lanes(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@instruction
def greater(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _on_lanes(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@instruction
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(a < b, then, otherwise)`"""
    emit = _on_lanes(lambda builder, a, b, *choices: builder.select(builder.fcmp_ordered("<", a, b), *choices))
    return _LANES(a, b, then, otherwise), emit


@instruction
def least_of(_: Any, lanes: Any) -> Any:
    """The least of the 32, leaving out NaN."""

    def emit(builder: Any, lanes: Any) -> Any:
        numbers = builder.select(builder.fcmp_ordered("<", lanes, _INFINITY), lanes, _INFINITY)
        return _call("vector.reduce.fmin", _VECTOR.element, builder, numbers, fastmath=("nnan", "nsz"))

    return types.float32(lanes), _on_lanes(emit)


@instruction
def at_most(_: Any, a: Any, b: Any) -> Any:
    """A whole number whose bit i says whether a ≤ b in lane i."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<=", a, b), _INT), ir.IntType(64))

    return types.int64(a, b), _on_lanes(emit)


@instruction
def first_lane(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, and 0 if none is."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.and_(builder.cttz(values[0], cgutils.false_bit), values[0].type(WIDTH - 1))

    return types.int64(types.int64), emit


@instruction
def with_lane(_: Any, lanes: Any, lane: Any, number: Any) -> Any:
    """The same lanes, but for one."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.insert_element(values[0], values[2], values[1])

    return _LANES(lanes, types.int64, types.float32), emit


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (array_type, index_type), (array, index) = signature.args[:2], values[:2]
    parts = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
    places = [context.cast(builder, place, kind, types.intp) for place, kind in parts]
    array = context.make_array(array_type)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, array_type, array, places), _VECTOR.as_pointer())


def _on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's code generator, from one that gets LLVM's builder and every argument as lanes."""

    def as_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if kind == _LANES:
            return value
        first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    return lambda context, builder, signature, values: emit(
        builder, *map(partial(as_lanes, context, builder), signature.args, values)
    )


def _call(name: str, result: Any, builder: Any, *lanes: Any, fastmath: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [_VECTOR] * len(lanes))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, lanes, fastmath=fastmath)


def _define_operator(function: Any, opcode: str) -> None:
    type_callable(function)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *kinds)(_on_lanes(getattr(ir.IRBuilder, opcode)))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
