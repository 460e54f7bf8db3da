"""Setting up one block of features: its part of a matrix, and its start from an earlier fit."""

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
