"""An active-set Newton method for every log-contrast loss, along a path of penalties.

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
from typing import NamedTuple

import numpy as np
from numba import uint64

from sparsecoda.kernels.products import correlate, decay, dot, entry, inner, pasted, subtract_fit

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
UNREAD = 1e300
LIKELY_STRAY = 2.0  # in standard deviations of a random column's
BLOCK = 24  # columns that enter the factor together
PANEL = 32  # rows of the factor that stay in a core's own cache
NO_ENTRY = 1e150  # a penalty at which no column enters
ROUNDING_ALLOWANCE = 100  # the gap over `tol` that will do once steps no longer shrink it
COLLAPSED = 1e-4  # σ over the null model's, below which σ counts as zero
MAX_ATTEMPTS = 200  # solves in search of one σ, or of the largest penalty
MAX_DESCENTS = 60  # to a millionth of the first guess at the largest penalty, which is then 0
EFFORT_PER_CALL = 2e8  # multiplications between returns to Python, so that Ctrl-C works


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
def _forward(R: np.ndarray, start: int, stop: int, size: int, x: np.ndarray) -> None:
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
def _backward(R: np.ndarray, size: int, x: np.ndarray) -> None:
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
def _along_sums(w: Work, j: int, by_sum: np.ndarray) -> float:
    """Column j of C, times a vector."""
    if len(by_sum) == 1:
        return w.terms[SHARE, uint64(j)] * by_sum[0]
    total = 0.0
    for place in range(uint64(w.starts[j]), uint64(w.starts[j + 1])):
        total += w.shares[place] * by_sum[uint64(w.sum_of[place])]
    return total


@inner
def _add_to_sums(w: Work, j: int, amount: float, by_sum: np.ndarray) -> None:
    if len(by_sum) == 1:
        by_sum[0] += amount * w.terms[SHARE, uint64(j)]
        return
    for place in range(w.starts[j], w.starts[j + 1]):
        by_sum[w.sum_of[place]] += amount * w.shares[place]


@inner
def _respond(w: Work, step: float) -> None:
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
    _add_to_sums(w, j, w.state[0].kappa, change)
    for a in range(start, stop):
        out[uint64(a)] += _along_sums(w, w.indices[ACTIVE, uint64(a)], change)
    for place in range(w.starts[j], w.starts[j + 1]):
        change[w.sum_of[place]] = 0.0


@inner
def _extend_factor(w: Work, wanted: int) -> None:
    """Factorise up to this slot. A new column stays out if the others would appease it.

    Columns come in blocks, each of which reads the old columns and the factor once.
    They are worked on in their rows of the factor's empty lower triangle.
    """
    state, R, active = w.state[0], w.factor, w.indices[ACTIVE]
    gradient, solved, new = w.slots[GRADIENT], w.slots[DIRECTION], w.slots[SPARE]
    size, weighted = state.n_factored, w.samples[SHIFT]
    for a in range(size):
        solved[a] = gradient[a]
    _forward(R, np.int64(0), size, size, solved)
    for first in range(state.n_factored, wanted, BLOCK):
        old, count = size, min(BLOCK, wanted - first)
        _cross(w, first, count, old)
        for c in range(count):
            _add_stiffness(w, active[first + c], np.int64(0), old, R[old + c])
        for start in range(0, old, PANEL):
            for c in range(count):
                _forward(R, start, min(start + PANEL, old), old, R[old + c])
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
def _update_curvature(w: Work) -> None:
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
def _drop(w: Work, slot: int) -> None:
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
        terms[SHARE, j] = _along_sums(w, j, multipliers)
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
        pull = terms[CORRELATION, j] - _along_sums(w, j, w.sums[MULTIPLIER])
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
        _respond(w, step)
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
        _forward(w.factor, np.int64(0), size, size, direction)
        _backward(w.factor, size, direction)
        for a in range(size):
            j = uint64(active[a])
            _add_to_sums(w, active[a], direction[a], change)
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
        _drop(w, blocking)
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
def _solve(w: Work, penalty: float) -> float:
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
            _add_to_sums(w, active[a], terms[COEF, j], excess)
            gradient[a] -= _along_sums(w, active[a], multipliers)
            gradient[a] -= penalty * terms[WEIGHT, j] * terms[SIGN, j]
        violators = _price(w, penalty) if settled else 0
        if settled and not violators:
            gap = _gap(w, penalty)
            if gap <= state.tol or best <= gap <= ROUNDING_ALLOWANCE * state.tol:
                return gap
            best = min(best, gap)
        if not state.quadratic:
            _update_curvature(w)
        wanted = _nominate(w, penalty, violators)
        if wanted > state.n_factored:
            _extend_factor(w, wanted)
        if settled:
            for a in range(state.n_active):
                gradient[a] -= state.kappa * _along_sums(w, active[a], excess)
            for c in range(len(multipliers)):
                multipliers[c] += state.kappa * excess[c]
        settled = _newton_step(w)
    return math.inf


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
def _begin_largest(w: Work) -> bool:
    """Keep the null model, and guess the largest penalty. True if no column can ever enter."""
    state, terms, rows = w.state[0], w.terms, w.samples
    for i in range(rows.shape[1]):
        rows[NULL_SCORE, i], rows[NULL_RESIDUAL, i] = rows[SCORE, i], rows[RESIDUAL, i]
    score_norm, ceiling = math.sqrt(dot(rows[SCORE], rows[SCORE], rows.shape[1])), 0.0
    for j in range(len(w.columns)):
        if terms[WEIGHT, j] > 0:
            pull = abs(terms[CORRELATION, j] - _along_sums(w, j, w.sums[MULTIPLIER]))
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


@inner
def _record(w: Work, gap: float, coefs: np.ndarray, fits: np.ndarray) -> int:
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
def _collect(w: Work, coefs: np.ndarray, copies: np.ndarray) -> int:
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


@inner
def _load(w: Work, design: np.ndarray, rows: np.ndarray, table: np.ndarray) -> None:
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
    penalty: its gap, σ and ‖u‖. The stages share one call of `_solve`, since each further call
    would compile all of it again. At an ending, it returns `_collect`'s count, and before that 0.
    """
    state, terms, score = w.state[0], w.terms, w.samples[SCORE]
    state.effort = 0.0
    if state.stage == START:
        _load(w, design, rows, table)
    while state.ending == RUNNING and state.effort < EFFORT_PER_CALL:
        if state.stage == START or state.attempts:
            _respond(w, 0.0)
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
            state.penalty = grid[state.position] * (state.largest if relative else 1.0)
            if state.penalty >= state.largest:
                # The model is the same at any larger penalty, and there no column is on its bound.
                state.penalty = 1.01 * state.largest if state.largest else NO_ENTRY

        gap = _solve(w, state.penalty * state.sigma)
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
            n_terms = _record(w, gap + abs(surplus) / state.sigma**2, coefs, fits)
            if state.position == len(grid) or n_terms >= max_terms:
                state.ending = COMPLETE if state.position == len(grid) else ENOUGH_TERMS
    return 0 if state.ending == RUNNING else _collect(w, coefs, table)
