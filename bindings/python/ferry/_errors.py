"""Ferry's exceptions and warnings."""

import numpy as np


class Error(Exception):
    """Whatever Ferry itself reports. A driver's failure is a plain one."""


class NoDeviceError(Error, RuntimeError):
    """The device, or its driver, is not there."""


class CompileError(Error, ValueError):
    """The source has an error, at which the message points."""


class UnsupportedError(Error, NotImplementedError):
    """The request is sound, but this device or Ferry cannot do it."""


class ArgumentError(Error, ValueError, TypeError):
    """An argument's value or type is wrong."""


class FaultError(Error, RuntimeError):
    """A running kernel made a mistake, such as an index out of bounds. The device stays usable."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has too little memory."""


class FileError(Error, OSError):
    """A file could not be read or written, or is not what it should be."""


class CancelledError(Error):
    """The work was cancelled, or needed the results of work that was."""


class RangeError(Error, OverflowError):
    """A number does not fit in its type."""


class SingularError(Error, np.linalg.LinAlgError):
    """A matrix has no inverse."""


class DeviceLostError(Error, RuntimeError):
    """This process cannot use the device again."""


class CompileWarning(UserWarning):
    """The source compiles, but is probably not what was meant."""


class ConditionWarning(RuntimeWarning):
    """A matrix is nearly singular."""


_BY_KIND: dict[str, type[Error]] = {
    "NoDevice": NoDeviceError,
    "Compile": CompileError,
    "Unsupported": UnsupportedError,
    "InvalidArgument": ArgumentError,
    "Fault": FaultError,
    "OutOfMemory": OutOfMemoryError,
    "Io": FileError,
    "Cancelled": CancelledError,
    "Overflow": RangeError,
    "Singular": SingularError,
    "DeviceLost": DeviceLostError,
}


def of_kind(kind: str, message: str) -> Error:
    """The native module calls this with the name of an `ErrorKind`."""
    return _BY_KIND.get(kind, Error)(message)
