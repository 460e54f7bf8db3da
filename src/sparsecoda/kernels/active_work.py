"""The arrays and the state of the active-set method."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from sparsecoda.kernels.products import decay, inner

# The rows of `Work.samples`, `.terms`, `.slots`, `.sums` and `.indices`. Few tables, not many
# vectors, keep calls cheap and compilation short.
TARGET, LOWER, UPPER, RESIDUAL, SCORE, PRICED_SCORE, CURVATURE, FACTORED, SHIFT = range(9)
NULL_SCORE, NULL_RESIDUAL, SAMPLE_ROWS = range(9, 12)
WEIGHT, SHARE, COEF, SIGN, NORM, MEAN, CORRELATION, STRAY, VIOLATION = range(9)
GRADIENT, DIRECTION, SPARE = range(3)
MULTIPLIER, EXCESS, CHANGE = range(3)
ACTIVE, CANDIDATES, ORIGINAL, OUTPUT = range(4)

STATE = np.dtype(
    [(name, np.int64) for name in ("n_samples", "smooth", "quadratic", "concomitant", "max_steps")]
    + [(name, np.int64) for name in ("n_active", "n_factored", "position", "n_outputs", "ending")]
    + [(name, np.float64) for name in ("tol", "kappa", "effort", "largest")]
    + [(name, np.int64) for name in ("stage", "attempts")]
    + [(name, np.float64) for name in ("penalty", "sigma", "null_sigma", "null_norm")]
    + [(name, np.float64) for name in ("low", "high", "last_square", "last_surplus", "sigma_slope")]
)

START, NULL_MODEL, LARGEST, PATH = range(4)
RUNNING, COMPLETE, ENOUGH_TERMS, SIGMA_ZERO, NOT_CONVERGED = range(5)

STIFFNESS = 1e4  # κ over the largest squared column norm: each step shrinks Cθ this much


class Work(NamedTuple):
    columns: np.ndarray  # Zᵀ; like `samples`, padded with zeros to whole cache lines
    samples: np.ndarray
    terms: np.ndarray
    slots: np.ndarray  # by position in the active set
    sums: np.ndarray  # by constraint
    indices: np.ndarray
    factor: np.ndarray  # upper triangular, with room for three more columns
    starts: np.ndarray  # C, compressed by column
    sum_of: np.ndarray
    shares: np.ndarray
    state: np.ndarray


@inner
def along_sums(w: Work, j: int, by_sum: np.ndarray) -> float:
    """Column j of C, times a vector."""
    if len(by_sum) == 1:
        return w.terms[SHARE, uint64(j)] * by_sum[0]
    total = 0.0
    for place in range(uint64(w.starts[j]), uint64(w.starts[j + 1])):
        total += w.shares[place] * by_sum[uint64(w.sum_of[place])]
    return total


@inner
def add_to_sums(w: Work, j: int, amount: float, by_sum: np.ndarray) -> None:
    if len(by_sum) == 1:
        by_sum[0] += amount * w.terms[SHARE, uint64(j)]
        return
    for place in range(w.starts[j], w.starts[j + 1]):
        by_sum[w.sum_of[place]] += amount * w.shares[place]


@inner
def respond(w: Work, step: float) -> None:
    """The loss's score and curvature, at the residual plus `step` times the shift."""
    rows, sigma = w.samples, w.state[0].sigma
    if w.state[0].smooth:
        for i in range(w.state[0].n_samples):
            r = rows[RESIDUAL, i] + step * rows[SHIFT, i]
            odds = decay(-abs(r))
            tail = odds / (1 + odds)
            rows[SCORE, i] = rows[UPPER, i] - tail if r > 0 else rows[LOWER, i] + tail
            rows[CURVATURE, i] = tail * (1 - tail)
        return
    for i in range(rows.shape[1]):
        r = rows[RESIDUAL, i] + step * rows[SHIFT, i]
        rows[SCORE, i] = score = min(max(r, sigma * rows[LOWER, i]), sigma * rows[UPPER, i])
        rows[CURVATURE, i] = score == r
