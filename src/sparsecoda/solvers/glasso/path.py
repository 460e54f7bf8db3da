"""The graphical lasso along a path of penalties."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from sparsecoda.errors import InputError
from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.components import spanning_order
from sparsecoda.solvers.checks import as_covariance, as_floats, as_positive, as_weights
from sparsecoda.solvers.glasso.blocks import BlockSolver, SparseFit, Trend, in_blocks
from sparsecoda.solvers.glasso.dual_ascent import Effort

MAX_SWEEPS = 2000
# Sweeps within which a start outside the box must have come into it.
PATIENCE = 60
# A start is extrapolated from the last two fits by at most this multiple of the step between
# them, and while λ keeps this share of its size.
MAX_AHEAD, LEAST_KEPT = 2.0, 0.6
# A dual matrix with more entries is not kept for that, since it would raise the peak of memory.
MAX_REMEMBERED = 2**24


@dataclass(frozen=True, eq=False)
class GlassoFit:
    """Θ at one penalty. `gap` bounds the duality gap per feature.

    Θ is positive definite even if it has not converged, but is then no result.
    """

    lam: float
    gap: float
    converged: bool
    log_det: float
    precision: csr_array = field(repr=False)
    """Θ, exactly symmetric and with exact zeros."""

    @property
    def n_edges(self) -> int:
        return (self.precision.nnz - self.precision.shape[0]) // 2


@dataclass(frozen=True, eq=False)
class GlassoPath:
    """One fit per penalty. Gaps are per feature. Use only the fits marked as converged."""

    lambdas: Floats
    precisions: tuple[csr_array, ...] = field(repr=False)
    n_edges: Ints
    log_dets: Floats
    gaps: Floats
    converged: NDArray[np.bool_]


class GlassoSolver:
    """Graphical lasso fits of one matrix, at penalties in any order, each started from the last.

    S and the weights are trusted to have passed `checks`, and must not change while the solver is
    in use. Give each thread a solver of its own.

    >>> solver = GlassoSolver(np.array([[1, 0.5], [0.5, 1]]))
    >>> solver.solve(0.6).n_edges, solver.solve(0.4).n_edges
    (0, 1)
    """

    def __init__(
        self,
        S: Floats,
        weights: Floats | None = None,
        tol: float = 1e-10,
        max_iter: int = MAX_SWEEPS,
        *,
        factorise: bool = True,
    ) -> None:
        self._blocks = BlockSolver(S, weights)
        self._effort = Effort(tol, max_iter, PATIENCE, factorise)
        order, links = np.empty(len(S), np.int64), np.empty(len(S))
        spanning_order(self._blocks.S, self._blocks.weights, order, links)
        # Backwards, the most tightly linked features come last, which spares a tenth of the sweeps.
        self._order, self._links = order[::-1], np.append(0, links[:0:-1])
        self._solved = [(np.inf, SparseFit.without_edges(S.diagonal()))] * 2
        # Fresh pages cost as much as filling them, so a fit takes over a forgotten one's.
        self._spare: Floats | None = None

    def solve(self, lam: float) -> GlassoFit:
        """The fit at one penalty. Check `.converged` before using it."""
        lam = float(lam)
        (older_lam, older), (last_lam, last) = self._solved
        ahead = (lam - last_lam) / (last_lam - older_lam or np.inf)
        is_near = 0 < ahead <= MAX_AHEAD and lam >= LEAST_KEPT * last_lam
        members = in_blocks(self._order, self._links > lam)
        trend = Trend(older, ahead) if is_near else None
        fit = self._blocks.fit(lam, members, last, self._effort, trend=trend, spare=self._spare)
        if converged := fit.gap <= self._effort.tol:
            self._spare = None if older is last else older.dual.memory
            is_small = last.dual.packed.size <= MAX_REMEMBERED
            self._solved = [(last_lam, last) if is_small else (lam, fit), (lam, fit)]
        return GlassoFit(lam, fit.gap, converged, fit.log_det, fit.theta)


def largest_penalty(S: Floats, weights: Floats | None = None) -> float:
    """The largest |S_ij| / w_ij over penalised pairs: the smallest penalty that gives no edge.

    Pairs of weight zero are edges at any penalty, and can move the point where others enter.

    >>> largest_penalty(np.array([[1, -0.5], [-0.5, 1]]))
    0.5
    """
    largest = 0.0
    # In strips, since a whole temporary matrix would be the peak of memory.
    for first in range(0, len(S), 256):
        sizes = np.abs(np.triu(S[first : first + 256, first:], 1))
        if weights is not None:
            strip = weights[first : first + 256, first:]
            sizes /= np.where(strip > 0, strip, np.inf)
        largest = max(largest, float(sizes.max()))
    return largest


def graphical_lasso_path(
    S: ArrayLike,
    lambdas: ArrayLike | None = None,
    *,
    penalty_weights: ArrayLike | None = None,
    tol: float = 1e-10,
    max_iter: int = MAX_SWEEPS,
) -> GlassoPath:
    """Sparse precision matrices along a path of penalties.

    For each λ, minimise over Θ ≻ 0

        −log det Θ + ⟨S, Θ⟩ + λ Σ_{i≠j} w_ij |Θ_ij|

    (Friedman, Hastie and Tibshirani 2008, Biostatistics 9:432).

    Parameters
    ----------
    S
        A correlation or covariance matrix.
    lambdas
        Penalties, in any order, which the result keeps. By default 20, in equal ratios from
        the smallest that gives no edge down to a tenth of that.
    penalty_weights
        The symmetric matrix w. A zero leaves its pair unpenalised.
    tol
        The duality gap per feature at which a fit has converged.
    max_iter
        The most sweeps over the features in one attempt at a fit. A fit that stops short of
        `tol` is marked in `.converged`.

    Returns
    -------
    GlassoPath
        With `.lambdas`, `.precisions` (SciPy sparse), `.gaps` and `.converged`.

    Examples
    --------
    >>> S = [[1.0, 0.6, 0.3], [0.6, 1.0, 0.5], [0.3, 0.5, 1.0]]
    >>> path = graphical_lasso_path(S, [0.7, 0.55, 0.2])
    >>> path.n_edges.tolist(), bool(path.converged.all())
    ([0, 1, 2], True)
    """
    matrix = as_covariance(S).dense
    weights = as_weights(penalty_weights, len(matrix))
    max_iter = int(np.ceil(as_positive(max_iter, "max_iter")))
    solver = GlassoSolver(matrix, weights, as_positive(tol, "tol"), max_iter)
    if lambdas is None:
        lambdas = (largest_penalty(matrix, weights) or 1.0) * np.geomspace(1, 0.1, 20)
    grid = np.array(as_floats(lambdas, "lambdas"), ndmin=1)
    if grid.ndim > 1 or not grid.size:
        raise InputError(f"lambdas has shape {grid.shape}. Give a list of one or more penalties.")
    if grid.min() < 0:
        raise InputError(f"lambdas holds {grid.min():g}. Give penalties that are zero or more.")
    by_penalty = {lam: solver.solve(lam) for lam in np.unique(grid)[::-1]}
    fits = [by_penalty[lam] for lam in grid]
    return GlassoPath(
        lambdas=grid,
        precisions=tuple(fit.precision for fit in fits),
        n_edges=np.array([fit.n_edges for fit in fits]),
        log_dets=np.array([fit.log_det for fit in fits]),
        gaps=np.array([fit.gap for fit in fits]),
        converged=np.array([fit.converged for fit in fits]),
    )
