"""The active-set method along a path: the null model, the largest penalty, then the rest."""

import math

import numpy as np

from sparsecoda.kernels.active_columns import collect, load_columns, record
from sparsecoda.kernels.active_solve import solve
from sparsecoda.kernels.active_work import (
    ACTIVE,
    COEF,
    COMPLETE,
    CORRELATION,
    ENOUGH_TERMS,
    LARGEST,
    MULTIPLIER,
    NORM,
    NOT_CONVERGED,
    NULL_MODEL,
    NULL_RESIDUAL,
    NULL_SCORE,
    PATH,
    RESIDUAL,
    RUNNING,
    SCORE,
    SIGMA_ZERO,
    SIGN,
    START,
    WEIGHT,
    Work,
    along_sums,
    respond,
)
from sparsecoda.kernels.products import dot, entry, inner

NO_ENTRY = 1e150  # a penalty at which no column enters
COLLAPSED = 1e-4  # σ over the null model's, below which σ counts as zero
MAX_ATTEMPTS = 200  # solves in search of one σ, or of the largest penalty
MAX_DESCENTS = 60  # to a millionth of the first guess at the largest penalty, which is then 0
EFFORT_PER_CALL = 2e8  # multiplications between returns to Python, so that Ctrl-C works


@inner
def _scale_is_settled(w: Work, surplus: float) -> bool:
    """Whether σ fits the last solution. If not, move it, or end the path where it collapses.

    The surplus ‖u‖²/n − σ² is piecewise linear in σ², so the secant method ends after a few solves.
    """
    state = w.state[0]
    square = state.sigma**2
    if abs(surplus) <= 10 * state.tol * square:
        return True
    if surplus < 0 and state.sigma <= COLLAPSED * state.null_sigma:
        state.ending = SIGMA_ZERO
    if state.attempts > 1:
        slope = (surplus - state.last_surplus) / (square - state.last_square)
        state.sigma_slope = min(slope, -1e-6)
    else:
        state.low, state.high = 0.0, math.inf
    state.low, state.high = (square, state.high) if surplus > 0 else (state.low, square)
    state.last_square, state.last_surplus = square, surplus
    square = min(max(square - surplus / state.sigma_slope, square / 25), square * 4)
    if not state.low < square < state.high:
        square = math.sqrt(state.low * state.high)
    state.sigma = math.sqrt(square)
    return False


@inner
def _predict_scale(w: Work, share: float) -> None:
    """σ at this share of the last penalty, were no term to enter: ‖u‖² is then linear in (λσ)²."""
    state = w.state[0]
    slope = (state.sigma_slope + 1) * share**2 - 1
    state.sigma *= math.sqrt(min(max(state.sigma_slope / slope, 0.25), 1.0))
    state.sigma_slope = slope


@inner
def _begin_largest(w: Work) -> bool:
    """Keep the null model, and guess the largest penalty. True if no column can ever enter."""
    state, terms, rows = w.state[0], w.terms, w.samples
    for i in range(rows.shape[1]):
        rows[NULL_SCORE, i], rows[NULL_RESIDUAL, i] = rows[SCORE, i], rows[RESIDUAL, i]
    score_norm, ceiling = math.sqrt(dot(rows[SCORE], rows[SCORE], rows.shape[1])), 0.0
    for j in range(len(w.columns)):
        if terms[WEIGHT, j] > 0:
            pull = abs(terms[CORRELATION, j] - along_sums(w, j, w.sums[MULTIPLIER]))
            # Less than this is the null model's own rounding.
            if pull > 1e-7 * terms[NORM, j] * score_norm:
                ceiling = max(ceiling, pull / terms[WEIGHT, j])
    state.null_sigma, state.penalty = state.sigma, 0.8 * ceiling / state.sigma
    return ceiling == 0 or score_norm <= (1e-3 if state.smooth else 1e-9) * state.null_norm


@inner
def _largest_is_found(w: Work) -> bool:
    """Move towards the smallest penalty at which the null model is optimal.

    Any solution θ bounds it from below by gᵀθ / ‖wθ‖₁, where g is the null model's gradient.
    Solving again at that bound (Dinkelbach's iteration) ends on the true value.
    """
    state, terms, rows = w.state[0], w.terms, w.samples
    gain, norm = 0.0, 1e-300
    for i in range(rows.shape[1]):
        moved = rows[NULL_RESIDUAL, i] - rows[RESIDUAL, i]
        gain += (rows[NULL_SCORE, i] - rows[SCORE, i]) * moved / state.sigma
    for a in range(state.n_active):
        j = w.indices[ACTIVE, a]
        if abs(terms[COEF, j]) * terms[NORM, j] > 1e-9 * state.null_norm:
            norm += abs(terms[COEF, j]) * terms[WEIGHT, j]
    if norm > 1e-300 and gain > 1e-10 * state.penalty * norm:
        state.penalty = state.largest = state.penalty + gain / norm
        return False
    state.penalty *= 0.8
    return state.largest > 0 or state.attempts > MAX_DESCENTS


@entry
def follow_path(
    w: Work,
    design: np.ndarray,
    rows: np.ndarray,
    table: np.ndarray,
    grid: np.ndarray,
    relative: bool,
    max_terms: int,
    coefs: np.ndarray,
    fits: np.ndarray,
) -> int:
    """Solve at each penalty, or each fraction of the largest, until an ending or out of effort.

    Column j's coefficients go to row OUTPUT[j] of `coefs`. `fits` has a column for each
    penalty: its gap, σ and ‖u‖. The stages share one call of `solve`, since each further call
    would compile all of it again. At an ending, it returns `collect`'s count, and before that 0.
    """
    state, terms, score = w.state[0], w.terms, w.samples[SCORE]
    state.effort = 0.0
    if state.stage == START:
        load_columns(w, design, rows, table)
    while state.ending == RUNNING and state.effort < EFFORT_PER_CALL:
        if state.stage == START or state.attempts:
            respond(w, 0.0)
        if state.stage == START:
            state.kappa = state.kappa if state.kappa > 0 else 1.0
            state.null_norm = math.sqrt(dot(score, score, len(score)))
            for j in range(len(w.columns)):
                movable = terms[NORM, j] > 0 or w.starts[j] < w.starts[j + 1]
                if terms[WEIGHT, j] == 0 and movable:
                    w.indices[ACTIVE, state.n_active], terms[SIGN, j] = j, 1.0
                    state.n_active += 1
            state.stage, state.penalty = NULL_MODEL, NO_ENTRY
        elif state.stage == PATH:
            last = min(state.penalty, state.largest)
            state.penalty = grid[state.position] * (state.largest if relative else 1.0)
            if state.concomitant and state.quadratic and state.position and state.penalty < last:
                _predict_scale(w, state.penalty / last)
            if state.penalty >= state.largest:
                # The model is the same at any larger penalty, and there no column is on its bound.
                state.penalty = 1.01 * state.largest if state.largest else NO_ENTRY

        gap = solve(w, state.penalty * state.sigma)
        state.attempts += 1
        surplus = dot(score, score, len(score)) / state.n_samples - state.sigma**2
        surplus *= state.concomitant
        if gap == math.inf or state.attempts > MAX_ATTEMPTS:
            state.ending = NOT_CONVERGED
        elif state.stage == LARGEST:
            if _largest_is_found(w):
                state.stage, state.attempts = PATH, 0
        elif _scale_is_settled(w, surplus):
            state.attempts = 0
            if state.stage == NULL_MODEL:
                state.stage = PATH if _begin_largest(w) else LARGEST
                continue
            n_terms = record(w, gap + abs(surplus) / state.sigma**2, coefs, fits)
            if state.position == len(grid) or n_terms >= max_terms:
                state.ending = COMPLETE if state.position == len(grid) else ENOUGH_TERMS
    return 0 if state.ending == RUNNING else collect(w, coefs, table)
