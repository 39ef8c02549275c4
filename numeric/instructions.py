"""The operations of `lanes` as LLVM instructions, which it lowers to whatever the processor has.

Each definition takes the types of the arguments, and gives the signature and a function that emits the code. No access
is bounds-checked.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from numeric import lanes

_VECTOR = ir.VectorType(ir.DoubleType(), 4)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="QuodLanes")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, kind, array, arguments[1:3], wraparound=False)


def _load(matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES(matrix, types.intp, types.intp), emit


def _gather(matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, across = arguments
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(4):
            address = _address(context, builder, signature, [array, builder.add(first, first.type(lane)), across])
            vector = builder.insert_element(vector, builder.load(address), ir.IntType(32)(lane))
        return vector

    return _LANES(matrix, types.intp, types.intp), emit


def _store(matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[3], builder.bitcast(address, _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(matrix, types.intp, types.intp, _LANES), emit


def _total(value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(4))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), emit


def _splat(value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(4):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _LANES(types.float64), emit


def _fma(a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        name = "llvm.fma.v4f64" if kind == _VECTOR else "llvm.fma.f64"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
        return builder.call(function, arguments)

    return a(a, a, a), emit


def _prefetch(matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        flags = [ir.IntType(32)(flag) for flag in (0, 2, 1)]  # to read, into the second cache, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *flags])
        return context.get_dummy_value()

    return types.void(matrix, types.intp, types.intp), emit


def _power_of_two(rounded: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), 4)
        exponent = builder.add(builder.bitcast(arguments[0], bits), bits([1023] * 4))
        return builder.bitcast(builder.shl(exponent, bits([52] * 4)), _VECTOR)

    return _LANES(_LANES), emit


def _binary(instruction: str, a: Any, b: Any) -> Any:
    return a(a, a), lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)


def _choice(comparison: str, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, *arguments), *arguments)

    return a(a, a), emit


def _teach(operation: Callable[..., Any], definition: Callable[..., Any]) -> None:
    @lower_builtin(operation, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return definition(*signature.args)[1](context, builder, signature, arguments)

    type_callable(operation)(lambda context: wraps(operation)(lambda *kinds: definition(*kinds)[0]))


for _operation, _definition in {
    lanes.load: _load,
    lanes.gather: _gather,
    lanes.store: _store,
    lanes.prefetch: _prefetch,
    lanes.splat: _splat,
    lanes.total: _total,
    lanes.power_of_two: _power_of_two,
    lanes.fma: _fma,
    lanes.add: partial(_binary, "fadd"),
    lanes.subtract: partial(_binary, "fsub"),
    lanes.multiply: partial(_binary, "fmul"),
    lanes.divide: partial(_binary, "fdiv"),
    lanes.lesser: partial(_choice, "<"),
    lanes.greater: partial(_choice, ">"),
}.items():
    _teach(_operation, _definition)  # type: ignore[arg-type]
