"""Small operations through Ferry's Python package, CuPy and NumPy, as works named LIBRARY:WORK.

The arguments are a device's id, and the number of calls in a run.
"""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

from serve import Job, serve

DEVICE, CALLS = sys.argv[1], int(sys.argv[2])
OPENCL = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""
CUDA = """extern "C" __global__ void saxpy(float a, const float *x, float *y) {
    y[threadIdx.x] += a * x[threadIdx.x];
}"""
Calls = dict[str, Callable[[], Any]]


def ferry_calls(ferry: Any, size: int) -> tuple[Calls, Any, Callable[[], object]]:
    x, y = (ferry.ones(size, "float32", device=DEVICE) for _ in range(2))
    saxpy = ferry.Kernel(OPENCL, device=DEVICE)
    calls: Calls = {
        "lazy": lambda: x + y,
        "add": lambda: (x + y).evaluate(),
        "update": lambda: y.__iadd__(x),
        "fused": lambda: (2 * x + y).evaluate(),
        "sum": lambda: float(x.sum()),
        "queued": lambda: saxpy(size, a=2.0, x=x, y=y),
        "waited": lambda: saxpy(size, a=2.0, x=x, y=y).wait(),
    }
    return calls, y, x.queue.finish


def eager_calls(library: Any, size: int) -> tuple[Calls, Any, Callable[[], object]]:
    is_cupy = library.__name__ == "cupy"
    if is_cupy:
        library.cuda.Device(int(DEVICE.partition(":")[2])).use()
    x, y = (library.ones(size, "float32") for _ in range(2))
    calls: Calls = {
        "lazy": lambda: x + y,
        "add": lambda: x + y,
        "update": lambda: y.__iadd__(x),
        "fused": lambda: 2 * x + y,
        "sum": lambda: float(x.sum()),
    }
    if not is_cupy:
        return calls, y, lambda: None
    saxpy, finish = library.RawKernel(CUDA, "saxpy"), library.cuda.get_current_stream().synchronize
    grid, block, arguments = (1,), (size,), (library.float32(2), x, y)
    calls["queued"] = lambda: saxpy(grid, block, arguments)
    calls["waited"] = lambda: (saxpy(grid, block, arguments), finish())
    return calls, y, finish


def job(library: str, work: str, size: int) -> Job:
    make = ferry_calls if library == "Ferry" else eager_calls
    calls, y, finish = make(importlib.import_module(library.lower()), size)
    call = calls[work]

    def run() -> object:
        for _ in range(CALLS - 1):
            call()
        last = call()
        finish()
        return last

    def reset() -> None:
        y.fill(1)
        finish()

    def judge(last: Any) -> str:
        launched = 1 + 2 * CALLS
        wanted = {"lazy": 2, "add": 2, "update": 1 + CALLS, "fused": 3, "sum": size}.get(
            work, launched
        )
        got = [last] if work == "sum" else (y if work in ("queued", "waited") else last).tolist()
        return "right" if set(got) == {wanted} else f"{got[0]} in {library}, and not {wanted}"

    return Job(run, judge, reset)


serve(
    {
        f"{library}:{work}": functools.partial(job, library, work)
        for library in ("Ferry", "CuPy", "NumPy")
        for work in ("lazy", "add", "update", "fused", "sum", "queued", "waited")
    }
)
