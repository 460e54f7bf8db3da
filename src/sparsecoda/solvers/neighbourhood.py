"""Each feature's lasso on the others (Meinshausen and Bühlmann 2006).

The graphical lasso's sweep solves these very lassos, with W in place of S. Here W stays S.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats
from sparsecoda.kernels.dual_sweep import sweep
from sparsecoda.kernels.lasso_gaps import lasso_gaps
from sparsecoda.memory import aligned
from sparsecoda.solvers.glasso.dual_ascent import Rows
from sparsecoda.solvers.matrices import row_length, square_csr

# Each further sweep asks for this share of the last one's squared error.
TIGHTENING = 1e-3
MAX_SWEEPS = 10


@dataclass(frozen=True, eq=False)
class NeighbourhoodFit:
    """`gap` is the mean of the lassos' duality gaps, each as a share of its feature's variance."""

    gap: float
    converged: bool
    coefficients: csr_array = field(repr=False)
    """Row j minimises ½(S_jj − 2βᵀS_j + βᵀSβ) + λ Σ w_ij |β_i| with β_j = 0."""
    variances: Floats = field(repr=False)
    """What each lasso leaves of its feature's variance."""


class NeighbourhoodSolver:
    """Fits of one matrix, at penalties in any order, each started from the last.

    >>> solver = NeighbourhoodSolver(np.array([[1, 0.5], [0.5, 1]]))
    >>> solver.solve(0.4).coefficients.toarray().round(2).tolist()
    [[0.0, 0.1], [0.1, 0.0]]
    """

    def __init__(self, S: Floats, weights: Floats | None = None, tol: float = 1e-10) -> None:
        p, self._tol = len(S), tol
        self._S = _padded(S)
        self._weights = np.ones((1, row_length(p))) if weights is None else _padded(weights)
        self._variances, self._gram = S.diagonal().copy(), aligned(self._S.size)
        self._betas, self._spare = (Rows.with_room(p, p * p) for _ in range(2))
        self._betas.starts[:] = 0

    def solve(self, lam: float) -> NeighbourhoodFit:
        """The fit at one penalty. Check `.converged` before using it."""
        p, problem = len(self._S), (self._S, self._weights, float(lam))
        left, gap = self._variances.copy(), np.inf
        for done in range(MAX_SWEEPS):
            rest = self._gram, 0.0, self._tol**2 * TIGHTENING**done
            if sweep(*problem, self._S, self._variances, *self._betas, *self._spare, *rest):
                break
            self._betas, self._spare = self._spare, self._betas
            if (gap := lasso_gaps(*problem, *self._betas, left) / p) <= self._tol:
                break
        starts, columns, values = self._betas
        coefficients = square_csr(
            starts.copy(), columns[: starts[p]].copy(), values[: starts[p]].copy()
        )
        return NeighbourhoodFit(gap, gap <= self._tol, coefficients, left)


def _padded(matrix: Floats) -> Floats:
    p = len(matrix)
    padded = aligned(p * row_length(p)).reshape(p, -1)
    padded[:, :p], padded[:, p:] = matrix, 0
    return padded
