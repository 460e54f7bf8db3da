"""Numba loops over plain arrays."""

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

kernel = njit(cache=True, nogil=True, **OPTIONS)
# Called only from kernels in the same file, which cache it with themselves. Unless it is inlined,
# the run that compiles it calls another copy than later runs do, and rounds differently.
subroutine = njit(forceinline=True, **OPTIONS)
