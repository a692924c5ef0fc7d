"""Dense linear systems, by LU factorisation with partial pivoting. Integers become float64."""

import warnings
from typing import Any

import numpy as np

from . import _dtypes, _native
from ._array import Array
from ._creation import asarray, beside, together
from ._errors import ConditionWarning
from ._matrices import array_of, matrix

__all__ = ["LU", "det", "inv", "norm", "residual", "slogdet", "solve"]


def _right_side(b: Array) -> _native.Matrix:
    return matrix(b, "the right-hand side", may_be_column=True)


def _warn(message: str | None) -> None:
    if message is not None:
        warnings.warn(message, ConditionWarning, stacklevel=3)


def solve(a: Any, b: Any) -> Array:
    """The x of `a @ x == b`, where `b` is a vector or has a right-hand side in each column."""
    a, b = together(a, b)
    x, warning = matrix(a, "the matrix").solve(_right_side(b))
    _warn(warning)
    return array_of(x, b.shape)


def inv(a: Any) -> Array:
    a = asarray(a)
    inverse, warning = matrix(a, "the matrix").inverse()
    _warn(warning)
    return array_of(inverse, a.shape)


def det(a: Any) -> float:
    """0 for a singular matrix."""
    return matrix(asarray(a), "the matrix").determinant()


def slogdet(a: Any) -> tuple[float, float]:
    """The determinant's sign, and the logarithm of its magnitude."""
    return matrix(asarray(a), "the matrix").log_determinant()


def norm(x: Any) -> Any:
    """The root of the sum of all the squares."""
    return _dtypes.scalar(asarray(x)._flat().reduce("norm"))


def residual(a: Any, x: Any, b: Any) -> float:
    """The largest |b - a x| / (|a| |x|) among the columns, in 1-norms."""
    a, x, b = together(a, x, b)
    solution = matrix(x, "the solution", may_be_column=True)
    return matrix(a, "the matrix").residual(solution, _right_side(b))


class LU:
    """A square matrix, factored once for any number of right-hand sides."""

    def __init__(self, a: Any) -> None:
        a = asarray(a)
        self._native = _native.Lu(matrix(a, "the matrix"))
        self._shape, self._queue = a.shape, a.queue
        _warn(self._native.warning())

    def solve(self, b: Any) -> Array:
        b = beside(b, self._queue)
        return array_of(self._native.solve(_right_side(b)), b.shape)

    def inv(self) -> Array:
        return array_of(self._native.inverse(), self._shape)

    def det(self) -> float:
        return self._native.determinant()

    def slogdet(self) -> tuple[float, float]:
        return self._native.log_determinant()

    def cond(self) -> float:
        """An estimate of the condition number in the 1-norm."""
        return self._native.condition()

    def factors(self) -> tuple[Array, Array]:
        """L below the diagonal with U in the rest, and `rows`, where `a[rows]` is L times U."""
        rows = asarray(self._native.row_order(), np.int64, device=self._queue)
        return array_of(self._native.factors(), self._shape).copy(), rows
