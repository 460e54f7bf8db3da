"""The quick way to a sparse + low-rank fit, which needs no full eigendecomposition.

Given Θ, the best L has (Θ − L)⁻¹ = Θ⁻¹ + VVᵀ, and Θ is optimal when it is the graphical lasso fit
of S − VVᵀ. So the iteration moves a target toward S − VVᵀ and refits Θ to it, with Anderson mixing.
A step that raises the objective is taken back and shortened.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats, Ints
from sparsecoda.solvers.anderson import AndersonMixer
from sparsecoda.solvers.dual_ascent import DualAscent
from sparsecoda.solvers.latent_problem import LatentProblem, Primal, Solution

DEPTH = 12
# Inner problems are solved to this share of the squared residual, within these limits.
INNER_SHARE, LOOSEST, TIGHTEST = 5e-4, 1e-4, 1e-28
MAX_SWEEPS = 60
# A target that is still infeasible after this many sweeps is given up for a nearer one.
PATIENCE = 3


class Iterate(NamedTuple):
    """Θ fitted to a target within `error` per feature, with that fit's dual matrix."""

    target: Floats
    dual: Floats
    primal: Primal
    error: float
    places: Ints
    """Θ's entries, as flat indices."""
    residual: Floats
    """S − VVᵀ − target at those places, made free of units. It vanishes at the optimum."""

    def is_worse_than(self, other: "Iterate") -> bool:
        """Whether the objective is higher, beyond what inexact fits and rounding explain."""
        rounding = 1e-13 * (1 + abs(other.primal.objective) + abs(other.primal.pairs.values[0]))
        return self.primal.objective > other.primal.objective + self.error + other.error + rounding


def descend(problem: LatentProblem, start: Solution, tol: float, certify: bool) -> Solution:
    """Iterate until the gap is within `tol`, or progress stalls.

    Without `certify`, the squared residual stands in for the gap.
    """
    S, p = problem.S, len(problem.S)
    V = start.primal.pairs.covariance_factor()
    target = S - V @ V.T
    is_cold = start.gap == np.inf
    dual = np.diag(S.diagonal()) if is_cold else target + start.delta
    ascent = _ascent_from(problem, start.primal, dual)
    current = _fit(problem, ascent, target, start.primal, LOOSEST, 2 * PATIENCE)
    if current is None:
        ascent = DualAscent(np.diag(S.diagonal()), problem.weights)
        current = _fit(problem, ascent, S, start.primal, LOOSEST, 10 * PATIENCE)
    if current is None:
        return start._replace(gap=np.inf)

    mixer = AndersonMixer(S.size, DEPTH)
    step, check_below = 1.0, 3 * tol
    # Waiting is worth more for large p, where the alternative's steps are dearer.
    patience = steps_left = 15 + p // 8
    milestone = np.inf
    while steps_left:
        mixer.add(current.primal.pairs.covariance_factor(), current.places, current.residual)
        squares = float(current.residual @ current.residual) / p
        if squares <= check_below and current.error <= 3 * tol:
            delta = current.dual - current.target
            gap = problem.gap(current.primal, delta, tol) if certify else tol
            if gap <= tol:
                return Solution(current.primal, delta, gap)
            check_below = squares * max(tol / gap, 0.01) / 2
        if squares < milestone / 100:
            milestone, steps_left = squares, patience
        steps_left -= 1

        factors = np.hstack(mixer.outputs)
        weights = mixer.weights().repeat([V.shape[1] for V in mixer.outputs])
        target = (factors * -weights) @ factors.T
        target += S
        if step < 1:
            target = current.target + step * (target - current.target)
        inner_tol = INNER_SHARE * squares * step**2
        trial = _fit(problem, ascent, target, current.primal, inner_tol, PATIENCE)
        if trial is None or trial.is_worse_than(current):
            ascent = _ascent_from(problem, current.primal, current.dual.copy())
            step = step / 3 if len(mixer.outputs) == 1 else 1.0
            mixer.clear()
        else:
            current, step = trial, min(4 * step, 1.0)
    return Solution(current.primal, current.dual - current.target, np.inf)


def _ascent_from(problem: LatentProblem, primal: Primal, dual: Floats) -> DualAscent:
    theta = primal.theta
    rows = np.arange(len(dual)).repeat(np.diff(theta.indptr))
    off = rows != theta.indices
    ascent = DualAscent(dual, problem.weights)
    ascent.start_from(theta.data[~off], rows[off], theta.indices[off], theta.data[off])
    return ascent


def _fit(
    problem: LatentProblem,
    ascent: DualAscent,
    target: Floats,
    near: Primal,
    tol: float,
    patience: int,
) -> Iterate | None:
    """Fit Θ to the target, and L to Θ. None if the target seems to admit no Θ."""
    tol = min(max(tol, TIGHTEST), LOOSEST)
    fit = ascent.solve(target, problem.lam, tol, MAX_SWEEPS, patience=patience)
    if fit is None or fit.gap == np.inf:
        return None
    rows, columns, values = fit.precision.triplets()
    theta = csr_array((values, columns, fit.precision.starts), shape=target.shape)
    primal = problem.primal(theta, fit.log_det, ascent.W, near.pairs.vectors, tol)
    places = rows * len(target) + columns
    V = primal.pairs.covariance_factor()
    residual = problem.S.take(places) - target.take(places)
    residual -= np.einsum("ij,ij->i", V[rows], V[columns])
    root = np.sqrt(values[fit.precision.starts[:-1]])
    residual *= root[rows] * root[columns]
    return Iterate(target, ascent.W.copy(), primal, max(tol, fit.gap), places, residual)
