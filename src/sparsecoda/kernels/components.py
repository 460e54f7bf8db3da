"""Connected components of the pairs with |S_ij| > λ·w_ij. `weights` may be one row for all."""

import numpy as np

from sparsecoda.kernels import Floats, Ints, kernel


@kernel
def spanning_order(S: Floats, weights: Floats, order: Ints, links: Floats) -> None:
    """Prim's order for the maximum spanning tree of |S|/w, and the link that adds each node.

    At any λ, the components are the runs of `order` between links that do not exceed it.
    """
    p = len(S)
    best = np.empty(p)
    # Non-negative floats sort as their bits do, and an integer maximum vectorises.
    bits = best.view(np.int64)
    for i in range(p):
        best[i] = 0.0
    node = 0
    for position in range(p):
        order[position], links[position] = node, best[node]
        best[node] = -1.0
        row = node if len(weights) > 1 else 0
        for i in range(p):
            offer = abs(S[node, i] / weights[row, i])
            best[i] = offer if (best[i] >= 0) & (offer > best[i]) else best[i]
        top = 0
        for i in range(p):
            top = max(top, bits[i])
        node = 0
        for i in range(p):
            node = max(node, i if bits[i] == top else 0)


@kernel
def join_linked(
    S: Floats, weights: Floats, lam: float, first: int, K: Floats, labels: Ints
) -> None:
    """Give one label to the features that S − K links, in a strip of rows from `first`.

    `K` holds that strip, in the columns from `first` on.
    """
    p = len(S)
    for j in range(first, first + len(K)):
        bounds, removed, row = weights[j if len(weights) > 1 else 0], K[j - first], S[j]
        while True:
            mine, other = labels[j], -1
            for i in range(np.uint64(first), np.uint64(p)):
                is_linked = abs(row[i] - removed[i - np.uint64(first)]) > lam * bounds[i]
                other = max(other, labels[i] if is_linked & (labels[i] != mine) else -1)
            if other < 0:
                break
            for i in range(p):
                labels[i] = mine if labels[i] == other else labels[i]
