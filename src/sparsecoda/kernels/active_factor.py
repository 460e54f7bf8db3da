"""The Cholesky factor of the active columns, which is updated as columns and rows come and go."""

import math

import numpy as np
from numba import uint64

from sparsecoda.kernels.active_work import (
    ACTIVE,
    CHANGE,
    COEF,
    CURVATURE,
    DIRECTION,
    FACTORED,
    GRADIENT,
    NORM,
    SHIFT,
    SIGN,
    SPARE,
    Work,
    add_to_sums,
    along_sums,
)
from sparsecoda.kernels.products import correlate, dot, inner

BLOCK = 24  # columns that enter the factor together
PANEL = 32  # rows of the factor that stay in a core's own cache


@inner
def forward(R: np.ndarray, start: int, stop: int, size: int, x: np.ndarray) -> None:
    """These rows' part of x ← R⁻ᵀx, in fours. Unlike a division, a reciprocal waits for none."""
    whole = stop - stop % 4
    for a in range(start, whole, 4):
        r0, r1, r2, r3 = R[a], R[a + 1], R[a + 2], R[a + 3]
        x[a] = x0 = x[a] * (1 / r0[a])
        x[a + 1] = x1 = (x[a + 1] - x0 * r0[a + 1]) * (1 / r1[a + 1])
        x[a + 2] = x2 = (x[a + 2] - x0 * r0[a + 2] - x1 * r1[a + 2]) * (1 / r2[a + 2])
        x3 = x[a + 3] - x0 * r0[a + 3] - x1 * r1[a + 3] - x2 * r2[a + 3]
        x[a + 3] = x3 = x3 * (1 / r3[a + 3])
        for b in range(uint64(a + 4), uint64(size)):
            x[b] -= x0 * r0[b] + x1 * r1[b] + x2 * r2[b] + x3 * r3[b]
    for a in range(whole, stop):
        for b in range(whole, a):
            x[a] -= x[b] * R[b, a]
        x[a] /= R[a, a]


@inner
def backward(R: np.ndarray, size: int, x: np.ndarray) -> None:
    """x ← R⁻¹x."""
    whole = size - size % 4
    for a in range(size - 1, whole - 1, -1):
        for b in range(a + 1, size):
            x[a] -= R[a, b] * x[b]
        x[a] /= R[a, a]
    for a in range(whole - 4, -1, -4):
        r0, r1, r2, r3 = R[a], R[a + 1], R[a + 2], R[a + 3]
        x0, x1, x2, x3 = x[a], x[a + 1], x[a + 2], x[a + 3]
        for b in range(uint64(a + 4), uint64(size)):
            x0 -= r0[b] * x[b]
            x1 -= r1[b] * x[b]
            x2 -= r2[b] * x[b]
            x3 -= r3[b] * x[b]
        x[a + 3] = x3 = x3 * (1 / r3[a + 3])
        x[a + 2] = x2 = (x2 - r2[a + 3] * x3) * (1 / r2[a + 2])
        x[a + 1] = x1 = (x1 - r1[a + 3] * x3 - r1[a + 2] * x2) * (1 / r1[a + 1])
        x[a] = (x0 - r0[a + 3] * x3 - r0[a + 2] * x2 - r0[a + 1] * x1) * (1 / r0[a])


@inner
def _rank_one(R: np.ndarray, start: int, size: int, x: np.ndarray, sign: float) -> bool:
    """RᵀR ← RᵀR + sign · xxᵀ from `start` on. False if that cancels too many digits."""
    for a in range(start, size):
        square = R[a, a] ** 2 + sign * x[a] ** 2
        if square < 1e-6 * R[a, a] ** 2:
            return False
        root = math.sqrt(square)
        cosine, sine = R[a, a] / root, x[a] / root
        R[a, a] = root
        for b in range(uint64(a + 1), uint64(size)):
            old = R[a, b]
            R[a, b] = cosine * old + sign * sine * x[b]
            x[b] = cosine * x[b] - sine * old
    return True


@inner
def _cross(w: Work, first: int, count: int, old: int) -> None:
    """Row old + c of the factor = slot first + c's products in ZᵀVZ with the slots before `old`.

    Three new columns meet four old ones at a time, so that most of the work is in registers.
    """
    Z, active, weights = w.columns, w.indices[ACTIVE], w.samples[FACTORED]
    for a in range(0, old, 4):
        z0, z1 = Z[active[a]], Z[active[min(a + 1, old - 1)]]
        z2, z3 = Z[active[min(a + 2, old - 1)]], Z[active[min(a + 3, old - 1)]]
        for c in range(0, count, 3):
            c1, c2 = min(c + 1, count - 1), min(c + 2, count - 1)
            x0, x1, x2 = Z[active[first + c]], Z[active[first + c1]], Z[active[first + c2]]
            p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = r0 = r1 = r2 = r3 = 0.0
            for i in range(len(weights)):
                p, q, r = weights[i] * x0[i], weights[i] * x1[i], weights[i] * x2[i]
                v0, v1, v2, v3 = z0[i], z1[i], z2[i], z3[i]
                p0, p1, p2, p3 = p0 + p * v0, p1 + p * v1, p2 + p * v2, p3 + p * v3
                q0, q1, q2, q3 = q0 + q * v0, q1 + q * v1, q2 + q * v2, q3 + q * v3
                r0, r1, r2, r3 = r0 + r * v0, r1 + r * v1, r2 + r * v2, r3 + r * v3
            P, Q, R = w.factor[old + c, a:], w.factor[old + c1, a:], w.factor[old + c2, a:]
            P[0], P[1], P[2], P[3] = p0, p1, p2, p3
            Q[0], Q[1], Q[2], Q[3] = q0, q1, q2, q3
            R[0], R[1], R[2], R[3] = r0, r1, r2, r3


@inner
def _add_stiffness(w: Work, j: int, start: int, stop: int, out: np.ndarray) -> None:
    """Add column j's entries of κCᵀC, in these slots."""
    change = w.sums[CHANGE]
    add_to_sums(w, j, w.state[0].kappa, change)
    for a in range(start, stop):
        out[uint64(a)] += along_sums(w, w.indices[ACTIVE, uint64(a)], change)
    for place in range(w.starts[j], w.starts[j + 1]):
        change[w.sum_of[place]] = 0.0


@inner
def extend_factor(w: Work, wanted: int) -> None:
    """Factorise up to this slot. A new column stays out if the others would appease it.

    Columns come in blocks, each of which reads the old columns and the factor once.
    They are worked on in their rows of the factor's empty lower triangle.
    """
    state, R, active = w.state[0], w.factor, w.indices[ACTIVE]
    gradient, solved, new = w.slots[GRADIENT], w.slots[DIRECTION], w.slots[SPARE]
    size, weighted = state.n_factored, w.samples[SHIFT]
    for a in range(size):
        solved[a] = gradient[a]
    forward(R, np.int64(0), size, size, solved)
    for first in range(state.n_factored, wanted, BLOCK):
        old, count = size, min(BLOCK, wanted - first)
        _cross(w, first, count, old)
        for c in range(count):
            _add_stiffness(w, active[first + c], np.int64(0), old, R[old + c])
        for start in range(0, old, PANEL):
            for c in range(count):
                forward(R, start, min(start + PANEL, old), old, R[old + c])
        for c in range(count):
            active[size] = j = active[first + c]
            gradient[size] = pull = gradient[first + c]
            for a in range(old):
                new[a] = R[old + c, a]
            for i in range(len(weighted)):
                weighted[i] = w.samples[FACTORED, i] * w.columns[j, i]
            correlate(w.columns, active[old:], size + 1 - old, weighted, new[old:])
            _add_stiffness(w, j, old, size + 1, new)
            ridge = 1e-10 * w.terms[NORM, j] ** 2 + 1e-14 * new[size]
            for a in range(old, size):
                new[a] = (new[a] - dot(new, R[a], a)) / R[a, a]
            new[size] = math.sqrt(max(new[size] - dot(new, new, size), 0.0) + ridge)
            remaining = pull - dot(new, solved, size)
            if w.terms[SIGN, j] == 0:
                if remaining / pull <= 1e-3:
                    continue
                w.terms[SIGN, j] = math.copysign(1.0, pull)
            solved[size] = remaining / new[size]
            for a in range(size + 1):
                R[a, size] = R[size, a] = new[a]
            size += 1
    state.n_active = state.n_factored = size


@inner
def update_curvature(w: Work) -> None:
    """Bring the factor's row weights up to date: row by row, or afresh if many changed."""
    now, factored, size = w.samples[CURVATURE], w.samples[FACTORED], w.state[0].n_active
    stale = 0
    for i in range(len(now)):
        stale += abs(now[i] - factored[i]) > 0.02 * now[i] + 1e-12
    intact = 5 * stale <= len(now) and w.state[0].n_factored == size
    for i in range(len(now) if intact and stale else 0):
        change = now[i] - factored[i]
        if intact and abs(change) > 0.02 * now[i] + 1e-12:
            for a in range(size):
                w.slots[SPARE, a] = math.sqrt(abs(change)) * w.columns[w.indices[ACTIVE, a], i]
            sign = math.copysign(1.0, change)
            intact = _rank_one(w.factor, np.int64(0), size, w.slots[SPARE], sign)
            factored[i] = now[i]
    if not intact:
        for i in range(len(now)):
            factored[i] = now[i]
        w.state[0].n_factored = 0
        w.state[0].effort += len(now) * size * size / 2


@inner
def drop_column(w: Work, slot: int) -> None:
    active, R, spare = w.indices[ACTIVE], w.factor, w.slots[SPARE]
    j = active[slot]
    w.terms[COEF, j] = w.terms[SIGN, j] = 0.0
    w.state[0].n_active = w.state[0].n_factored = size = w.state[0].n_active - 1
    for a in range(slot, size):
        active[a], w.slots[GRADIENT, a] = active[a + 1], w.slots[GRADIENT, a + 1]
        spare[a] = R[slot, a + 1]
    for a in range(size):
        above = uint64(a if a < slot else a + 1)
        for b in range(uint64(max(a, slot)), uint64(size)):
            R[a, b] = R[above, b + uint64(1)]
    _rank_one(R, slot, size, spare, 1.0)
