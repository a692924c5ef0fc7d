"""New arrays, from the host's data, from other arrays, or from nothing."""

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _dlpack, _dtypes
from ._array import Array
from ._dtypes import BOOL, code_of, native_order, typed
from ._layout import ShapeLike, sizes
from ._native import Elements
from ._queue import Place, queue_of


def asarray(a: Any, dtype: DTypeLike | None = None, *, device: Place = None) -> Array:
    """An array of whatever `numpy.asarray` takes, which is copied to the device.

    Ferry's own arrays, and other libraries' on CUDA, are copied only for another dtype or device.
    """
    if not isinstance(a, Array) and _dlpack.is_on_cuda(a):
        a = _dlpack.from_dlpack(a)
    if isinstance(a, Array):
        converted = a if dtype is None or native_order(dtype) == a.dtype else a.astype(dtype)
        return converted if device is None else converted.to_device(device)
    host = _dtypes.on_host(a, dtype)
    code = code_of(native_order(host.dtype))
    data = _dtypes.bytes_of(_dtypes.packed(host))
    return Array(Elements.from_bytes(queue_of(device), code, data), host.shape, host.dtype == BOOL)


def array(a: Any, dtype: DTypeLike | None = None, *, device: Place = None) -> Array:
    """As `asarray`, but always a copy."""
    result = asarray(a, dtype, device=device)
    return result.copy() if isinstance(a, Array) or _dlpack.is_on_cuda(a) else result


def together(*given: Any) -> list[Array]:
    """Each as an array. Data from the host goes to the queue of the first that is one already."""
    queue = next((a.queue for a in given if isinstance(a, Array)), None)
    return [a if isinstance(a, Array) else beside(a, queue) for a in given]


def beside(a: Any, queue: Place, dtype: DTypeLike | None = None) -> Array:
    """As `asarray`, but it leaves on its own device what is on one."""
    is_placed = isinstance(a, Array) or _dlpack.is_on_cuda(a)
    return asarray(a, dtype, device=None if is_placed else queue)


def zeros(shape: ShapeLike, dtype: DTypeLike = float, *, device: Place = None) -> Array:
    shape, dtype = sizes(shape), native_order(dtype)
    flat = Elements.zeros(queue_of(device), code_of(dtype), math.prod(shape))
    return Array(flat, shape, dtype == BOOL)


def empty(shape: ShapeLike, dtype: DTypeLike = float, *, device: Place = None) -> Array:
    """An array whose elements may be anything."""
    return zeros(shape, dtype, device=device)


def ones(shape: ShapeLike, dtype: DTypeLike = float, *, device: Place = None) -> Array:
    return full(shape, 1, dtype, device=device)


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, *, device: Place = None
) -> Array:
    shape = sizes(shape)
    dtype = native_order(np.asarray(fill_value).dtype if dtype is None else dtype)
    if np.ndim(fill_value):
        result = zeros(shape, dtype, device=device)
        result[...] = fill_value
        return result
    flat = Elements.full(queue_of(device), math.prod(shape), typed(fill_value, dtype))
    return Array(flat, shape, dtype == BOOL)


def full_like(a: Any, fill_value: Any, dtype: DTypeLike | None = None) -> Array:
    model, queue = (a, a.queue) if isinstance(a, Array) else (np.asarray(a), None)
    return full(model.shape, fill_value, model.dtype if dtype is None else dtype, device=queue)


def zeros_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    return full_like(a, 0, dtype)


def ones_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    return full_like(a, 1, dtype)


def empty_like(a: Any, dtype: DTypeLike | None = None) -> Array:
    """An array whose elements may be anything."""
    return full_like(a, 0, dtype)


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Place = None,
) -> Array:
    """Element `i` is `start + i * step`."""
    if stop is None:
        start, stop = 0, start
    start, stop, step = (np.asarray(number).item() for number in (start, stop, step))
    is_whole = not any(isinstance(number, float) for number in (start, stop, step))
    count = -((start - stop) // step) if is_whole else math.ceil((stop - start) / step)
    dtypes = [np.asarray(number).dtype for number in (start, stop, step)]
    wanted = native_order(np.result_type(*dtypes) if dtype is None else dtype)
    if wanted == BOOL:
        raise TypeError("a range holds numbers, and not bool")
    first, stride = typed(start, wanted), typed(step, dtypes[2])
    flat = Elements.iota(queue_of(device), max(count, 0), first, stride)
    return Array(flat, (len(flat),))


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: Place = None,
) -> Array:
    """Made on the host, so that it is rounded as NumPy's is."""
    return asarray(np.linspace(start, stop, num, endpoint, dtype=dtype), device=device)


def eye(
    n: int, m: int | None = None, /, *, dtype: DTypeLike = float, device: Place = None
) -> Array:
    result = zeros((n, n if m is None else m), dtype, device=device)
    columns = result.shape[1]
    result.ravel()[: columns * columns : columns + 1] = 1
    return result


def random(shape: ShapeLike, dtype: DTypeLike = float, *, seed: int, device: Place = None) -> Array:
    """Uniform integers of every value, or floats from 0 up to but not 1, the same on any device."""
    shape, dtype = sizes(shape), native_order(dtype)
    bits = Array(Elements.random(queue_of(device), code_of(dtype), math.prod(shape), seed), shape)
    return bits >= 128 if dtype == BOOL else bits


def concatenate(arrays: Iterable[Any], /) -> Array:
    """Joins arrays along their first axis."""
    parts = together(*arrays)
    rows = {part.shape[1:] if part.shape else None for part in parts}
    if len(rows) != 1 or (row := rows.pop()) is None:
        raise ValueError(f"cannot join arrays of the shapes {[part.shape for part in parts]}")
    dtype = np.result_type(*(part.dtype for part in parts))
    flat = Elements.concatenate([asarray(part, dtype)._flat() for part in parts])
    return Array(flat, (sum(map(len, parts)), *row), dtype == BOOL)


def flip(a: Any, /) -> Array:
    """A copy with every axis reversed."""
    result = array(a)
    result._elements.reverse()
    return result


def roll(a: Any, shift: int) -> Array:
    """A copy with the elements moved toward the end in row order, and round to the start."""
    result = array(a)
    result._elements.rotate(operator.index(shift) % max(result.size, 1))
    return result
