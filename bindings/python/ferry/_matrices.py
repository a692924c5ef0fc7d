"""Arrays as matrices, and their products."""

from typing import Any

import numpy as np

from . import _creation, _dtypes, _native
from ._array import Array
from ._errors import UnsupportedError
from ._layout import Shape


def matrix(a: Array, what: str, *, may_be_column: bool = False) -> _native.Matrix:
    if a.ndim == 1 and may_be_column:
        return _native.Matrix(a._flat(), len(a), 1, False)
    if a.ndim != 2:
        wanted = "one or two" if may_be_column else "two"
        raise ValueError(f"{what} must have {wanted} dimensions, and has the shape {a.shape}")
    rows, columns = a.shape
    is_by_columns = a._layout is not None and a._layout.transposed().is_in_rows()
    return _native.Matrix((a.T if is_by_columns else a)._flat(), rows, columns, is_by_columns)


def array_of(result: _native.Matrix, shape: Shape) -> Array:
    return Array(result.by_rows(), shape)


def matmul(a: Any, b: Any, /) -> Any:
    """The product of matrices or vectors."""
    left, right = _creation.together(a, b)
    dtype = np.result_type(left.dtype, right.dtype)
    if left.ndim == right.ndim == 1:
        if left.shape != right.shape:
            raise ValueError(f"one vector has {len(left)} elements, and the other {len(right)}")
        return _dtypes.scalar(left._flat().dot(right._flat())).astype(dtype)
    if dtype.kind == "f":
        return _product(_creation.asarray(left, dtype), _creation.asarray(right, dtype))
    left, right = left.astype(np.float64), right.astype(np.float64)
    product = _product(left, right)
    if left.size and right.size and abs(left).max() * abs(right).max() * len(right) >= 2**53:
        raise UnsupportedError(
            "integer matrices are multiplied in float64, which could round these; "
            "astype(float) accepts that"
        )
    # By way of int64, so that a narrow type wraps around.
    return product.astype(np.int64).astype(dtype)


def _product(left: Array, right: Array) -> Array:
    first = matrix(left[None] if left.ndim == 1 else left, "a factor", may_be_column=True)
    product = first.matmul(matrix(right, "a factor", may_be_column=True))
    return array_of(product, left.shape[:-1] + right.shape[1:])


def dot(a: Any, b: Any, /) -> Any:
    """As `matmul`."""
    return matmul(a, b)
