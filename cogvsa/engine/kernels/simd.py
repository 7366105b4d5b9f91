"""A Numba type for 16 float32 lanes, and a little arithmetic on bands of 8 float64.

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
from .tables import BAND, WIDTH

Lanes: TypeAlias = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, llvm: Any) -> None:
        super().__init__(name)
        self.llvm = llvm


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


_LANES = _Vector("lanes", _FLOATS)
_MASK = _Vector("mask", ir.VectorType(ir.IntType(1), WIDTH))
_BAND = _Vector("band", ir.VectorType(ir.DoubleType(), BAND))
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
    return builder.load(_at(builder, pointer, index, _FLOATS), align=4)


@primitive(_LANES(SINGLES, types.int64, _LANES))
def store(builder: Any, pointer: Any, index: Any, value: Any) -> Any:
    builder.store(value, _at(builder, pointer, index, _FLOATS), align=4)
    return value


@primitive(_LANES(DOUBLES, types.int64))
def load_doubles(builder: Any, pointer: Any, index: Any) -> Any:
    doubles = builder.load(_at(builder, pointer, index, _DOUBLES), align=8)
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


@primitive(types.float32(_LANES))
def total(builder: Any, a: Any) -> Any:
    """The sum of the lanes."""
    for half in (8, 4, 2, 1):
        swapped = ir.Constant(_INTS, [lane ^ half for lane in range(WIDTH)])
        a = builder.fadd(a, builder.shuffle_vector(a, a, swapped))
    return builder.extract_element(a, ir.Constant(ir.IntType(32), 0))


@primitive(_BINARY)
def _doublings(builder: Any, a: Any, b: Any) -> Any:
    """The whole number nearest to log2(a / b), judged from the bits of positive numbers."""
    difference = builder.sub(builder.bitcast(a, _INTS), builder.bitcast(b, _INTS))
    return builder.sitofp(builder.ashr(builder.add(difference, _ints(1 << 22)), _ints(23)), _FLOATS)


@primitive(_LANES(_LANES))
def _power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _INTS), _ints(127))
    return builder.bitcast(builder.shl(biased, _ints(23)), _FLOATS)


@inlined
def log_ratio(a: Lanes, b: Lanes) -> Lanes:
    """log(a / b) for positive numbers, by the series of artanh around a power of two."""
    twos = _doublings(a, b)
    near = b * _power_of_two(twos)
    z = (a - near) / (a + near)
    square = z * z
    series = fma(fma(splat(2 / 9), square, splat(2 / 7)), square, splat(2 / 5))
    series = fma(fma(series, square, splat(2 / 3)), square, splat(2.0))
    return fma(twos, splat(math.log(2.0)), series * z)


@inlined
def log1p(a: Lanes) -> Lanes:
    one = splat(1.0)
    rounded = a + one
    return log_ratio(rounded, one) + (a - (rounded - one)) / rounded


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


@primitive(_BAND())
def empty_band(_: Any) -> Any:
    return ir.Constant(_BAND.llvm, None)


@primitive(_BAND(DOUBLES, types.int64))
def load_band(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.load(_at(builder, pointer, index, _BAND.llvm), align=8)


@primitive(_BAND(DOUBLES, types.int64, _BAND))
def store_band(builder: Any, pointer: Any, index: Any, value: Any) -> Any:
    builder.store(value, _at(builder, pointer, index, _BAND.llvm), align=8)
    return value


@primitive(_BAND(_BAND, _BAND, _BAND))
def fma_band(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call_intrinsic(builder, f"llvm.fmuladd.v{BAND}f64", _BAND.llvm, a, b, c)


@primitive(types.boolean(_BAND))
def has_nan(builder: Any, band: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_unordered("uno", band, band), ir.IntType(BAND))
    return builder.icmp_unsigned("!=", bits, ir.Constant(ir.IntType(BAND), 0))
