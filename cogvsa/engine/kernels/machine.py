"""Raw pointers and atomics for Numba.

Kernels take addresses, not arrays: a call then costs no reference counting, and an entry point
needs one integer argument however many tables the plan has.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

Pointer: TypeAlias = Any
Emitter: TypeAlias = Callable[..., Any]
Function = TypeVar("Function", bound=Callable[..., Any])

SINGLES = types.CPointer(types.float32)
DOUBLES = types.CPointer(types.float64)
INTS = types.CPointer(types.int32)
WORDS = types.CPointer(types.int64)

_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` for use by other kernels, with arithmetic in the order written."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is always inlined, so that its vectors stay in registers."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def reordered(function: Function) -> Function:
    """A kernel whose sums the compiler may reorder, once and for all, to vectorise them."""
    return cast(Function, numba.njit(fastmath={"reassoc", "contract"}, **_OPTIONS)(function))


def define(name: Any, signature: Any, emit: Emitter) -> None:
    """Make kernels translate a call of `name` into `emit(builder, *arguments)`."""
    template = type(
        "Template", (ConcreteTemplate,), {"key": staticmethod(name), "cases": [signature]}
    )
    infer_global(name, types.Function(template))
    lower_builtin(name, *signature.args)(lambda _, builder, __, values: emit(builder, *values))


def primitive(signature: Any) -> Callable[[Emitter], Emitter]:
    """Turn a function that emits LLVM instructions into one that kernels can call."""

    def register(emit: Emitter) -> Emitter:
        define(emit, signature, emit)
        return emit

    return register


def call_intrinsic(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of one of LLVM's built-in functions."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, (), signature), arguments)


def _pointer_from_address(pointer: Any, element: Any) -> Emitter:
    return primitive(pointer(types.int64))(
        lambda builder, address: builder.inttoptr(address, element.as_pointer())
    )


singles_at = _pointer_from_address(SINGLES, ir.FloatType())
doubles_at = _pointer_from_address(DOUBLES, ir.DoubleType())
ints_at = _pointer_from_address(INTS, ir.IntType(32))
words_at = _pointer_from_address(WORDS, ir.IntType(64))


def _shift(builder: Any, pointer: Any, count: Any) -> Any:
    return builder.gep(pointer, [count])


#: `shifted(pointer, count)` is the pointer `count` elements further on.
shifted: Emitter = _shift
for _type in (SINGLES, DOUBLES, INTS, WORDS):
    define(shifted, _type(_type, types.int64), shifted)


@primitive(types.int64(WORDS, types.int64))
def atomic_read(builder: Any, words: Any, index: Any) -> Any:
    return builder.load_atomic(builder.gep(words, [index]), "acquire", 8)


def _atomic(operation: str) -> Emitter:
    return primitive(types.int64(WORDS, types.int64, types.int64))(
        lambda builder, words, index, value: builder.atomic_rmw(
            operation, builder.gep(words, [index]), value, "acq_rel"
        )
    )


# Each returns the word's old value.
atomic_add = _atomic("add")
atomic_max = _atomic("max")
atomic_swap = _atomic("xchg")


@primitive(types.int64(types.int64))
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.Constant(ir.IntType(1), 1))


@primitive(types.int64(SINGLES, types.int64))
def prefetch(builder: Any, pointer: Any, index: Any) -> Any:
    """Ask for a cache line that will soon be read. An address out of bounds does no harm."""
    line = builder.bitcast(builder.gep(pointer, [index]), ir.IntType(8).as_pointer())
    read, keep, data = (ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1))
    call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), line, read, keep, data)
    return index


def foreign(arity: int) -> Emitter:
    """A primitive that calls the C function at an address with `arity` addresses."""

    def emit(builder: Any, address: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * arity)
        builder.call(builder.inttoptr(address, signature.as_pointer()), arguments)
        return address

    return primitive(types.int64(*[types.int64] * (arity + 1)))(emit)
