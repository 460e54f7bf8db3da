"""One block of features: its part of a matrix, its start from earlier fits, and its rows of Θ."""

import numpy as np

from sparsecoda.kernels import Floats, Ints, kernel


@kernel
def take_block(matrix: Floats, features: Ints, block: Floats) -> None:
    """block = matrix[features][:, features], and zeros in any further columns."""
    m = len(features)
    for a in range(m):
        row = features[a]
        for b in range(m):
            block[a, b] = matrix[row, np.uint64(features[b])]
        for b in range(m, block.shape[1]):
            block[a, b] = 0.0


@kernel
def start_dual(
    features: Ints, where: Ints, packed: Floats, S: Floats, weights: Floats, lam: float, W: Floats
) -> float:
    """Cut W from a packed block-diagonal matrix. Return the largest |W − S| / (λ·weights).

    `where` holds each feature's block, its place in that, and where its row starts.
    """
    m, width = W.shape
    blocks, places = np.empty(width, np.int64), np.empty(width, np.int64)
    for b in range(width):
        blocks[b], places[b] = (where[0, features[b]], where[1, features[b]]) if b < m else (-1, 0)
    ratios = np.empty(width)
    for b in range(width):
        ratios[b] = 0.0
    for a in range(m):
        mine, start, wa = blocks[a], where[2, features[a]], a if len(weights) > 1 else 0
        for b in range(width):
            is_shared = blocks[b] == mine
            W[a, b] = packed[np.uint64(start + places[b] * is_shared)] * is_shared
        own = ratios[a]
        for b in range(width):
            ratio = abs(W[a, b] - S[a, b]) / weights[wa, b]
            ratios[b] = ratio if (ratio > ratios[b]) & (ratio < np.inf) else ratios[b]
        ratios[a] = own
    largest = 0.0
    for b in range(m):
        largest = max(largest, ratios[b])
    return largest / lam if largest else 0.0


@kernel
def extrapolate_dual(
    features: Ints,
    where: Ints,
    packed: Floats,
    older_where: Ints,
    older: Floats,
    ahead: float,
    S: Floats,
    weights: Floats,
    lam: float,
    W: Floats,
) -> None:
    """Go on from two packed matrices by `ahead` times their difference, and clip W to the box."""
    m, width = W.shape
    # Blocks only gain features, so most neighbours here were neighbours there, and copy as runs.
    runs, n_runs = np.empty((5, m + 1), np.int64), 0
    for b in range(m):
        block, shift = where[0, features[b]], where[1, features[b]] - b
        older_block, older_shift = older_where[0, features[b]], older_where[1, features[b]] - b
        last = max(n_runs - 1, 0)
        is_same = runs[1, last] == block and runs[2, last] == shift and runs[3, last] == older_block
        if not (b and is_same and runs[4, last] == older_shift):
            runs[0, n_runs], runs[1, n_runs], runs[2, n_runs] = b, block, shift
            runs[3, n_runs], runs[4, n_runs] = older_block, older_shift
            n_runs += 1
    runs[0, n_runs] = m
    for a in range(m):
        mine, start = where[0, features[a]], where[2, features[a]]
        older_mine, older_start = older_where[0, features[a]], older_where[2, features[a]]
        for b in range(width):
            W[a, b] = 0.0
        for run in range(n_runs):
            first, stop = np.uint64(runs[0, run]), np.uint64(runs[0, run + 1])
            if runs[1, run] == mine:
                at = np.uint64(start + runs[2, run])
                if runs[3, run] == older_mine:
                    older_at = np.uint64(older_start + runs[4, run])
                    for b in range(first, stop):
                        W[a, b] = packed[at + b] + ahead * (packed[at + b] - older[older_at + b])
                else:
                    for b in range(first, stop):
                        W[a, b] = (1 + ahead) * packed[at + b]
        wa = a if len(weights) > 1 else 0
        for b in range(m):
            edge = lam * weights[wa, b]
            W[a, b] = min(max(W[a, b], S[a, b] - edge), S[a, b] + edge)


@kernel
def extrapolate_lassos(
    m: int,
    ahead: float,
    starts: Ints,
    index: Ints,
    betas: Floats,
    old_starts: Ints,
    old_index: Ints,
    old: Floats,
) -> None:
    """Go on from the older βs by `ahead` times their difference, but not past zero."""
    before = np.empty(m)
    for j in range(m):
        for a in range(starts[j], starts[j + 1]):
            before[index[a]] = 0.0
        for a in range(old_starts[j], old_starts[j + 1]):
            before[old_index[a]] = old[a]
        for a in range(starts[j], starts[j + 1]):
            new = betas[a] + ahead * (betas[a] - before[index[a]])
            betas[a] = new if new * betas[a] > 0 else 0.0


@kernel
def start_lassos(
    features: Ints,
    theta_starts: Ints,
    theta_index: Ints,
    theta: Floats,
    schur: Floats,
    starts: Ints,
    index: Ints,
    betas: Floats,
) -> None:
    """Write each column's β and Schur complement, from the rows of a larger Θ."""
    local = np.empty(len(theta_starts), np.int64)
    for i in range(len(local)):
        local[i] = -1
    for a in range(len(features)):
        local[features[a]] = a
    count = starts[0] = 0
    for a in range(len(features)):
        for entry in range(theta_starts[features[a]], theta_starts[features[a] + 1]):
            b = local[theta_index[entry]]
            if b == a:
                schur[a] = 1 / theta[entry]
            elif b >= 0:
                index[count], betas[count] = b, theta[entry]
                count += 1
        for entry in range(starts[a], count):
            betas[entry] *= -schur[a]
        starts[a + 1] = count


@kernel
def lay_out_rows(sizes: Ints, variances: Floats, starts: Ints, index: Ints, theta: Floats) -> None:
    """Where rows of these sizes start, with each one's first entry that of a feature alone."""
    starts[0] = 0
    for j in range(len(sizes)):
        index[starts[j]], theta[starts[j]] = j, 1 / variances[j]
        starts[j + 1] = starts[j] + sizes[j]


@kernel
def place_rows(
    features: Ints,
    rising: Ints,
    starts: Ints,
    index: Ints,
    values: Floats,
    theta_starts: Ints,
    theta_index: Ints,
    theta: Floats,
) -> None:
    """Copy a symmetric block to its rows of a larger Θ. `rising` is the features' sorting order.

    Reading the rows in that order, and writing them as columns, leaves each row sorted.
    """
    free = np.empty(len(features), np.int64)
    for a in range(len(features)):
        free[a] = theta_starts[features[a]]
    for a in rising:
        for entry in range(starts[a], starts[a + 1]):
            b = index[entry]
            theta_index[free[b]], theta[free[b]] = features[a], values[entry]
            free[b] += 1
