"""Reading and writing `a[key]`."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _creation, _dtypes, _elementwise
from ._array import Array
from ._dtypes import DType
from ._errors import ArgumentError
from ._layout import Shape
from ._native import Device, Elements
from ._program import Kernel

# Unlike assigning a `where`, it cannot undo another thread's write to the other elements.
_FILL_WHERE = """
kernel void fill_where(global T *array, global const uchar *mask, T value) {
    if (mask[get_global_id(0)]) array[get_global_id(0)] = value;
}"""


def get(a: Array, key: Any) -> Any:
    index = _index_array(a, key)
    if index is None:
        parts = key if isinstance(key, tuple) else (key,)
        layout = a._laid_out().select(parts)
        if layout.shape or any(part is Ellipsis for part in parts):
            return a._view(layout)
        return a._scalar(a._elements.get(layout.offset))
    if index._is_bool:
        return a._like(a._flat().filter(index._stored()))
    return take(a, index)


def put(a: Array, key: Any, value: Any) -> None:
    index = _index_array(a, key)
    if index is None:
        target = a._view(a._laid_out().select(key if isinstance(key, tuple) else (key,)))
        if np.isscalar(value) and target._layout is None:
            target._elements.fill(_dtypes.typed(value, a.dtype))
        else:
            target._store(_values(a, value, target.shape))
    elif index._is_bool and np.isscalar(value) and a._layout is None:
        # The mask is a copy, since it may be a view of the array.
        mask, (_, number) = +index, _dtypes.typed(value, a.dtype)
        a.queue.launch(_fill_where(a.device, a.dtype), a.size, a, mask, number)
    else:
        index = flatnonzero(index) if index._is_bool else index
        values, positions = _values(a, value, index.shape), _positions(index, a)
        with _bad_index():
            if a._layout is not None:
                positions = a._layout.positions(a._elements.queue()).gather(positions)
            a._elements.scatter(positions, values)


@functools.cache
def _fill_where(device: Device, dtype: DType) -> Kernel:
    return Kernel(f"typedef {_dtypes.opencl_name(dtype)} T;{_FILL_WHERE}", device=device)


def take(a: Any, indices: Any) -> Array:
    """A copy of the elements at these places in row order. A negative one counts from the end."""
    source, index = _creation.together(a, indices)
    flat, positions = source._stored(), _positions(index, source)
    with _bad_index():
        return source._like(flat.gather(positions), index.shape)


def flatnonzero(a: Any) -> Array:
    """The places, in row order, of the elements that are not zero."""
    mask = _creation.asarray(a)
    places = _places(mask.size, mask)
    return places._like(places._elements.filter(mask._stored()))


def _index_array(a: Array, key: Any) -> Array | None:
    """A mask of all the elements, or their places in row order. None for integers and slices."""
    if isinstance(key, tuple) and len(key) == 1:
        key = key[0]
    if not isinstance(key, Array | list | range) and not (isinstance(key, np.ndarray) and key.ndim):
        return None
    if not a.ndim:
        raise IndexError("too many indices for an array of shape ()")
    is_blank = isinstance(key, list | range) and not key
    index = _creation.beside(key, a.queue, np.int64 if is_blank else None)
    if index._is_bool and index.shape != a.shape[: index.ndim]:
        raise IndexError(f"a mask of shape {index.shape} does not fit an array of shape {a.shape}")
    row = a.shape[index.ndim if index._is_bool else 1 :]
    if not row:
        return index
    rows = flatnonzero(index) if index._is_bool else take(_places(len(a), a), index)
    size = math.prod(row)
    return (rows.reshape(-1, 1) * size + _places(size, a)).reshape(rows.shape + row)


def _places(count: int, a: Array) -> Array:
    return _creation.arange(count, device=a.queue)


def _positions(index: Array, a: Array) -> Elements:
    if index.dtype.kind not in "iu" and index.size:
        raise IndexError(f"indices are integers, and got {index.dtype}")
    if index.device != a.device:
        raise ValueError(f"the array is on {a.device}, and the indices on {index.device}")
    if index.dtype.kind == "u":
        return index._flat()
    wide = index.astype(np.int64)
    # One that is out of bounds stays as it is, for the message.
    return _elementwise.where((wide < 0) & (wide >= -a.size), wide + a.size, wide)._flat()


def _values(a: Array, value: Any, shape: Shape) -> Elements:
    values = _creation.beside(value, a.queue, a.dtype)
    if values.device != a.device:
        raise ValueError(f"the array is on {a.device}, and the values on {values.device}")
    while values.ndim > len(shape) and len(values) == 1:
        values = values[0, ...]
    if np.broadcast_shapes(values.shape, shape) != shape:
        raise ValueError(f"cannot assign an array of shape {values.shape} to one of {shape}")
    return _elementwise.spread(values, shape)


@contextlib.contextmanager
def _bad_index() -> Iterator[None]:
    """For a call whose other arguments have been checked."""
    try:
        yield
    except ArgumentError as error:
        raise IndexError(str(error)) from None
