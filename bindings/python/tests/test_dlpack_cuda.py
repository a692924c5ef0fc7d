"""Sharing memory with PyTorch and CuPy. Each is skipped where it, or a CUDA device, is missing."""

import numpy as np
import pytest
from helpers import start_endless

import ferry

LONG = 1 << 26
SLOW = """kernel void slow(global float *x, int turns) {
    float y = x[get_global_id(0)];
    for (int i = 0; i < turns; i++) y += 1;
    x[get_global_id(0)] = y;
}"""


class Torch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        self.zeros = lambda size: torch.zeros(size, device="cuda:0")
        self.address = lambda tensor: tensor.data_ptr()
        self.side_stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.bytes_in_use = torch.cuda.memory_allocated


class CuPy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        self.zeros = lambda size: cupy.zeros(size, "float32")
        self.address = lambda array: array.data.ptr
        self.side_stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.bytes_in_use = cupy.get_default_memory_pool().used_bytes


@pytest.fixture(params=[Torch, CuPy])
def other(request):
    try:
        ferry.Device("cuda:0")
    except ferry.NoDeviceError:
        pytest.skip("there is no CUDA device")
    return request.param()


def keep_busy(theirs):
    for _ in range(100):
        theirs += 1


def test_nothing_is_copied(other):
    theirs = other.zeros((4, 6))[1:, ::2]
    ours = ferry.from_dlpack(theirs, copy=False)
    back = other.module.from_dlpack(ours)
    assert ours.device.id == "cuda:0" and other.address(back) == other.address(theirs)
    ours[1] = [1, 2, 3]
    assert theirs.tolist() == back.tolist() == [[0, 0, 0], [1, 2, 3], [0, 0, 0]]
    assert other.module.from_dlpack(ours > 1).tolist() == (theirs > 1).tolist()
    assert ferry.asarray(theirs > 1).dtype == bool
    assert np.from_dlpack(ours, device="cpu").tolist() == theirs.tolist()


def test_each_side_sees_the_work_of_the_other(other):
    slow = ferry.Kernel(SLOW, device="cuda:0")
    with other.side_stream():
        theirs = other.zeros(LONG + 1)[1:]
        keep_busy(theirs)
        ours = ferry.from_dlpack(theirs)
        assert ours.min() == 100
        keep_busy(theirs)
        doubled = 2 * ours
        slow(LONG, x=theirs, turns=1000)
        assert float(theirs.min()) == 1200 and doubled.min() == doubled.max() == 400


def test_an_export_waits_for_earlier_work_and_outlasts_later_work(other):
    slow, ours = ferry.Kernel(SLOW, device="cuda:0"), ferry.zeros(LONG, "float32", device="cuda:0")
    slow(LONG, x=ours, turns=10_000)
    with other.side_stream():
        theirs = other.module.from_dlpack(ours)
        assert float(theirs.min()) == 10_000
        keep_busy(theirs)
        del theirs, ours
    # The pool gives this the same memory.
    assert ferry.zeros(LONG, "float32", device="cuda:0").max() == 0


def test_an_import_keeps_its_memory_and_gives_it_back(other):
    before = other.bytes_in_use()
    ours = ferry.from_dlpack(other.zeros(1 << 20) + 3)
    assert other.bytes_in_use() == before + (4 << 20) and ours.min() == 3
    del ours
    ferry.synchronize("cuda:0")
    assert other.bytes_in_use() == before


def test_shared_memory_does_not_wait_for_a_background_job(other):
    job, _ = start_endless(ferry.Queue("cuda:0", priority="background"))
    ours = ferry.from_dlpack(other.zeros(4))
    while job.progress() == 0:
        job.wait(0.01)
    ours += 1
    assert ours.sum() == 4 and not job.done()
    job.cancel()
