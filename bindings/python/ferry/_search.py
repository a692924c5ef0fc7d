"""Scores every point of a huge space, and keeps only the answer."""

import contextlib
import copy
import math
import os
import time
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, overload

from . import _arguments, _native
from ._arguments import Parameter
from ._dtypes import Typed
from ._errors import Error
from ._layout import ShapeLike, sizes
from ._program import SourceLike, source_of, warn
from ._queue import Priority
from ._split import DeviceSet, Share, device_set, ends, shares_of

_SECONDS_BETWEEN_SIGNALS = 0.05


class Score:
    """OpenCL C with a function `score` of a point, which takes the options of a `Program`."""

    def __init__(
        self,
        source: SourceLike,
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[SourceLike] = (),
        options: str = "",
        unchecked: bool = False,
    ) -> None:
        self._native = _native.Score(source_of(source, defines, include_dirs, options, unchecked))
        self._bound: list[int | float | bytes] | None = None
        warn(self._native.warnings())

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Those after the point."""
        return _arguments.parameters(self._native.parameters())

    def bind(self, /, *args: Any, **kwargs: Any) -> Self:
        """The same score with a copy of these arguments, one for each of its parameters."""
        bound, parameters = copy.copy(self), self.parameters
        given = _arguments.in_order("score", [p.name for p in parameters], args, kwargs)
        bound._bound = list(map(_converted, parameters, given))
        return bound


def _converted(parameter: Parameter, given: Any) -> int | float | bytes:
    if parameter.kind == "value":
        return _arguments.value(parameter, given)
    return _arguments.host_elements(parameter, given).tobytes()


class Digits:
    """The space of all settings of digits with these radices. The first changes fastest."""

    def __init__(self, radices: ShapeLike) -> None:
        self._native = _native.Space.digits(sizes(radices))


@dataclass(frozen=True)
class Point:
    index: int
    digits: tuple[int, ...]
    """Empty for a range."""
    value: int | float


@dataclass(frozen=True)
class Outcome:
    value: int | float | None
    """The best score, the sum or the count. None if no point was found."""
    best: list[Point]
    """The best first. A sum or a count has none."""
    points: int
    """The size of the space; for "first", of the part up to and with its last point."""
    resumed: int
    """How many of those the checkpoint already held."""
    seconds: float
    shares: list[Share]


@dataclass(frozen=True)
class Progress:
    done: int
    points: int
    rate: float
    """Points a second, of late."""
    seconds_left: float | None
    value: int | float | None
    """The best score, the sum or the count so far."""
    best: Point | None

    @property
    def fraction(self) -> float:
        return self.done / self.points if self.points else 1.0


def _point(fields: tuple[int, list[int], Typed]) -> Point:
    index, digits, (_, value) = fields
    return Point(index, tuple(digits), value)


def _number(typed: Typed | None) -> int | float | None:
    return None if typed is None else typed[1]


class Search:
    """A search, which starts at once. Dropping it, or leaving its `with` block, cancels it.

    `best` is the number of points to keep. `devices` can also be "all", or ids with commas. A
    `checkpoint` file is kept up to date, and is resumed if it exists.
    """

    def __init__(
        self,
        score: Score | SourceLike,
        space: range | Digits,
        goal: Literal["max", "min", "sum", "count", "first"],
        *,
        best: int = 1,
        devices: DeviceSet = None,
        checkpoint: str | os.PathLike[str] | None = None,
        priority: Priority = "normal",
        share: float = 1.0,
    ) -> None:
        if not isinstance(space, range | Digits):
            raise TypeError(f"a space is a range or ferry.Digits, and got {type(space).__name__}")
        points = space._native if isinstance(space, Digits) else _native.Space.between(*ends(space))
        score = score if isinstance(score, Score) else Score(score)
        arguments = score._bound or score.bind()._bound or []
        options = _native.QueueOptions(priority, share, False)
        self._native = _native.Running(
            score._native, points, goal, arguments, best, device_set(devices), options, checkpoint
        )
        # This also runs at exit, so the checkpoint is written then.
        self._stop = weakref.finalize(self, _stop, self._native)

    def progress(self) -> Progress:
        """How far it has come. This does not wait."""
        done, points, rate, left, value, best = self._native.progress()
        return Progress(done, points, rate, left, _number(value), best and _point(best))

    def cancel(self) -> None:
        """Stops it soon. The checkpoint is written, and then `wait` raises `CancelledError`."""
        self._native.cancel()

    @overload
    def wait(self, timeout: None = None) -> Outcome: ...
    @overload
    def wait(self, timeout: float) -> Outcome | None: ...
    def wait(self, timeout: float | None = None) -> Outcome | None:
        """The answer, or None if it is still going after `timeout` seconds. Ctrl-C cancels it."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        try:
            while not (fields := self._native.wait(_nap(deadline))):
                if time.monotonic() >= deadline:
                    return None
        except BaseException:
            self._stop()
            raise
        value, best, points, resumed, seconds, shares = fields
        found = list(map(_point, best))
        return Outcome(_number(value), found, points, resumed, seconds, shares_of(shares))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()


def _nap(deadline: float) -> float:
    return min(deadline - time.monotonic(), _SECONDS_BETWEEN_SIGNALS)


def _stop(running: _native.Running) -> None:
    # `Search.wait` is where the outcome is told.
    with contextlib.suppress(Error):
        running.cancel()
        running.wait(math.inf)
