"""Where the elements of an array with a shape lie among Ferry's flat ones."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from . import _native
from ._dtypes import INT64

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | tuple[int, ...] | None

_ADD, _MULTIPLY, _DIVIDE, _REMAINDER = map(
    _native.BinaryOp, ["add", "multiply", "divide", "remainder"]
)


def integers(given: Any) -> Shape:
    """One integer, or a sequence of them."""
    try:
        return (operator.index(given),)
    except TypeError:
        if not hasattr(given, "__iter__"):
            raise
        return tuple(map(operator.index, given))


def sizes(given: ShapeLike) -> Shape:
    shape = integers(given)
    if min(shape, default=0) < 0:
        raise ValueError(f"a size cannot be negative, and got {shape}")
    return shape


class Layout(NamedTuple):
    """All in elements."""

    shape: Shape
    strides: Shape
    offset: int

    @staticmethod
    def in_rows(shape: Shape) -> "Layout":
        return Layout(shape, tuple(math.prod(shape[d + 1 :]) for d in range(len(shape))), 0)

    def is_in_rows(self) -> bool:
        axes = zip(self.shape, self.strides, Layout.in_rows(self.shape).strides, strict=True)
        return all(size == 1 or stride == packed for size, stride, packed in axes)

    def transposed(self) -> "Layout":
        return Layout(self.shape[::-1], self.strides[::-1], self.offset)

    def permuted(self, axes: Sequence[int]) -> "Layout":
        shape, strides = (tuple(of[d] for d in axes) for of in (self.shape, self.strides))
        return Layout(shape, strides, self.offset)

    def reshaped(self, shape: Shape) -> "Layout | None":
        """The same elements in the same order, if strides can describe that."""
        # The size and stride of each group of axes that steps evenly.
        runs: list[tuple[int, int]] = []
        for size, stride in zip(self.shape, self.strides, strict=True):
            if size != 1:
                is_joined = runs and runs[-1][1] == size * stride
                runs.append((size * runs.pop()[0] if is_joined else size, stride))
        strides, left, stride = [], 1, 1
        for size in reversed(shape):
            if left == 1 and runs:
                left, stride = runs.pop()
            if left % size:
                return None
            strides.append(stride)
            left, stride = left // size, stride * size
        return Layout(shape, tuple(reversed(strides)), self.offset)

    def broadcast(self, shape: Shape) -> "Layout":
        """`shape` is one that its own broadcasts to."""
        own = (0 if n == 1 else stride for n, stride in zip(self.shape, self.strides, strict=True))
        return Layout(shape, (0,) * (len(shape) - len(self.shape)) + tuple(own), self.offset)

    def select(self, key: tuple[Any, ...]) -> "Layout":
        """NumPy's basic indexing, by integers, slices, None and Ellipsis."""
        taken = sum(part is not None and part is not Ellipsis for part in key)
        ellipses = sum(part is Ellipsis for part in key)
        if taken > len(self.shape) or ellipses > 1:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        axes = zip(self.shape, self.strides, strict=True)
        kept, offset = [], self.offset
        for part in key if ellipses else (*key, Ellipsis):
            if part is None:
                kept.append((1, 0))
            elif part is Ellipsis:
                kept += [next(axes) for _ in range(len(self.shape) - taken)]
            elif isinstance(part, slice):
                size, stride = next(axes)
                chosen = range(size)[part]
                kept.append((len(chosen), stride * chosen.step if len(chosen) > 1 else stride))
                offset += stride * chosen.start
            else:
                size, stride = next(axes)
                offset += stride * _position(part, size)
        return Layout(tuple(n for n, _ in kept), tuple(stride for _, stride in kept), offset)

    def positions(self, queue: _native.Queue) -> _native.Elements:
        """Of each element, in row order."""
        count = math.prod(self.shape)
        if len(self.shape) == 1:
            first, step = (INT64, self.offset), (INT64, self.strides[0])
            return _native.Elements.iota(queue, count, first, step)
        index = _native.Elements.iota(queue, count, (INT64, 0), (INT64, 1))
        total: int | _native.Elements = self.offset
        for size, stride in zip(self.shape[:0:-1], self.strides[:0:-1], strict=True):
            total = _ADD.apply(_MULTIPLY.apply(_REMAINDER.apply(index, size), stride), total)
            index = _DIVIDE.apply(index, size)
        return _ADD.apply(_MULTIPLY.apply(index, self.strides[0]), total)


def _position(index: Any, size: int) -> int:
    if isinstance(index, np.ndarray) and not index.ndim:
        index = index.item()
    if isinstance(index, bool) or not hasattr(index, "__index__") or np.ndim(index) != 0:
        raise IndexError(
            "an index is integers, slices, None and Ellipsis, or else one array of integers or "
            f"bools; this one has a {type(index).__name__}"
        )
    position = operator.index(index)
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for an axis of size {size}")
    return position % size
