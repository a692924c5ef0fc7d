"""The array: a shape and NumPy's methods over Ferry's flat elements."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dtypes
from ._dtypes import BOOL, DType
from ._event import Event
from ._layout import Axes, Layout, Shape, integers
from ._native import BinaryOp, Device, Elements
from ._queue import Place, Queue, queue_of

_Operator: TypeAlias = Callable[["Array", Any], "Array"]
_NOT_EQUAL = BinaryOp("not_equal")


def _forward(name: str) -> _Operator:
    return lambda self, other: _elementwise.BINARY[name].operate(self, other)


def _reflected(name: str) -> _Operator:
    return lambda self, other: _elementwise.BINARY[name].operate(other, self)


def _in_place(name: str) -> _Operator:
    return lambda self, other: _elementwise.BINARY[name].update(self, other)


def _operators(name: str) -> tuple[_Operator, _Operator, _Operator]:
    return _forward(name), _reflected(name), _in_place(name)


class Array:
    """Numbers on a device. `ferry.asarray`, `ferry.zeros` and the like make one."""

    __slots__ = ("__weakref__", "_elements", "_is_bool", "_layout", "_shape")
    __hash__: ClassVar[None] = None  # type: ignore[assignment]

    def __init__(
        self, elements: Elements, shape: Shape, is_bool: bool = False, layout: Layout | None = None
    ) -> None:
        self._elements = elements
        self._shape = shape
        # A bool is a byte, which a kernel or another library may have given any value.
        self._is_bool = is_bool
        # None if it has all of the elements, in row order.
        self._layout = layout

    def _laid_out(self) -> Layout:
        return self._layout or Layout.in_rows(self._shape)

    def _view(self, layout: Layout) -> Array:
        size = math.prod(layout.shape)
        if size and not layout.is_in_rows():
            return Array(self._elements, layout.shape, self._is_bool, layout)
        start = layout.offset if size else 0
        return Array(self._elements.view(start, start + size), layout.shape, self._is_bool)

    def _stored(self) -> Elements:
        """Its elements in row order, which are a copy if they are not stored so."""
        if self._layout is None:
            return self._elements
        return self._elements.gather(self._layout.positions(self._elements.queue()))

    def _flat(self) -> Elements:
        """As `_stored`, to compute with: a bool is 0 or 1."""
        return _NOT_EQUAL.apply(self._stored(), 0) if self._is_bool else self._stored()

    def _store(self, flat: Elements) -> None:
        """Overwrites it with as many elements, or with one."""
        if self._layout is None:
            self._elements.assign(flat)
        else:
            self._elements.scatter(self._layout.positions(self._elements.queue()), flat)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[Elements]:
        flat = self._flat()
        yield flat
        if flat is not self._elements:
            self._store(flat)

    def _like(self, flat: Elements, shape: Shape | None = None) -> Array:
        """Of its dtype. With no shape, it has one dimension."""
        return Array(flat, (len(flat),) if shape is None else shape, self._is_bool)

    def _scalar(self, number: _dtypes.Typed) -> Any:
        return np.bool_(number[1]) if self._is_bool else _dtypes.scalar(number)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def dtype(self) -> DType:
        return BOOL if self._is_bool else _dtypes.BY_CODE[self._elements.code()]

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def device(self) -> Device:
        return self._elements.queue().device()

    @property
    def queue(self) -> Queue:
        """The queue that its operations use, and that their results inherit."""
        return Queue._of(self._elements.queue())

    @property
    def T(self) -> Array:
        """A view with the axes in reverse."""
        return self._view(self._laid_out().transposed())

    def reshape(self, *shape: Any) -> Array:
        """A view where strides allow one, and else a copy. One size can be -1."""
        given = integers(shape[0] if len(shape) == 1 else shape)
        wanted = np.broadcast_to(False, self.size).reshape(given).shape
        layout = self._layout and self._layout.reshaped(wanted)
        return self._view(layout) if layout else self._like(self._stored(), wanted)

    def ravel(self) -> Array:
        """In one dimension: a view if it is stored in row order, and else a copy."""
        return self._like(self._stored())

    def copy(self) -> Array:
        flat = self._stored()
        return self._like(flat if self._layout else flat.copy_to(flat.queue()), self._shape)

    def astype(self, dtype: DTypeLike) -> Array:
        """A lazy copy. A float that an integer type cannot hold saturates, and NaN gives 0."""
        wanted = _dtypes.native_order(dtype)
        if wanted == BOOL and not self._is_bool:
            return self != 0
        return Array(self._flat().cast(_dtypes.code_of(wanted)), self._shape, wanted == BOOL)

    def to_device(self, device: Place, /) -> Array:
        """A copy on another device, or the same elements on another queue of its own."""
        queue = queue_of(device)
        if queue.device() != self.device:
            return self._like(self._stored().copy_to(queue), self._shape)
        return Array(self._elements.on(queue), self._shape, self._is_bool, self._layout)

    def evaluate(self) -> Self:
        """Starts computing it if it is lazy. This does not wait."""
        self._elements.evaluate()
        return self

    def event(self) -> Event:
        """As `evaluate`, and gives the event of the last command that writes it."""
        return Event(self._elements.event())

    def fill(self, value: Any) -> None:
        self[...] = value

    def item(self) -> Any:
        """Its one element, as Python's bool, int or float."""
        if self.size != 1:
            raise ValueError(f"an array of {self.size} elements is not one number")
        return self._scalar(self._stored().get(0)).item()

    def tolist(self) -> Any:
        return self.__array__().tolist()

    def sort(
        self,
        axis: int = -1,
        *,
        descending: bool = False,
        kind: str | None = None,
        stable: bool | None = None,
    ) -> None:
        """In place, as `ferry.sort`."""
        _reductions.whole(self, axis)
        with self._changing() as flat:
            flat.sort(descending)

    def argsort(
        self,
        axis: int | None = -1,
        *,
        descending: bool = False,
        kind: str | None = None,
        stable: bool | None = None,
    ) -> Array:
        return _sorting.argsort(self, axis, descending=descending)

    def sum(self, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
        return _reductions.sum(self, axis, dtype, out)

    def prod(self, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
        return _reductions.prod(self, axis, dtype, out)

    def mean(self, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
        return _reductions.mean(self, axis, dtype, out)

    def min(self, axis: Axes = None, out: None = None) -> Any:
        return _reductions.min(self, axis, out)

    def max(self, axis: Axes = None, out: None = None) -> Any:
        return _reductions.max(self, axis, out)

    def argmin(self, axis: int | None = None, out: None = None) -> Any:
        return _reductions.argmin(self, axis, out)

    def argmax(self, axis: int | None = None, out: None = None) -> Any:
        return _reductions.argmax(self, axis, out)

    def any(self, axis: Axes = None, out: None = None) -> Any:
        return _reductions.any(self, axis, out)

    def all(self, axis: Axes = None, out: None = None) -> Any:
        return _reductions.all(self, axis, out)

    def cumsum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None
    ) -> Array:
        return _reductions.cumsum(self, axis, dtype, out)

    def round(self, decimals: int = 0) -> Array:
        return _elementwise.round(self, decimals)

    def dot(self, other: Any, /) -> Any:
        return _matrices.dot(self, other)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no dimensions has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__array__()) if self.ndim == 1 else map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        matches = self == value
        return isinstance(matches, Array) and bool(matches.any())

    def __getitem__(self, key: Any) -> Any:
        return _indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _indexing.put(self, key, value)

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of {self.size} elements is ambiguous; use any() or all()")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __str__(self) -> str:
        return str(self.__array__())

    def __repr__(self) -> str:
        start = "ferry.array("
        numbers = np.array2string(self.__array__(), separator=", ", prefix=start)
        return f"{start}{numbers}, dtype={self.dtype}, device={self.device.id!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(_creation.asarray, device=self.device.id), (self.__array__(),)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("this takes a copy; numpy.from_dlpack shares an array that is on cpu")
        host = np.empty(self._shape, self.dtype)
        self._stored().read(_dtypes.bytes_of(host))
        return np.asarray(host, dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _elementwise.for_numpy(ufunc, method, inputs, options)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Waits for the work that uses it, so any stream can go ahead."""
        return _dlpack.export(self, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_code(self.device)

    def __neg__(self) -> Array:
        return _elementwise.UNARY["negative"](self)

    def __pos__(self) -> Array:
        return self.astype(self.dtype)

    def __abs__(self) -> Array:
        return _elementwise.UNARY["absolute"](self)

    def __invert__(self) -> Array:
        return _elementwise.UNARY["invert"](self)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Array, Array]:
        return other // self, other % self

    def __matmul__(self, other: Any) -> Any:
        return _matrices.matmul(self, other)

    def __imatmul__(self, other: Any) -> Self:
        product = self @ other
        if product.shape != self._shape:
            raise ValueError(f"a product of shape {product.shape} cannot replace {self._shape}")
        _elementwise.deliver(product, self)
        return self

    def __rmatmul__(self, other: Any) -> Any:
        return _matrices.matmul(other, self)

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("right_shift")
    __lt__, __le__ = _forward("less"), _forward("less_equal")
    __gt__, __ge__ = _forward("greater"), _forward("greater_equal")
    __eq__ = _forward("equal")  # type: ignore[assignment]
    __ne__ = _forward("not_equal")  # type: ignore[assignment]


# Last, since they are written in terms of the class.
from . import (
    _creation,
    _dlpack,
    _elementwise,
    _indexing,
    _matrices,
    _reductions,
    _sorting,
)
