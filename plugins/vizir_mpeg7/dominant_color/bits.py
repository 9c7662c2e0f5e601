"""Intrinsics that visit only the bytes in which two arrays differ."""

from typing import Any

from vizir.plugin import intrinsic

_MASK_BITS = 64


@intrinsic
def differing_bytes(_: Any, first: Any, second: Any, start: Any) -> Any:
    """`differing_bytes(first, second, start)`: a uint64 whose bit i says if they differ at `start + i`."""
    from llvmlite import ir
    from numba import types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), _MASK_BITS)
        loaded = []
        for array_type, array in zip(signature.args[:2], arguments[:2], strict=True):
            address = builder.gep(
                context.make_array(array_type)(context, builder, array).data, [arguments[2]]
            )
            loaded.append(builder.load(builder.bitcast(address, vector.as_pointer()), align=1))
        return builder.bitcast(builder.icmp_unsigned("!=", *loaded), ir.IntType(_MASK_BITS))

    return types.uint64(first, second, types.intp), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """`lowest_bit(mask)`: the position of the lowest set bit of a uint64."""
    from numba import types

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.intp(types.uint64), emit
