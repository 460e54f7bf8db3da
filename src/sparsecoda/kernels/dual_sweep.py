"""One sweep of block coordinate ascent on the graphical lasso's dual matrix W.

Column j of W is replaced by Wβ, where β solves a lasso with Gram matrix W. The βs are the rows of
a CSR triple, and `schur[j]` is W_jj − βᵀWβ, which tends to 1/Θ_jj. Changes in W_ij are measured
in units of √(schur_i · schur_j), in which their squares sum to about the duality gap.
"""

import numpy as np

from sparsecoda.kernels import LINE, Floats, Ints, kernel, subroutine

# A column's lasso is solved once a pass moves it by this share of what the first pass did.
INNER_REDUCTION = 5e-2
# Larger errors or over-relaxed steps could make W indefinite.
SAFE_ERROR = 1e-3
SAFE_STEP = 0.1
PASSES_PER_NEWTON_STEP = 12
MAX_PASSES = 400
MAX_ROUNDS = 100
AT_BOUND = 1 - 1e-6
SINGULAR = 1e-13
ROUNDING = 2e-15
# Unlike W, S may be singular. With this share added to each pivot, Newton's steps still descend.
RIDGE = 1e-11


@subroutine
def _newton_steps(
    k: int, stride: int, gram: Floats, beta: Floats, slope: Floats, bound: Floats, ridge: float
) -> bool:
    """Go to the minimum for the present signs, dropping each β that reaches zero on the way.

    Coordinate descent alone crawls when the Gram matrix is ill-conditioned. False if singular.
    """
    # gram = UᵀU over the non-zero βs. The other rows and columns of U have no effect.
    U, step = np.empty((k, k)), np.empty(k)
    size = np.uint64(k)
    for a in range(k):
        for b in range(size):
            U[a, b] = gram[np.uint64(a * stride) + b] if (beta[a] != 0) & (beta[b] != 0) else 0.0
        if beta[a] == 0:
            U[a, a] = 1.0
            continue
        for c in range(0, a, 4):
            c1, c2, c3 = min(c + 1, a - 1), min(c + 2, a - 1), min(c + 3, a - 1)
            m0, m1 = U[c, a], U[c1, a] * (c1 > c)
            m2, m3 = U[c2, a] * (c2 > c1), U[c3, a] * (c3 > c2)
            for b in range(np.uint64(a), size):
                U[a, b] -= m0 * U[c, b] + m1 * U[c1, b] + m2 * U[c2, b] + m3 * U[c3, b]
        U[a, a] += ridge * gram[np.uint64(a * stride + a)]
        if not U[a, a] > 0:
            return False
        scale = 1 / np.sqrt(U[a, a])
        for b in range(np.uint64(a), size):
            U[a, b] *= scale

    while True:
        for a in range(k):
            step[a] = slope[a] - (bound[a] if beta[a] > 0 else -bound[a])
        for a in range(k):
            solved = step[a] / U[a, a] if beta[a] != 0 else 0.0
            step[a] = solved
            for b in range(np.uint64(a + 1), size):
                step[b] -= solved * U[a, b]
        length, dropped = 1.0, -1
        for a in range(k - 1, -1, -1):
            rest = step[a]
            for b in range(np.uint64(a + 1), size):
                rest -= U[a, b] * step[b]
            step[a] = rest / U[a, a] if beta[a] != 0 else 0.0
            if bound[a] > 0 and beta[a] * (beta[a] + length * step[a]) < 0:
                length, dropped = -beta[a] / step[a], a
        for a in range(k):
            move = -beta[a] if a == dropped else length * step[a]
            beta[a] += move
            for b in range(size):
                slope[b] -= move * gram[np.uint64(a * stride) + b]
        if dropped < 0:
            return True
        # Rotate the dropped row into the rows below it.
        for a in range(dropped + 1, k):
            if beta[a] != 0:
                radius = np.sqrt(U[a, a] * U[a, a] + U[dropped, a] * U[dropped, a])
                cos, sin = U[a, a] / radius, U[dropped, a] / radius
                for b in range(np.uint64(a), size):
                    mine, other = U[a, b], U[dropped, b]
                    U[a, b], U[dropped, b] = cos * mine + sin * other, cos * other - sin * mine


@subroutine
def _let_in(excess: Floats, threshold: float, active: Ints, beta: Floats, k: int, most: int) -> int:
    """Add the entries above the threshold to the k active ones, and return the new number."""
    for start in range(0, len(excess), LINE):
        found = 0
        for i in range(LINE):
            found += excess[np.uint64(start + i)] > threshold
        for i in range(start, start + LINE if found else 0):
            if excess[i] > threshold and k < most:
                active[k], beta[k] = i, 0.0
                k += 1
    return k


@subroutine
def _write_columns(W: Floats, first: int, stop: int) -> None:
    """Copy these rows to their columns. Among them, the later row is the newer."""
    for i in range(first, stop):
        for c in range(i + 1, stop):
            W[i, c] = W[c, i]
    if stop - first == LINE:
        for i in range(len(W)):
            for c in range(LINE):
                W[i, np.uint64(first + c)] = W[np.uint64(first + c), i]
        return
    for c in range(first, stop):
        for i in range(first):
            W[i, c] = W[c, i]


@kernel
def sweep(
    S: Floats,
    weights: Floats,
    lam: float,
    W: Floats,
    schur: Floats,
    old_starts: Ints,
    old_index: Ints,
    old_beta: Floats,
    starts: Ints,
    index: Ints,
    betas: Floats,
    gram: Floats,
    relaxation: float,
    negligible: float,
) -> float:
    """Update every column once. Return the sum of squared changes, or inf if W became singular.

    W must be positive definite, but may start outside the box |W − S| ≤ λ·weights: a diagonal
    entry then stays above S_jj for as long as definiteness needs it. `weights` may be one row
    that stands for all. `gram` is scratch space. The matrices' rows are padded with zeros to whole
    cache lines. With a `relaxation` of 0, W is left as it is, and its lassos are solved to the end.
    """
    m, width = S.shape
    active = np.empty(m, np.int64)
    beta, slope, bound = np.empty(m), np.empty(width), np.empty(m)
    column, excess, unit = np.empty(width), np.empty(width), np.empty(width)
    for i in range(width):
        unit[i], slope[i] = 1 / schur[i] if i < m else 0.0, 0.0
    total = 0.0
    reduction, ridge = (INNER_REDUCTION, 0.0) if relaxation else (0.0, RIDGE)
    starts[0] = 0
    for j in range(m):
        wj = j if len(weights) > 1 else 0
        k = old_starts[j + 1] - old_starts[j]
        for a in range(k):
            active[a] = old_index[old_starts[j] + a]
            beta[a] = old_beta[old_starts[j] + a]
        goal = negligible
        # Columns are written back a cache line at a time. Until then, the rows in use catch up.
        first = j - j % LINE
        for c in range(first, j):
            W[j, c] = W[c, j]
        # An entry that is already at its bound will most likely be an edge, and would cost a round.
        count = 0
        for i in range(width if relaxation else 0):
            excess[i] = abs(W[j, i] - S[j, i]) - AT_BOUND * lam * weights[wj, i]
            count += excess[i] > 0
        if k < count <= 2 * k + 4:
            excess[j] = 0.0
            for a in range(k):
                excess[active[a]] = 0.0
            k = _let_in(excess, 0.0, active, beta, k, count)
        for _ in range(MAX_ROUNDS):
            # The lasso on the active set. Its rows are padded to whole vectors.
            size, stride = np.uint64(k), (k + 3) & -4
            for a in range(k):
                node, row = np.uint64(active[a]), np.uint64(a * stride)
                behind = active[a] + 1 if first <= active[a] < j else first
                for c in range(np.uint64(behind), np.uint64(j)):
                    W[node, c] = W[c, node]
                for padding in range(1, 4):
                    gram[row + np.uint64(stride - padding)] = 0.0
                rest = S[j, node]
                for b in range(size):
                    entry = W[node, np.uint64(active[b])]
                    gram[row + b] = entry
                    rest -= entry * beta[b]
                slope[a] = rest
                bound[a] = lam * weights[wj, node]
            for passes in range(1, MAX_PASSES):
                moved = 0.0
                for a in range(k):
                    row = np.uint64(a * stride)
                    curvature = gram[row + np.uint64(a)]
                    pull = slope[a] + curvature * beta[a]
                    shrunk = pull - min(max(pull, -bound[a]), bound[a])
                    new = shrunk * (1 / curvature)
                    move = new - beta[a]
                    beta[a] = new
                    moved += (move * curvature) ** 2 * unit[np.uint64(active[a])]
                    for b in range(np.uint64(stride)):
                        slope[b] -= move * gram[row + b]
                moved *= unit[j]
                if passes == 1:
                    noise = (k + 1) * (ROUNDING * S[j, j] * unit[j]) ** 2
                    goal = max(min(reduction * moved, SAFE_ERROR), goal, noise)
                if not moved > goal:
                    break
                is_slow = passes % PASSES_PER_NEWTON_STEP == 0
                if is_slow and not _newton_steps(k, stride, gram, beta, slope, bound, ridge):
                    return np.inf
            kept = 0
            explained = 0.0
            for a in range(k):
                if beta[a] != 0:
                    edge = bound[a] if beta[a] > 0 else -bound[a]
                    explained += beta[a] * (S[j, active[a]] + slope[a] - 2 * edge)
                    active[kept], beta[kept] = active[a], beta[a]
                    kept += 1
            k = kept

            # column = Wβ, four rows at a time.
            for i in range(0 if k else width):
                column[i] = 0.0
            for a in range(0, k, 4):
                a1, a2, a3 = min(a + 1, k - 1), min(a + 2, k - 1), min(a + 3, k - 1)
                r0, r1, r2, r3 = active[a], active[a1], active[a2], active[a3]
                b0, b1 = beta[a], beta[a1] * (a1 > a)
                b2, b3 = beta[a2] * (a2 > a1), beta[a3] * (a3 > a2)
                for i in range(width):
                    part = b0 * W[r0, i] + b1 * W[r1, i] + b2 * W[r2, i] + b3 * W[r3, i]
                    column[i] = column[i] + part if a else part
            for a in range(k):
                node = np.uint64(active[a])
                edge = lam * weights[wj, node]
                column[node] = S[j, node] - (edge if beta[a] > 0 else -edge)
            column[j] = W[j, j] = S[j, j]

            # Let in the worst violators, few enough to keep the Gram matrix small.
            threshold = goal / unit[j]
            count = 0
            change = 0.0
            for i in range(width):
                beyond = max(abs(column[i] - S[j, i]) - lam * weights[wj, i], 0.0)
                excess[i] = beyond * beyond * unit[i]
                count += excess[i] > threshold
                change += (column[i] - W[j, i]) ** 2 * unit[i]
            if count == 0:
                break
            for a in range(k):
                excess[active[a]] = 0.0
            room = k + 16
            while count > room:
                higher = 0
                for i in range(width):
                    higher += excess[i] > 2 * threshold
                if higher == 0:
                    break
                count, threshold = higher, 2 * threshold
            k = _let_in(excess, threshold, active, beta, k, k + room)
        k = kept
        for a in range(k):
            index[starts[j] + a], betas[starts[j] + a] = active[a], beta[a]
        starts[j + 1] = starts[j] + k
        if not relaxation:
            continue

        change *= unit[j]
        total += change + moved
        remainder = S[j, j] - explained
        if remainder < 0.25 * schur[j]:
            remainder = max(remainder, 0.25 * schur[j])
            W[j, j] = explained + remainder
            total += 1.0
        if not (remainder > SINGULAR * W[j, j] and total < np.inf):
            return np.inf
        schur[j], unit[j] = remainder, 1 / remainder

        beyond = relaxation - 1 if change < SAFE_STEP else 0.0
        diagonal = W[j, j]
        for i in range(width):
            edge = lam * weights[wj, i]
            entry = column[i] + beyond * (column[i] - W[j, i])
            W[j, i] = min(max(entry, S[j, i] - edge), S[j, i] + edge)
        W[j, j] = diagonal
        for a in range(k):
            W[j, active[a]] = column[active[a]]
        if j == m - 1 or j == first + LINE - 1:
            _write_columns(W, first, j + 1)
    return total
