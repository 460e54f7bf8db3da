"""The precision matrix that a sweep implies, and the parts of its duality gap."""

import numpy as np

from sparsecoda.kernels import LINE, Floats, Ints, kernel


@kernel
def symmetrise(
    schur: Floats,
    beta_starts: Ints,
    beta_index: Ints,
    betas: Floats,
    starts: Ints,
    index: Ints,
    values: Floats,
) -> None:
    """Write Θ as CSR, with each row's diagonal entry first.

    Θ_ij comes from the later of columns i and j. That one wrote W_ij last, and put it on the
    bound whose sign matches, so complementary slackness holds exactly.
    """
    m = len(schur)
    free = np.empty(m, np.int64)
    for j in range(m):
        free[j] = 1
        for a in range(beta_starts[j], beta_starts[j + 1]):
            if beta_index[a] < j:
                free[j] += 1
                free[beta_index[a]] += 1
    starts[0] = 0
    for j in range(m):
        first = starts[j]
        starts[j + 1] = first + free[j]
        index[first], values[first] = j, 1 / schur[j]
        free[j] = first + 1
        for a in range(beta_starts[j], beta_starts[j + 1]):
            i = beta_index[a]
            if i < j:
                index[free[j]], index[free[i]] = i, j
                values[free[j]] = values[free[i]] = -betas[a] / schur[j]
                free[j] += 1
                free[i] += 1


@kernel
def squared_residual(W: Floats, starts: Ints, index: Ints, values: Floats, E: Floats) -> float:
    """tr E², where E = ΘW − I is written to the scratch matrix.

    If that has one row, it gives Σ Eᵢⱼ² Θⱼⱼ / Θᵢᵢ instead, which is no less (Schur 1909).
    """
    m, width = W.shape
    total, diagonal = 0.0, np.empty(width)
    for j in range(width):
        diagonal[j] = values[starts[j]] if j < m else 0.0
    for j in range(m):
        own = j if len(E) == m else 0
        for i in range(width):
            E[own, i] = 0.0
        E[own, j] = -1.0
        last = starts[j + 1] - 1
        for a in range(starts[j], last + 1, 4):
            a1, a2, a3 = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            r0, r1, r2, r3 = index[a], index[a1], index[a2], index[a3]
            b0, b1 = values[a], values[a1] * (a1 > a)
            b2, b3 = values[a2] * (a2 > a1), values[a3] * (a3 > a2)
            for i in range(width):
                E[own, i] += b0 * W[r0, i] + b1 * W[r1, i] + b2 * W[r2, i] + b3 * W[r3, i]
        if len(E) < m:
            square = 0.0
            for i in range(width):
                square += E[0, i] * E[0, i] * diagonal[i]
            total += square / abs(diagonal[j])
            continue
        total += E[j, j] * E[j, j]
        first = j - j % LINE if j < m - m % LINE else 0
        for i in range(first, j):
            total += 2 * E[j, i] * E[i, j]
        # The rest a cache line of columns at a time.
        for i in range(first if j % LINE == LINE - 1 else 0):
            for c in range(LINE):
                total += 2 * E[np.uint64(first + c), i] * E[i, np.uint64(first + c)]
    return total


@kernel
def eliminate_sparse_rows(
    starts: Ints, index: Ints, values: Floats, A: Floats
) -> tuple[int, float]:
    """Start a Cholesky factorisation of Θ, from its sparsest rows, while they are sparse.

    Return how many rows were eliminated, and the sum of the logs of their pivots (NaN if Θ is
    not positive definite). The Schur complement is left in the upper triangle of A's last rows.
    """
    m = len(A)
    place, filled = np.empty(m, np.int64), np.empty(m + 2, np.int64)
    for size in range(m + 2):
        filled[size] = 0
    for j in range(m):
        filled[starts[j + 1] - starts[j] + 1] += 1
    for size in range(m):
        filled[size + 1] += filled[size]
    for j in range(m):
        place[j] = filled[starts[j + 1] - starts[j]]
        filled[starts[j + 1] - starts[j]] += 1
    for j in range(m):
        row = place[j]
        for i in range(m):
            A[row, i] = 0.0
        for a in range(starts[j], starts[j + 1]):
            A[row, place[index[a]]] = values[a]
    entries = np.empty(m + 1)
    log_det = 0.0
    for j in range(m):
        count = np.uint64(0)
        for i in range(np.uint64(j + 1), np.uint64(m)):
            filled[count], entries[count] = i, A[j, i]
            count += np.uint64(A[j, i] != 0)
        if count > 24 + (m - j) // 6:
            return j, log_det
        if not A[j, j] > 0:
            return m, np.nan
        log_det += np.log(A[j, j])
        for a in range(count):
            target, multiple = np.uint64(filled[a]), entries[a] / A[j, j]
            for b in range(np.uint64(a), count):
                A[target, np.uint64(filled[b])] -= multiple * entries[b]
    return m, log_det
