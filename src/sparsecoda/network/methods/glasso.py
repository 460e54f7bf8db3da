"""The graphical lasso, plain or with a low-rank part."""

import numpy as np
from scipy import sparse

from sparsecoda.network.fits import Fit, Fitter, Penalty
from sparsecoda.solvers.covariance import Covariance
from sparsecoda.solvers.glasso.path import GlassoSolver
from sparsecoda.solvers.latent.fit import LatentSolver
from sparsecoda.solvers.matrices import entries_of


class GraphicalLassoFitter(Fitter):
    _plain: GlassoSolver | None = None
    _latent: LatentSolver | None = None

    def fit(self, penalty: Penalty) -> Fit:
        if penalty.mu is None and not penalty.rank:
            self._plain = self._plain or GlassoSolver(
                self.S, self.weights, self.tol, factorise=not self.only_edges
            )
            plain = self._plain.solve(penalty.lam)
            deviance = self._inner_product(plain.precision) - plain.log_det
            return Fit(penalty.lam, plain.gap, plain.converged, plain.precision, deviance, None)
        self._latent = self._latent or LatentSolver(
            Covariance(self.S), self.weights, self.tol, self.max_latent_steps
        )
        if penalty.mu is not None:
            latent = self._latent.solve(penalty.lam, penalty.mu)
        else:
            latent = self._latent.solve_rank(penalty.lam, penalty.rank or 0)
        explained = float(np.vdot(latent.factor, self.S @ latent.factor))
        deviance = self._inner_product(latent.sparse) - explained - latent.log_det
        return Fit(penalty.lam, latent.gap, latent.converged, latent.sparse, deviance, latent)

    def release(self) -> None:
        self._plain = self._latent = None

    def _inner_product(self, precision: sparse.csr_array) -> float:
        rows, columns, values = entries_of(precision)
        return float(self.S[rows, columns] @ values)
