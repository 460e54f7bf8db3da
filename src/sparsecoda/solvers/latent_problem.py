"""The sparse + low-rank problem: the best L for a given Θ, the objective, and the duality gap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.eigenpairs import Eigenpairs, leading_eigenpairs

MAX_ALIGNMENT_STEPS = 20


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
        Δ + μI ⪰ 0. `delta` lies in the box, and is adjusted to meet the second condition.
        """
        p = len(self.S)
        F = primal.pairs.precision_factor()
        basis, triangle = np.linalg.qr(F)
        delta = self._aligned(delta, basis)
        slack = self._slack(delta, basis)
        # Shrinking Δ makes room under the condition, and costs the same share of the penalties.
        rows = np.arange(p).repeat(np.diff(primal.theta.indptr))
        penalties = delta[rows, primal.theta.indices] @ primal.theta.data + self.mu * np.vdot(F, F)
        shrink = 0.5 * tol / max(penalties / p, 0.01)
        shrink -= np.linalg.eigvalsh(slack).min(initial=0) / self.mu
        estimate = (shrink * penalties + np.vdot(triangle, slack @ triangle)) / p
        if estimate > tol:
            return float(estimate)
        delta *= 1 - min(shrink, 1)
        W = delta + self.S
        np.fill_diagonal(delta, self.mu)
        if np.isnan(log_det_in_place(delta)):
            return 2 * tol
        gap = primal.objective - 1 - log_det_in_place(W) / p
        return np.inf if np.isnan(gap) else max(gap, 0.0)

    def _slack(self, delta: Floats, basis: Floats) -> Floats:
        """Δ + μI on the range of L, where it vanishes at the optimum."""
        return basis.T @ (delta @ basis) + self.mu * np.eye(basis.shape[1])

    def _aligned(self, delta: Floats, basis: Floats) -> Floats:
        """A copy of Δ whose entries inside the box have moved so as to cancel the slack.

        This makes the gap quadratic in the error, not linear, and so halves the iterations. The
        move is basis·A·basisᵀ on those entries, and conjugate gradients find the small matrix A.
        """
        bound = self.lam if self.weights is None else self.lam * self.weights
        is_fixed = np.abs(delta) >= 0.999 * bound
        np.fill_diagonal(is_fixed, True)
        places = np.flatnonzero(is_fixed)
        left, right = (basis[index] for index in np.divmod(places, len(delta)))
        residual = direction = -self._slack(delta, basis)
        A = best = np.zeros_like(residual)
        squares = lowest = first = np.vdot(residual, residual)
        for _ in range(MAX_ALIGNMENT_STEPS):
            lost = np.einsum("ij,ij->i", left @ direction, right)
            image = direction - (left.T * lost) @ right
            curvature = np.vdot(direction, image)
            if squares <= 1e-10 * first or curvature <= 1e-4 * np.vdot(direction, direction):
                break
            A, residual = (
                A + squares / curvature * direction,
                residual - squares / curvature * image,
            )
            previous, squares = squares, np.vdot(residual, residual)
            direction = residual + squares / previous * direction
            if squares < lowest:
                best, lowest = A, squares
        moved = basis @ (best + best.T) / 2 @ basis.T
        moved.put(places, 0)
        moved += delta
        return moved.clip(-bound, bound, out=moved)
