"""From the pairs that a penalty lets in to the edges that are direct.

A penalty shrinks strong edges, and what it leaves of them links the neighbours' neighbours. So each
pair must stand in unpenalised regressions, both with the zeros allowed for and as they are.
"""

import numpy as np
from scipy import sparse

from sparsecoda.network.input import NetworkInput
from sparsecoda.solvers.pruning import fill_for_pruning, prune

# The limit on |t| is this times log n: 2.1 at 100 samples, and 3.1 at 1,000.
EVIDENCE, LEAST_EVIDENCE = 0.45, 2.0
ZERO_ROUNDS = 10
# Two partners of a feature with d candidates need a t² that is higher by 4 log(d / 4).
CROWD = 4
FEWEST_PARTS = 5


def least_t(data: NetworkInput) -> float:
    """The |t| that an edge needs. More samples detect smaller flaws of the model, so it grows."""
    return max(EVIDENCE * float(np.log(data.usual_freedom)), LEAST_EVIDENCE)


def direct_edges(data: NetworkInput, S: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The candidates that pass every test."""
    return standing(data, S, _despite_zeros(data, _within_reach(data, S, pairs, 1)))


def standing(data: NetworkInput, S: np.ndarray, pairs: np.ndarray, share: float = 1) -> np.ndarray:
    """The pairs that survive pruning, in the S of this share of the samples."""
    if is_ambiguous(data):
        return pairs[:0]
    pairs = _within_reach(data, S, pairs, share)
    ends = np.divmod(pairs, len(S))
    return pairs[_survive(S, *ends, share * data.freedom(*ends), _limits(data, *ends))]


def evidence(data: NetworkInput, S: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each edge's |t|, given its ends' other neighbours."""
    ends = np.divmod(pairs, len(S))
    return np.abs(prune(S, *ends, data.freedom(*ends), np.zeros(len(pairs))).statistics)


def is_ambiguous(data: NetworkInput) -> bool:
    """Whether ratios fit a link between two features as well as one between the other two."""
    return bool(data.closures.size) and len(data.columns) < FEWEST_PARTS


def _within_reach(data: NetworkInput, S: np.ndarray, pairs: np.ndarray, share: float) -> np.ndarray:
    """Each feature's strongest pairs, since a regression needs more samples than neighbours."""
    ends = np.divmod(pairs, len(S))
    return pairs[_places(S, *ends, _limits(data, *ends)).max(axis=0) < share * data.n_free / 2]


def _survive(
    S: np.ndarray, first: np.ndarray, second: np.ndarray, freedom: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """Which edges pruning keeps.

    In a crowd of candidates, a hub's partners can stand in for it. So each feature's strongest pair
    gets a second hearing.
    """
    kept = prune(S, first, second, freedom, limits).kept
    offered = kept | (_places(S, first, second, limits).min(axis=0) == 0)
    kept[offered] = prune(S, *(one[offered] for one in (first, second, freedom, limits))).kept
    return kept


def _despite_zeros(data: NetworkInput, pairs: np.ndarray) -> np.ndarray:
    """The pairs that stand when each zero is the value that its neighbours make likely.

    A feature with many zeros is seen too poorly to explain why its neighbours go together, so they
    seem linked. These rounds of EM fill in what its zeros hide.
    """
    if not len(pairs):
        return pairs
    ends = np.divmod(pairs, len(data.columns))
    limits = _limits(data, *ends)
    limits = np.sqrt(limits**2 + (limits > 0) * _crowding(*ends, len(data.columns)))
    linked, places = np.unique(ends, return_inverse=True)
    edges = *places.reshape(2, -1), data.freedom(*ends), limits
    deviations = np.sqrt(data.variances[linked])
    seen = np.ascontiguousarray((data.table[:, linked] / deviations).T)
    unseen = data.unseen[:, linked] / deviations

    S = np.empty((len(linked), len(linked)))

    def fill(values: np.ndarray, variances: np.ndarray) -> None:
        root = np.hstack([values / np.sqrt(len(data.table)), unseen.T])
        fill_for_pruning(S, np.ascontiguousarray(root), variances, *edges[:2])

    fill(seen, np.zeros(len(linked)))
    if data.headroom is not None:
        values, ceilings = seen.copy(), seen + (data.headroom[:, linked] / deviations).T.copy()
        for _ in range(ZERO_ROUNDS):
            variances = prune(S, *edges).expect_below(values, ceilings)
            # What was regressed out of the table is regressed out of what is filled in.
            fitted = (values - seen) @ data.basis @ data.basis.T
            values -= fitted
            ceilings -= fitted
            fill(values, variances)
    return pairs[_survive(S, *edges)]


def _limits(data: NetworkInput, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A pair that the user left unpenalised is never pruned."""
    limits = np.full(len(first), least_t(data))
    return limits if data.weights is None else limits * (data.weights[first, second] > 0)


def _crowding(first: np.ndarray, second: np.ndarray, n_features: int) -> np.ndarray:
    """What each pair's t² must add if its ends share a neighbour that is busier than both.

    Pairs of a hub's partners get past the penalty on what it leaves of the hub, and are many.
    """
    ends = np.append(first, second), np.append(second, first)
    graph = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(n_features, n_features))
    degrees = graph.sum(axis=0)
    busiest = (graph[first] * graph[second] * degrees).max(axis=1).toarray().ravel()
    is_crowded = busiest > np.maximum(degrees[first], degrees[second])
    return CROWD * np.log(np.maximum(is_crowded * busiest / CROWD, 1))


def _places(S: np.ndarray, first: np.ndarray, second: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """2 × edges: each edge's place among those of each of its ends, from 0 for the strongest."""
    sizes = np.where(limits > 0, np.abs(S[first, second]), np.inf)
    ends, places = np.append(first, second), np.empty(2 * len(sizes), np.int64)
    degrees = np.bincount(ends)
    places[np.lexsort([-np.tile(sizes, 2), ends])] = np.arange(len(ends))
    return (places - (degrees.cumsum() - degrees)[ends]).reshape(2, -1)
