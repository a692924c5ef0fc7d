"""Operations on each element: their operands, broadcasting, and the rules for bool."""

import operator
from numbers import Number
from typing import Any, TypeAlias

import numpy as np

from . import _creation, _dtypes, _matrices, _native
from ._array import Array
from ._dtypes import BOOL, DType
from ._layout import Shape

Operand: TypeAlias = Array | np.generic | int | float
"""A plain int or float takes the type of the others."""
Value: TypeAlias = _native.Elements | _dtypes.Typed | int | float

UNARY: dict[str, "Unary"] = {}
BINARY: dict[str, "Binary"] = {}

_OPERAND_TYPES = (Array, Number, np.generic, np.ndarray, list, tuple, range)
_LEAST, _MOST = -(2**63), 2**64 - 1


def operands(*given: Any) -> tuple[list[Operand], Shape]:
    """At least one of them is then an array. The shape is the one that they broadcast to."""
    queue = next((a.queue for a in given if isinstance(a, Array)), None)

    def convert(a: Any) -> Operand:
        if type(a) in (int, float) or isinstance(a, np.generic):
            return a  # type: ignore[no-any-return]
        return np.bool_(a) if isinstance(a, bool) else _creation.beside(a, queue)

    converted = [convert(a) for a in given]
    if not any(isinstance(a, Array) for a in converted):
        # One with a type, so that plain numbers can still take that.
        first = next((i for i, a in enumerate(converted) if isinstance(a, np.generic)), 0)
        converted[first] = _creation.asarray(converted[first])
    return converted, np.broadcast_shapes(*(a.shape for a in converted if isinstance(a, Array)))


def spread(a: Array, shape: Shape) -> _native.Elements:
    """The elements for that shape, or one that stands for all."""
    is_enough = a.shape == shape or a.size == 1
    return (a if is_enough else a._view(a._laid_out().broadcast(shape)))._flat()


def lower(a: Operand, shape: Shape, dtype: DType | None = None) -> Value:
    """For the native module, and in `dtype` if that is given."""
    if isinstance(a, Array):
        return spread(_creation.asarray(a, dtype), shape)
    if dtype is not None:
        return _dtypes.typed(a, dtype)
    return _dtypes.typed(a, a.dtype) if isinstance(a, np.generic) else a


def _needs_numpys_rules(a: Operand) -> bool:
    """Ferry has neither bools nor integers of over 64 bits."""
    if isinstance(a, Array | np.generic):
        return a.dtype == BOOL
    return isinstance(a, int) and not _LEAST <= a <= _MOST


def deliver(result: Array, out: Array | None) -> Array:
    """Into `out` if there is one, which NumPy's own functions may give as one of its arrays."""
    if out is None:
        return result
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"the result is {result.dtype}, which an array of {out.dtype} cannot take")
    if np.broadcast_shapes(result.shape, out.shape) != out.shape:
        raise ValueError(f"a result of shape {result.shape} does not fit in {out.shape}")
    out[...] = result
    return out


class _Function:
    def __init__(self, name: str, model: np.ufunc | None) -> None:
        self.__name__ = name
        self._model: np.ufunc = model or getattr(np, name)
        self._is_test = all(types.endswith("?") for types in self._model.types if "O" not in types)

    def _dtypes(self, given: list[Operand]) -> list[DType]:
        """Those that NumPy works in, and that of its result."""
        kinds = [a.dtype if isinstance(a, Array | np.generic) else type(a) for a in given]
        chosen = self._model.resolve_dtypes((*kinds, None))
        return [np.dtype(np.float32) if dtype == np.float16 else dtype for dtype in chosen]

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<ferry.{self.__name__}>"


class Unary(_Function):
    """A function of each element, with NumPy's name. It gives a lazy array, or fills `out`."""

    def __init__(
        self, name: str, own: str = "", *, of_bools: str = "", model: np.ufunc | None = None
    ) -> None:
        super().__init__(name, model)
        self._op = _native.UnaryOp(own or name)
        self._of_bools = _native.UnaryOp(of_bools or own or name)
        # Ferry's own keeps integers as they are, where NumPy's gives floats.
        self._converts_integers = name == "rint"
        UNARY[name] = self

    def __call__(self, x: Any, /, out: Array | None = None) -> Array:
        a = x if type(x) is Array else _creation.asarray(x)
        if a._is_bool or self._converts_integers:
            working, wanted = self._dtypes([a])
            op = self._of_bools if working == BOOL else self._op
            result = Array(op.apply(_creation.asarray(a, working)._flat()), a.shape, wanted == BOOL)
        else:
            result = Array(self._op.apply(a._flat()), a._shape, self._is_test)
        return deliver(result, out)


class Binary(_Function):
    """A function of each pair of elements. It gives a lazy array, or fills `out`."""

    def __init__(self, name: str, own: str = "", *, of_bools: str = "") -> None:
        super().__init__(name, None)
        self._op = _native.BinaryOp(own or name)
        self._of_bools = _native.BinaryOp(of_bools or own or name)
        BINARY[name] = self

    def __call__(self, a: Any, b: Any, /, out: Array | None = None) -> Array:
        result = self.operate(a, b)
        if result is NotImplemented:
            result = self._convert_and_apply(a, b)
        return deliver(result, out)

    def operate(self, a: Any, b: Any) -> Array:
        """As an operator, which leaves unknown types to the other operand."""
        x, y = (a, b) if type(a) is Array else (b, a)
        if type(x) is Array and (plain := _plain_beside(x, y)) is not None:
            flat = (
                self._op.apply(x._elements, plain) if x is a else self._op.apply(plain, x._elements)
            )
            return Array(flat, x._shape, self._is_test)
        if isinstance(a, _OPERAND_TYPES) and isinstance(b, _OPERAND_TYPES):
            return self._convert_and_apply(a, b)
        return NotImplemented  # type: ignore[no-any-return]

    def update(self, target: Array, other: Any) -> Array:
        if (plain := _plain_beside(target, other)) is None:
            return self(target, other, out=target)
        self._op.update(target._elements, plain)
        return target

    def _convert_and_apply(self, *given: Any) -> Array:
        (a, b), shape = operands(*given)
        if not (_needs_numpys_rules(a) or _needs_numpys_rules(b)):
            return Array(self._op.apply(lower(a, shape), lower(b, shape)), shape, self._is_test)
        of_a, of_b, wanted = self._dtypes([a, b])
        op = self._of_bools if of_a == BOOL else self._op
        return Array(op.apply(lower(a, shape, of_a), lower(b, shape, of_b)), shape, wanted == BOOL)


def _plain_beside(a: Array, other: Any) -> Value | None:
    """The other operand, if neither needs converting. Nearly all take this short path."""
    if a._is_bool or a._layout is not None:
        return None
    if type(other) is Array:
        fits = other._shape == a._shape and not other._is_bool and other._layout is None
        return other._elements if fits else None
    is_plain = type(other) is float or (type(other) is int and _LEAST <= other <= _MOST)
    return other if is_plain else None


def where(condition: Any, x: Any, y: Any, /) -> Array:
    """A lazy array of `x` where the condition holds, and of `y` elsewhere."""
    (test, a, b), shape = operands(condition, x, y)
    if not isinstance(test, Array):
        test = _creation.beside(test, (a if isinstance(a, Array) else _creation.asarray(b)).queue)
    dtype = np.result_type(*(v.dtype if isinstance(v, Array) else v for v in (a, b)))
    flat = spread(test, shape).select(lower(a, shape, dtype), lower(b, shape, dtype))
    return Array(flat, shape, dtype == BOOL)


def clip(a: Any, min: Any = None, max: Any = None) -> Array:
    """Each element, raised to `min` and then lowered to `max`."""
    raised = +_creation.asarray(a) if min is None else BINARY["maximum"](a, min)
    return raised if max is None else BINARY["minimum"](raised, max)


def square(x: Any, /) -> Array:
    a = _creation.asarray(x)
    a = a.astype(np.int8) if a._is_bool else a
    return a * a


def round(a: Any, decimals: int = 0) -> Array:
    """A half goes to the even number."""
    array, scale = _creation.asarray(a), 10.0 ** abs(operator.index(decimals))
    if decimals >= 0 and array.dtype.kind != "f":
        return +array
    if decimals == 0:
        return UNARY["rint"](array)
    if decimals > 0:
        return UNARY["rint"](array * scale) / scale
    return (UNARY["rint"](array / scale) * scale).astype(array.dtype)


def formula(text: str, /, **named: Any) -> Array:
    """A lazy array of an OpenCL C expression, in which an array's name stands for an element."""
    if not named:
        raise ValueError("an expression needs an array")
    given, shape = operands(*named.values())
    values = [(name, lower(a, shape)) for name, a in zip(named, given, strict=True)]
    return Array(_native.Elements.formula(text, values), shape)


def for_numpy(
    ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """Runs one of NumPy's functions on the device, if Ferry has it."""
    name = ufunc.__name__
    others = {"matmul": _matrices.matmul, "square": square}
    function: Any = UNARY.get(name) or BINARY.get(name) or others.get(name)
    if function is None or method != "__call__" or options.keys() - {"out"}:
        return NotImplemented
    return deliver(function(*inputs), options.get("out", [None])[0])
