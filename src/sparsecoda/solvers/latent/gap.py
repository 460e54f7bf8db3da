"""The duality gap of a sparse + low-rank fit.

The dual maximises log det(S + Δ) + p over |Δ| ≤ λ·weights with a zero diagonal, subject to
Δ + μI ⪰ 0. A solution's Δ lies in the box, and is adjusted here to meet the second condition.
"""

import numpy as np

from sparsecoda.kernels import Floats, Ints
from sparsecoda.solvers.latent.problem import LatentProblem, Solution
from sparsecoda.solvers.matrices import BlockDiagonal, LowRank

MAX_ALIGNMENT_STEPS = 20
# An entry of Δ this near its bound, as a share, is not moved.
NEAR_BOUND = 1e-3


def duality_gap(problem: LatentProblem, solution: Solution, tol: float) -> float:
    """The gap per feature if it is within `tol`, and otherwise an estimate above that."""
    p, mu = len(problem.S.dense), problem.mu
    basis, triangle = np.linalg.qr(solution.pairs.precision_factor)
    own = mu * np.eye(basis.shape[1]) - basis.T @ (problem.S @ basis)

    def slack_of(blocks: BlockDiagonal, added: LowRank) -> Floats:
        """Δ + μI on the range of L, where it vanishes at the optimum."""
        return own + basis.T @ (blocks @ basis + added @ basis)

    blocks, added = _aligned(
        problem, solution, basis, slack_of(solution.sparse.dual, solution.removed)
    )
    slack = slack_of(blocks, added)
    # Shrinking Δ makes room under the condition, and costs the same share of the penalties, as
    # long as that share is small.
    penalties = max(solution.penalties, 0.01)
    margin = min(0.7 * tol / penalties, 0.03 * tol**0.5)
    shrink = margin - np.linalg.eigvalsh(slack).min(initial=0) / mu
    estimate = shrink * penalties + np.vdot(triangle, slack @ triangle) / p
    if estimate > tol:
        return float(estimate)
    kept = max(1 - shrink, 0.5)
    labels = blocks.where[0]
    is_in_box = (labels == 0).all() or (problem.components(added, 0, labels.copy()) == labels).all()
    if not is_in_box or np.isnan(problem.S.log_det_with(-1, blocks, mu / kept, added)):
        return 2 * tol
    log_det = problem.S.log_det_with(1 / kept - 1, blocks, 0, added)
    gap = solution.objective - 1 - log_det / p - np.log(kept)
    return np.inf if np.isnan(gap) else max(float(gap), 0.0)


def _aligned(
    problem: LatentProblem, solution: Solution, basis: Floats, slack: Floats
) -> tuple[BlockDiagonal, LowRank]:
    """S + Δ in two parts, once Δ's entries inside the box have moved so as to cancel the slack.

    This makes the gap quadratic in the error, not linear, and so halves the iterations.
    """
    dual, p = solution.sparse.dual, len(basis)
    blocks = BlockDiagonal(p, dual.members)
    rows, columns, are_free = [np.arange(p)], [np.arange(p)], []
    for features, W in zip(dual.members, dual.blocks, strict=True):
        target, bound = _target_and_bound(problem, features, solution.removed)
        is_fixed = np.abs(W - target) >= (1 - NEAR_BOUND) * bound
        np.fill_diagonal(is_fixed, False)
        places = np.divmod(np.flatnonzero(is_fixed), len(features))
        rows.append(features[places[0]])
        columns.append(features[places[1]])
        are_free.append(~is_fixed)
    left, right = basis[np.concatenate(rows)], basis[np.concatenate(columns)]
    move = LowRank(basis @ _cancelling(slack, left, right), basis)
    added = LowRank.sum([1, 1], [solution.removed, move])

    blocks.rest[:] = problem.S.variances - added.entries(slice(None), slice(None))
    for features, W, is_free, block in zip(
        dual.members, dual.blocks, are_free, blocks.blocks, strict=True
    ):
        target, bound = _target_and_bound(problem, features, solution.removed)
        moved = move.block(features)
        delta = (moved * is_free + W - target).clip(-bound, bound)
        np.fill_diagonal(delta, 0)
        block[:] = delta + target - moved
    return blocks, added


def _target_and_bound(
    problem: LatentProblem, features: Ints, removed: LowRank
) -> tuple[Floats, Floats]:
    target, weights = problem.blocks.block(features, removed)
    return target[:, : len(features)], problem.lam * weights[:, : len(features)]


def _cancelling(slack: Floats, left: Floats, right: Floats) -> Floats:
    """The A for which basis·A·basisᵀ, less its fixed entries, cancels the slack.

    `left` and `right` are the basis's rows at those entries. Conjugate gradients find A.
    """
    residual = direction = -slack
    A = best = np.zeros_like(residual)
    squares = lowest = first = np.vdot(residual, residual)
    for _ in range(MAX_ALIGNMENT_STEPS):
        lost = np.einsum("ij,ij->i", left @ direction, right)
        image = direction - (left.T * lost) @ right
        curvature = np.vdot(direction, image)
        if squares <= 1e-10 * first or curvature <= 1e-4 * np.vdot(direction, direction):
            break
        A, residual = A + squares / curvature * direction, residual - squares / curvature * image
        previous, squares = squares, np.vdot(residual, residual)
        direction = residual + squares / previous * direction
        if squares < lowest:
            best, lowest = A, squares
    return (best + best.T) / 2
