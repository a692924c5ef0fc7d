import copy
import itertools
import pickle

import numpy as np
import pytest
from helpers import same

import ferry

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
]
GRID = np.arange(24, dtype="int32").reshape(4, 6)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_comes_back(dtype):
    host = np.array([0, 1, 100]).astype(dtype)
    a = ferry.asarray(host)
    same(a, host)
    same(a[-1], host[-1])
    assert (a.dtype, a.nbytes, a.tolist()) == (host.dtype, host.nbytes, host.tolist())


@pytest.mark.parametrize(
    "given",
    [GRID, GRID.T, GRID[::-2, 1::2], GRID.astype(">i4"), np.asfortranarray(GRID), GRID.tolist()]
    + [[], np.zeros((0, 3)), 2.5, range(3), [True, False], np.broadcast_to(1.5, (2, 3))],
)
def test_asarray_takes_any_layout(given):
    wanted = np.asarray(given)
    same(ferry.asarray(given), wanted.astype(wanted.dtype.newbyteorder("=")))


@pytest.mark.parametrize("given", [[1j], ["a"], [None], np.ones(2, "float16"), np.ones(2, "i4,f4")])
def test_other_dtypes_are_refused_by_name(given):
    with pytest.raises(TypeError, match="an array holds bool, integers, float32 or float64"):
        ferry.asarray(given)


def test_asarray_keeps_an_array_and_array_copies_it():
    a = ferry.asarray([1, 2])
    assert ferry.asarray(a) is a
    copies = [ferry.array(a), a.copy(), +a, a.astype(a.dtype), copy.copy(a), copy.deepcopy(a)]
    copies.append(pickle.loads(pickle.dumps(a)))
    a.fill(0)
    for other in copies:
        same(other, np.array([1, 2]))


def test_constructors():
    same(ferry.zeros((2, 3)), np.zeros((2, 3)))
    same(ferry.ones(3, bool), np.ones(3, bool))
    same(ferry.full(2, 7), np.full(2, 7))
    same(ferry.full((2, 2), [1, 2]), np.full((2, 2), [1, 2]))
    same(ferry.ones_like(ferry.asarray(GRID)), np.ones_like(GRID))
    same(ferry.linspace(0, 1, 7, dtype=ferry.float32), np.linspace(0, 1, 7, dtype="float32"))
    for shape in (3,), (2, 5), (5, 2), (0,):
        same(ferry.eye(*shape), np.eye(*shape))
    assert ferry.empty((0, 2), "uint8").shape == (0, 2)
    for arguments in [(5,), (2, 11, 3), (5, 0, -2), (3, 1), (0, 1, 0.25), (9, 0, -3, "uint8")]:
        same(ferry.arange(*arguments), np.arange(*arguments))
    for arguments in [(2**63 - 2, 2**63 + 2), (2**63, 2**63 + 2, 1, "uint64")]:
        same(ferry.arange(*arguments), np.arange(*arguments))
    with pytest.raises(ValueError, match="negative"):
        ferry.zeros(-1)
    with pytest.raises(OverflowError):
        ferry.full(1, 300, "uint8")
    with pytest.raises(MemoryError):
        ferry.zeros(1 << 50)


def test_random_numbers_follow_their_seed():
    first, again, other = (np.asarray(ferry.random(1000, seed=seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any() and 0.45 < first.mean() < 0.55
    assert 400 < ferry.random(1000, bool, seed=1).sum() < 600


KEYS = [1, -1, (2, 3), (-1, -2), slice(1, 3), slice(None, None, -1), slice(3, 1), ..., ()]
KEYS += [(slice(None), 2), (..., slice(4, None, -3)), (None, 1), (slice(-9, 9, 2), slice(1, -1))]
KEYS += [(1, 2, ...), np.int8(2), GRID % 5 == 0, slice(None, None, 1 << 70)]
KEYS += [[3, -4], np.array([[1], [2]]), GRID[:, 0] > 0, []]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indexing_is_numpys(key):
    a, host = ferry.asarray(GRID), GRID.copy()
    same(a[key], host[key])
    same(a[::-1][key], host[::-1][key])
    for value in [-7, -host[key]]:
        a[key], host[key] = value, value
        same(a, host)
    a[key] += 2
    host[key] += 2
    same(a, host)


@pytest.mark.parametrize("key", [[3, -1, 3], np.array([[0, 1], [2, -5]], "int8"), [], range(2)])
def test_arrays_of_indices(key):
    host = np.arange(300.0)
    a = ferry.asarray(host)
    same(a[key], host[key])
    a[key], host[key] = host[key] + 0.5, host[key] + 0.5
    same(a, host)


@pytest.mark.parametrize(
    ("key", "words"),
    [(3, "index 3"), (-4, "index -4"), ([0, 3], "3"), ([-4], "-4"), ((0, 0), "too many")]
    + [(1.0, "float"), ([0.5], "float64"), ([True, False], "mask"), ("a", "str"), (True, "bool")]
    + [(np.array(True), "bool"), (np.array(1.0), "float")],
)
def test_a_bad_index_changes_nothing(key, words):
    a = ferry.arange(3)
    with pytest.raises(IndexError, match=words):
        a[key]
    with pytest.raises(IndexError, match=words):
        a[key] = 9
    same(a, np.arange(3))


@pytest.mark.parametrize("key", [1, (1, slice(None, None, -1)), [2, 0]])
def test_an_assigned_array_can_have_extra_leading_axes_of_one(key):
    a, host = ferry.asarray(GRID), GRID.copy()
    a[key], host[key] = a[None, 3:], host[None, 3:]
    same(a, host)
    with pytest.raises(ValueError, match="cannot assign"):
        a[1] = a[None, 2:]


def test_a_bad_row_is_named():
    with pytest.raises(IndexError, match="-5"):
        ferry.asarray(GRID)[[0, -5]]


def test_views_with_steps_share_their_elements():
    a, host = ferry.arange(10), np.arange(10)
    for whole in a, host:
        view = whole[8::-2]
        view.sort()
        view[1:][::2] = -1
        view *= 3
        whole[0] = 5
        whole[1:] = whole[:-1]
        whole[::-1] = whole
    same(a, host)
    same(a[8::-2].copy(), host[8::-2])


def test_values_must_fit():
    a = ferry.zeros((2, 3), "uint8")
    a[:] = [1, 2, 3]
    with pytest.raises(ValueError, match="shape"):
        a[0] = [1, 2]
    with pytest.raises(OverflowError):
        a[0, 0] = 256
    same(a, np.array([[1, 2, 3]] * 2, "uint8"))


def test_shapes():
    a = ferry.asarray(GRID)
    same(a.T, GRID.T)
    same(a.T.reshape(-1, 8), GRID.T.reshape(-1, 8))
    same(a.reshape((2, 3, 4)).T, GRID.reshape((2, 3, 4)).T)
    same(ferry.concatenate([a, GRID[:1] > 2]), np.concatenate([GRID, GRID[:1] > 2]))
    same(ferry.flip(a), np.flip(GRID))
    same(ferry.roll(a, -29), np.roll(GRID, -29))
    same(ferry.roll(range(300), np.int8(-1)), np.roll(range(300), -1))
    assert [row.tolist() for row in a] == GRID.tolist() and list(a[0]) == list(GRID[0])
    assert 5 in a and 24 not in a and None not in a and (len(a), a.size, a.ndim) == (4, 24, 2)
    with pytest.raises(ValueError, match="reshape"):
        a.reshape(5, -1)
    with pytest.raises(ValueError, match="shapes"):
        ferry.concatenate([a, a.T])


@pytest.mark.parametrize(
    "key", [np.s_[::2], np.s_[:, ::2], np.s_[::-1, ::-1], np.s_[:, :2], np.s_[::-1, None, 1:5]]
)
def test_reshape_gives_a_view_where_numpy_does(key):
    size = GRID[key].size
    for shape in itertools.product([1, 2, 3, 4], [1, 2, 3], [-1]):
        if size % (shape[0] * shape[1]) == 0:
            a, host = ferry.asarray(GRID), GRID.copy()
            same(a[key].reshape(shape), host[key].reshape(shape))
            a[key].reshape(shape)[0], host[key].reshape(shape)[0] = -1, -1
            same(a, host)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_mask_takes_a_number_of_every_dtype(dtype):
    host = np.arange(7).astype(dtype)
    a = ferry.asarray(host)
    value = {"b": False, "f": -np.inf}.get(host.dtype.kind)
    for whole in a, host:
        whole[1:][whole[:-1] != 0] = np.iinfo(dtype).max if value is None else value
    same(a, host)


def test_a_masked_array_is_refused():
    masked = np.ma.masked_less([1, -1], 0)
    for use in ferry.sum, ferry.Buffer, lambda m: ferry.ones(2) + m:
        with pytest.raises(TypeError, match="masked"):
            use(masked)
    assert ferry.sum(np.ma.array([1, 2])) == 3


def test_pickles_name_only_what_is_public():
    a, buffer = ferry.arange(2), ferry.Buffer([1.5], "float16")
    stored = pickle.dumps([a.device, ferry.add, ferry.Share("cpu", 1, None), a, buffer])
    assert b"ferry._" not in stored
    device, add, share, a_again, buffer_again = pickle.loads(stored)
    assert (device, add, share.points) == (a.device, ferry.add, 1)
    copy.copy(buffer_again).write([0])
    assert (a_again.tolist(), np.asarray(buffer_again).tolist()) == ([0, 1], [1.5])


def test_an_array_as_a_number_and_as_text():
    a = ferry.asarray([1.5, 2], "float32")
    assert (float(a[:1]), int(a[:1]), bool(a[1:])) == (1.5, 1, True)
    assert repr(a) == f"ferry.array([1.5, 2. ], dtype=float32, device='{a.device.id}')"
    with pytest.raises(ValueError, match="ambiguous"):
        bool(a)


def test_devices():
    cpu = ferry.Device("cpu")
    assert cpu in ferry.devices() and {cpu: 1}[ferry.Device("cpu")] == 1
    assert (cpu.id, cpu.kind, cpu.backend, cpu.has_doubles) == ("cpu", "cpu", "cpu", True)
    moved = ferry.arange(3).to_device("cpu")
    assert moved.device == cpu and moved.tolist() == [0, 1, 2]
    with pytest.raises(ferry.NoDeviceError, match="cuda:99"):
        ferry.zeros(1, device="cuda:99")
    with pytest.raises(TypeError, match="a device is"):
        ferry.zeros(1, device=0)
