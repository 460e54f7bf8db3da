"""The iteration behind the sparse + low-rank fit.

For a given Θ the best L has a closed form, and (Θ − L)⁻¹ = Θ⁻¹ + VVᵀ. With L minimised out, the
objective is convex in Θ, and Θ is optimal when it is the graphical lasso fit of S − VVᵀ. So the
iteration moves a target T toward S − VVᵀ, and refits Θ to T. Going a share t of the way is a
Bregman proximal gradient step, whose fit exists and lowers the objective for small enough t.
Anderson mixing proposes longer steps, and any step that raises the objective is taken back.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats, Ints
from sparsecoda.solvers.anderson import AndersonMixer
from sparsecoda.solvers.dual_ascent import DualAscent, dense_log_det, feasible_start
from sparsecoda.solvers.eigenpairs import Eigenpairs, leading_eigenpairs

DEPTH = 12
# Inner problems are solved to this share of the outer progress, within these limits.
INNER_SHARE, LOOSEST, TIGHTEST = 1e-2, 1e-4, 1e-28
MAX_SWEEPS = 500
# A target that is still infeasible after this many sweeps is given up for a nearer one.
PATIENCE = 3
SHORTEST_STEP = 1e-10


@dataclass(frozen=True, eq=False)
class Iterate:
    """Θ fitted to a target, and the best L for it. Objective and errors are per feature."""

    target: Floats
    dual: Floats
    theta: csr_array
    theta_log_det: float
    pairs: Eigenpairs
    objective: float
    error: float
    places: Ints
    """Θ's entries, as flat indices."""
    residual: Floats
    """S − VVᵀ − target at those places: a subgradient, which vanishes at the optimum."""
    scaled_residual: Floats


class LatentDescent:
    """Minimises the objective at one (λ, μ) after another, each time from the last answer."""

    def __init__(self, S: Floats, weights: Floats | None, max_iter: int) -> None:
        self.S, self.weights, self.max_iter = S, weights, max_iter
        self.lam = self.mu = np.nan
        self.at_least = 0
        self.last: Iterate | None = None
        self._ascent = DualAscent(np.diag(S.diagonal()), weights)
        self._mixer = AndersonMixer(S.size, DEPTH)
        self._vectors = np.empty((len(S), 0))

    def pairs_without_edges(self, mu: float) -> Eigenpairs:
        """Rough eigenpairs for a diagonal Θ, as a first guess."""
        variances = self.S.diagonal()
        every = np.arange(len(variances))
        theta = csr_array((1 / variances, (every, every)))
        pairs = leading_eigenpairs(self.S, mu, theta, np.diag(variances), self._vectors, 0.1)
        self._vectors = pairs.vectors
        return pairs

    def minimise(
        self, lam: float, mu: float, tol: float, *, certify: bool = True, at_least: int = 0
    ) -> tuple[Iterate, float] | None:
        """The best iterate and its gap, or None if not even a first Θ exists.

        Without `certify`, the gap is only estimated, from the progress.
        """
        self.lam, self.mu, self.at_least = lam, mu, at_least
        current = self._first_iterate()
        if current is None:
            return None
        self._restart(current)
        step, progress, gap, gap_per_norm = 1.0, np.inf, np.inf, 0.0
        for _ in range(self.max_iter):
            squares = current.scaled_residual @ current.scaled_residual / len(self.S)
            if max(min(squares, progress), current.error) <= tol:
                if not certify:
                    gap = tol
                    break
                if gap_per_norm * squares**0.5 <= 2 * tol:
                    gap = self._gap(current, tol)
                    if gap <= tol:
                        break
                    gap_per_norm = min(gap / max(squares**0.5, 1e-300), 1.0)
            mixed = len(self._mixer.outputs) > 1
            inner_tol = INNER_SHARE * min(squares * min(step, 1) ** 2, progress)
            trial = self._evaluate(self._next_target(current, step), inner_tol, PATIENCE)
            if trial is None or not _is_no_worse(trial, current):
                self._return_to(current)
                step = 1.0 if mixed else step / 3
                if step < SHORTEST_STEP:
                    break
                if trial is not None and not mixed:
                    # The inexact fit at the present point may be what looks too good.
                    inner_tol = min(inner_tol / 10, current.error / 100)
                    current = self._evaluate(current.target, inner_tol, PATIENCE) or current
                self._restart(current)
                continue
            slope_before, slope_after = self._slopes(current, trial)
            current, progress = trial, abs(slope_before) / len(self.S)
            if not mixed and slope_after < 0.9 * slope_before < 0:
                # Mixing fails where the objective is nearly linear, so lengthen the plain step.
                step *= 3
                self._restart(current)
            else:
                step = min(4 * step, 1.0)
                self._remember(current)
        self.last = current if gap <= tol else None
        return current, gap

    def _first_iterate(self) -> Iterate | None:
        if self.last is None:
            V = self.pairs_without_edges(self.mu).covariance_factor()
            target = self.S - V @ V.T
            self._ascent = DualAscent(np.diag(self.S.diagonal()), self.weights)
        else:
            target = self.last.target
        first = self._evaluate(target, LOOSEST, 2 * PATIENCE)
        if first is None:
            self._ascent = DualAscent(feasible_start(self.S, self.weights, self.lam), self.weights)
            first = self._evaluate(self.S, LOOSEST, MAX_SWEEPS)
        return first

    def _evaluate(self, target: Floats, tol: float, patience: int) -> Iterate | None:
        """Fit Θ to the target, and L to Θ. None if the target admits no Θ."""
        S, p = self.S, len(self.S)
        tol = min(max(tol, TIGHTEST), LOOSEST)
        fit = self._ascent.solve(target, self.lam, tol, MAX_SWEEPS, patience=patience)
        if fit is None or fit.gap == np.inf:
            return None
        rows, columns, values = fit.precision.triplets()
        theta = csr_array((values, columns, fit.precision.starts), shape=S.shape)
        dual = self._ascent.W.copy()
        pair_tol = tol * p / (1 + self._vectors.shape[1])
        pairs = leading_eigenpairs(S, self.mu, theta, dual, self._vectors, pair_tol, self.at_least)
        self._vectors = pairs.vectors

        places = rows * p + columns
        diagonal = values[fit.precision.starts[:-1]]
        sizes = np.abs(values) * (rows != columns)
        penalty = sizes.sum() if self.weights is None else sizes @ self.weights.take(places)
        d = pairs.values[: pairs.rank]
        covariances = S.take(places)
        objective = covariances @ values - fit.log_det + self.lam * penalty
        objective -= (d - 1 - np.log(d)).sum()
        V = pairs.covariance_factor()
        residual = covariances - target.take(places) - np.einsum("ij,ij->i", V[rows], V[columns])
        root = np.sqrt(diagonal)
        return Iterate(
            *(target, dual, theta, fit.log_det, pairs, objective / p, max(tol, fit.gap), places),
            *(residual, residual * root[rows] * root[columns]),
        )

    def _next_target(self, current: Iterate, step: float) -> Floats:
        factors = np.hstack(self._mixer.outputs)
        weights = self._mixer.weights().repeat([V.shape[1] for V in self._mixer.outputs])
        target = (factors * -weights) @ factors.T
        target += self.S
        return target if step == 1 else current.target + step * (target - current.target)

    def _slopes(self, before: Iterate, after: Iterate) -> tuple[float, float]:
        """The objective's slope along the change in Θ, at both ends, on the entries they share."""
        _, old, new = np.intersect1d(before.places, after.places, True, return_indices=True)
        change = after.theta.data[new] - before.theta.data[old]
        return before.residual[old] @ change, after.residual[new] @ change

    def _remember(self, iterate: Iterate) -> None:
        self._mixer.add(iterate.pairs.covariance_factor(), iterate.places, iterate.scaled_residual)

    def _restart(self, iterate: Iterate) -> None:
        self._mixer.clear()
        self._remember(iterate)

    def _return_to(self, iterate: Iterate) -> None:
        rows, columns = np.divmod(iterate.places, len(self.S))
        off = rows != columns
        values = iterate.theta.data
        self._ascent = DualAscent(iterate.dual.copy(), self.weights)
        self._ascent.start_from(values[~off], rows[off], columns[off], values[off])
        self._vectors = iterate.pairs.vectors

    def _gap(self, iterate: Iterate, tol: float) -> float:
        """The duality gap per feature if it is within `tol`, and otherwise an estimate above that.

        The dual maximises log det(S + Δ) + p over |Δ| ≤ λ·weights with a zero diagonal, subject to
        Δ + μI ⪰ 0. The inner fit's Δ lies in the box, and is shrunk to meet the second condition.
        """
        p = len(self.S)
        delta = iterate.dual - iterate.target
        F = iterate.pairs.precision_factor()
        basis, triangle = np.linalg.qr(F)
        slack = basis.T @ (delta @ basis) + self.mu * np.eye(F.shape[1])
        shrink = 0.1 * tol - 1.5 * np.linalg.eigvalsh(slack).min(initial=0) / self.mu
        penalty = delta.take(iterate.places) @ iterate.theta.data + self.mu * np.vdot(F, F)
        estimate = (shrink * penalty + np.vdot(triangle, slack @ triangle)) / p
        if estimate > tol or shrink >= 1:
            return max(estimate, 2 * tol)
        delta *= 1 - shrink
        np.fill_diagonal(delta, self.mu)
        if np.isnan(dense_log_det(delta)):
            return 2 * tol
        np.fill_diagonal(delta, 0)
        delta += self.S
        gap = iterate.objective - 1 - dense_log_det(delta) / p
        return np.inf if np.isnan(gap) else max(gap, 0.0)


def _is_no_worse(trial: Iterate, current: Iterate) -> bool:
    """Whether the objective fell, as far as inexact fits and rounding let one tell."""
    rounding = 1e-13 * (1 + abs(current.objective) + current.pairs.values[0].clip(0))
    return trial.objective <= current.objective + trial.error + current.error + rounding
