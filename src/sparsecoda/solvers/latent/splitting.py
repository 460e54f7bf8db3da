"""The sure way to a sparse + low-rank fit, for problems on which the quick descent stalls.

That happens at small λ, where Θ is dense enough to stand in for L. Douglas–Rachford splitting is
indifferent to this, and converges whenever a solution exists, but each step takes two full
eigendecompositions. It acts on the pair (R, Θ): one half holds −log det R + ⟨S, R⟩ and the penalty
on Θ, and the other holds L = Θ − R ⪰ 0 and its trace. Anderson mixing is safeguarded as in Fu,
Zhang and Boyd 2020 (SIAM Journal on Scientific Computing 42:A3560), which keeps that guarantee.
"""

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.glasso.blocks import SparseFit
from sparsecoda.solvers.latent.anderson import AndersonMixer
from sparsecoda.solvers.latent.gap import duality_gap
from sparsecoda.solvers.latent.problem import LatentProblem, Solution
from sparsecoda.solvers.matrices import BlockDiagonal, LowRank

DEPTH = 10
STEPS_PER_CHECK = 10
# The units and the step size are fixed after this many changes, as the guarantee requires.
MAX_RESCALINGS = 30
# In units of the inverse variances. Beyond it, rounding swamps the gap, or there is no solution.
LARGEST_PRECISION = 1e9


def split(problem: LatentProblem, start: Solution, tol: float, max_iter: int) -> Solution:
    """Iterate until the gap is within `tol`. Otherwise return the start, with an infinite gap."""
    p = len(problem.S.dense)
    units = _units_of(start.sparse.theta.diagonal())
    S, mu, bound = _in_units(problem, units)
    theta, F = start.sparse.theta.toarray(), start.pairs.precision_factor
    point = np.stack([theta - F @ F.T, theta]) * units
    delta = start.sparse.dual.toarray() + start.removed.block() - problem.S.dense
    delta = np.clip((delta + delta.T) / 2 / units, -bound, bound)
    rho = _step_size(point, delta) or 1.0
    state = point + np.stack([-delta, delta]) / rho
    mixer = AndersonMixer[Floats](DEPTH)
    first = last = np.inf
    accepted = rescalings = 0
    for done in range(1, max_iter + 1):
        delta = np.clip(rho * state[1], -bound, bound)
        sparse = np.where(np.abs(delta) < bound, 0, state[1] - delta / rho)
        point = np.stack([_log_det_step(state[0] - S / rho, rho), sparse])
        move = _low_rank_step(2 * point - state, mu / rho) - point
        squares = float(np.vdot(move, move))
        if not (point[0].diagonal() * S.diagonal()).max() < LARGEST_PRECISION:
            break
        if done % STEPS_PER_CHECK == 0:
            is_close = rho**2 * squares < tol * p
            if is_close and (solution := _certify(problem, sparse / units, delta * units, tol)):
                return solution
            diagonal = np.maximum(point[0].diagonal(), point[1].diagonal())
            is_uneven = diagonal.max() > 3 * diagonal.min()
            is_unbalanced = not 0.5 < (_step_size(point, delta) or rho) / rho < 2
            if (is_uneven or is_unbalanced) and rescalings < MAX_RESCALINGS:
                change = _units_of(diagonal)
                units = units * change
                S, mu, bound = _in_units(problem, units)
                dual, point = rho * (state - point) / change, point * change
                rho = _step_size(point, dual[1]) or rho
                state = point + dual / rho
                rescalings, first = rescalings + 1, np.inf
                mixer.clear()
                continue
        if len(mixer.outputs) > 1:
            if squares > min(last, 1e12 * first / (1 + accepted) ** 3):
                state = mixer.newest
                mixer.clear()
                continue
            accepted += 1
        first, last = squares if first == np.inf else first, squares
        mixer.add(state + move, move.ravel())
        state = np.zeros_like(state)
        for weight, output in zip(mixer.weights(), mixer.outputs, strict=True):
            state += weight * output
    return start._replace(gap=np.inf)


def _units_of(diagonal: Floats) -> Floats:
    """The factors that give Θ a diagonal of 1, so that one step size suits every entry."""
    return np.outer(diagonal**-0.5, diagonal**-0.5)


def _in_units(problem: LatentProblem, units: Floats) -> tuple[Floats, Floats, Floats]:
    """S, the cost of each diagonal entry of L, and the penalty on each entry of Θ."""
    bound = problem.lam * problem.blocks.weights / units
    np.fill_diagonal(bound, 0)
    return problem.S.dense / units, problem.mu / units.diagonal(), bound


def _step_size(point: Floats, delta: Floats) -> float:
    """The ρ at which the primal and the dual point weigh the same."""
    return float(np.linalg.norm(delta) / np.linalg.norm(point[1]))


def _log_det_step(centre: Floats, rho: float) -> Floats:
    """The R that minimises −log det R + ρ/2 ‖R − centre‖²."""
    values, vectors = np.linalg.eigh(centre)
    larger_root = (np.abs(values) + np.sqrt(values**2 + 4 / rho)) / 2
    vectors *= np.sqrt(np.where(values > 0, larger_root, 1 / (rho * larger_root)))
    return vectors @ vectors.T


def _low_rank_step(centre: Floats, cost: Floats) -> Floats:
    """The pair (R, Θ) that minimises cost · diag(L) + ½‖pair − centre‖², with L = Θ − R ⪰ 0."""
    values, vectors = np.linalg.eigh((centre[1] - centre[0]) / 2 - np.diag(cost))
    factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
    middle, half = (centre[0] + centre[1]) / 2, factor @ factor.T
    return np.stack([middle - half, middle + half])


def _certify(problem: LatentProblem, theta: Floats, delta: Floats, tol: float) -> Solution | None:
    theta = np.triu(theta) + np.triu(theta, 1).T
    log_det = log_det_in_place(theta.copy())
    if np.isnan(log_det):
        return None
    p, matrix = len(theta), csr_array(theta)
    matrix.indptr, matrix.indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    dual = BlockDiagonal(p, [np.arange(p)])
    dual.rest[:], dual.blocks[0][:] = 0, problem.S.dense + delta
    # A start of every vector gets the exact eigenpairs.
    every = np.eye(p)
    solution = problem.complete(
        SparseFit(matrix, dual, log_det, 0), LowRank.outer(every), every, tol
    )
    removed = LowRank.outer(solution.pairs.covariance_factor)
    dual.blocks[0] -= removed.block()
    solution = solution._replace(removed=removed)
    gap = duality_gap(problem, solution, tol)
    return solution._replace(gap=gap) if gap <= tol else None
