"""Block coordinate ascent on the graphical lasso's dual, for one dense block of features."""

from typing import NamedTuple

import numpy as np

from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.certificate import eliminate_sparse_rows, squared_residual, symmetrise
from sparsecoda.kernels.dual_sweep import sweep
from sparsecoda.solvers.cholesky import log_det_in_place

# Errors in one column below this share of the tolerance are left alone.
NEGLIGIBLE = 1e-3
# A first guess at the gap from a sweep's change, which says when to pay for a certificate.
GAP_PER_CHANGE = 0.05
# Over-relaxation by ω limits how fast sweeps can converge. It grows while they are slower still.
FIRST_RELAXATION, MAX_RELAXATION, RELAXATION_GROWTH = 1.25, 1.8, 0.2


class Rows(NamedTuple):
    """A CSR matrix as bare arrays, which may be longer than its entries need."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def with_room(cls, n_rows: int, n_entries: int) -> "Rows":
        """An empty matrix. Room that is never written to takes no memory."""
        starts = np.zeros(n_rows + 1, np.int64)
        return cls(starts, np.empty(n_entries, np.int64), np.empty(n_entries))

    def triplets(self) -> tuple[Ints, Ints, Floats]:
        """The row, column and value of each entry."""
        rows = np.arange(len(self.starts) - 1).repeat(self.starts[1:] - self.starts[:-1])
        return rows, self.columns[: len(rows)], self.values[: len(rows)]


class Certificate(NamedTuple):
    """Θ, its log determinant, and a bound on its duality gap per feature."""

    precision: Rows
    log_det: float
    gap: float


class DualAscent:
    """Maximise log det W subject to |W − S| ≤ λ·weights and an equal diagonal.

    W is positive definite throughout, and need not be feasible at the start. So S and λ may
    change between calls, and each call starts from the last.
    """

    def __init__(self, W: Floats, weights: Floats | None) -> None:
        m = len(W)
        self.W = W
        self.weights = np.ones((1, m)) if weights is None else weights
        self.schur = W.diagonal().copy()
        self.betas = Rows.with_room(m, m * m)
        self._spare = Rows.with_room(m, m * m)
        self._scratch = np.empty((m, m))

    def start_from(self, diagonal: Floats, rows: Ints, columns: Ints, values: Floats) -> None:
        """Take each column's first lasso from Θ, given by its other entries in row order."""
        self.schur = 1 / diagonal
        self.betas.starts[:] = rows.searchsorted(np.arange(len(diagonal) + 1))
        self.betas.columns[: len(rows)] = columns
        self.betas.values[: len(rows)] = -values * self.schur[rows]

    def sweep(self, S: Floats, lam: float, relaxation: float, tol: float) -> float:
        """Update each column once. Return the squared change per feature; inf if W is singular."""
        change = sweep(
            *(S, self.weights, lam, self.W, self.schur, *self.betas, *self._spare),
            *(self._scratch.ravel(), relaxation, NEGLIGIBLE * tol),
        )
        self.betas, self._spare = self._spare, self.betas
        return change / len(S)

    def solve(
        self,
        S: Floats,
        lam: float,
        tol: float,
        max_iter: int,
        *,
        relax: bool = True,
        patience: int = 60,
    ) -> Certificate | None:
        """Sweep until the gap per feature is at most `tol`, or clearly will not be in time.

        Return None if W or Θ is not positive definite at the end, or if W has not become feasible
        within `patience` sweeps.
        """
        gap_per_change = GAP_PER_CHANGE
        relaxation = FIRST_RELAXATION if relax else 1.0
        last = np.inf
        lowest = [np.inf]
        for done in range(1, max_iter + 1):
            change = self.sweep(S, lam, relaxation, tol / max(gap_per_change, 1))
            if change == np.inf:
                return None
            if (self.W.diagonal() != S.diagonal()).any():
                if done > patience or done == max_iter:
                    return None
                continue
            lowest.append(min(change, lowest[-1]))
            stop = done == max_iter or _is_too_slow(lowest, tol / gap_per_change, max_iter - done)
            if stop or change * gap_per_change <= tol:
                precision = self.precision()
                gap = self._gap(precision)
                if gap <= tol or stop or change == 0:
                    break
                gap_per_change = min(gap / change, 1e3 * gap_per_change)
            if relax and change > (relaxation - 1) ** 2 * last:
                relaxation += RELAXATION_GROWTH * (MAX_RELAXATION - relaxation)
            last = change
        log_det = self.log_det(precision)
        return None if np.isnan(log_det) else Certificate(precision, log_det, gap)

    def precision(self) -> Rows:
        """The symmetric Θ that the last sweep implies, with each row's diagonal entry first."""
        m = len(self.W)
        precision = Rows.with_room(m, m + 2 * self.betas.starts[-1])
        symmetrise(self.schur, *self.betas, *precision)
        return precision

    def log_det(self, precision: Rows) -> float:
        """log det Θ, or NaN unless Θ is positive definite."""
        degrees = precision.starts[1:] - precision.starts[:-1]
        place = degrees.argsort(kind="stable").argsort()
        done, log_det = eliminate_sparse_rows(*precision, place, self._scratch)
        if done < len(place):
            log_det += log_det_in_place(self._scratch[done:, done:])
        return log_det

    def _gap(self, precision: Rows) -> float:
        """A bound on the gap per feature, valid once Θ is known to be positive definite.

        With slackness exact, the gap is Σ e − log(1 + e) over the eigenvalues e of ΘW − I. That
        is at most q / (2 − 2√q), where q = Σ e² needs no factorisation and suffers no cancellation.
        """
        q = abs(squared_residual(self.W, *precision, self._scratch))
        return q / (2 - 2 * q**0.5) / len(self.W) if q < 1 else np.inf


def _is_too_slow(lowest: list[float], goal: float, sweeps_left: int) -> bool:
    """Whether the rate over the later half of the sweeps leaves the goal out of reach."""
    half = len(lowest) // 2
    if half < 50 or lowest[-1] <= goal:
        return False
    return lowest[-1] * (lowest[-1] / lowest[half]) ** (2 * sweeps_left / half) > goal


def feasible_start(S: Floats, weights: Floats | None, lam: float) -> DualAscent:
    """An ascent from S with its off-diagonal shrunk as far as every penalised pair allows."""
    share = max(lam / max(largest_entry_penalty(S, weights), lam, 1e-300), 1e-12)
    W = S * (1 - share)
    np.fill_diagonal(W, S.diagonal())
    ascent = DualAscent(W, weights)
    # A lower bound, since W ⪰ share · diag(S). It makes the first sweep careful.
    ascent.schur *= share
    return ascent


def entry_penalties(S: Floats, weights: Floats | None) -> Floats:
    """S_ij / w_ij: up to sign, the penalty below which a pair must lie in one component."""
    if weights is None:
        return S
    with np.errstate(divide="ignore", over="ignore"):
        return np.divide(S, weights, out=np.zeros(S.shape), where=S != 0)


def largest_entry_penalty(S: Floats, weights: Floats | None) -> float:
    """The largest |S_ij| / w_ij over the penalised pairs."""
    penalties = entry_penalties(S, weights)
    if weights is not None:
        penalties[np.isinf(penalties)] = 0
    # Rows of this view run from one diagonal entry to the next, so nothing is copied.
    off_diagonal = penalties.ravel()[1:].reshape(len(S) - 1, len(S) + 1)[:, :-1]
    return float(max(off_diagonal.max(initial=0), -off_diagonal.min(initial=0)))
