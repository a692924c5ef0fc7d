"""Shares memory with other libraries, by DLPack."""

from typing import Any

from . import _native
from ._array import Array
from ._layout import Layout
from ._native import Device
from ._queue import Place, device_of, queue_of

_CPU, _CUDA, _CUDA_PINNED, _CUDA_MANAGED = 1, 2, 3, 13
_VERSION = (1, 0)
_LEGACY_DEFAULT_STREAM = 1


def device_code(device: Device) -> tuple[int, int]:
    if device.backend == "cpu":
        return _CPU, 0
    if device.backend == "cuda":
        return _CUDA, int(device.id.partition(":")[2])
    raise BufferError(
        f"{device} cannot share memory, as only cpu and cuda can; numpy.asarray and to_device copy"
    )


def _device(code: tuple[int, int]) -> Device:
    kind, number = code
    if kind in (_CPU, _CUDA_PINNED):
        return Device("cpu")
    if kind in (_CUDA, _CUDA_MANAGED):
        return Device(f"cuda:{number}")
    raise BufferError(f"only cpu and cuda share memory, and not DLPack's device type {int(kind)}")


def is_on_cuda(a: Any) -> bool:
    # NumPy's own raises for some dtypes.
    is_foreign = hasattr(a, "__dlpack_device__") and not hasattr(a, "__array_interface__")
    return is_foreign and a.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)


def _must_copy(copy: bool | None, reason: str) -> bool:
    if reason and copy is False:
        raise BufferError(f"this takes a copy, since {reason}")
    return bool(reason or copy)


def export(
    a: Array,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    device = a.device if dl_device is None else _device(dl_device)
    code = device_code(device)
    if device != a.device:
        is_copied = _must_copy(copy, f"the array is on {a.device}")
        a = a.to_device(device)
    # PyTorch ends the process when it is given a negative stride.
    elif is_copied := _must_copy(copy, "it runs backwards" * _runs_backwards(a)):
        a = a.copy()
    shape, strides, offset = a._laid_out()
    elements = a._elements.view(offset, len(a._elements))
    is_versioned = max_version is not None and max_version[0] >= _VERSION[0]
    return _native.to_dlpack(elements, a._is_bool, code, (shape, strides), is_versioned, is_copied)


def _runs_backwards(a: Array) -> bool:
    return a._layout is not None and min(a._layout.strides) < 0


def from_dlpack(x: Any, /, *, device: Place = None, copy: bool | None = None) -> Array:
    """An array over the memory of another library's, which is on the host or on CUDA.

    It is a copy if that is read-only or is wanted on another device. `copy` demands or forbids one.
    """
    a, is_read_only = (x, False) if isinstance(x, Array) else _adopt(x)
    if device is not None and device_of(device) != a.device:
        _must_copy(copy, f"the array is on {a.device}")
    elif _must_copy(copy, "the array is read-only" * is_read_only):
        a = a.copy()
    return a if device is None else a.to_device(device)


def _adopt(x: Any) -> tuple[Array, bool]:
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"a {type(x).__name__} has no __dlpack__; ferry.asarray copies other data")
    device = _device(x.__dlpack_device__())
    stream = _LEGACY_DEFAULT_STREAM if device.backend == "cuda" else None
    try:
        capsule = x.__dlpack__(stream=stream, max_version=_VERSION)
    except TypeError:
        # The protocol's way to meet a producer from before version 1.
        capsule = x.__dlpack__(stream=stream)
    span, is_bool, offset, shape, strides, is_read_only = _native.from_dlpack(
        capsule, queue_of(device)
    )
    layout = Layout(tuple(shape), tuple(strides), offset)
    return Array(span, (len(span),), is_bool)._view(layout), is_read_only
