"""Numba loops over plain arrays."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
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

# Called only from kernels which cache it with themselves. Unless it is inlined,
# the run that compiles it calls another copy than later runs do, and rounds differently.
INLINED: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
subroutine = njit(**INLINED)

LINE = 8  # numbers in a cache line


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, and keep the result for later runs if any folder can be written."""
    options = OPTIONS | options | {"nogil": True}
    try:
        # Numba names its cache after the function, and watches only the function's own file.
        function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename))}"
        return njit(cache=True, **options)(function)
    except (OSError, RuntimeError):
        return njit(**options)(function)


@cache
def _fingerprint(file: Path) -> str:
    """A digest of all that a kernel is compiled from: its file, those it imports, and this one."""
    text = file.read_text(encoding="utf-8")
    imported = re.findall(r"^from sparsecoda\.kernels\.(\w+) import", text, re.MULTILINE)
    parts = [_fingerprint(file.with_name(f"{name}.py")) for name in imported]
    whole = "".join([Path(__file__).read_text(encoding="utf-8"), text, *parts])
    return hashlib.sha256(whole.encode()).hexdigest()[:12]


def padded(n_values: int) -> int:
    """The length of a row that holds this many values in whole cache lines."""
    return -(-n_values // LINE) * LINE
