import numpy as np
import pytest
from helpers import close, same

import ferry

A = np.random.default_rng(1).integers(-9, 9, (5, 5)).astype(float)
B = np.random.default_rng(2).normal(size=(5, 3))
FORMS = {
    "rows": lambda a: a,
    "fortran": np.asfortranarray,
    "stepped": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "swapped": lambda a: a.astype(">f8"),
    "list": np.ndarray.tolist,
    "array": ferry.asarray,
    "transposed array": lambda a: ferry.asarray(a.T).T,
    "reversed array": lambda a: ferry.asarray(a[::-1])[::-1],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_of_matrix(form):
    x = ferry.linalg.solve(form(A), form(B))
    close(x, np.linalg.solve(A, B), 1e-10)
    close(ferry.linalg.inv(form(A)), np.linalg.inv(A), 1e-10)
    close(ferry.matmul(form(A), form(B)), A @ B, 1e-10)
    assert ferry.linalg.residual(form(A), x, form(B)) < 1e-15


def test_vectors_and_types():
    a, b = ferry.asarray(A, "float32"), B[:, 0].astype("float32")
    close(ferry.linalg.solve(a, b), np.linalg.solve(A, b).astype("float32"), 1e-4)
    close(ferry.linalg.solve(A.astype(int), b), np.linalg.solve(A, b))
    close(a @ b, (A @ b).astype("float32"))
    close(b @ a, (b @ A).astype("float32"))
    view = a[:2]
    view @= 2 * np.eye(5)
    same(a, np.vstack([2 * A[:2], A[2:]]).astype("float32"))
    same(ferry.arange(4) @ [1, 1, 1, 2], np.int64(9))
    same(ferry.linalg.norm([3.0, 4.0]), np.float64(5))


@pytest.mark.parametrize(
    "dtypes", [("i8", "i8"), ("u1", "u1"), ("?", "?"), ("i1", "u2"), ("f4", "i1"), ("u8", "i1")]
)
def test_products_have_numpys_types(dtypes):
    left, right = (abs(9 * A).astype(dtype) for dtype in dtypes)
    for a, b in (left, right), (left, right[0]), (left[0], right[1]), (left[:, :0], right[:0]):
        same(ferry.matmul(a, b), a @ b)


def test_products_that_are_refused():
    a = ferry.asarray([[2**26, 1], [1, 1]])
    same(a @ (a - 1), np.asarray(a) @ np.asarray(a - 1))
    with pytest.raises(ferry.UnsupportedError, match="could round"):
        a @ (2 * a + 1)
    vector = a[1]
    with pytest.raises(ValueError, match="cannot replace"):
        vector @= vector


def test_factors_serve_many_systems():
    lu = ferry.linalg.LU(A)
    close(lu.solve(B[:, 1]), np.linalg.solve(A, B[:, 1]))
    close(lu.inv(), np.linalg.inv(A))
    assert lu.det() == ferry.linalg.det(A) == pytest.approx(np.linalg.det(A))
    assert lu.slogdet() == ferry.linalg.slogdet(A) == pytest.approx(np.linalg.slogdet(A))
    assert 1 / 3 <= lu.cond() / np.linalg.cond(A, 1) <= 1.001
    both, rows = map(np.asarray, lu.factors())
    np.testing.assert_allclose((np.tril(both, -1) + np.eye(5)) @ np.triu(both), A[rows], atol=1e-12)


def test_bad_systems():
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        ferry.linalg.solve([[1, 2], [2, 4]], [1, 2])
    assert ferry.linalg.det([[1, 2], [2, 4]]) == 0
    with pytest.warns(ferry.ConditionWarning):
        ferry.linalg.solve([[1, 0], [0, 1e-20]], [1, 2])
    for a, b, words in [(A[0], B, "two dimensions"), (B, B, "square"), (A, B[:4], "4")]:
        with pytest.raises(ValueError, match=words):
            ferry.linalg.solve(a, b)
    with pytest.raises(ValueError, match="NaN"):
        ferry.linalg.solve([[np.nan]], [1])
    with pytest.raises(TypeError, match="complex"):
        ferry.linalg.solve([[1j]], [1])
