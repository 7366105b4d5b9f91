"""A Numba type for 16 float32 lanes.

It is a plain LLVM vector, which becomes one AVX-512 register, two of AVX2 or four of NEON. The
width is fixed so that sums are taken in the same order everywhere.
"""

import math
import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from .machine import DOUBLES, SINGLES, Emitter, call_intrinsic, define, inlined, primitive
from .tables import WIDTH

Lanes: TypeAlias = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.element = element


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(vector.element, WIDTH))


_LANES = _Vector("lanes", ir.FloatType())
_MASK = _Vector("mask", ir.IntType(1))
_BINARY = _LANES(_LANES, _LANES)


def _comparison(symbol: str) -> Emitter:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


define(operator.add, _BINARY, ir.IRBuilder.fadd)
define(operator.sub, _BINARY, ir.IRBuilder.fsub)
define(operator.mul, _BINARY, ir.IRBuilder.fmul)
define(operator.truediv, _BINARY, ir.IRBuilder.fdiv)
define(operator.gt, _MASK(_LANES, _LANES), _comparison(">"))
define(operator.lt, _MASK(_LANES, _LANES), _comparison("<"))


def _at(builder: Any, pointer: Any, index: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), vector.as_pointer())


@primitive(_LANES(SINGLES, types.int64))
def load(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.load(_at(builder, pointer, index, _FLOATS), align=4, typ=_FLOATS)


@primitive(_LANES(SINGLES, types.int64, _LANES))
def store(builder: Any, pointer: Any, index: Any, value: Any) -> Any:
    builder.store(value, _at(builder, pointer, index, _FLOATS), align=4)
    return value


@primitive(_LANES(DOUBLES, types.int64))
def load_doubles(builder: Any, pointer: Any, index: Any) -> Any:
    doubles = builder.load(_at(builder, pointer, index, _DOUBLES), align=8, typ=_DOUBLES)
    return builder.fptrunc(doubles, _FLOATS)


@primitive(_LANES(DOUBLES, types.int64, _LANES))
def store_doubles(builder: Any, pointer: Any, index: Any, value: Any) -> Any:
    builder.store(builder.fpext(value, _DOUBLES), _at(builder, pointer, index, _DOUBLES), align=8)
    return value


@primitive(_LANES(types.float32))
def splat(builder: Any, value: Any) -> Any:
    """`value` in every lane."""
    blank = ir.Constant(_FLOATS, None)
    first = builder.insert_element(blank, value, ir.Constant(ir.IntType(32), 0))
    return builder.shuffle_vector(first, blank, ir.Constant(_INTS, None))


@primitive(_LANES(_LANES, _LANES, _LANES))
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return call_intrinsic(builder, f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, a, b, c)


@primitive(_LANES(_MASK, _LANES, _LANES))
def where(builder: Any, mask: Any, a: Any, b: Any) -> Any:
    return builder.select(mask, a, b)


@primitive(_BINARY)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@primitive(_BINARY)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@primitive(_LANES(_LANES))
def floor(builder: Any, a: Any) -> Any:
    return call_intrinsic(builder, f"llvm.floor.v{WIDTH}f32", _FLOATS, a)


@primitive(_LANES(_LANES))
def sqrt(builder: Any, a: Any) -> Any:
    return call_intrinsic(builder, f"llvm.sqrt.v{WIDTH}f32", _FLOATS, a)


@primitive(types.int64(_LANES))
def nonzero_bits(builder: Any, a: Any) -> Any:
    """A word whose bit i says whether lane i differs from zero."""
    mask = builder.fcmp_unordered("!=", a, ir.Constant(_FLOATS, None))
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))


def _ints(value: int) -> Any:
    return ir.Constant(_INTS, [value] * WIDTH)


@primitive(_LANES(_LANES))
def _exponent(builder: Any, a: Any) -> Any:
    biased = builder.lshr(builder.bitcast(a, _INTS), _ints(23))
    return builder.sitofp(builder.sub(biased, _ints(127)), _FLOATS)


@primitive(_LANES(_LANES))
def _power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _INTS), _ints(127))
    return builder.bitcast(builder.shl(biased, _ints(23)), _FLOATS)


@inlined
def log(a: Lanes) -> Lanes:
    """Natural logarithm of positive numbers, by the series of artanh around a power of two."""
    one = splat(1.0)
    twos = _exponent(a * splat(math.sqrt(2.0)))
    near_one = a * _power_of_two(splat(0.0) - twos)
    z = (near_one - one) / (near_one + one)
    square = z * z
    series = fma(fma(splat(2 / 9), square, splat(2 / 7)), square, splat(2 / 5))
    series = fma(fma(series, square, splat(2 / 3)), square, splat(2.0))
    return fma(twos, splat(math.log(2.0)), series * z)


@inlined
def log1p(a: Lanes) -> Lanes:
    rounded = a + splat(1.0)
    return log(rounded) + (a - (rounded - splat(1.0))) / rounded


@inlined
def expm1(a: Lanes) -> Lanes:
    """exp(a) - 1, saturating where float32 would overflow."""
    a = minimum(maximum(a, splat(-80.0)), splat(80.0))
    twos = floor(fma(a, splat(1 / math.log(2.0)), splat(0.5)))
    rest = fma(twos, splat(-math.log(2.0)), a)
    series = fma(fma(splat(1 / 5040), rest, splat(1 / 720)), rest, splat(1 / 120))
    series = fma(fma(series, rest, splat(1 / 24)), rest, splat(1 / 6))
    series = fma(fma(series, rest, splat(1 / 2)), rest, splat(1.0))
    scale = _power_of_two(twos)
    return fma(series * rest, scale, scale - splat(1.0))
