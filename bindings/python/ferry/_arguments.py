"""Matches Python's arguments to the parameters of a kernel or a score, and converts them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _dtypes
from ._dtypes import BOOL, DType
from ._layout import Shape


@dataclass(frozen=True)
class Parameter:
    """One parameter of a kernel or a score."""

    name: str
    kind: Literal["value", "buffer", "local"]
    type_name: str
    """Of the value or of what it points to, such as "float3"."""
    dtype: DType | None
    """Of a number or a vector's lane. None for a struct or void."""
    lanes: int
    itemsize: int
    """The bytes of that type, and 0 for void."""
    read_only: bool
    """Whether it is certain that the kernel does not write there."""

    def __str__(self) -> str:
        return f"{self.type_name} {'' if self.kind == 'value' else '*'}{self.name}"


def parameters(described: Sequence[Any]) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(name, kind, type_name, None if code is None else _dtypes.BY_CODE[code], *rest)
        for name, kind, type_name, code, *rest in described
    )


def in_order(
    owner: str, names: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[Any]:
    """An argument for each name, by Python's rules."""
    named = names[len(args) :]
    if len(args) <= len(names) and kwargs.keys() == set(named):
        return [*args, *(kwargs[name] for name in named)]
    if len(args) > len(names):
        fault = f"got {len(args)} arguments"
    elif extra := [name for name in kwargs if name not in named]:
        fault = f"got `{extra[0]}` twice" if extra[0] in names else f"has no parameter `{extra[0]}`"
    else:
        fault = f"got no argument for `{next(name for name in named if name not in kwargs)}`"
    raise TypeError(f"`{owner}` {fault}; it takes ({', '.join(names)})")


def require_fit(parameter: Parameter, dtype: DType, shape: Shape) -> None:
    """Bits are never taken for those of another type."""
    if parameter.dtype is None:
        if parameter.itemsize and dtype.kind not in "Vc":
            raise TypeError(f"parameter `{parameter}` takes a structured dtype, and got {dtype}")
        if parameter.itemsize not in (0, dtype.itemsize):
            raise TypeError(
                f"parameter `{parameter}` takes items of {parameter.itemsize} bytes, and got "
                f"{dtype}, which has {dtype.itemsize}"
            )
    elif parameter.dtype != (np.uint8 if dtype == BOOL else dtype):
        raise TypeError(f"parameter `{parameter}` takes {parameter.dtype}, and got {dtype}")
    elif parameter.lanes == 3 and shape[-1:] != (4,):
        raise ValueError(
            f"parameter `{parameter}` takes rows of 4, since a 3-vector has the room of four "
            f"lanes, and got the shape {shape}"
        )


def host_elements(parameter: Parameter, given: Any) -> NDArray[Any]:
    """For a pointer. An array has the parameter's type, and a list is converted by value."""
    if isinstance(given, bytes) and (parameter.dtype is None or parameter.dtype.itemsize == 1):
        return np.frombuffer(given, np.uint8)
    if isinstance(given, list | tuple | range):
        host = _by_value(parameter, given)
    elif np.isscalar(given) or (host := _dtypes.on_host(given)).dtype.hasobject:
        raise TypeError(f"parameter `{parameter}` takes an array, and got {_kind(given)}")
    host = _dtypes.packed(host)
    require_fit(parameter, host.dtype, host.shape)
    return host


def value(parameter: Parameter, given: Any) -> int | float | bytes:
    """For a number, a vector or a struct."""
    if type(given) in (int, float) or (type(given) is bytes and parameter.dtype is None):
        return given  # type: ignore[no-any-return]
    host = np.asarray(given)
    if parameter.dtype is None:
        if host.size != 1 or host.dtype.names is None:
            raise TypeError(f"parameter `{parameter}` takes a struct, and got {_kind(given)}")
        require_fit(parameter, host.dtype, host.shape)
        return _dtypes.packed(host).tobytes()
    if host.shape != (() if parameter.lanes == 1 else (parameter.lanes,)):
        wanted = "a number" if parameter.lanes == 1 else f"{parameter.lanes} numbers"
        raise TypeError(f"parameter `{parameter}` takes {wanted}, and got the shape {host.shape}")
    return _by_value(parameter, given).tobytes().ljust(parameter.itemsize, b"\0")


def _by_value(parameter: Parameter, given: Any) -> NDArray[Any]:
    numbers = np.asarray(given)
    if parameter.dtype is None:
        raise TypeError(f"parameter `{parameter}` takes an array with a dtype, not {_kind(given)}")
    if numbers.dtype.kind not in "biuf":
        raise TypeError(f"parameter `{parameter}` takes numbers, and got {_kind(given)}")
    with np.errstate(all="ignore"):
        converted = numbers.astype(parameter.dtype)
    if converted.dtype.kind == "f":
        lost = np.isfinite(converted) != np.isfinite(numbers)
    elif numbers.dtype.kind == "f":
        # NumPy has rounded a list with integers on both sides of 2**63.
        numbers, limits = np.asarray(given, object), np.iinfo(converted.dtype)
        with np.errstate(all="ignore"):
            # A float can hold these two bounds exactly, but not the greatest integer.
            is_outside = (numbers < limits.min) | (numbers >= limits.max + 1)
            lost = np.asarray((numbers % 1 != 0) | is_outside)
        converted = np.where(lost, 0, numbers).astype(parameter.dtype)
    else:
        lost = converted != numbers
    if lost.any():
        raise ValueError(f"parameter `{parameter}` cannot hold the value {numbers[lost][0]}")
    return converted


def _kind(given: Any) -> str:
    return f"an object of type {type(given).__name__}"
