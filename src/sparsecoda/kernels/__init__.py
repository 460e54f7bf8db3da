"""Numba loops over plain arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Sums may be reordered so that they vectorise, but NaN and infinity keep their meaning.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}

# Called only from kernels in the same file, which cache it with themselves. Unless it is inlined,
# the run that compiles it calls another copy than later runs do, and rounds differently.
INLINED: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
subroutine = njit(**INLINED)

LINE = 8  # numbers in a cache line


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, and keep the result for later runs if any folder can be written."""
    options = OPTIONS | options | {"nogil": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        return njit(**options)(function)


def padded(n_values: int) -> int:
    """The length of a row that holds this many values in whole cache lines."""
    return -(-n_values // LINE) * LINE


def aligned(size: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    memory = np.empty(size + LINE - 1)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + size]
