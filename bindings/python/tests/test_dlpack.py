"""Sharing memory with NumPy, on `cpu`."""

import weakref

import numpy as np
import pytest
from helpers import same

import ferry

VIEWS = [lambda a: a, lambda a: a[1:], lambda a: a.T, lambda a: a[1::2, 1:], lambda a: a[2, 1, ...]]


def grid(dtype="int32"):
    return np.arange(15).reshape(5, 3).astype(dtype)


@pytest.mark.parametrize("view", [*VIEWS, lambda a: a[::-1], lambda a: a[:0]])
def test_an_import_shares_memory_both_ways(view):
    host, wanted = grid(), grid()
    a = ferry.from_dlpack(view(host), copy=False)
    a += 100
    view(wanted)[...] += 100
    assert host.tolist() == wanted.tolist()
    host *= 2
    same(a, view(host))


@pytest.mark.parametrize("view", VIEWS)
def test_an_export_shares_memory_both_ways(view):
    a = ferry.asarray(grid(), device="cpu") + 1
    host = np.from_dlpack(view(a), copy=False)
    a *= 2
    np.testing.assert_array_equal(host, view(2 * grid() + 2), strict=True)
    host[...] = -1
    assert (a == -1).sum() == host.size


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "uint64", "float32", "float64"])
def test_dtypes_go_both_ways(dtype):
    a = ferry.from_dlpack(grid(dtype)[1:])
    same(a, grid(dtype)[1:])
    assert np.from_dlpack(a).dtype == dtype


def test_an_unaligned_import_leaves_its_neighbours_alone():
    host = np.arange(100, 0, -1, dtype="uint8")
    ferry.from_dlpack(host[3:-3]).sort()
    assert host.tolist() == [100, 99, 98, *range(4, 98), 3, 2, 1]


def test_expressions_do_not_defer_over_shared_memory():
    own = ferry.zeros(1 << 16, device="cpu")
    before = own + 1
    host = np.from_dlpack(own)
    imported = ferry.from_dlpack(host)
    after = [own + 1, imported + 1, before * 1]
    host[:] = 5
    assert [a.max() for a in (before, *after)] == [1] * 4


def test_two_imports_of_one_array_may_overlap():
    host = np.arange(10_000)
    ferry.from_dlpack(host)[1:] = ferry.from_dlpack(host)[:-1]
    assert host.tolist() == [0, *range(9_999)]


def test_imports_that_overlap_are_not_both_written():
    source = "kernel void k(global long *a, global long *b) {}"
    host = np.arange(6)
    with pytest.raises(ValueError, match="overlaps"):
        ferry.Kernel(source, device="cpu")(1, ferry.from_dlpack(host[2:]), host[:3])
    with pytest.raises(ValueError, match="overlap"):
        ferry.sort_by_key(ferry.from_dlpack(host[1:]), ferry.from_dlpack(host[:-1]))
    ferry.sort_by_key(ferry.from_dlpack(host[:3]), ferry.from_dlpack(host[3:]), descending=True)
    assert host.tolist() == [2, 1, 0, 5, 4, 3]


def test_a_kernel_has_finished_with_shared_memory_when_its_call_returns():
    source = "kernel void k(global int *x) { x[get_global_id(0)] += 1; }"
    kernel, host = ferry.Kernel(source, device="cpu"), np.zeros(1 << 20, "int32")
    kernel(host.size - 1, ferry.from_dlpack(host[1:]))
    assert host[0] == 0 and host[1:].all()
    with pytest.raises(ferry.FaultError, match="index 4"):
        kernel(5, ferry.from_dlpack(host[1:5]))


def test_memory_lives_as_long_as_either_side_needs_it():
    host = np.arange(5)
    owner, a = weakref.ref(host), ferry.from_dlpack(host)
    unused_capsule, back = a.__dlpack__(), np.from_dlpack(a[1:])
    del host, a
    assert owner() is not None and back.tolist() == [1, 2, 3, 4]
    del unused_capsule, back
    ferry.synchronize("cpu")
    assert owner() is None

    kept = np.from_dlpack(ferry.full(64, 7, device="cpu"))
    assert ferry.full(64, 1, device="cpu").sum() == 64 and (kept == 7).all()


def test_what_cannot_be_shared_is_copied_or_refused():
    host = grid()
    host.flags.writeable = False
    ferry.from_dlpack(host).fill(0)
    assert host.tolist() == grid().tolist()
    with pytest.raises(BufferError, match="read-only"):
        ferry.from_dlpack(host, copy=False)
    backwards = ferry.arange(3, device="cpu")[::-1]
    assert np.from_dlpack(backwards).tolist() == [2, 1, 0]
    with pytest.raises(BufferError, match="backwards"):
        np.from_dlpack(backwards, copy=False)
    with pytest.raises(BufferError, match="16 bits"):
        ferry.from_dlpack(grid("float16"))
    with pytest.raises(BufferError, match="aligned"):
        ferry.from_dlpack(np.zeros(9, "uint8")[1:].view("int32"))
    with pytest.raises(TypeError, match="no __dlpack__"):
        ferry.from_dlpack([1])


def test_a_copy_can_be_demanded():
    host, own = grid(), ferry.asarray(grid(), device="cpu")
    ferry.from_dlpack(host, copy=True).fill(0)
    np.from_dlpack(own, copy=True).fill(0)
    assert host.tolist() == own.tolist() == grid().tolist()


def test_a_library_from_before_version_1():
    class Old:
        def __init__(self, array):
            self.array = array

        def __dlpack__(self, stream=None):
            return self.array.__dlpack__()

        def __dlpack_device__(self):
            return 1, 0

    host = np.zeros(2)
    ferry.from_dlpack(Old(host)).fill(3)
    assert np.from_dlpack(Old(ferry.from_dlpack(host))).tolist() == [3, 3]


def test_other_back_ends_say_that_they_cannot_share():
    others = [device for device in ferry.devices() if device.backend not in ("cpu", "cuda")]
    if not others:
        pytest.skip("there is no device of another back end")
    for device in others:
        a = ferry.from_dlpack(grid(), device=device)
        with pytest.raises(BufferError, match=f"{device} cannot share memory"):
            np.from_dlpack(a)
        assert np.from_dlpack(a, device="cpu").tolist() == grid().tolist()
