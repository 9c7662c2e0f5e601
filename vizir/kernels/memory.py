"""Intrinsics for raw memory: arrays at an address or on the stack, and prefetching."""

from typing import Any

from vizir.kernels.jit import intrinsic


def flat_array(context: Any, builder: Any, array_type: Any, data: Any, length: Any) -> Any:
    from numba import types

    item_size = context.get_constant(
        types.intp, context.get_abi_sizeof(context.get_data_type(array_type.dtype))
    )
    array = context.make_array(array_type)(context, builder)
    context.populate_array(
        array, data=data, shape=[length], strides=[item_size], itemsize=item_size, meminfo=None
    )
    return array._getvalue()


@intrinsic
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """`array_at(address, length, dtype)`: a flat view of memory that the caller keeps alive."""
    from numba import types

    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.inttoptr(arguments[0], context.get_data_type(dtype.dtype).as_pointer())
        return flat_array(context, builder, array_type, data, arguments[1])

    return array_type(types.intp, types.intp, dtype), emit


@intrinsic
def stack_array(_: Any, length: Any, dtype: Any) -> Any:
    """`stack_array(length, dtype)`: uninitialised scratch of constant length. Never return it."""
    from numba import types
    from numba.core import cgutils

    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, __: Any) -> Any:
        data = cgutils.alloca_once(builder, context.get_data_type(dtype.dtype), size=length.literal_value)
        data.align = 64
        count = context.get_constant(types.intp, length.literal_value)
        return flat_array(context, builder, array_type, data, count)

    return array_type(length, dtype), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """`prefetch(address)`: start loading a cache line. Any address is safe."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        int32 = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, keep, data = int32(0), int32(3), int32(1)
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), for_reading, keep, data])

    return types.void(types.intp), emit
