"""Dense linear systems, by LU factorisation with partial pivoting. Integers become float64."""

import warnings
from typing import Any

import numpy as np

from . import _creation, _dtypes, _matrices, _native
from ._array import Array
from ._errors import ConditionWarning

__all__ = ["LU", "det", "inv", "norm", "residual", "slogdet", "solve"]


def _left_side(a: Any) -> _native.Matrix:
    return _matrices.matrix(_creation.asarray(a), "the matrix")


def _right_side(b: Array) -> _native.Matrix:
    return _matrices.matrix(b, "the right-hand side", may_be_column=True)


def _warn(message: str | None) -> None:
    if message is not None:
        warnings.warn(message, ConditionWarning, stacklevel=3)


def solve(a: Any, b: Any) -> Array:
    """The x of `a @ x == b`, where `b` is a vector or has a right-hand side in each column."""
    a, b = _creation.together(a, b)
    x, warning = _left_side(a).solve(_right_side(b))
    _warn(warning)
    return _matrices.array_of(x, b.shape)


def inv(a: Any) -> Array:
    a = _creation.asarray(a)
    inverse, warning = _left_side(a).inverse()
    _warn(warning)
    return _matrices.array_of(inverse, a.shape)


def det(a: Any) -> float:
    """0 for a singular matrix."""
    return _left_side(a).determinant()


def slogdet(a: Any) -> tuple[float, float]:
    """The determinant's sign, and the logarithm of its magnitude."""
    return _left_side(a).log_determinant()


def norm(x: Any) -> Any:
    """The root of the sum of all the squares."""
    return _dtypes.scalar(_creation.asarray(x)._flat().reduce("norm"))


def residual(a: Any, x: Any, b: Any) -> float:
    """The largest |b - a x| / (|a| |x|) among the columns, in 1-norms."""
    a, x, b = _creation.together(a, x, b)
    solution = _matrices.matrix(x, "the solution", may_be_column=True)
    return _left_side(a).residual(solution, _right_side(b))


class LU:
    """A square matrix, factored once for any number of right-hand sides."""

    def __init__(self, a: Any) -> None:
        a = _creation.asarray(a)
        self._native = _native.Lu(_left_side(a))
        self._shape, self._queue = a.shape, a.queue
        _warn(self._native.warning())

    def solve(self, b: Any) -> Array:
        b = _creation.beside(b, self._queue)
        return _matrices.array_of(self._native.solve(_right_side(b)), b.shape)

    def inv(self) -> Array:
        return _matrices.array_of(self._native.inverse(), self._shape)

    def det(self) -> float:
        return self._native.determinant()

    def slogdet(self) -> tuple[float, float]:
        return self._native.log_determinant()

    def cond(self) -> float:
        """An estimate of the condition number in the 1-norm."""
        return self._native.condition()

    def factors(self) -> tuple[Array, Array]:
        """L below the diagonal with U in the rest, and `rows`, where `a[rows]` is L times U."""
        rows = _creation.asarray(self._native.row_order(), np.int64, device=self._queue)
        return _matrices.array_of(self._native.factors(), self._shape).copy(), rows
