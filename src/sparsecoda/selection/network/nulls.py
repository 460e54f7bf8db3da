"""Null tables: the observed one with every association between features destroyed."""

from dataclasses import dataclass

import numpy as np

from sparsecoda.data.adjustment import orthonormal_basis, residuals
from sparsecoda.data.network_input import NetworkInput
from sparsecoda.selection.network.fits import RESAMPLE_TOLERANCE, Fit, Fitter, Penalty
from sparsecoda.selection.network.path import Path
from sparsecoda.selection.resampling import generator

N_NULLS = 20


@dataclass(frozen=True, eq=False)
class NullTables:
    """Each feature's residuals, with a random sign for each group, plus the hidden factors.

    Signs keep the size of every residual, so chance has the observed tails and the observed
    dependence within groups.
    """

    data: NetworkInput
    seed: int
    factor_part: np.ndarray | float
    noise: np.ndarray
    basis: np.ndarray

    @classmethod
    def around(cls, fit: Fit, data: NetworkInput, seed: int) -> "NullTables":
        """Null tables that keep this fit's hidden factors."""
        basis, noise = data.basis, data.table
        factor_part: np.ndarray | float = 0.0
        if fit.latent is not None and fit.rank:
            scores = residuals((data.table * data.scale) @ fit.latent.eigenvectors, basis)
            basis = orthonormal_basis(basis, scores)
            noise = residuals(data.table, orthonormal_basis(scores))
            factor_part = data.table - noise
        # A regression draws its fit towards samples of high leverage, shrinking their residuals.
        free = (1 - (basis**2).sum(axis=1, keepdims=True)).clip(min=0.01)
        return cls(data, seed, factor_part, noise / np.sqrt(free), basis)

    def fitter(self, index: int) -> Fitter:
        """A solver for the null table of this number."""
        shape = self.data.n_groups, self.noise.shape[1]
        signs = generator(self.seed, "network null", index).choice([-1.0, 1.0], shape)
        # The observed table has lost these degrees of freedom, which widens its correlations.
        table = residuals(self.noise * signs[self.data.groups], self.basis) + self.factor_part
        S = self.data.matrix_of(table, np.zeros(table.shape[1]))
        return Fitter(S, self.data.weights, RESAMPLE_TOLERANCE)

    def mean_edges(self, path: Path, fits: list[Fit]) -> dict[float, float]:
        """The nulls' mean penalised edges at each fit's λ and μ. NaN if one did not converge."""
        shared = self, [fit.penalty for fit in fits]
        counts = path.workers.map(_null_edges, shared, range(N_NULLS), "Fitting null tables")
        means = (np.array(counts) - self.data.n_unpenalised).clip(min=0).mean(axis=0)
        return {fit.lam: float(mean) for fit, mean in zip(fits, means, strict=True)}


def _null_edges(shared: tuple[NullTables, list[Penalty]], index: int) -> list[float]:
    tables, penalties = shared
    counts = [float(fit.n_edges) for fit in tables.fitter(index).until_failure(penalties)]
    return counts + [np.nan] * (len(penalties) - len(counts))
