import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from helpers import close, same

import ferry

INTS = np.array([-7, 3, 1, 12], "int32")
FLOATS = np.array([0.25, 0.5, 0.75, 0.125], "float32")
BOOLS = np.array([True, False, True, False])
OPERATORS = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
    "ne",
]


def agree(function, *given):
    """With NumPy, in the result or else in the class of the error."""
    arrays = [ferry.asarray(a) if isinstance(a, np.ndarray) else a for a in given]
    try:
        with np.errstate(all="ignore"):
            wanted = function(*(a.copy() if isinstance(a, np.ndarray) else a for a in given))
    except (TypeError, OverflowError, ValueError) as error:
        kind = next(k for k in (TypeError, OverflowError, ValueError) if isinstance(error, k))
        with pytest.raises(kind):
            function(*arrays)
        return
    got = function(*arrays)
    if wanted.dtype.kind == "f":
        close(got, wanted.astype(np.promote_types(wanted.dtype, "float32")), 1e-3)
    else:
        same(got, wanted)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize(
    "pair",
    [(INTS, INTS[::-1] % 5 + 1), (FLOATS, 2), (3, INTS), (BOOLS, ~BOOLS[::-1] | True)],
    ids=["ints", "float and number", "number and int", "bools"],
)
def test_operators_are_numpys(name, pair):
    agree(getattr(operator, name), *pair)


@pytest.mark.parametrize(
    "pair",
    [(BOOLS, 2), (BOOLS, 0.5), (BOOLS, True), (BOOLS, INTS.astype("int8")), (INTS, True)]
    + [(INTS, 0.5), (INTS, FLOATS), (FLOATS, np.float64(2)), (np.int64(2), INTS), (FLOATS, 2**70)]
    + [(INTS, 2**40), (INTS, 2**70), (INTS, [1, 2, 3, 4]), (INTS, INTS[:3]), (INTS, "a")]
    + [(INTS[:, None], INTS[:3]), (INTS[:1], INTS[:0]), (INTS.reshape(2, 2), INTS[:2])],
)
@pytest.mark.parametrize("function", [operator.add, operator.iadd])
def test_types_and_shapes_combine_as_in_numpy(function, pair):
    agree(function, *pair)


@pytest.mark.parametrize(
    "function", [operator.neg, operator.invert, abs, np.isnan, np.sqrt, np.rint]
)
@pytest.mark.parametrize("given", [INTS, BOOLS, FLOATS])
def test_unary_operations(function, given):
    agree(function, given)


UFUNCS = [name for name in ferry.__all__ if isinstance(getattr(np, name, None), np.ufunc)]


@pytest.mark.parametrize("name", sorted(set(UFUNCS) - {"matmul"}))
def test_each_function_is_numpys_of_that_name(name):
    model = getattr(np, name)
    given = INTS if "f" not in "".join(model.types) else FLOATS * 4 - 1.5
    operands = [given, abs(given[::-1])][: model.nin]
    agree(model, *operands)
    same(getattr(ferry, name)(*operands), np.asarray(model(*map(ferry.asarray, operands))))


def test_functions_that_numpy_lacks_or_has_in_another_form():
    close(ferry.erf([0.5]) + ferry.erfc([0.5]), np.array([1.0]))
    close(ferry.erf([1.0]), np.array([0.8427008]))
    a = ferry.asarray(INTS)
    same(ferry.where(a > 2, a, 0.5), np.where(INTS > 2, INTS, 0.5))
    same(ferry.where(BOOLS, 1, 2), np.where(BOOLS, 1, 2))
    same(ferry.where(True, a > 2, False), INTS > 2)
    same(ferry.clip(a, 0, 5), np.clip(INTS, 0, 5))
    same(ferry.formula("x > 0 ? k * x : 0", x=a, k=3), np.maximum(3 * INTS, 0))
    with pytest.raises(ferry.CompileError, match="`y`"):
        ferry.formula("x + y", x=a)
    with pytest.raises(TypeError):
        np.spacing(a)


@pytest.mark.parametrize("decimals", [0, 1, -1])
@pytest.mark.parametrize("given", [INTS * 5, FLOATS * 10, np.array([2**62 + 1])])
def test_rounding(given, decimals):
    agree(lambda a: a.round(decimals), given)


@pytest.mark.parametrize("pair", [(INTS, 5), (20, INTS)])
def test_divmod(pair):
    agree(lambda a, b: divmod(a, b)[0], *pair)
    agree(lambda a, b: divmod(a, b)[1], *pair)


def test_numpy_arrays_and_out():
    a, host = ferry.asarray(FLOATS), FLOATS.copy()
    same(FLOATS - a, FLOATS - FLOATS)
    host += a
    np.testing.assert_array_equal(host, 2 * FLOATS, strict=True)
    assert ferry.multiply(a, 4, out=a) is a
    same(a, 4 * FLOATS)
    assert a != None


@pytest.mark.parametrize("pair", [(1, np.uint8(255)), (np.float32(2), 0.5), (1, 0.5)])
def test_numbers_alone_combine_as_in_numpy(pair):
    same(ferry.add(*pair), np.asarray(np.add(*pair)))


@pytest.mark.parametrize("number", [1 + 0j, Fraction(1), Decimal(1)])
def test_a_number_of_another_kind_is_not_just_unequal(number):
    with pytest.raises(TypeError, match="an array holds"):
        operator.eq(ferry.ones(1), number)


def test_every_byte_but_zero_is_true():
    bytes_ = np.array([1, 2, 0, 255], "uint8")
    a, host = ferry.asarray(bytes_.view(bool)), bytes_ != 0
    for use in np.sum, np.argmax, lambda a: a & True, lambda a: a == a[::-1], lambda a: a * 3:
        same(use(a), use(host))
    same(ferry.unique(a), np.unique(host))
    a.sort()
    same(a, np.sort(host))


def test_an_expression_keeps_its_value():
    a = ferry.asarray(INTS)
    lazy = a + 1
    a *= 0
    same(lazy, INTS + 1)


@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "min", "max", "argmin", "argmax", "any", "all", "cumsum"]
)
@pytest.mark.parametrize("given", [INTS, FLOATS.reshape(2, 2), BOOLS], ids=["int", "float", "bool"])
def test_reductions_are_numpys(name, given):
    a, wanted = ferry.asarray(given), getattr(given, name)()
    for got in getattr(a, name)(), getattr(ferry, name)(given), getattr(np, name)(a):
        same(got, wanted)


BLOCK = np.random.default_rng(1).integers(-2, 3, (5, 1, 6)) * 50
WITH_NANS = np.where(BLOCK == 100, np.nan, BLOCK).astype("float32")


@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]
)
@pytest.mark.parametrize(
    "given",
    [BLOCK.astype("int8"), BLOCK > 0, WITH_NANS, BLOCK[:0].astype("uint8")],
    ids=["int", "bool", "float", "empty"],
)
@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_reductions_along_axes_are_numpys(name, given):
    for axis in 0, 1, -1, (2, 0), (), 3:

        def reduce(a, axis=axis):
            return getattr(ferry if isinstance(a, ferry.Array) else np, name)(a, axis)

        agree(reduce, given)


def test_a_reduction_along_axes_is_a_new_array():
    a = ferry.ones((1, 2))
    np.max(a, axis=0).fill(5)
    same(a.sum(axis=(0, 1)), np.float64(2))
    same(a.T.sum(axis=0, dtype="int8"), np.array([2], "int8"))


def test_more_reductions_and_scans():
    a = ferry.asarray([200, 0, 100], "uint8")
    same(a.sum(dtype="uint8"), np.uint8(44))
    same(ferry.count_nonzero(a), np.intp(2))
    same(ferry.cumsum(a, exclusive=True), np.array([0, 200, 200], "uint64"))
    same(ferry.reduce("a | b", a, 1), np.uint8(237))
    same(ferry.scan("b != 0 ? b : a", a), np.array([200, 200, 100], "uint8"))
    same(ferry.scan("max(a, b)", a, 7), np.array([7, 200, 200], "uint8"))
    same(ferry.flatnonzero(a), np.array([0, 2]))
    with pytest.raises(ValueError, match="empty"):
        a[:0].min()
    with pytest.raises(NotImplementedError, match="axis"):
        a.reshape(3, 1).cumsum(axis=0)
    with pytest.raises(np.exceptions.AxisError):
        a.sum(axis=1)


def test_sorting():
    host = np.array([2.5, np.nan, -1, 2.5, 0], "float32")
    a = ferry.asarray(host)
    same(ferry.sort(a), np.sort(host))
    same(ferry.sort(a, descending=True), np.array([2.5, 2.5, 0, -1, np.nan], "float32"))
    same(ferry.argsort(a, kind="stable"), np.argsort(host, stable=True))
    same(ferry.unique(a), np.unique(host))
    same(ferry.sort(BOOLS), np.sort(BOOLS))
    values = ferry.arange(10)
    ferry.sort_by_key(a, values[::2])
    same(values, np.array([4, 1, 8, 3, 0, 5, 6, 7, 2, 9]))
    same(ferry.searchsorted(a, [2.5, 0], "right"), np.array([4, 2]))
    same(ferry.searchsorted(a, 2.5), np.int64(2))
    with pytest.raises(ValueError, match="overlap"):
        ferry.sort_by_key(values[:0:-1], values[:-1])
    with pytest.raises(NotImplementedError, match="axis"):
        ferry.sort([[2, 1], [4, 3]])


@pytest.mark.parametrize("options", [{}, {"bins": 4, "range": (0, 1)}, {"bins": [0, 0.3, 1]}])
def test_histograms(options):
    counts, edges = ferry.histogram(FLOATS, **options)
    wanted_counts, wanted_edges = np.histogram(FLOATS, **options)
    same(counts, wanted_counts)
    close(edges, wanted_edges)
