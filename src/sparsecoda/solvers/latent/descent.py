"""The quick way to a sparse + low-rank fit, which needs no full eigendecomposition.

Given Θ, the best L has (Θ − L)⁻¹ = Θ⁻¹ + VVᵀ, and Θ is optimal when it is the graphical lasso fit
of S − VVᵀ. So the iteration moves what it removes from S toward VVᵀ and refits Θ, with Anderson
mixing. Steps that keep raising the objective are taken back and shortened.
"""

from typing import NamedTuple

import numpy as np

from sparsecoda.kernels import Floats, Ints
from sparsecoda.solvers.glasso.dual_ascent import Effort
from sparsecoda.solvers.latent.anderson import AndersonMixer
from sparsecoda.solvers.latent.gap import duality_gap
from sparsecoda.solvers.latent.problem import LatentProblem, Solution
from sparsecoda.solvers.matrices import LowRank, entries_of

DEPTH = 16
# Inner problems are solved to this share of the squared residual, within these limits.
INNER_SHARE, LOOSEST, TIGHTEST = 5e-4, 1e-4, 1e-28
# Where the objective rises, errors of the inner problems are being amplified, so the share falls.
LEAST_SHARE = 1e-6
MAX_SWEEPS = 60
# A target that is still infeasible after this many sweeps is given up for a nearer one.
PATIENCE = 3
MAX_RISES = 5
MAX_WAIT = 45
# Pairs within this share of a link are kept in one block, so that the gap may move them.
MARGIN = 5e-3
SETTLED = 1e-6


class Iterate(NamedTuple):
    """A solution whose Θ is within `error` per feature of the fit that it stands for."""

    solution: Solution
    error: float
    places: Ints
    """Θ's entries on and above the diagonal, as flat indices."""
    residual: Floats
    """removed − VVᵀ at those places, made free of units. It vanishes at the optimum."""

    def is_worse_than(self, other: "Iterate") -> bool:
        """Whether the objective is higher, beyond what inexact fits and rounding explain."""
        ours, theirs = self.solution, other.solution
        rounding = 1e-13 * (1 + abs(theirs.objective) + abs(theirs.pairs.values[0]))
        return ours.objective > theirs.objective + self.error + other.error + rounding


def descend(
    problem: LatentProblem, start: Solution, tol: float, certify: bool, longest: float = 1.0
) -> Solution:
    """Iterate until the gap is within `tol`, or progress stalls. No step exceeds `longest`.

    Without `certify`, the squared residual stands in for the gap.
    """
    best = _first(problem, start)
    if best is None:
        return start._replace(gap=np.inf)
    current, p = best, len(problem.S.dense)
    mixer = AndersonMixer[LowRank](DEPTH)
    step, share, rises, check_below = longest, INNER_SHARE, 0, 0.8 * tol
    # Waiting is worth more for large p, where the alternative's steps are dearer.
    patience = steps_left = min(15 + p // 6, MAX_WAIT)
    milestone, has_gained = np.inf, False
    while steps_left:
        solution = current.solution
        squares = float(current.residual @ current.residual) / p
        if is_checked := squares <= check_below and current.error <= tol:
            gap = duality_gap(problem, solution, tol) if certify else tol
            if gap <= tol:
                return solution._replace(gap=gap)
            check_below = squares * max(tol / gap, 0.01) / 2
        if squares < milestone / 30:
            milestone, steps_left = squares, patience
        steps_left -= 1

        output = LowRank.outer(solution.pairs.covariance_factor)
        if step < 1:
            output = LowRank.sum([step, 1 - step], [output, solution.removed]).narrowed()
        mixer.add(output, current.residual, current.places)
        removed = LowRank.sum(mixer.weights(), mixer.outputs)
        if removed.left.shape[1] > 2 * len(solution.pairs.values):
            # What this drops is of second order, where mixing is only right to the first.
            removed = removed.around(solution.pairs.vectors, solution.pairs.images)
        if current.error > 0.1 * squares:
            # This residual may be small by accident, and the mixer would keep coming back to it.
            mixer.clear()
        # Once steps are short the blocks stay as they are, unless the gap has found fault.
        is_settled = max(squares, current.error) < SETTLED and not is_checked
        members = solution.sparse.dual.members if is_settled else problem.members(removed, MARGIN)
        trial = _fit(problem, removed, members, solution, share * squares * step**2, PATIENCE)
        if trial is not None and not trial.is_worse_than(best):
            best = current = trial
            step, rises, has_gained = min(1.5 * step, longest), 0, True
        elif trial is not None and rises < MAX_RISES:
            # It still tells the mixer where not to go.
            current, rises, share = trial, rises + 1, max(share / 3, LEAST_SHARE)
        else:
            # Only a start that gained nothing shows that the steps themselves are too long.
            step, share = step if has_gained else step / 2, max(share / 3, LEAST_SHARE)
            current, rises, has_gained = best, 0, False
            mixer.clear()
    return best.solution


def _first(problem: LatentProblem, start: Solution) -> Iterate | None:
    """Remove the start's factors, or as much of them as leaves a matrix that admits a Θ."""
    V = start.pairs.covariance_factor
    for share in (1.0, 0.9, 0.5, 0.0):
        removed, patience = LowRank(share * V, V), (2 if share else 10) * PATIENCE
        members = problem.members(removed, MARGIN)
        if found := _fit(problem, removed, members, start, LOOSEST, patience):
            return found
    return None


def _fit(
    problem: LatentProblem,
    removed: LowRank,
    members: list[Ints],
    near: Solution,
    tol: float,
    patience: int,
) -> Iterate | None:
    """Fit Θ to S − removed, and L to Θ. None if that matrix seems to admit no Θ."""
    tol = min(max(tol, TIGHTEST), LOOSEST)
    effort = Effort(tol, MAX_SWEEPS, patience)
    sparse = problem.blocks.fit(problem.lam, members, near.sparse, effort, removed)
    if sparse.gap == np.inf:
        return None
    solution = problem.complete(sparse, removed, near.pairs.vectors, tol)
    rows, columns, values = entries_of(sparse.theta)
    roots = np.sqrt(values[rows == columns])
    upper = rows <= columns
    rows, columns = rows[upper], columns[upper]
    residual = removed.entries(rows, columns)
    residual -= LowRank.outer(solution.pairs.covariance_factor).entries(rows, columns)
    residual *= roots[rows] * roots[columns] * np.where(rows < columns, 2**0.5, 1)
    return Iterate(solution, max(tol, sparse.gap), rows * len(roots) + columns, residual)
