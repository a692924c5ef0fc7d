"""Sorting, and what rests on it."""

import operator
from typing import Any, Literal

import numpy as np

from . import _creation, _dtypes, _reductions
from ._array import Array
from ._overlap import overlap


def sort(
    a: Any,
    axis: int | None = -1,
    *,
    descending: bool = False,
    kind: str | None = None,
    stable: bool | None = None,
) -> Array:
    """A sorted copy, with NaNs last in both directions. It is stable, whatever `kind` asks for."""
    array = _reductions.whole(a, axis)
    return array._like(array._flat().sorted(descending))


def argsort(
    a: Any,
    axis: int | None = -1,
    *,
    descending: bool = False,
    kind: str | None = None,
    stable: bool | None = None,
) -> Array:
    """The place of each element of the sorted array."""
    flat = _reductions.whole(a, axis)._flat().argsort(descending)
    return Array(flat, (len(flat),))


def sort_by_key(keys: Array, values: Array, *, descending: bool = False) -> None:
    """Sorts both in place, by the keys."""
    for array in keys, values:
        if not isinstance(array, Array):
            raise TypeError(f"only a ferry.Array is sorted in place, not a {type(array).__name__}")
        _reductions.whole(array, -1)
    if values is not keys and overlap(keys, values):
        raise ValueError("the keys and the values overlap, and both are to be written")
    with keys._changing() as flat_keys, values._changing() as flat_values:
        flat_keys.sort_by_key(flat_values, descending)


def searchsorted(a: Any, v: Any, side: Literal["left", "right"] = "left") -> Any:
    """Where each value would go in an ascending array."""
    if side not in ("left", "right"):
        raise ValueError(f"the side is 'left' or 'right', and not {side!r}")
    array, values = _creation.together(a, v)
    _reductions.whole(array, -1)
    places = Array(array._flat().searchsorted(values._flat(), side == "right"), values.shape)
    return places if values.ndim else places[()]


def unique(a: Any) -> Array:
    """Each value once, in rising order. All NaNs count as one."""
    array = _creation.asarray(a)
    return array._like(array._flat().unique())


def histogram(
    a: Any, bins: Any = 10, range: tuple[float, float] | None = None
) -> tuple[Array, Array]:
    """The counts and the edges. `bins` is the number of equal bins, or else the edges."""
    array = _creation.asarray(a)
    if np.ndim(bins) == 0:
        if operator.index(bins) < 1:
            raise ValueError(f"there must be at least one bin, and got {bins}")
        counts, equal = array._flat().histogram(bins, None if range is None else (*range,))
        edges = np.array(equal, np.float32 if array.dtype == np.float32 else np.float64)
    else:
        edges = _dtypes.packed(np.asarray(bins))
        counts = array._flat().histogram_with_edges([_dtypes.typed(e, edges.dtype) for e in edges])
    return Array(counts, (len(counts),)), _creation.asarray(edges, device=array.queue)
