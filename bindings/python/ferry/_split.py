"""Shares work among devices."""

import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _native
from ._errors import CancelledError
from ._native import Device
from ._queue import device_of

DeviceSet: TypeAlias = Device | str | Iterable[Device | str] | None


@dataclass(frozen=True)
class Share:
    """What one device did."""

    device: str
    points: int
    failure: BaseException | None
    """Why it dropped out, and left its work to the others."""


def device_set(devices: DeviceSet) -> list[Device]:
    if isinstance(devices, str):
        return _native.device_set(devices)
    if devices is None or isinstance(devices, Device):
        return [device_of(devices)]
    return [device_of(device) for device in devices]


def shares_of(fields: Sequence[Any]) -> list[Share]:
    shares = [Share(*share) for share in fields]
    for share in shares:
        if share.failure is not None:
            message = f"{share.device} dropped out: {share.failure}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
    return shares


def ends(indices: range) -> tuple[int, int]:
    if not isinstance(indices, range):
        raise TypeError(f"the indices are a range, and got a {type(indices).__name__}")
    if indices.step != 1 or indices.start < 0:
        raise ValueError(f"a range here has the step 1 and no negative index, and got {indices}")
    return indices.start, max(indices.start, indices.stop)


def split(
    work: Callable[[range, Device], object], indices: range, devices: DeviceSet, *, step: int = 1
) -> list[Share]:
    """Calls `work` with chunks of the range, on a thread for each device, until all is done.

    Chunks start at multiples of `step` from the range's start. If `work` raises, its device drops
    out and the others redo that chunk.
    """
    chosen, is_abandoned = device_set(devices), threading.Event()

    def serve(start: int, end: int, place: int) -> None:
        if is_abandoned.is_set():
            raise CancelledError("the work was cancelled")
        work(range(start, end), chosen[place])

    # On another thread, so that this one hears Ctrl-C.
    with ThreadPoolExecutor(1) as pool:
        try:
            fields = pool.submit(_native.split, ends(indices), step, chosen, serve).result()
        finally:
            is_abandoned.set()
    return shares_of(fields)
