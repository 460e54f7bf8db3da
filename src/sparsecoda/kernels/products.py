"""Products with chosen rows of a matrix, and how the regression kernels are compiled."""

import math
from functools import partial
from typing import Any

import numpy as np
from numba import njit

from sparsecoda.kernels import INLINED, OPTIONS, kernel

# These kernels never allocate, so reference counting is off: it would cost more than short loops.
entry: Any = partial(kernel, _nrt=False)
_jit: Any = partial(njit, _nrt=False, **OPTIONS)
inner = _jit(**INLINED)
pasted = _jit(inline="always")

LOG_2, UNDERFLOW = math.log(2), -708.0
TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@inner
def decay(x: float) -> float:
    """exp(x) for x ≤ 0, to rounding. Unlike the library's, a loop of these vectorises."""
    halvings = np.floor(max(x, UNDERFLOW) * (1 / LOG_2) + 0.5)
    rest, total = x - halvings * LOG_2, 0.0
    for coefficient in TAYLOR:
        total = total * rest + coefficient
    power = np.int64((np.int64(halvings) + 1023) << 52).view(np.float64)
    return 0.0 if x < UNDERFLOW else total * power


@inner
def dot(a: np.ndarray, b: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@inner
def correlate(Z: np.ndarray, which: np.ndarray, count: int, v: np.ndarray, out: np.ndarray) -> None:
    """out[a] = Z[which[a]] · v, four rows at a time. `out` has room for three more."""
    for a in range(0, count, 4):
        z0, z1 = Z[which[a]], Z[which[min(a + 1, count - 1)]]
        z2, z3 = Z[which[min(a + 2, count - 1)]], Z[which[min(a + 3, count - 1)]]
        s0 = s1 = s2 = s3 = 0.0
        for i in range(len(v)):
            s0 += z0[i] * v[i]
            s1 += z1[i] * v[i]
            s2 += z2[i] * v[i]
            s3 += z3[i] * v[i]
        out[a], out[a + 1], out[a + 2], out[a + 3] = s0, s1, s2, s3


@inner
def subtract_fit(
    Z: np.ndarray, which: np.ndarray, count: int, by: np.ndarray, v: np.ndarray
) -> None:
    """v −= Σₐ by[a] · Z[which[a]]."""
    for a in range(0, count, 4):
        a1, a2, a3 = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
        z0, z1, z2, z3 = Z[which[a]], Z[which[a1]], Z[which[a2]], Z[which[a3]]
        b0, b1, b2, b3 = by[a], by[a1] * (a1 > a), by[a2] * (a2 > a1), by[a3] * (a3 > a2)
        for i in range(len(v)):
            v[i] -= b0 * z0[i] + b1 * z1[i] + b2 * z2[i] + b3 * z3[i]
