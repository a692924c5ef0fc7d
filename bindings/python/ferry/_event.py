"""The end of a command."""

import atexit
import contextlib
import functools
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from . import _native


@dataclass(frozen=True)
class Timings:
    """Where a command's time went, in seconds."""

    waited: float
    """From when it was given until it started."""
    elapsed: float
    """From its start to its end, with the pauses between its slices."""
    busy: float
    """The part of that for which it was running."""
    slices: int


class Event:
    """Tells when a command has finished, and how. It can be awaited.

    Dropping it does not stop the command.
    """

    __slots__ = ("_native",)

    def __init__(self, native: _native.Event) -> None:
        self._native = native

    def wait(self, timeout: float | None = None) -> bool:
        """Raises the command's error. Gives False if it is still going after `timeout` seconds."""
        return self._native.wait(timeout)

    def done(self) -> bool:
        """As `wait`, without waiting."""
        return self._native.wait(0.0)

    def cancel(self) -> None:
        """Stops the command when its running slices end. It then fails with `CancelledError`."""
        self._native.cancel()

    def progress(self) -> float:
        """The fraction that is done, from 0 to 1."""
        return self._native.progress()

    def timings(self) -> Timings | None:
        """None until it is over, and for a short command unless its queue is `timed`."""
        measured = self._native.timings()
        return measured and Timings(*measured)

    def add_done_callback(self, callback: Callable[["Event"], object]) -> None:
        """Calls `callback` with this event, on a thread of Ferry's, however the command ends."""
        if not callable(callback):
            raise TypeError(f"a callback must be callable, and got a {type(callback).__name__}")
        self._native.on_done(functools.partial(callback, self))

    def __await__(self) -> Generator[Any, None, None]:
        # Importing it takes longer than importing Ferry.
        import asyncio

        loop, is_over = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            # A cancelled task's loop may have closed by now.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(is_over.set)

        self._native.on_done(wake)
        try:
            yield from is_over.wait().__await__()
        except asyncio.CancelledError:
            self.cancel()
            raise
        self.wait()


atexit.register(_native.end_callbacks)
