"""Queues, and the choice of one for a `device` argument."""

from __future__ import annotations

import copyreg
import functools
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _native
from ._event import Event
from ._native import Device

if TYPE_CHECKING:
    from ._program import GridLike, Kernel

Priority: TypeAlias = Literal["background", "normal", "interactive"]


class Queue:
    """Runs commands on a device in the order given, while the caller goes on.

    `share` caps its fraction of the device's time. `timed` measures even its short commands.
    """

    __slots__ = ("_native",)

    def __init__(
        self,
        device: Device | str | None = None,
        *,
        priority: Priority = "normal",
        share: float = 1.0,
        timed: bool = False,
    ) -> None:
        options = _native.QueueOptions(priority, share, timed)
        self._native = _native.Queue(device_of(device), options)

    @classmethod
    def _of(cls, native: _native.Queue) -> Queue:
        queue = cls.__new__(cls)
        queue._native = native
        return queue

    @property
    def device(self) -> Device:
        return self._native.device()

    @property
    def priority(self) -> Priority:
        return self._native.priority()

    @property
    def share(self) -> float:
        return self._native.share()

    def launch(self, kernel: Kernel, grid: GridLike, /, *args: Any, **kwargs: Any) -> Event:
        """As calling the kernel, but in this queue."""
        return kernel._launch(self._native, grid, args, kwargs)

    def after(self, *events: Event) -> None:
        """Makes its next command wait for these events of any device, and fail if one does."""
        if not all(isinstance(event, Event) for event in events):
            raise TypeError(f"each argument must be a ferry.Event, and got {events}")
        for event in events:
            self._native.after(event._native)

    def event(self) -> Event:
        """One event for every command given so far."""
        return Event(self._native.event())

    def cancel(self) -> None:
        """Cancels every command given so far. The queue stays usable."""
        self._native.cancel()

    def finish(self) -> None:
        """Waits for every command given so far, and raises the first error that is news."""
        self._native.finish()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Queue) and self._native.identity() == other._native.identity()

    def __hash__(self) -> int:
        return hash(self._native.identity())

    def __repr__(self) -> str:
        return f"ferry.Queue({self.device.id!r}, priority={self.priority!r}, share={self.share})"


Place: TypeAlias = Queue | Device | str | None

_preferred = functools.cache(Device)
copyreg.pickle(Device, lambda device: (Device, (device.id,)))


def device_of(place: Place) -> Device:
    if place is None:
        return _preferred()
    if isinstance(place, str):
        return Device(place)
    if isinstance(place, Queue):
        return place.device
    if isinstance(place, Device):
        return place
    raise TypeError(f"a device is a ferry.Device, a ferry.Queue or an id, and got {place!r}")


def queue_of(place: Place) -> _native.Queue:
    return place._native if isinstance(place, Queue) else _native.Queue.default_of(device_of(place))


def synchronize(device: Place = None) -> None:
    """Waits for the commands in a device's default queue, as `Queue.finish` does."""
    queue_of(device).finish()
