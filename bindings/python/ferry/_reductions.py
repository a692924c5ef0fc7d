"""Reductions and scans, which take all of an array's elements in row order."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from . import _creation, _dtypes
from ._array import Array
from ._errors import UnsupportedError


def whole(a: Any, axis: int | None = None, out: None = None) -> Array:
    """Refuses what would take less than the whole array. NumPy's own functions pass `out`."""
    array = _creation.asarray(a)
    if axis is not None:
        normalize_axis_index(axis, array.ndim)
        if array.ndim != 1:
            raise UnsupportedError(f"Ferry does not work along one axis of {array.ndim}")
    if out is not None:
        raise UnsupportedError("a reduction or a scan takes no `out`")
    return array


def _reduce(name: str, a: Array) -> Any:
    return _dtypes.scalar(a._flat().reduce(name))


def _terms(a: Array, dtype: DTypeLike | None) -> Array:
    # Bools add up to a signed integer.
    converted = _creation.asarray(a, dtype)
    return converted.astype(np.int8) if converted._is_bool else converted


def _total(name: str, a: Array, dtype: DTypeLike | None) -> Any:
    total = _reduce(name, _terms(a, dtype))
    return total if dtype is None else total.astype(dtype)


def sum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    """Integers are widened to 64 bits, unless a dtype is given."""
    return _total("sum", whole(a, axis, out), dtype)


def prod(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    return _total("product", whole(a, axis, out), dtype)


def mean(a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    return _total("mean", whole(a, axis, out), dtype)


def min(a: Any, axis: int | None = None, out: None = None) -> Any:
    """NaN if there is one."""
    array = whole(a, axis, out)
    return array._scalar(array._flat().reduce("min"))


def max(a: Any, axis: int | None = None, out: None = None) -> Any:
    """NaN if there is one."""
    array = whole(a, axis, out)
    return array._scalar(array._flat().reduce("max"))


def argmin(a: Any, axis: int | None = None, out: None = None) -> np.intp:
    """The first place of the least element, or of a NaN."""
    return np.intp(_reduce("argmin", whole(a, axis, out)))


def argmax(a: Any, axis: int | None = None, out: None = None) -> np.intp:
    """The first place of the greatest element, or of a NaN."""
    return np.intp(_reduce("argmax", whole(a, axis, out)))


def any(a: Any, axis: int | None = None, out: None = None) -> np.bool_:
    return np.bool_(_reduce("any", whole(a, axis, out)))


def all(a: Any, axis: int | None = None, out: None = None) -> np.bool_:
    return np.bool_(_reduce("all", whole(a, axis, out)))


def count_nonzero(a: Any, axis: int | None = None) -> np.intp:
    return np.intp(_reduce("count", whole(a, axis)))


def cumsum(
    a: Any,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: None = None,
    *,
    exclusive: bool = False,
) -> Array:
    """The running sums, widened as by `sum`. Exclusive ones start with 0."""
    flat = _terms(whole(a, axis, out), dtype)._flat().running_sum(exclusive)
    return _creation.asarray(Array(flat, (len(flat),)), dtype)


def reduce(operator: str, array: Any, initial: Any) -> Any:
    """Combines the elements by an associative OpenCL C expression of `a` and `b`."""
    given = _creation.asarray(array)
    return given._scalar(given._flat().reduce_with(operator, _dtypes.typed(initial, given.dtype)))


def scan(operator: str, array: Any, initial: Any = None) -> Array:
    """The running results of `reduce`. With an initial value, each leaves out its own element."""
    given = _creation.asarray(array)
    first = None if initial is None else _dtypes.typed(initial, given.dtype)
    flat = given._flat().scan_with(operator, first)
    return _creation.asarray(Array(flat, (len(flat),)), given.dtype)
