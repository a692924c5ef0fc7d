"""Whether two arrays, Ferry's or NumPy's, have an element in common."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array

_BY_ADDRESS = 0


def overlap(a: Array | NDArray[Any], b: Array | NDArray[Any]) -> bool:
    if not (a.size and b.size):
        return False
    (memory_of_a, where_a), (memory_of_b, where_b) = _located(a), _located(b)
    return memory_of_a == memory_of_b and bool(np.shares_memory(where_a, where_b))


def _located(a: Array | NDArray[Any]) -> tuple[int, Any]:
    """Its memory, and its place there in the form of a NumPy array, which must never be read."""
    if isinstance(a, np.ndarray):
        return _BY_ADDRESS, a
    (memory, start), (shape, strides, offset) = a._elements.location(), a._laid_out()
    interface = {
        "version": 3,
        "typestr": a.dtype.str,
        "shape": shape,
        "strides": tuple(stride * a.itemsize for stride in strides),
        # Adding the memory's number keeps it from being null.
        "data": (memory + start + offset * a.itemsize, True),
    }
    return memory, SimpleNamespace(__array_interface__=interface)
