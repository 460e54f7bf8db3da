"""The sparse + low-rank problem: the best L for a given Θ, the objective, and the duality gap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats
from sparsecoda.solvers.dual_ascent import dense_log_det
from sparsecoda.solvers.eigenpairs import Eigenpairs, leading_eigenpairs


class Primal(NamedTuple):
    """Θ and the best L for it, with log det(Θ − L) and the objective per feature."""

    theta: csr_array
    pairs: Eigenpairs
    log_det: float
    objective: float


class Solution(NamedTuple):
    """A primal point, a dual point Δ, and the gap between them: inf if above the tolerance."""

    primal: Primal
    delta: Floats
    gap: float


@dataclass(frozen=True, eq=False)
class LatentProblem:
    """One matrix at one pair of penalties."""

    S: Floats
    weights: Floats | None
    lam: float
    mu: float
    n_accurate: int = 0
    """How many eigenpairs must be accurate even if L does not use them."""

    def primal(
        self, theta: csr_array, log_det: float, inverse: Floats, start: Floats, tol: float
    ) -> Primal:
        """Complete Θ with its L, within `tol` per feature, from guesses at Θ⁻¹ and the vectors."""
        p = len(self.S)
        each = tol * p / (1 + start.shape[1])
        pairs = leading_eigenpairs(self.S, self.mu, theta, inverse, start, each, self.n_accurate)
        rows = np.arange(p).repeat(np.diff(theta.indptr))
        places = rows * p + theta.indices
        sizes = np.abs(theta.data) * (rows != theta.indices)
        penalty = sizes.sum() if self.weights is None else sizes @ self.weights.take(places)
        d = pairs.values[: pairs.rank]
        log_det -= np.log(d).sum()
        # The last term is ⟨S − μI, L⟩.
        objective = self.S.take(places) @ theta.data - log_det + self.lam * penalty - (d - 1).sum()
        return Primal(theta, pairs, float(log_det), float(objective) / p)

    def gap(self, primal: Primal, delta: Floats, tol: float) -> float:
        """The duality gap per feature if it is within `tol`, and otherwise an estimate above that.

        The dual maximises log det(S + Δ) + p over |Δ| ≤ λ·weights with a zero diagonal, subject to
        Δ + μI ⪰ 0. `delta` lies in the box, and is shrunk to meet the second condition.
        """
        p = len(self.S)
        F = primal.pairs.precision_factor()
        basis, triangle = np.linalg.qr(F)
        slack = basis.T @ (delta @ basis) + self.mu * np.eye(F.shape[1])
        shrink = 0.1 * tol - 1.5 * np.linalg.eigvalsh(slack).min(initial=0) / self.mu
        # The first-order terms of the gap cost no factorisation.
        rows = np.arange(p).repeat(np.diff(primal.theta.indptr))
        penalties = delta[rows, primal.theta.indices] @ primal.theta.data + self.mu * np.vdot(F, F)
        estimate = (shrink * penalties + np.vdot(triangle, slack @ triangle)) / p
        if estimate > tol or shrink >= 1:
            return max(float(estimate), 2 * tol)
        shrunk = delta * (1 - shrink)
        np.fill_diagonal(shrunk, self.mu)
        if np.isnan(dense_log_det(shrunk)):
            return 2 * tol
        np.multiply(delta, 1 - shrink, out=shrunk)
        shrunk += self.S
        gap = primal.objective - 1 - dense_log_det(shrunk) / p
        return np.inf if np.isnan(gap) else max(gap, 0.0)
