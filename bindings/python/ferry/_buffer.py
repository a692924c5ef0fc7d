"""Device memory of any dtype, for kernels alone."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dtypes
from ._dtypes import BYTE, DType
from ._layout import Shape, ShapeLike, sizes
from ._native import Device, Elements
from ._queue import Place, queue_of


class Buffer:
    """A copy on a device of what an `Array` cannot hold, such as structs or float16.

    Kernels take it, and `numpy.asarray` reads it.
    """

    __slots__ = ("_dtype", "_elements", "_shape")

    def __init__(self, data: Any, dtype: DTypeLike | None = None, *, device: Place = None) -> None:
        host = _dtypes.packed(_dtypes.on_host(data, dtype))
        self._shape: Shape = host.shape
        self._dtype = _plain(host.dtype)
        self._elements = Elements.from_bytes(queue_of(device), BYTE, _dtypes.bytes_of(host))

    @classmethod
    def zeros(cls, shape: ShapeLike, dtype: DTypeLike, *, device: Place = None) -> "Buffer":
        buffer, element = cls.__new__(cls), _plain(_dtypes.native_order(dtype))
        buffer._shape, buffer._dtype = sizes(shape) + element.shape, element.base
        size = math.prod(buffer._shape) * buffer._dtype.itemsize
        buffer._elements = Elements.zeros(queue_of(device), BYTE, size)
        return buffer

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def device(self) -> Device:
        return self._elements.queue().device()

    def write(self, data: Any) -> None:
        """Overwrites it with data of its own shape."""
        host = _dtypes.packed(_dtypes.on_host(data, self._dtype))
        if host.shape != self._shape:
            raise ValueError(f"the buffer has the shape {self._shape}, and the data {host.shape}")
        self._elements.write(_dtypes.bytes_of(host))

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a buffer with no dimensions has no length")
        return self._shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("reading a buffer takes a copy")
        host = np.empty(self._shape, self._dtype)
        self._elements.read(_dtypes.bytes_of(host))
        return np.asarray(host, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Buffer, device=self.device.id), (self.__array__(),)

    def __repr__(self) -> str:
        return f"<ferry.Buffer of shape {self._shape} and dtype {self._dtype}, on {self.device}>"


def _plain(dtype: DType) -> DType:
    if dtype.hasobject:
        raise TypeError("a device cannot hold Python's objects")
    return dtype
