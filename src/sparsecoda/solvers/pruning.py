"""Unpenalised fits on a given graph: which edges stand, and how strong they are."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.errors import ConvergenceError
from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.censoring import expect_below
from sparsecoda.kernels.pruning import drop_weakest, fill_nearby
from sparsecoda.solvers.glasso.path import GlassoSolver

# As a share of the variances. Without a trace of a penalty, copies of a feature would have no fit.
REFIT_PENALTY = 1e-4
REFIT_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Regressions:
    """Each feature's least squares on its neighbours, in runs that begin at `starts`."""

    statistics: Floats
    """For each edge given, the larger of its two t values. NaN if it was dropped."""
    starts: Ints
    members: Ints
    """The feature, then its neighbours."""
    slopes: Floats
    """The variance left, then the coefficients."""

    @property
    def kept(self) -> np.ndarray:
        return ~np.isnan(self.statistics)

    def expect_below(self, values: Floats, ceilings: Floats) -> Floats:
        """Set the values (features × samples) that have a finite ceiling to their means below it.

        Returns the variance that the means leave out of each feature.
        """
        unseen = np.empty(len(values))
        expect_below(values, ceilings, self.starts, self.members, self.slopes, unseen)
        return unseen


def prune(S: Floats, first: Ints, second: Ints, freedom: Floats, limits: Floats) -> Regressions:
    """Drop the weakest edge and refit its two ends, until each edge's |t| reaches its limit.

    `freedom` is each edge's degrees of freedom before its ends' neighbours are counted.

    >>> S = np.array([[1, 0.6, 0.36], [0.6, 1, 0.6], [0.36, 0.6, 1]])
    >>> prune(S, *np.triu_indices(3, 1), np.full(3, 99.0), np.full(3, 3.0)).statistics.round(1)
    array([7.4, nan, 7.4])
    """
    starts, members, numbers = _runs(len(S), first, second)
    statistics, slopes = np.empty(len(first)), np.empty(len(members))
    drop_weakest(S, starts, members, numbers, freedom, limits, statistics, slopes)
    return Regressions(statistics, starts, members, slopes)


def fill_for_pruning(S: Floats, root: Floats, added: Floats, first: Ints, second: Ints) -> None:
    """Write only the entries of S = root · rootᵀ + diag(added) that `prune` reads."""
    fill_nearby(root, added, *_runs(len(S), first, second)[:2], S)


def _runs(n_nodes: int, first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each node's run starts; the runs of itself and its neighbours; and their edges."""
    nodes, edges = np.arange(n_nodes), np.arange(len(first))
    owners = np.concatenate([nodes, first, second])
    order = owners.argsort(kind="stable")
    members, numbers = np.concatenate([nodes, second, first]), np.concatenate([nodes, edges, edges])
    return np.append(0, np.bincount(owners).cumsum()), members[order], numbers[order]


def refit(S: Floats, first: Ints, second: Ints) -> csr_array:
    """The Θ of greatest likelihood whose only edges are these (Dempster 1972)."""
    weights = np.full(S.shape, 2 * S.diagonal().max() / S.diagonal().min() / REFIT_PENALTY)
    weights[first, second] = weights[second, first] = 1
    fit = GlassoSolver(S, weights, REFIT_TOLERANCE).solve(REFIT_PENALTY * S.diagonal().min())
    if not fit.converged:
        raise ConvergenceError(
            f"The weights of the {len(first):,} edges did not converge. Use larger --lambdas."
        )
    return fit.precision
