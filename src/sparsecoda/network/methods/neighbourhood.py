"""Neighbourhood selection: a pair is an edge if either feature's lasso takes the other."""

import numpy as np

from sparsecoda.network.fits import Fit, Fitter, Penalty
from sparsecoda.solvers.matrices import entries_of, square_csr
from sparsecoda.solvers.neighbourhood import NeighbourhoodSolver


class NeighbourhoodFitter(Fitter):
    _solver: NeighbourhoodSolver | None = None

    def fit(self, penalty: Penalty) -> Fit:
        """Θ is the mean of the two that the lassos imply, and need not be positive definite."""
        self._solver = self._solver or NeighbourhoodSolver(self.S, self.weights, self.tol)
        found = self._solver.solve(penalty.lam)
        p, (rows, columns, betas) = len(self.S), entries_of(found.coefficients)
        halves = -0.5 * betas / found.variances[rows]
        every = np.arange(p)
        keys = np.concatenate([rows * p + columns, columns * p + rows, every * (p + 1)])
        places, at = np.unique(keys, return_inverse=True)
        values = np.bincount(at, np.concatenate([halves, halves, 1 / found.variances])).astype(
            float
        )
        precision = square_csr(places.searchsorted(np.arange(p + 1) * p), places % p, values)
        # The regressions count what an edge explains twice, once from each end.
        deviance = len(self.S) + np.log(found.variances * self.S.diagonal()).sum() / 2
        return Fit(penalty.lam, found.gap, found.converged, precision, float(deviance), None)

    def release(self) -> None:
        self._solver = None
