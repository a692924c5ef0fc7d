"""Reductions along some of an array's axes, as steps that each combine two halves of it."""

import math

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _creation, _elementwise
from ._array import Array
from ._layout import Axes


def rows_along(a: Array, axis: Axes) -> Array | None:
    """The array with these axes joined as its first. None if that leaves no other."""
    if axis is None:
        return None
    axes = normalize_axis_tuple(axis, a.ndim)
    kept = [d for d in range(a.ndim) if d not in axes]
    if not kept:
        return None
    moved = a._view(a._laid_out().permuted([*axes, *kept]))
    shape = math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :]
    return moved.ravel().reshape(shape)


def fold(name: str, rows: Array) -> Array:
    """Combines the rows in a tree, by the function of two elements that has this name."""
    function, identity = _elementwise.BINARY[name], getattr(np, name).identity
    if not len(rows):
        if identity is None:
            raise ValueError(f"an empty axis has no {name}")
        return _creation.full(rows.shape[1:], identity, rows.dtype, device=rows.queue)
    while half := len(rows) // 2:
        folded = function(rows[:half], rows[half : 2 * half])
        if len(rows) % 2:
            function(folded[:1], rows[-1:], out=folded[:1])
        rows = folded
    return rows.reshape(rows.shape[1:]).copy()


def first_place(name: str, rows: Array) -> Array:
    """The first row that has what `fold` picks, or a NaN."""
    is_picked = (rows == fold(name, rows)) | (rows != rows)  # noqa: PLR0124
    places = _creation.arange(len(rows), device=rows.queue).reshape(-1, *[1] * (rows.ndim - 1))
    return fold("minimum", _elementwise.where(is_picked, places, len(rows)))
