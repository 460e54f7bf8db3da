"""Connected components of the thresholded matrix, and moving submatrices between them."""

import numpy as np

from sparsecoda.kernels import Floats, Ints, kernel


@kernel
def spanning_order(strength: Floats, order: Ints, links: Floats) -> None:
    """Prim's order for the maximum spanning tree of |strength|, and the link that adds each node.

    At any threshold, the components are the runs of `order` between links that do not exceed it.
    """
    p = len(strength)
    best = np.empty(p)
    # Non-negative floats sort as their bits do, and an integer maximum vectorises.
    bits = best.view(np.int64)
    for i in range(p):
        best[i] = 0.0
    node = 0
    for position in range(p):
        order[position], links[position] = node, best[node]
        best[node] = -1.0
        for i in range(p):
            offer = abs(strength[node, i])
            best[i] = offer if (best[i] >= 0) & (offer > best[i]) else best[i]
        top = 0
        for i in range(p):
            top = max(top, bits[i])
        node = 0
        for i in range(p):
            node = max(node, i if bits[i] == top else 0)


@kernel
def copy_submatrix(source: Floats, take: Ints, target: Floats, put: Ints) -> None:
    """target[put, put] = source[take, take], several times faster than NumPy's indexing."""
    for a in range(len(take)):
        row, new_row = take[a], put[a]
        for b in range(len(take)):
            target[new_row, np.uint64(put[b])] = source[row, np.uint64(take[b])]
