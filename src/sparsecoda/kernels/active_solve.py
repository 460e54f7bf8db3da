"""An active-set Newton method for every log-contrast loss, at one penalty.

    minimise  Σᵢ ℓᵢ(rᵢ) + λσ Σⱼ wⱼ|θⱼ|   subject to  Cθ = 0,   where r = target − Zθ

The score u = ℓ'(r) is r clipped to [σ·lower, σ·upper], or a sigmoid between those bounds.
σ is 1 or, for a concomitant loss, the root of ‖u‖² = nσ².

With the active columns' signs fixed the problem is smooth, so Newton steps solve it, on a
Cholesky factor of ZᵀVZ + κCᵀC that is updated as columns and rows come and go. κ belongs to an
augmented Lagrangian, which needs no special case for overlapping or untouched constraints. A
minute ridge, in the factor alone, turns a linearly dependent column into a very long step that
stops where another coefficient reaches zero: the swap of the simplex method.
"""

import math

import numpy as np
from numba import uint64

from sparsecoda.kernels.active_factor import (
    backward,
    drop_column,
    extend_factor,
    forward,
    update_curvature,
)
from sparsecoda.kernels.active_work import (
    ACTIVE,
    CANDIDATES,
    CHANGE,
    COEF,
    CORRELATION,
    CURVATURE,
    DIRECTION,
    EXCESS,
    GRADIENT,
    MULTIPLIER,
    NORM,
    PRICED_SCORE,
    RESIDUAL,
    SCORE,
    SHARE,
    SHIFT,
    SIGN,
    STIFFNESS,
    STRAY,
    TARGET,
    VIOLATION,
    WEIGHT,
    Work,
    add_to_sums,
    along_sums,
    respond,
)
from sparsecoda.kernels.products import correlate, dot, inner, pasted, subtract_fit

LIKELY_STRAY = 2.0  # in standard deviations of a random column's
ROUNDING_ALLOWANCE = 100  # the gap over `tol` that will do once steps no longer shrink it


@inner
def _price(w: Work, penalty: float) -> int:
    """List the inactive columns that violate optimality, and return their number.

    The score is a multiple of the last one, plus a remainder. A correlation strays from that
    multiple by at most the column's norm times the remainder's, so many columns are cleared without
    being read. Few stray nearly that far, so a first look is at the columns that are likely to
    violate. Only if none does are all read that may.
    """
    terms, listed, score = w.terms, w.indices[CANDIDATES], w.samples[SCORE]
    multipliers, state, last = w.sums[MULTIPLIER], w.state[0], w.samples[PRICED_SCORE]
    multiple = dot(score, last, len(score)) / (dot(last, last, len(score)) + 1e-300)
    multiple, moved = min(max(multiple, 0.5), 1.0), 0.0
    for i in range(len(score)):
        moved += (score[i] - multiple * last[i]) ** 2
        last[i] = score[i]
    moved, doubt = math.sqrt(moved), terms[VIOLATION]
    # With several sums, SHARE is made to hold each column's whole product with the multipliers.
    has_one = len(multipliers) == 1
    for j in range(0 if has_one else len(w.columns)):
        terms[SHARE, j] = along_sums(w, j, multipliers)
    multiplier = multipliers[0] if has_one else 1.0
    likely, bound = LIKELY_STRAY / math.sqrt(len(score)), penalty * (1 + state.tol / 4)
    share = likely if likely < 0.25 else 1.0
    while True:
        for j in range(len(w.columns)):
            terms[CORRELATION, j] = correlation = multiple * terms[CORRELATION, j]
            terms[STRAY, j] = stray = multiple * terms[STRAY, j] + moved * terms[NORM, j]
            reach = abs(correlation - terms[SHARE, j] * multiplier) + share * stray
            doubt[j] = reach - penalty * terms[WEIGHT, j] if terms[SIGN, j] == 0 else 0.0
        doubtful = np.int64(0)
        for j in range(len(w.columns)):
            listed[uint64(doubtful)] = j
            doubtful += doubt[j] > 0
        correlate(w.columns, listed, doubtful, score, terms[VIOLATION])
        state.effort += len(score) * doubtful
        count = 0
        for a in range(doubtful):
            at = uint64(listed[a])
            terms[CORRELATION, at], terms[STRAY, at] = terms[VIOLATION, a], 0.0
            pull = abs(terms[VIOLATION, a] - terms[SHARE, at] * multiplier)
            if pull > bound * terms[WEIGHT, at]:
                listed[count], terms[VIOLATION, count] = at, pull / terms[WEIGHT, at]
                count += 1
        if count or share == 1:
            return count
        multiple, moved, share = 1.0, 0.0, 1.0


@inner
def _nominate(w: Work, penalty: float, count: int) -> int:
    """Put the worst violators in the slots after the active ones. Returns the slots now filled."""
    terms, size, violations = w.terms, w.state[0].n_active, w.terms[VIOLATION]
    wanted = min(size + min(count, 4 + size // 2), len(w.factor))
    for slot in range(size, wanted):
        worst = 0
        for a in range(count):
            # The margin lets the order of the columns, and never rounding, settle a tie.
            if violations[a] > violations[worst] * (1 + 1e-10):
                worst = a
        violations[worst] = 0.0
        w.indices[ACTIVE, slot] = j = w.indices[CANDIDATES, worst]
        pull = terms[CORRELATION, j] - along_sums(w, j, w.sums[MULTIPLIER])
        w.slots[GRADIENT, slot] = pull - math.copysign(penalty * terms[WEIGHT, j], pull)
    return wanted


@inner
def _gap(w: Work, penalty: float) -> float:
    """A bound on (primal − dual) / primal, once no inactive column is a violator.

    The score, shrunk by a share e, is dual feasible, and by convexity the gap is then at most
    e · primal + Σ|θⱼ · gradientⱼ|. To that we add how far free columns and sums are from zero.
    """
    state, terms, score = w.state[0], w.terms, w.samples[SCORE]
    square = dot(score, score, len(score))
    shrink, slack, primal, spread = state.tol / 4, 0.0, square / 2, 0.0
    for a in range(state.n_active):
        j, gradient = w.indices[ACTIVE, a], abs(w.slots[GRADIENT, a])
        bound, size = penalty * terms[WEIGHT, j], abs(terms[COEF, j])
        spread += size * terms[NORM, j] if w.starts[j] < w.starts[j + 1] else 0.0
        if bound > 0:
            slack += size * gradient
            primal += size * bound
        else:
            norm = max(terms[NORM, j], math.sqrt(state.kappa) * 1e-8)
            # Where free columns separate two classes, the score only tends to zero.
            bound = norm * max(math.sqrt(square), (1 if state.smooth else 1e-4) * state.null_norm)
        shrink = max(shrink, gradient / (bound + 1e-300))
    excess = math.sqrt(dot(w.sums[EXCESS], w.sums[EXCESS], w.sums.shape[1]) * state.kappa)
    excess /= math.sqrt(STIFFNESS) * (spread + 1e-4 * state.null_norm) + 1e-300
    return shrink + slack / (primal + 1e-300) + excess


@inner
def _search(w: Work, limit: float) -> float:
    """Move the residual along the direction, by at most `limit`, while the objective falls."""
    state, direction, shift = w.state[0], w.slots[DIRECTION], w.samples[SHIFT]
    score, change, n = w.samples[SCORE], w.sums[CHANGE], len(shift)
    for i in range(n):
        shift[i] = 0.0
    subtract_fit(w.columns, w.indices[ACTIVE], state.n_active, direction, shift)
    descent = dot(w.slots[GRADIENT], direction, state.n_active)
    stiffness = state.kappa * dot(change, change, len(change))
    start = descent + dot(score, shift, n)
    noise = 1e-14 * math.sqrt(dot(score, score, n) * dot(shift, shift, n))
    overshoot = (0.1 if state.smooth else 1e-6) * descent + noise
    low, high, step = 0.0, limit, limit
    for attempt in range(101):
        respond(w, step)
        slope = dot(score, shift, n) + step * stiffness - start
        if attempt == 100 or (slope <= overshoot and (step == limit or slope >= -0.1 * descent)):
            break
        low, high = (step, high) if slope < 0 else (low, step)
        bend = stiffness
        for i in range(n):
            bend += w.samples[CURVATURE, i] * shift[i] ** 2
        step -= slope / bend
        if not low < step < high:
            step = math.sqrt(low * high) if low > 0 else high / 10
    for i in range(n):
        w.samples[RESIDUAL, i] += step * shift[i]
    return step


@inner
def _newton_step(w: Work) -> bool:
    """Step within the active columns' signs. False if a column left on the way."""
    state, terms, active = w.state[0], w.terms, w.indices[ACTIVE]
    gradient, direction, change = w.slots[GRADIENT], w.slots[DIRECTION], w.sums[CHANGE]
    while True:
        size, limit, blocking = state.n_active, 1.0, np.int64(-1)
        for a in range(size):
            direction[a] = gradient[a]
        forward(w.factor, np.int64(0), size, size, direction)
        backward(w.factor, size, direction)
        for a in range(size):
            j = uint64(active[a])
            add_to_sums(w, active[a], direction[a], change)
            towards_zero = -terms[SIGN, j] * direction[a] * (terms[WEIGHT, j] > 0)
            room = max(terms[SIGN, j] * terms[COEF, j], 0.0)
            if towards_zero * limit > room * (1 + 1e-12):
                limit, blocking = room / towards_zero, np.int64(a)
        # On a quadratic the gradient shrinks in step, so the rows need not be read in between.
        predictable = state.quadratic or limit == 0
        step = limit if predictable else _search(w, limit)
        for a in range(size):
            terms[COEF, active[a]] += step * direction[a]
            gradient[a] *= 1 - step
        for c in range(len(change)):
            w.sums[MULTIPLIER, c] += step * change[c] * state.kappa
            change[c] = 0.0
        if blocking < 0 or step < limit:
            break
        drop_column(w, blocking)
        if not predictable:
            return False
    if state.quadratic:
        for a in range(size):
            direction[a] = terms[COEF, active[a]]
        residual, score = w.samples[RESIDUAL], w.samples[SCORE]
        for i in range(len(score)):
            residual[i] = w.samples[TARGET, i]
        subtract_fit(w.columns, active, size, direction, residual)
        for i in range(len(score)):
            score[i] = residual[i]
    return step == 1 or (state.smooth and step > 0.5)


# Written into its one caller, so that it is not also compiled on its own.
@pasted
def solve(w: Work, penalty: float) -> float:
    """Solve at the present σ, from the present coefficients. Returns the gap."""
    state, terms, active = w.state[0], w.terms, w.indices[ACTIVE]
    gradient, multipliers = w.slots[GRADIENT], w.sums[MULTIPLIER]
    excess, settled, best = w.sums[EXCESS], False, math.inf
    for _ in range(state.max_steps):
        correlate(w.columns, active, state.n_active, w.samples[SCORE], gradient)
        state.effort += 2 * state.n_active * (w.columns.shape[1] + state.n_active)
        for c in range(len(excess)):
            excess[c] = 0.0
        for a in range(state.n_active):
            j = uint64(active[a])
            add_to_sums(w, active[a], terms[COEF, j], excess)
            gradient[a] -= along_sums(w, active[a], multipliers)
            gradient[a] -= penalty * terms[WEIGHT, j] * terms[SIGN, j]
        violators = _price(w, penalty) if settled else 0
        if settled and not violators:
            gap = _gap(w, penalty)
            if gap <= state.tol or best <= gap <= ROUNDING_ALLOWANCE * state.tol:
                return gap
            best = min(best, gap)
        if not state.quadratic:
            update_curvature(w)
        wanted = _nominate(w, penalty, violators)
        if wanted > state.n_factored:
            extend_factor(w, wanted)
        if settled:
            for a in range(state.n_active):
                gradient[a] -= state.kappa * along_sums(w, active[a], excess)
            for c in range(len(multipliers)):
                multipliers[c] += state.kappa * excess[c]
        settled = _newton_step(w)
    return math.inf
