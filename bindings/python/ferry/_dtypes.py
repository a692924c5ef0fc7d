"""NumPy's types, numbers and arrays, as the native module takes and gives them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native

DType: TypeAlias = np.dtype[Any]
Typed: TypeAlias = tuple[int, int | float]
"""A type's code, and a number of that type."""

BOOL = np.dtype(bool)
BY_CODE: list[DType] = [np.dtype(name) for name in _native.TYPE_NAMES]
_CODES = {dtype: code for code, dtype in enumerate(BY_CODE) if dtype != np.float16}
BYTE, INT64 = _CODES[np.dtype(np.uint8)], _CODES[np.dtype(np.int64)]
_CODES[BOOL] = BYTE


def native_order(dtype: DTypeLike) -> DType:
    return np.dtype(dtype).newbyteorder("=")


def code_of(dtype: DType) -> int:
    if dtype not in _CODES:
        raise TypeError(
            f"an array holds bool, integers, float32 or float64, and not {dtype}; "
            "a ferry.Buffer takes other data to a kernel"
        )
    return _CODES[dtype]


def opencl_name(dtype: DType) -> str:
    if dtype.kind == "f":
        return "float" if dtype.itemsize == 4 else "double"
    signed = {1: "char", 2: "short", 4: "int", 8: "long"}[dtype.itemsize]
    return signed if dtype.kind == "i" else f"u{signed}"


def typed(value: Any, dtype: DType) -> Typed:
    """Converts a number as NumPy does when it is assigned to an element."""
    code, element = code_of(dtype), np.empty((), dtype)
    element[()] = value
    return code, element.item()


def scalar(number: Typed) -> Any:
    return BY_CODE[number[0]].type(number[1])


def on_host(data: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """As `numpy.asarray`, which would drop a mask and keep the values that it hides."""
    if hasattr(data, "_mask") and np.ma.is_masked(data):
        raise TypeError("a device has no masked arrays; use filled() or compressed()")
    return np.asarray(data, dtype)


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """In row order and the machine's byte order. It is copied only if need be."""
    return np.asarray(array, native_order(array.dtype), order="C")


def bytes_of(packed: NDArray[Any]) -> NDArray[np.uint8]:
    return packed.reshape(-1).view(np.uint8)
