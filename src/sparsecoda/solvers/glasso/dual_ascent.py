"""Block coordinate ascent on the graphical lasso's dual, for one dense block of features."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.blocks import extrapolate_lassos, start_lassos
from sparsecoda.kernels.certificate import eliminate_sparse_rows, squared_residual, symmetrise
from sparsecoda.kernels.dual_sweep import sweep
from sparsecoda.memory import aligned, recycled
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.matrices import row_length

# Errors in one column below this share of the tolerance are left alone.
NEGLIGIBLE = 1e-3
# A first guess at the gap from a sweep's change, which says when to pay for a certificate.
GAP_PER_CHANGE = 0.02
# Over-relaxation by ω limits how fast sweeps can converge. It grows while they are slower still.
FIRST_RELAXATION, MAX_RELAXATION, RELAXATION_GROWTH = 1.25, 1.8, 0.2
# Beyond so many features, a block's matrices are far out of the cache.
LARGE_BLOCK = 2000


class Rows(NamedTuple):
    """A CSR matrix as bare arrays, which may be longer than its entries need."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def with_room(cls, n_rows: int, n_entries: int) -> "Rows":
        """Room that is never written to takes no memory."""
        starts = np.empty(n_rows + 1, np.int64)
        return cls(starts, np.empty(n_entries, np.int64), np.empty(n_entries))


class Certificate(NamedTuple):
    """Θ, its log determinant, and a bound on its duality gap per feature."""

    precision: Rows
    log_det: float
    gap: float


class Effort(NamedTuple):
    """When a block's sweeps end."""

    tol: float
    """The gap per feature to reach."""
    max_sweeps: int
    patience: int
    """The sweeps within which W must become feasible."""
    factorise: bool = True
    """Without it, log det Θ is NaN, and Θ is taken to be positive definite without proof."""


class DualAscent:
    """Maximises log det W subject to |W − S| ≤ λ·weights and an equal diagonal.

    It holds the memory for blocks of up to `capacity` features, one after another.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        size = capacity * row_length(capacity)
        self._matrices = [recycled(size), aligned(size), aligned(size)]
        self._ones = np.ones((1, row_length(capacity)))
        self._betas, self._spare = (Rows.with_room(capacity, capacity**2) for _ in range(2))

    def room_for(self, m: int, is_weighted: bool) -> tuple[Floats, Floats]:
        """The padded S and weights of the next block, for the caller to fill."""
        width = row_length(m)
        S, weights, self._scratch = (one[: m * width].reshape(m, width) for one in self._matrices)
        self._S, self._weights = S, weights if is_weighted else self._ones
        return self._S, self._weights

    def start_from(self, W: Floats, features: Ints, theta: csr_array, share: float) -> None:
        """Take each column's first lasso from Θ, whose inverse is about W.

        W must be positive definite, but need not be feasible. It is first drawn towards S, until
        only this share of the distance is left.
        """
        self._W, self._schur = W, np.empty(len(W))
        start_lassos(features, theta.indptr, theta.indices, theta.data, self._schur, *self._betas)
        if share < 1:
            W -= self._S
            W *= share
            W += self._S
            # A lower bound, if S is positive semidefinite. It makes the first sweep careful.
            self._schur *= share

    def extrapolate(self, features: Ints, older: csr_array, ahead: float) -> None:
        """Move the first lassos on, by this multiple of their change since an older Θ."""
        rows = older.indptr, older.indices, older.data
        start_lassos(features, *rows, np.empty(len(features)), *self._spare)
        extrapolate_lassos(len(features), ahead, *self._betas, *self._spare)

    def solve(self, lam: float, effort: Effort, *, relax: bool) -> Certificate | None:
        """Sweep until the gap is small enough, or clearly will not be in time.

        Return None if W is not feasible in time, or if W or Θ is not positive definite.
        """
        tol, max_sweeps, patience, factorise = effort
        gap_per_change = GAP_PER_CHANGE
        relaxation = FIRST_RELAXATION if relax else 1.0
        last = np.inf
        lowest = [np.inf]
        for done in range(1, max_sweeps + 1):
            change = self._sweep(lam, relaxation, tol / max(gap_per_change, 1))
            if change == np.inf:
                return None
            # The kernel counts 1 for each diagonal entry that it could not bring down to S's.
            if change >= 1 / len(self._W) and (self._W.diagonal() != self._S.diagonal()).any():
                if done > patience or done == max_sweeps:
                    return None
                continue
            lowest.append(min(change, lowest[-1]))
            left = max_sweeps - done
            stop = not left or is_too_slow(lowest, tol / gap_per_change, left)
            if stop or change * gap_per_change <= tol:
                precision = self._precision()
                gap = gap_of(precision, self._W, self._scratch, tol)
                if gap <= tol or stop or change == 0:
                    break
                gap_per_change = min(gap / change, 1e3 * gap_per_change)
            if relax and change > (relaxation - 1) ** 2 * last:
                relaxation += RELAXATION_GROWTH * (MAX_RELAXATION - relaxation)
            last = change
        if not factorise:
            return Certificate(precision, np.nan, gap)
        log_det = log_det_of(precision, self._scratch)
        return None if math.isnan(log_det) else Certificate(precision, log_det, gap)

    def _sweep(self, lam: float, relaxation: float, tol: float) -> float:
        """Update each column once. Return the squared change per feature; inf if W is singular."""
        change = sweep(
            *(self._S, self._weights, lam, self._W, self._schur, *self._betas, *self._spare),
            *(self._matrices[-1], relaxation, NEGLIGIBLE * tol),
        )
        self._betas, self._spare = self._spare, self._betas
        return change / len(self._W)

    def _precision(self) -> Rows:
        """The symmetric Θ that the last sweep implies."""
        m = len(self._W)
        precision = Rows.with_room(m, m + 2 * self._betas.starts[m])
        symmetrise(self._schur, *self._betas, *precision)
        return precision


def log_det_of(precision: Rows, scratch: Floats) -> float:
    """log det Θ, or NaN unless Θ is positive definite. The scratch matrix has W's shape."""
    done, log_det = eliminate_sparse_rows(*precision, scratch)
    if done < len(scratch):
        log_det += log_det_in_place(scratch[done:, done : len(scratch)])
    return log_det


def gap_of(precision: Rows, W: Floats, scratch: Floats, enough: float = 0.0) -> float:
    """A bound on the gap per feature, valid once Θ is known to be positive definite.

    With slackness exact, the gap is Σ e − log(1 + e) over the eigenvalues e of ΘW − I. That
    is at most q / (2 − 2√q), where q = Σ e² needs no factorisation and suffers no cancellation.
    A looser bound on q needs no second matrix. It is tried first on a large block, and stands if
    the gap is then small `enough`.
    """
    for room in (scratch[:1], scratch) if len(W) > LARGE_BLOCK else (scratch,):
        q = abs(squared_residual(W, *precision, room))
        if (gap := q / (2 - 2 * q**0.5) / len(W) if q < 1 else np.inf) <= enough:
            break
    return gap


def is_too_slow(lowest: list[float], goal: float, sweeps_left: int) -> bool:
    """Whether the rate over the later half of the sweeps leaves the goal out of reach."""
    half = len(lowest) // 2
    if half < 50 or lowest[-1] <= goal:
        return False
    return lowest[-1] * (lowest[-1] / lowest[half]) ** (2 * sweeps_left / half) > goal
