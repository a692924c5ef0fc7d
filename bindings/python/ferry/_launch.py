"""A launch, with the copies that its arguments need before and after."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _creation, _dlpack, _native
from ._arguments import Parameter
from ._array import Array
from ._buffer import Buffer
from ._native import Elements, Local
from ._overlap import overlap
from ._queue import Queue


def launch(
    kernel: _native.Kernel,
    queue: _native.Queue,
    grid: int | _native.Grid,
    parameters: Sequence[Parameter],
    given: Sequence[Any],
) -> _native.Event:
    copies = _Copies(queue)
    arguments = [
        _converted(p, argument, copies) for p, argument in zip(parameters, given, strict=True)
    ]
    event = kernel.launch(queue, grid, arguments)
    copies.write_back(event)
    return event


def _converted(parameter: Parameter, given: Any, copies: "_Copies") -> Any:
    if parameter.kind == "value":
        return _arguments.value(parameter, given)
    if parameter.kind == "local":
        if not isinstance(given, Local):
            raise TypeError(f"parameter `local {parameter}` takes a ferry.Local(elements)")
        return given
    if isinstance(given, Buffer):
        _arguments.require_fit(parameter, given.dtype, given.shape)
        return given._elements
    return None if given is None else copies.add(parameter, given)


class _Copies:
    """Of the host's data, and of views that are not in row order."""

    def __init__(self, queue: _native.Queue) -> None:
        self._queue = Queue._of(queue)
        # By the argument's id, so that one which is given twice is one buffer.
        self._made: dict[int, Array | Buffer] = {}
        self._written: dict[int, Array | NDArray[Any]] = {}

    def add(self, parameter: Parameter, given: Any) -> Elements:
        key = id(given)
        if isinstance(given, Array) or _dlpack.is_on_cuda(given):
            given = _creation.asarray(given)
            _arguments.require_fit(parameter, given.dtype, given.shape)
            passed: Array | Buffer = given if given._layout is None else given.copy()
        else:
            passed = Buffer(_arguments.host_elements(parameter, given), device=self._queue)
        # Two parameters may have converted one list to different types.
        if passed is not given and not isinstance(given, list | tuple | range):
            passed = self._made.setdefault(key, passed)
        if not parameter.read_only:
            self._will_write(parameter, key, given)
        return passed._elements

    def _will_write(self, parameter: Parameter, key: int, given: Any) -> None:
        if not (
            isinstance(given, Array) or isinstance(given, np.ndarray) and given.flags.writeable
        ):
            raise TypeError(
                f"the kernel may write to `{parameter}`, so it takes a ferry.Array or a writable "
                "NumPy array; if it does not, declare it const"
            )
        for other, written in self._written.items():
            # Writing a copy back would undo what was written through the other.
            if other != key and self._made.keys() & {key, other} and overlap(written, given):
                raise ValueError(
                    f"the array for `{parameter}` overlaps another that the kernel may write"
                )
        self._written[key] = given

    def write_back(self, event: _native.Event) -> None:
        for key, copy in self._made.items():
            if key in self._written:
                event.wait(None)
                self._written[key][...] = copy
