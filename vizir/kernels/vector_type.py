"""Teaches Numba the vectors of `vizir.kernels.vectors`. Imported only while compiling."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, Registry
from numba.extending import models, register_model

from vizir.kernels.memory import flat_array

_INT32 = ir.IntType(32)
_typing, _lowering = Registry(), imputils.Registry("vectors")


class RowType(types.Array):  # type: ignore[misc]
    def __init__(self, dtype: Any, length: int) -> None:
        self.length = length
        super().__init__(dtype, 1, "C", name=f"row({dtype} x {length})")

    @property
    def key(self) -> str:
        return str(self.name)

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "row", (self.dtype, self.length)


class VectorType(types.Type):  # type: ignore[misc]
    """`length` elements in `lanes` lanes. The spare lanes hold garbage that reductions leave out."""

    def __init__(self, dtype: Any, length: int) -> None:
        self.dtype, self.length = dtype, length
        self.lanes = -(-length // 16) * 16 if length > 16 else 1 << (length - 1).bit_length()
        self.is_float = isinstance(dtype, types.Float)
        self.is_signed = getattr(dtype, "signed", False)
        super().__init__(f"vector({dtype} x {length})")

    def of(self, dtype: Any) -> VectorType:
        return VectorType(dtype, self.length)

    def pick(self, for_float: Any, for_signed: Any, for_unsigned: Any) -> Any:
        return for_float if self.is_float else for_signed if self.is_signed else for_unsigned


register_model(RowType)(models.ArrayModel)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.lanes)
        )


def define_row(length: Any, dtype: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        return None
    kind = RowType(dtype.dtype, length.literal_value)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = builder.inttoptr(arguments[0], context.get_data_type(kind.dtype).as_pointer())
        return flat_array(context, builder, kind, data, context.get_constant(types.intp, kind.length))

    return kind(types.intp, length, dtype), emit


def define_load(array: Any, start: Any = None, length: Any = None) -> Any:
    count = getattr(array, "length", None) if length is None else getattr(length, "literal_value", None)
    if not count or not isinstance(array, types.Array) or array.layout != "C":
        return None
    kind = VectorType(array.dtype, count)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        readable = kind.lanes if isinstance(array, RowType) else kind.length
        offset = _INT32(0) if start is None else arguments[1]
        loaded = builder.load(_pointer(context, builder, array, arguments[0], offset, readable), align=1)
        if isinstance(array, RowType):  # So that work on the query alone is done once, ahead of the loop.
            loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return _shuffle(builder, loaded, [min(lane, readable - 1) for lane in range(kind.lanes)])

    return kind(array) if length is None else kind(array, types.intp, length), emit


def define_shuffle(source: VectorType, order: tuple[int, ...]) -> Any:
    kind = VectorType(source.dtype, len(order))
    lanes = [*order, *[order[-1]] * (kind.lanes - kind.length)]
    return kind(source), lambda _, builder, __, arguments: _shuffle(builder, arguments[0], lanes)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())


def _shuffle(builder: Any, value: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(_INT32, len(lanes)), list(lanes)))


def _llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    vector = next(argument.type for argument in arguments if isinstance(argument.type, ir.VectorType))
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), arguments, **options
    )


def _as_vector(context: Any, builder: Any, kind: VectorType, given: Any, value: Any) -> Any:
    if isinstance(given, VectorType):
        return value
    number = context.cast(builder, value, given, kind.dtype)
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INT32(0))
    return _shuffle(builder, single, [0] * kind.lanes)


def _common(*operands: Any) -> VectorType | None:
    kinds = {operand for operand in operands if not isinstance(operand, types.Number)}
    return (
        next(iter(kinds)) if len(kinds) == 1 and all(isinstance(kind, VectorType) for kind in kinds) else None
    )


# An operation takes the argument types, and gives the result type and a function that emits it.
Operation = Callable[..., tuple[Any, Callable[..., Any]] | None]
_methods: dict[str, Any] = {}


def _register(key: Any, operation: Operation) -> None:
    """`key` is an operator, or the name of a method."""

    def generic(template: Any, arguments: Any, _: Any) -> Any:
        receiver = [template.this] if isinstance(key, str) else []
        defined = operation(*receiver, *arguments)
        return defined and defined[0](*arguments).replace(recvr=next(iter(receiver), None))

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        defined = operation(*signature.args)
        return defined and defined[1](context, builder, *arguments)

    lookup = f"vector.{key}" if isinstance(key, str) else key
    template = type(
        f"Vector_{key}", (AbstractTemplate,), {"key": lookup, "generic": generic, "prefer_literal": True}
    )
    _lowering.lower(lookup, VectorType, types.VarArg(types.Any))(lower)
    if isinstance(key, str):
        _methods[key] = template
    else:
        _lowering.lower(lookup, types.Number, VectorType)(lower)
        _typing.register_global(key, types.Function(template))


@_typing.register_attr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = VectorType

    def generic_resolve(self, kind: VectorType, name: str) -> Any:
        return types.BoundFunction(_methods[name], kind) if name in _methods else None


def _lanewise(*instructions: str | None) -> Operation:
    """An operation from its instruction, comparison or LLVM function for floats, signed and unsigned."""

    def operation(*operands: Any) -> Any:
        kind = _common(*operands)
        name = kind and kind.pick(*instructions)
        if not kind or not name:
            return None

        def emit(context: Any, builder: Any, *values: Any) -> Any:
            vectors = [
                _as_vector(context, builder, kind, *pair) for pair in zip(operands, values, strict=True)
            ]
            if name[0] in "<>":
                compare = kind.pick(builder.fcmp_ordered, builder.icmp_signed, builder.icmp_unsigned)
                return compare(name, *vectors)
            if name in ("minnum", "maxnum"):  # The plain form is one instruction; LLVM's also handles NaN.
                return builder.select(
                    builder.fcmp_ordered("<" if name == "minnum" else ">", *vectors), *vectors
                )
            if hasattr(builder, name):
                return getattr(builder, name)(*vectors)
            return _llvm(builder, name, vectors[0].type, *vectors, *[cgutils.false_bit] * (name == "abs"))

        return kind.of(types.boolean) if name[0] in "<>" else kind, emit

    return operation


def _converted(context: Any, builder: Any, value: Any, source: VectorType, target: VectorType) -> Any:
    if source.is_float and target.is_float:
        convert = builder.fpext if target.dtype.bitwidth > source.dtype.bitwidth else builder.fptrunc
    elif source.is_float:
        convert = target.pick(None, builder.fptosi, builder.fptoui)
    elif target.is_float:
        convert = source.pick(None, builder.sitofp, builder.uitofp)
    elif target.dtype.bitwidth > value.type.element.width:
        convert = source.pick(None, builder.sext, builder.zext)
    else:
        convert = builder.trunc
    return convert(value, ir.VectorType(context.get_value_type(target.dtype), value.type.count))


def _astype(kind: VectorType, dtype: Any) -> Any:
    target = kind.of(dtype.dtype)
    return target, lambda context, builder, value, _: _converted(context, builder, value, kind, target)


def _reinterpret(kind: VectorType, dtype: Any) -> Any:
    target = kind.of(dtype.dtype)
    return target, lambda context, builder, value, _: builder.bitcast(value, context.get_value_type(target))


def _where(condition: VectorType, *choices: Any) -> Any:
    kind = _common(*choices) or condition.of(types.float32)

    def emit(context: Any, builder: Any, chosen: Any, *values: Any) -> Any:
        pairs = zip(choices, values, strict=True)
        return builder.select(chosen, *(_as_vector(context, builder, kind, *pair) for pair in pairs))

    return kind, emit


def _compress(kind: VectorType, keep: VectorType) -> Any:
    def emit(_: Any, builder: Any, values: Any, kept: Any) -> Any:
        return _llvm(
            builder, "experimental.vector.compress", values.type, values, kept, values.type(ir.Undefined)
        )

    return kind, emit


def _take(table: VectorType, lanes: VectorType) -> Any:
    kind = lanes.of(table.dtype)

    def emit(context: Any, builder: Any, values: Any, indices: Any) -> Any:
        result = context.get_value_type(kind)(None)
        for lane in map(_INT32, range(kind.lanes)):
            value = builder.extract_element(values, builder.extract_element(indices, lane))
            result = builder.insert_element(result, value, lane)
        return result

    return kind, emit


def _lane(kind: Any, index: Any) -> Any:
    if isinstance(kind, VectorType) and isinstance(index, types.Integer):
        return kind.dtype, lambda _, builder, value, lane: builder.extract_element(value, lane)
    return None


def _store(kind: VectorType, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, value: Any, target: Any, offset: Any) -> Any:
        offset = context.cast(builder, offset, start, types.intp)
        pointer = _pointer(context, builder, array, target, offset, kind.length)
        builder.store(_shuffle(builder, value, range(kind.length)), pointer, align=1)
        return context.get_dummy_value()

    return (types.none, emit) if array.dtype == kind.dtype else None


def _register_sized(builder: Any, value: Any, most: int) -> list[Any]:
    """Splits a vector into pieces whose lengths are powers of two, which LLVM reduces best."""
    pieces, start = [], 0
    while start < value.type.count:
        size = min(most, 1 << (value.type.count - start).bit_length() - 1)
        pieces.append(_shuffle(builder, value, range(start, start + size)))
        start += size
    return pieces


def _count(kind: VectorType) -> Any:
    def emit(_: Any, builder: Any, value: Any) -> Any:
        bits = builder.bitcast(_shuffle(builder, value, range(kind.length)), ir.IntType(kind.length))
        return builder.zext(builder.ctpop(bits), ir.IntType(64))

    return (types.intp, emit) if kind.dtype == types.boolean and kind.length <= 64 else None


def _sum(kind: VectorType) -> Any:
    total = kind if kind.is_float else kind.of(types.int32)

    def emit(context: Any, builder: Any, value: Any) -> Any:
        value = _spare_lanes_zeroed(builder, kind, value)
        if kind.is_float:
            folded = reduce(builder.fadd, _register_sized(builder, value, 16))
            zero = folded.type.element(-0.0)
            return _llvm(builder, "vector.reduce.fadd", zero.type, zero, folded, fastmath=("reassoc",))
        pieces = [
            _converted(context, builder, piece, kind, total) for piece in _register_sized(builder, value, 64)
        ]
        return reduce(builder.add, (_llvm(builder, "vector.reduce.add", _INT32, piece) for piece in pieces))

    return total.dtype, emit


def _fold(kind: VectorType, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    folded = VectorType(kind.dtype, width.literal_value)

    def emit(_: Any, builder: Any, value: Any, __: Any) -> Any:
        add = builder.fadd if kind.is_float else builder.add
        value = _spare_lanes_zeroed(builder, kind, value)
        value = reduce(add, _register_sized(builder, value, 16))
        while value.type.count > folded.lanes:
            value = add(*_register_sized(builder, value, value.type.count // 2))
        return value

    return (folded, emit) if folded.length == folded.lanes <= min(16, kind.lanes) else None


def _spare_lanes_zeroed(builder: Any, kind: VectorType, value: Any) -> Any:
    used = ir.VectorType(ir.IntType(1), kind.lanes)([lane < kind.length for lane in range(kind.lanes)])
    return builder.select(used, value, value.type(None))


def _extreme(which: str) -> Operation:
    def operation(kind: VectorType) -> Any:
        def emit(_: Any, builder: Any, value: Any) -> Any:
            value = _shuffle(
                builder, value, [lane if lane < kind.length else 0 for lane in range(kind.lanes)]
            )
            name = f"vector.reduce.{kind.pick('f', 's', 'u')}{which}"
            return _llvm(builder, name, value.type.element, value, fastmath=("nnan",) * kind.is_float)

        return kind.dtype, emit

    return operation


_OPERATIONS: dict[Any, Operation] = {
    operator.add: _lanewise("fadd", "add", "add"),
    operator.iadd: _lanewise("fadd", "add", "add"),
    operator.sub: _lanewise("fsub", "sub", "sub"),
    operator.mul: _lanewise("fmul", "mul", "mul"),
    operator.truediv: _lanewise("fdiv", None, None),
    operator.and_: _lanewise(None, "and_", "and_"),
    operator.or_: _lanewise(None, "or_", "or_"),
    operator.lshift: _lanewise(None, "shl", "shl"),
    operator.rshift: _lanewise(None, "ashr", "lshr"),
    operator.lt: _lanewise("<", "<", "<"),
    operator.le: _lanewise("<=", "<=", "<="),
    operator.gt: _lanewise(">", ">", ">"),
    operator.ge: _lanewise(">=", ">=", ">="),
    operator.getitem: _lane,
    "abs": _lanewise("fabs", "abs", None),
    "minimum": _lanewise("minnum", "smin", "umin"),
    "maximum": _lanewise("maxnum", "smax", "umax"),
    "sqrt": _lanewise("sqrt", None, None),
    "astype": _astype,
    "reinterpret": _reinterpret,
    "where": _where,
    "compress": _compress,
    "take": _take,
    "store": _store,
    "count": _count,
    "fold": _fold,
    "sum": _sum,
    "max": _extreme("max"),
    "min": _extreme("min"),
}
for _key, _operation in _OPERATIONS.items():
    _register(_key, _operation)
# Numba puts its own intrinsics in the first registry that was installed, which must not be this one.
cpu_target.target_context.refresh()
cpu_target.typing_context.install_registry(_typing)
cpu_target.target_context.install_registry(_lowering)
