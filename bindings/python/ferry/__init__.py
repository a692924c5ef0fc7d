"""Runs OpenCL C kernels, array operations, searches and solvers on any GPU, or on the CPU."""

# isort and the formatter would give each name two lines.
# ruff: noqa: I001
# fmt: off

from numpy import bool, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64

from . import _native
# Before the modules that it imports at its end.
from ._array import Array
from ._arguments import Parameter
from ._buffer import Buffer
from ._creation import (
    arange, array, asarray, concatenate, empty, empty_like, eye, flip, full, full_like, linspace,
    ones, ones_like, random, roll, zeros, zeros_like,
)
from ._dlpack import from_dlpack
from ._elementwise import clip, formula, round, square, where
from ._errors import (
    ArgumentError, CancelledError, CompileError, CompileWarning, ConditionWarning, DeviceLostError,
    Error, FaultError, FileError, NoDeviceError, OutOfMemoryError, RangeError, SingularError,
    UnsupportedError,
)
from ._event import Event, Timings
from ._functions import (
    abs, absolute, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, bitwise_and,
    bitwise_or, bitwise_xor, cbrt, ceil, copysign, cos, cosh, divide, equal, erf, erfc, exp, exp2,
    expm1, floor, floor_divide, fmod, greater, greater_equal, hypot, invert, isfinite, isinf, isnan,
    left_shift, less, less_equal, log, log10, log1p, log2, logical_and, logical_not, logical_or,
    maximum, minimum, multiply, negative, not_equal, power, remainder, right_shift, rint, sign, sin,
    sinh, sqrt, subtract, tan, tanh, trunc,
)
from ._indexing import flatnonzero, take
from ._matrices import dot, matmul
from ._native import Device, Local, devices
from ._program import Grid, Kernel, Program
from ._queue import Queue, synchronize
from ._reductions import (
    all, any, argmax, argmin, count_nonzero, cumsum, max, mean, min, prod, reduce, scan, sum,
)
from ._search import Digits, Outcome, Point, Progress, Score, Search
from ._sorting import argsort, histogram, searchsorted, sort, sort_by_key, unique
from ._split import Share, split
from . import linalg

__version__ = _native.VERSION
__all__ = [
    "ArgumentError", "Array", "Buffer", "CancelledError", "CompileError", "CompileWarning",
    "ConditionWarning", "Device", "DeviceLostError", "Digits", "Error", "Event", "FaultError",
    "FileError", "Grid", "Kernel", "Local", "NoDeviceError", "OutOfMemoryError", "Outcome",
    "Parameter", "Point", "Program", "Progress", "Queue", "RangeError", "Score", "Search", "Share",
    "SingularError", "Timings", "UnsupportedError", "abs", "absolute", "add", "all", "any",
    "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax",
    "argmin", "argsort", "array", "asarray", "bitwise_and", "bitwise_or", "bitwise_xor", "bool",
    "cbrt", "ceil", "clip", "concatenate", "copysign", "cos", "cosh", "count_nonzero", "cumsum",
    "devices", "divide", "dot", "empty", "empty_like", "equal", "erf", "erfc", "exp", "exp2",
    "expm1", "eye", "flatnonzero", "flip", "float32", "float64", "floor", "floor_divide", "fmod",
    "formula", "from_dlpack", "full", "full_like", "greater", "greater_equal", "histogram", "hypot",
    "int8", "int16", "int32", "int64", "invert", "isfinite", "isinf", "isnan", "left_shift", "less",
    "less_equal", "linalg", "linspace", "log", "log1p", "log2", "log10", "logical_and",
    "logical_not", "logical_or", "matmul", "max", "maximum", "mean", "min", "minimum", "multiply",
    "negative", "not_equal", "ones", "ones_like", "power", "prod", "random", "reduce", "remainder",
    "right_shift", "rint", "roll", "round", "scan", "searchsorted", "sign", "sin", "sinh", "sort",
    "sort_by_key", "split", "sqrt", "square", "subtract", "sum", "synchronize", "take", "tan",
    "tanh", "trunc", "uint8", "uint16", "uint32", "uint64", "unique", "where", "zeros",
    "zeros_like",
]

# Pickles and tracebacks then name no private module.
for _name in __all__:
    if getattr(globals()[_name], "__module__", "").startswith("ferry._"):
        globals()[_name].__module__ = "ferry"
