"""Reductions and scans."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from . import _axes, _creation, _dtypes
from ._array import Array
from ._errors import UnsupportedError
from ._layout import Axes


def whole(a: Any, axis: int | None = None, out: None = None) -> Array:
    """For a scan or a sort. It refuses what would take less than the whole array."""
    array = _operand(a, out)
    if axis is not None:
        normalize_axis_index(axis, array.ndim)
        if array.ndim != 1:
            raise UnsupportedError(f"Ferry does not scan or sort along one axis of {array.ndim}")
    return array


def _operand(a: Any, out: None) -> Array:
    # NumPy's own functions pass `out`.
    if out is not None:
        raise UnsupportedError("a reduction or a scan takes no `out`")
    return _creation.asarray(a)


def _reduce(name: str, a: Array) -> Any:
    return _dtypes.scalar(a._flat().reduce(name))


def _terms(a: Array, dtype: DTypeLike | None) -> Array:
    # Bools add up to a signed integer.
    converted = _creation.asarray(a, dtype)
    return converted.astype(np.int8) if converted._is_bool else converted


def _total(name: str, a: Array, axis: Axes, dtype: DTypeLike | None) -> Any:
    terms = _terms(a, dtype)
    if (rows := _axes.rows_along(terms, axis)) is None:
        total = _reduce(name, terms)
    else:
        kind = rows.dtype.kind
        wide = rows if kind == "f" else rows.astype(float if name == "mean" else f"{kind}8")
        total = _axes.fold("multiply" if name == "product" else "add", wide)
        total = total / len(rows) if name == "mean" else total
    return total if dtype is None else total.astype(dtype)


def _extreme(name: str, a: Array, axis: Axes) -> Any:
    rows = _axes.rows_along(a, axis)
    return a._scalar(a._flat().reduce(name[:3])) if rows is None else _axes.fold(name, rows)


def _place(name: str, a: Array, axis: int | None) -> Any:
    rows = _axes.rows_along(a, None if axis is None else operator.index(axis))
    return np.intp(_reduce(f"arg{name[:3]}", a)) if rows is None else _axes.first_place(name, rows)


def _truth(name: str, function: str, a: Array, axis: Axes) -> Any:
    rows = _axes.rows_along(a, axis)
    return np.bool_(_reduce(name, a)) if rows is None else _axes.fold(function, rows != 0)


def sum(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    """Integers are widened to 64 bits, unless a dtype is given."""
    return _total("sum", _operand(a, out), axis, dtype)


def prod(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    return _total("product", _operand(a, out), axis, dtype)


def mean(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, out: None = None) -> Any:
    return _total("mean", _operand(a, out), axis, dtype)


def min(a: Any, axis: Axes = None, out: None = None) -> Any:
    """NaN if there is one."""
    return _extreme("minimum", _operand(a, out), axis)


def max(a: Any, axis: Axes = None, out: None = None) -> Any:
    """NaN if there is one."""
    return _extreme("maximum", _operand(a, out), axis)


def argmin(a: Any, axis: int | None = None, out: None = None) -> Any:
    """The first place of the least element, or of a NaN."""
    return _place("minimum", _operand(a, out), axis)


def argmax(a: Any, axis: int | None = None, out: None = None) -> Any:
    """The first place of the greatest element, or of a NaN."""
    return _place("maximum", _operand(a, out), axis)


def any(a: Any, axis: Axes = None, out: None = None) -> Any:
    return _truth("any", "logical_or", _operand(a, out), axis)


def all(a: Any, axis: Axes = None, out: None = None) -> Any:
    return _truth("all", "logical_and", _operand(a, out), axis)


def count_nonzero(a: Any, axis: Axes = None) -> Any:
    array = _creation.asarray(a)
    rows = _axes.rows_along(array, axis)
    return np.intp(_reduce("count", array)) if rows is None else sum(rows != 0, 0)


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
