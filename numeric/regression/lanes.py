"""Four float64 lanes, and a fused multiply-add, for numba.

LLVM vectorises a sum only if it may reorder it, which would destroy the error terms that `doubled` tracks. So the
kernels spell out their vectors. LLVM lowers them to whatever the processor has. No access here is bounds-checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_VECTOR = ir.VectorType(ir.DoubleType(), 4)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="QuodLanes")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, kind, array, arguments[1:3], wraparound=False)


def _load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + 4]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES(matrix, types.intp, types.intp), emit


def _gather(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row : row + 4, column]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, across = arguments
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(4):
            address = _address(context, builder, signature, [array, builder.add(first, first.type(lane)), across])
            vector = builder.insert_element(vector, builder.load(address), ir.IntType(32)(lane))
        return vector

    return _LANES(matrix, types.intp, types.intp), emit


def _store(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + 4] = value"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[3], builder.bitcast(address, _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(matrix, types.intp, types.intp, _LANES), emit


def _total(typing: Any, value: Any) -> Any:
    """The sum of the lanes"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(4))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), emit


def _splat(typing: Any, value: Any) -> Any:
    """A number in every lane"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(4):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _LANES(types.float64), emit


def _fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c with one rounding, for numbers or for lanes"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        name = "llvm.fma.v4f64" if kind == _VECTOR else "llvm.fma.f64"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
        return builder.call(function, arguments)

    return a(a, a, a), emit


def _binary(instruction: str) -> Any:
    def typed(typing: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)

    return intrinsic(typed)


load, gather, store, total, splat, fma = map(intrinsic, (_load, _gather, _store, _total, _splat, _fma))
add, subtract, multiply = map(_binary, ("fadd", "fsub", "fmul"))
