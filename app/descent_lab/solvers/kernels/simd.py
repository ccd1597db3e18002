"""SIMD: explicit float32 vectors for kernels. LLVM splits them over whatever registers the processor has.

Automatic vectorisation keeps running sums in memory; these stay in registers across a whole loop.
"""

from collections.abc import Callable
from typing import Any, NewType, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.core.codegen import get_host_cpu_features
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from descent_lab.solvers.kernels.compiled import compiled

# Four registers of AVX-512, or two of AVX2: four running sums then fill half of the registers.
LANES = 64 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 16

LINE = 16  # values in a cache line

Lanes = NewType("Lanes", object)
Singles = NDArray[np.float32]

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    """Cached kernels refer to this class by name."""


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _call(builder: Any, name: str, result: Any, args: Any, *fastmath: str) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=fastmath)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(
        builder.gep(data, [args[1]]),
        ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES).as_pointer(),
    )


def _splat(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTEGERS(None))

    return _lanes(types.float32), emit


def _load(typing: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, signature, args), align=1)
        return values if array.dtype == types.float32 else builder.sitofp(values, _VECTOR)

    return _lanes(array, types.intp), emit


def _store(typing: Any, array: Any, place: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.none(array, types.intp, _lanes), emit


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), voidptr_t)
        flags = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flags, flags, flags])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flags(0), flags(2), flags(1)])

    return types.none(array, types.intp), emit


def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "fmuladd", _VECTOR, args)

    return _lanes(a, b, c), emit


def _add_pair_products(typing: Any, a: Any, b: Any, sums: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # LLVM turns this pattern into one instruction where there is one, such as vpdpwssd or pmaddwd.
        halves, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(arg, halves), wide) for arg in args[:2]))
        even, odd = (
            builder.shuffle_vector(products, products, _INTEGERS(list(range(first, 2 * LANES, 2))))
            for first in (0, 1)
        )
        return builder.bitcast(
            builder.add(builder.add(even, odd), builder.bitcast(args[2], _INTEGERS)), _VECTOR
        )

    return _lanes(a, b, sums), emit


def _from_integers(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(builder.bitcast(args[0], _INTEGERS), _VECTOR)

    return _lanes(a), emit


def _root(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "sqrt", _VECTOR, args)

    return _lanes(a), emit


def _least(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.fmin", ir.FloatType(), args, "nnan", "nsz")

    return types.float32(a), emit


def _total(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), [ir.FloatType()(-0.0), *args], "reassoc")

    return types.float32(a), emit


def _if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[2], args[3])

    return _lanes(a, b, then, otherwise), emit


def _less(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), emit


def _count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


splat = cast(Callable[[Any], Lanes], intrinsic(_splat))
# `place` counts elements of the flattened array.
load = cast(Callable[[Singles | NDArray[np.int16], int], Lanes], intrinsic(_load))
store = cast(Callable[[Singles, int, Lanes], None], intrinsic(_store))
# Only a hint, so the place may lie past the array's end.
prefetch = cast(Callable[[NDArray[Any], int], None], intrinsic(_prefetch))
multiply_add = cast(Callable[[Lanes, Lanes, Lanes], Lanes], intrinsic(_multiply_add))
# Reads a lane of the first two as a pair of int16, and adds their dot product to the third as an int32.
add_pair_products = cast(Callable[[Lanes, Lanes, Lanes], Lanes], intrinsic(_add_pair_products))
from_integers = cast(Callable[[Lanes], Lanes], intrinsic(_from_integers))
root = cast(Callable[[Lanes], Lanes], intrinsic(_root))
least = cast(Callable[[Lanes], float], intrinsic(_least))
total = cast(Callable[[Lanes], float], intrinsic(_total))
if_less = cast(Callable[[Lanes, Lanes, Lanes, Lanes], Lanes], intrinsic(_if_less))
# Bit i is set where lane i of the first is less than that of the second.
less = cast(Callable[[Lanes, Lanes], int], intrinsic(_less))
lowest_bit = cast(Callable[[int], int], trailing_zeros)
count_bits = cast(Callable[[int], int], intrinsic(_count_bits))


@compiled(inline=True)
def lesser(a: Lanes, b: Lanes) -> Lanes:
    return if_less(a, b, a, b)


@compiled(inline=True)
def greater(a: Lanes, b: Lanes) -> Lanes:
    return if_less(b, a, a, b)
