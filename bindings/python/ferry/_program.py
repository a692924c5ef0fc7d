"""Programs and kernels."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _arguments, _native
from ._arguments import Parameter
from ._array import Array
from ._errors import CompileWarning
from ._event import Event
from ._launch import launch
from ._layout import ShapeLike, sizes
from ._native import Device
from ._queue import Place, device_of, queue_of

SourceLike: TypeAlias = str | os.PathLike[str]


def source_of(
    source: SourceLike,
    defines: Mapping[str, object] | None,
    include_dirs: Iterable[SourceLike],
    options: str,
    unchecked: bool,
) -> _native.Source:
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a source is text or a pathlib.Path, and got a {type(source).__name__}")
    if isinstance(source, str) and source.endswith(".cl") and not set(source) & set("{#"):
        raise ValueError(f"a str is the source's text; for a file, give pathlib.Path({source!r})")
    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else list(include_dirs)
    macros = [(name, _spelled(name, value)) for name, value in (defines or {}).items()]
    return _native.Source(source, macros, folders, options, unchecked)


def _spelled(name: str, value: object) -> str:
    # Python's text for anything else can be valid C with another meaning: `#if True` is false.
    if not isinstance(value, str | int | float | np.integer | np.floating | np.bool_):
        raise TypeError(f"the macro `{name}` takes text or a number, and got {value!r}")
    return str(int(value) if isinstance(value, int | np.bool_) else value)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, CompileWarning, stacklevel=3)


class Grid:
    """The items of a launch, in 1 to 3 dimensions. The first changes fastest.

    `local` is the size of a work-group, and `offset` the first item's id. An `unsliced` launch is
    never cut up by the scheduler, for groups that wait for one another.
    """

    __slots__ = ("_native",)

    def __init__(
        self,
        size: ShapeLike,
        *,
        local: ShapeLike | None = None,
        offset: ShapeLike | None = None,
        unsliced: bool = False,
    ) -> None:
        group, first = (None if given is None else sizes(given) for given in (local, offset))
        self._native = _native.Grid(sizes(size), group, first, unsliced)


GridLike: TypeAlias = Grid | ShapeLike


class Program:
    """OpenCL C, compiled for a device. A `str` is the text, and a `pathlib.Path` its file.

    `options` are a compiler's flags. With `unchecked`, a bad index can corrupt or end the process.
    """

    def __init__(
        self,
        source: SourceLike,
        *,
        device: Place = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[SourceLike] = (),
        options: str = "",
        unchecked: bool = False,
    ) -> None:
        prepared = source_of(source, defines, include_dirs, options, unchecked)
        self._native = _native.Program(device_of(device), prepared)
        self._queue = queue_of(device)
        warn(self._native.warnings())

    @property
    def kernel_names(self) -> list[str]:
        return self._native.kernel_names()

    def kernel(self, name: str | None = None) -> "Kernel":
        """The name can be left out if there is just one kernel."""
        kernel = Kernel.__new__(Kernel)
        kernel._take(self, name)
        return kernel


class Kernel:
    """The kernel of this name in a source, as `Program(source).kernel(name)` gives it."""

    def __init__(
        self, source: SourceLike, name: str | None = None, *, device: Place = None
    ) -> None:
        self._take(Program(source, device=device), name)

    def _take(self, program: Program, name: str | None) -> None:
        if name is None and len(names := program.kernel_names) != 1:
            raise ValueError(f"name one of the source's {len(names)} kernels: {names}")
        self._native = program._native.kernel(names[0] if name is None else name)
        self._queue = program._queue
        self._parameters = _arguments.parameters(self._native.parameters())

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self._parameters

    @property
    def device(self) -> Device:
        return self._native.device()

    @property
    def max_local_items(self) -> int:
        """The most items in one of its work-groups."""
        return self._native.max_local_items()

    def __call__(self, grid: GridLike, /, *args: Any, **kwargs: Any) -> Event:
        """Runs it once for each item of a grid, with arguments by position or by name."""
        return self._launch(self._queue, grid, args, kwargs)

    def _launch(
        self, queue: _native.Queue, grid: GridLike, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Event:
        if type(grid) is int and grid >= 0:
            items: int | _native.Grid = grid
        else:
            items = (grid if isinstance(grid, Grid) else Grid(grid))._native
        if event := self._native.launch_plain(queue, items, args, kwargs, Array):
            return Event(event)
        given = _arguments.in_order(self.name, [p.name for p in self._parameters], args, kwargs)
        return Event(launch(self._native, queue, items, self._parameters, given))

    def __repr__(self) -> str:
        return (
            f"<ferry.Kernel {self.name}({', '.join(map(str, self.parameters))}) on {self.device}>"
        )
