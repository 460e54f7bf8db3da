"""The arrays of Newton's method, and the losses that it evaluates on them.

A group is one column's coefficients, one for each dimension of the linear predictor.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import uint64

from sparsecoda.kernels.products import decay, dot, inner
from sparsecoda.kernels.risk_sets import RiskSets, expect_events

# The rows of `Work.groups`. LASSO and RIDGE are a and b, and SQUARE is the column's squared norm.
LASSO, RIDGE, SQUARE, QUANTUM, SIZE, SLOPE, CONSTRAINED = range(7)
# For one step. ALONG and ACROSS are the preconditioner's inverse, along a group's direction and
# across it. Both are 0 for a group that is pinned at zero.
RADIUS, DAMPED, BEND, ALONG, ACROSS, ROOM, RADIAL = range(7, 14)
N_GROUP_ROWS = 14
# The rows of `Work.vectors`, `.samples`, `.by_sum`, `.outcome` and `.numbers`.
COEF, BASE, GRADIENT, UNIT, RESIDUAL, STEP, MOVE, LEFT, SEARCH, PRODUCT = range(10)
N_VECTORS = 10
FIT, SCORE = range(2)
MULTIPLIER, EXCESS, KAPPA = range(3)
TARGET, LOWER, UPPER = range(3)
SIGMA, FIRST_NORM, USUAL_SQUARE, MEAN_CURVATURE = range(4)
TOTALS_IN_A_LOG = 32


class Work(NamedTuple):
    columns: np.ndarray  # Zᵀ
    shorts: np.ndarray  # Zᵀ in multiples of QUANTUM, padded with zeros to whole cache lines
    sums: np.ndarray  # C: constraints × groups
    groups: np.ndarray
    vectors: np.ndarray  # each is dimensions × groups
    listed: np.ndarray  # room for a list of groups
    spare: np.ndarray  # room for a number for each group, or column of a panel
    by_sum: np.ndarray  # each is dimensions × constraints
    outcome: np.ndarray
    basis: np.ndarray  # of a softmax: classes × dimensions
    samples: np.ndarray  # each is dimensions × samples
    shares: np.ndarray  # of a softmax: classes × samples, and two rows to work in
    curvature: np.ndarray  # H: dimensions × dimensions × samples; for Cox, about its diagonal
    singles: np.ndarray  # two like `samples`, in single precision and padded like `shorts`
    numbers: np.ndarray


@inner
def _clipped_square(w: Work) -> float:
    value, sigma = 0.0, w.numbers[SIGMA]
    for i in range(w.outcome.shape[1]):
        r = w.outcome[TARGET, i] - w.samples[FIT, 0, i]
        score = min(max(r, sigma * w.outcome[LOWER, i]), sigma * w.outcome[UPPER, i])
        w.samples[SCORE, 0, i], w.curvature[0, 0, i] = score, score == r
        value += score * (r - score / 2)
    return value


@inner
def _softmax(w: Work) -> float:
    """Every loop's innermost index is the sample, so that it vectorises."""
    B, fit, score, own = w.basis, w.samples[FIT], w.samples[SCORE], w.outcome[0]
    (n_classes, n_dims), n, value = B.shape, len(own), 0.0
    shares, highest, total = w.shares, w.shares[-1], w.shares[-2]
    for i in range(n):
        highest[i], total[i] = -math.inf, 0.0
    for k in range(n_classes):
        for i in range(n):
            shares[k, i] = 0.0
        for a in range(n_dims):
            for i in range(n):
                shares[k, i] += B[k, a] * fit[a, i]
        for i in range(n):
            highest[i] = shares[k, i] if shares[k, i] > highest[i] else highest[i]
    for k in range(n_classes):
        for i in range(n):
            below = shares[k, i] - highest[i]
            value -= below if own[i] == k else 0.0
            shares[k, i] = decay(below)
            total[i] += shares[k, i]
    for start in range(0, n, TOTALS_IN_A_LOG):
        product = 1.0
        for i in range(uint64(start), uint64(min(start + TOTALS_IN_A_LOG, n))):
            product *= total[i]
        value += math.log(product)
    for i in range(n):
        total[i] = 1 / total[i]
    # Moments about the sample's own class lose no digits where that is nearly certain.
    for a in range(n_dims):
        for i in range(n):
            fit[a, i], score[a, i] = B[int(own[i]), a], 0.0
        for k in range(n_classes):
            for i in range(n):
                score[a, i] += shares[k, i] * total[i] * (fit[a, i] - B[k, a])
        for b in range(a + 1):
            square = w.curvature[a, b]
            for i in range(n):
                square[i] = -score[a, i] * score[b, i]
            for k in range(n_classes):
                for i in range(n):
                    weight = shares[k, i] * total[i]
                    square[i] += weight * (fit[a, i] - B[k, a]) * (fit[b, i] - B[k, b])
            for i in range(n if b < a else 0):
                w.curvature[b, a, i] = square[i]
    return value


@inner
def respond(w: Work, risk: RiskSets | None) -> float:
    """The loss at FIT, which may be lost. Its score (the negative gradient) and curvature stay."""
    if risk is None:
        value = _softmax(w) if len(w.basis) else _clipped_square(w)
    else:
        fit, events = w.samples[FIT, 0], w.outcome[0]
        value = expect_events(risk, fit) - dot(fit, events, len(fit))
        for i in range(len(fit)):
            w.curvature[0, 0, i] = risk.expected[0, i]
            w.samples[SCORE, 0, i] = events[i] - risk.expected[0, i]
    return value
