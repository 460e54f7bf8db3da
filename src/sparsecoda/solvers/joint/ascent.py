"""Block coordinate ascent on the joint graphical lasso's dual, for one dense block of features."""

from typing import NamedTuple

import numpy as np

from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.blocks import take_block
from sparsecoda.kernels.certificate import symmetrise
from sparsecoda.kernels.joint_sweep import joint_sweep
from sparsecoda.memory import aligned
from sparsecoda.solvers.glasso.dual_ascent import (
    FIRST_RELAXATION,
    GAP_PER_CHANGE,
    MAX_RELAXATION,
    NEGLIGIBLE,
    RELAXATION_GROWTH,
    Rows,
    gap_of,
    is_too_slow,
    log_det_of,
)
from sparsecoda.solvers.matrices import row_length

MAX_SWEEPS = 2000
# A column is solved once a pass moves it by this share of what the first pass did.
QUICK, CAREFUL = 5e-3, 1e-6


class Penalty(NamedTuple):
    lam1: float
    lam2: float
    is_fused: bool

    def box(self, n_classes: int) -> float:
        """Half the width of the largest cube in the dual ball."""
        return self.lam1 + (0 if self.is_fused else self.lam2 / n_classes**0.5)


class BlockFit(NamedTuple):
    """Each class's Θ, which may store zeros, and the sum of their gaps per feature."""

    precisions: list[Rows]
    gap: float


class JointAscent:
    """Maximises Σ log det W_k, with S's diagonals, and each pair's W − S in the dual ball."""

    def __init__(self, S: Floats, features: Ints, penalty: Penalty) -> None:
        n_classes, m = len(S), len(features)
        shape = (3, n_classes, m, row_length(m))
        self._S, self._W, self._scratch = aligned(int(np.prod(shape))).reshape(shape)
        for matrix, block in zip(S, self._S, strict=True):
            take_block(matrix, features, block)
        self._penalty = penalty
        self._thetas, self._spare = (
            Rows.with_room(m, m * m)._replace(values=np.empty((n_classes, m * m))) for _ in range(2)
        )

    def solve(self, tol: float) -> BlockFit | None:
        """None if no positive definite fit reaches the gap."""
        # Without over-relaxation and with exact columns, every update is an ascent.
        return self._ascend(tol, QUICK, relax=True) or self._ascend(tol, CAREFUL, relax=False)

    def _start(self) -> None:
        """Draw S towards its diagonal as far as is feasible, which makes it definite."""
        places = np.arange(self._S.shape[1])
        variances = self._S[:, places, places]
        sizes = np.abs(self._S, out=self._W)
        sizes[:, places, places] = 0
        share = min(self._penalty.box(len(sizes)) / sizes.max(), 1)
        np.multiply(self._S, 1 - share, out=self._W)
        self._W[:, places, places] = variances
        self._diagonal = np.ascontiguousarray(1 / (variances * max(share, 1e-6)))
        self._thetas.starts[:] = 0

    def _ascend(self, tol: float, reduction: float, *, relax: bool) -> BlockFit | None:
        self._start()
        gap_per_change, relaxation = GAP_PER_CHANGE, FIRST_RELAXATION if relax else 1.0
        last, lowest = np.inf, [np.inf]
        for left in range(MAX_SWEEPS, 0, -1):
            change = self._sweep(relaxation, reduction, tol / max(gap_per_change, 1))
            lowest.append(min(change, lowest[-1]))
            if change == np.inf or is_too_slow(lowest, tol / gap_per_change, left):
                return None
            if change * gap_per_change <= tol:
                fit = self._certified()
                if fit.gap <= tol:
                    log_dets = map(log_det_of, fit.precisions, self._scratch)
                    return None if np.isnan(sum(log_dets)) else fit
                if change == 0:
                    return None
                gap_per_change = min(fit.gap / change, 1e3 * gap_per_change)
            if relax and change > (relaxation - 1) ** 2 * last:
                relaxation += RELAXATION_GROWTH * (MAX_RELAXATION - relaxation)
            last = change
        return None

    def _sweep(self, relaxation: float, reduction: float, tol: float) -> float:
        """Update each column once. Return the squared change per feature."""
        change = joint_sweep(
            *(self._S, *self._penalty, self._W, self._diagonal, *self._thetas, *self._spare),
            *(self._scratch.reshape(len(self._S), -1), relaxation, reduction, NEGLIGIBLE * tol),
        )
        self._thetas, self._spare = self._spare, self._thetas
        return change / self._S.shape[1]

    def _certified(self) -> BlockFit:
        """The symmetric Θs that the last sweep implies. Slackness is exact, so their gaps add."""
        m = self._S.shape[1]
        starts, columns, thetas = self._thetas
        precisions = [Rows.with_room(m, m + 2 * starts[m]) for _ in thetas]
        for precision, theta, diagonal in zip(precisions, thetas, self._diagonal, strict=True):
            # A Schur complement of −1 copies θ unrounded, so that fused entries stay equal.
            symmetrise(np.full(m, -1.0), starts, columns, theta, *precision)
            precision.values[precision.starts[:-1]] = diagonal
        return BlockFit(precisions, sum(map(gap_of, precisions, self._W, self._scratch)))
