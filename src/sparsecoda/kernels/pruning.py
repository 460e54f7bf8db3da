"""Backward elimination of a graph's edges, by unpenalised regressions on each node's neighbours.

Each node keeps the inverse of S over itself and its neighbours. Its first row gives the node's
regression, and dropping a neighbour is one rank-one update.
"""

import numpy as np

from sparsecoda.kernels import Floats, Ints, kernel, subroutine

# As a share of each variance. It keeps features that are copies of each other apart.
RIDGE = 1e-9


@subroutine
def _eliminate(matrix: Floats, size: int, pivot: int) -> None:
    """Subtract from a flat symmetric matrix all that one row explains, leaving that row zero."""
    row = np.uint64(pivot * size)
    for a in range(size):
        share = matrix[a * size + pivot] / matrix[pivot * size + pivot]
        if a != pivot and share != 0:
            for b in range(np.uint64(size)):
                matrix[np.uint64(a * size) + b] -= share * matrix[row + b]
    for b in range(size):
        matrix[pivot * size + b] = matrix[b * size + pivot] = 0.0


@subroutine
def _invert(S: Floats, members: Ints, inverse: Floats) -> None:
    """The flat inverse of S over these features, by Gauss–Jordan steps."""
    size = len(members)
    for a in range(size):
        for b in range(size):
            inverse[a * size + b] = S[members[a], members[b]]
        inverse[a * size + a] *= 1 + RIDGE
    for pivot in range(size):
        row, scale = np.uint64(pivot * size), 1 / inverse[pivot * size + pivot]
        inverse[pivot * size + pivot] = 1.0
        for b in range(np.uint64(size)):
            inverse[row + b] *= scale
        for a in range(size):
            if a != pivot:
                share, inverse[a * size + pivot] = inverse[a * size + pivot], 0.0
                for b in range(np.uint64(size)):
                    inverse[np.uint64(a * size) + b] -= share * inverse[row + b]


@kernel
def fill_nearby(root: Floats, added: Floats, starts: Ints, members: Ints, S: Floats) -> None:
    """Those entries of S = root · rootᵀ + diag(added) that lie within some run of `members`."""
    last_seen = np.empty(len(S), np.int64)
    for i in range(len(S)):
        last_seen[i] = -1
    for i in range(len(S)):
        for middle in members[starts[i] : starts[i + 1]]:
            for j in members[starts[middle] : starts[middle + 1]]:
                if j <= i and last_seen[j] != i:
                    last_seen[j], total = i, added[i] if i == j else 0.0
                    for k in range(root.shape[1]):
                        total += root[i, k] * root[j, k]
                    S[i, j] = S[j, i] = total


@kernel
def drop_weakest(
    S: Floats,
    starts: Ints,
    members: Ints,
    edges: Ints,
    freedom: Floats,
    limits: Floats,
    statistics: Floats,
    slopes: Floats,
) -> None:
    """Drop the weakest edges until each |statistic| reaches its limit. A dropped one's is NaN.

    Node j's run of `members` holds itself and then its neighbours, and `edges` numbers the edge to
    each. A statistic is the larger of the edge's two t values, since a hub's own regression has
    little power. Each has the edge's degrees of `freedom` less the node's neighbours. A run of
    `slopes` gets the variance that the node's last regression leaves, and then its coefficients.
    """
    p, n_edges = len(S), len(limits)
    offsets, degrees = np.empty(p + 1, np.int64), np.empty(p, np.int64)
    offsets[0] = 0
    for j in range(p):
        degrees[j] = starts[j + 1] - starts[j] - 1
        offsets[j + 1] = offsets[j] + (degrees[j] + 1) ** 2
    inverses, votes = np.empty(offsets[p]), np.empty(n_edges, np.int64)
    for j in range(p):
        _invert(S, members[starts[j] : starts[j + 1]], inverses[offsets[j] : offsets[j + 1]])
    for edge in range(n_edges):
        votes[edge] = 0

    # An edge goes once it is the weakest at both of its ends, and is then left with two votes.
    dropped = True
    while dropped:
        for edge in range(n_edges):
            statistics[edge], votes[edge] = (np.nan, 2) if votes[edge] == 2 else (0.0, 0)
        for j in range(p):
            size, at = starts[j + 1] - starts[j], offsets[j]
            slopes[starts[j]] = 1 / inverses[at]
            for a in range(1, size):
                edge, cross = edges[starts[j] + a], inverses[at + a]
                slopes[starts[j] + a] = -cross / inverses[at]
                if votes[edge] < 2:
                    rest = max(inverses[at] * inverses[at + a * size + a] - cross * cross, 1e-300)
                    left = max(freedom[edge] - degrees[j], 1.0)
                    t = -cross * np.sqrt(left / rest)
                    statistics[edge] = t if abs(t) > abs(statistics[edge]) else statistics[edge]
        for j in range(p):
            weakest, least = -1, np.inf
            for place in range(starts[j] + 1, starts[j + 1]):
                strength = abs(statistics[edges[place]])
                if strength < limits[edges[place]] and strength < least:
                    weakest, least = edges[place], strength
            if weakest >= 0:
                votes[weakest] += 1
        dropped = False
        for j in range(p):
            size = starts[j + 1] - starts[j]
            for a in range(1, size):
                edge = edges[starts[j] + a]
                if votes[edge] == 2 and not np.isnan(statistics[edge]):
                    _eliminate(inverses[offsets[j] : offsets[j + 1]], size, a)
                    degrees[j] -= 1
                    dropped = True
