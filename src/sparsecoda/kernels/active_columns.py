"""Columns into the active-set method, and their coefficients out of it."""

import math

import numpy as np
from numba import uint64

from sparsecoda.kernels.active_work import (
    ACTIVE,
    CANDIDATES,
    COEF,
    MEAN,
    NORM,
    NULL_SCORE,
    ORIGINAL,
    OUTPUT,
    SCORE,
    SHARE,
    STIFFNESS,
    STRAY,
    WEIGHT,
    Work,
)
from sparsecoda.kernels.products import dot, inner

UNREAD = 1e300


@inner
def load_columns(w: Work, design: np.ndarray, rows: np.ndarray, table: np.ndarray) -> None:
    """Copy these rows of the design, centred, and set aside columns that repeat an earlier one.

    Column 0 is the intercept. `table` is room for a hash table: a power of 2 above their number.
    """
    Z, terms, n, marks = w.columns, w.terms, len(rows), w.samples[NULL_SCORE]
    last = len(table) - 1
    for place in range(len(table)):
        table[place] = -1
    for i in range(n):
        marks[i] = (i + 0.618) ** 2
    for j in range(len(Z)):
        terms[STRAY, j], w.indices[ORIGINAL, j], w.indices[OUTPUT, j] = UNREAD, j, -1
        # A column that is left out is never read.
        if terms[WEIGHT, j] == math.inf:
            continue
        # Subtracting the first value makes a constant column exactly zero.
        z, first = Z[j], design[j, rows[0]] if j else 0.0
        total = key = square = 0.0
        for i in range(n):
            z[i] = design[j, uint64(rows[i])] - first
            total += z[i]
        offset = total / n if j else 0.0
        for i in range(len(z)):
            z[i] = z[i] - offset if i < n else 0.0
            key, square = key + z[i] * marks[i], square + z[i] * z[i]
        terms[MEAN, j], terms[NORM, j] = first + offset, math.sqrt(square)
        start, width = w.starts[j], w.starts[j + 1] - w.starts[j]
        if width == 0:
            continue
        terms[SHARE, j] = w.shares[start]
        per_share = terms[NORM, j] / max(abs(w.shares[start]), 1.0)
        w.state[0].kappa = max(w.state[0].kappa, STIFFNESS * per_share**2)
        place = (int(abs(key) / (terms[NORM, j] + 1e-300) * 1e7) + w.sum_of[start]) & last
        while table[place] >= 0:
            other = table[place]
            same = terms[WEIGHT, other] == terms[WEIGHT, j] and terms[NORM, other] == terms[NORM, j]
            same = same and w.starts[other + 1] - w.starts[other] == width
            for k in range(width if same else 0):
                same &= w.sum_of[w.starts[other] + k] == w.sum_of[start + k]
                same &= w.shares[w.starts[other] + k] == w.shares[start + k]
            for i in range(n if same else 0):
                same &= Z[other, i] == z[i]
            if same:
                w.indices[ORIGINAL, j], terms[WEIGHT, j] = other, math.inf
                break
            place = (place + 1) & last
        else:
            table[place] = j


@inner
def record(w: Work, gap: float, coefs: np.ndarray, fits: np.ndarray) -> int:
    """Write the solution at the next position. Returns its number of penalised terms."""
    state, terms, score = w.state[0], w.terms, w.samples[SCORE]
    at, n_terms = state.position, 0
    fits[0, at], fits[1, at] = gap, state.sigma
    fits[2, at] = math.sqrt(dot(score, score, len(score)))
    for a in range(state.n_active):
        j = w.indices[ACTIVE, a]
        reach = max(terms[NORM, j], math.sqrt(state.kappa) * 1e-4) * abs(terms[COEF, j])
        if reach > 1e-11 * state.null_norm or w.starts[j] == w.starts[j + 1]:
            if w.indices[OUTPUT, j] < 0:
                w.indices[OUTPUT, j] = state.n_outputs
                for position in range(coefs.shape[1]):
                    coefs[state.n_outputs, position] = 0.0
                state.n_outputs += 1
            coefs[w.indices[OUTPUT, j], at] = terms[COEF, j]
            n_terms += terms[WEIGHT, j] > 0
    state.position += 1
    return n_terms


@inner
def collect(w: Work, coefs: np.ndarray, copies: np.ndarray) -> int:
    """List the columns that were ever used as CANDIDATES, and return their number.

    Identical columns share their coefficient, and the intercept's takes up the columns' means.
    """
    original, output, count = w.indices[ORIGINAL], w.indices[OUTPUT], 0
    for j in range(len(original)):
        copies[j] = 0
        copies[original[j]] += 1
    for j in range(len(original)):
        row = output[original[j]]
        if row >= 0:
            w.indices[CANDIDATES, count] = j
            count += 1
            for at in range(w.state[0].position if j else 0):
                coefs[row, at] /= copies[j] if original[j] == j else 1
                coefs[output[0], at] -= coefs[row, at] * w.terms[MEAN, j]
    w.indices[CANDIDATES, 0] = 0
    return max(count, 1)
