"""The graphical lasso along a path of penalties."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from sparsecoda.errors import InputError
from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.components import copy_submatrix, spanning_order
from sparsecoda.solvers.checks import as_covariance, as_floats, as_positive, as_weights
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.dual_ascent import (
    Certificate,
    DualAscent,
    entry_penalties,
    feasible_start,
    largest_entry_penalty,
)

MAX_SWEEPS = 2000
# Small components are solved together in blocks of about this size, to spare Python's overhead.
BLOCK_SIZE = 96
# As a share of the variances. Fits to a singular S stop converging well above this.
TINY_PENALTY = 1e-9
# A penalty below this share of the last one is approached through fits to a ROUGH tolerance.
LONGEST_JUMP = 0.4
ROUGH = 1e-3


@dataclass(frozen=True, eq=False)
class GlassoFit:
    """Θ at one penalty. `gap` bounds the duality gap per feature.

    Θ is positive definite even if it has not converged, but is then no result.
    """

    lam: float
    gap: float
    converged: bool
    log_det: float
    diagonal: Floats = field(repr=False)
    off_diagonal: tuple[Ints, Ints, Floats] = field(repr=False)
    """Rows, columns and values, for both triangles."""

    @property
    def n_edges(self) -> int:
        return len(self.off_diagonal[0]) // 2

    @cached_property
    def precision(self) -> csr_array:
        """Θ, exactly symmetric and with exact zeros."""
        rows, columns, values = self.off_diagonal
        every = np.arange(len(self.diagonal))
        places = np.concatenate([every, rows]), np.concatenate([every, columns])
        return csr_array((np.concatenate([self.diagonal, values]), places))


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

    S is trusted to be symmetric and positive semidefinite with a positive diagonal, and must not
    change while the solver is in use. Give each thread a solver of its own.

    >>> solver = GlassoSolver(np.array([[1, 0.5], [0.5, 1]]))
    >>> solver.solve(0.6).n_edges, solver.solve(0.4).n_edges
    (0, 1)
    """

    def __init__(
        self,
        S: Floats,
        penalty_weights: ArrayLike | None = None,
        tol: float = 1e-10,
        max_iter: int = MAX_SWEEPS,
    ) -> None:
        self._S = np.require(S, np.float64, ["C", "W"])
        p = len(self._S)
        self._weights = as_weights(penalty_weights, p)
        self._tol = as_positive(tol, "tol")
        self._max_iter = int(np.ceil(as_positive(max_iter, "max_iter")))
        self._order, self._links = np.empty(p, np.int64), np.empty(p)
        spanning_order(entry_penalties(self._S, self._weights), self._order, self._links)
        self._largest = float(self._links[np.isfinite(self._links)].max())
        self._variances = self._S.diagonal().copy()
        self._duals: list[tuple[Ints, Floats]] = []
        none = np.empty(0, np.int64)
        self._last = GlassoFit(np.inf, 0, True, 0, 1 / self._variances, (none, none, np.empty(0)))

    def solve(self, lam: float) -> GlassoFit:
        """The fit at one penalty. Check `.converged` before using it."""
        lam = as_positive(lam, "The penalty", or_zero=True)
        # Far from the last fit, rough fits on the way cost less than they save.
        on_the_way = LONGEST_JUMP * min(self._last.lam, self._largest)
        while TINY_PENALTY * self._largest < lam < on_the_way:
            if not self._fit(on_the_way, ROUGH).converged:
                break
            on_the_way *= LONGEST_JUMP
        return self._fit(lam, self._tol)

    def _fit(self, lam: float, tol: float) -> GlassoFit:
        diagonal = 1 / self._variances
        alone = np.ones(len(diagonal), bool)
        none = np.empty(0, np.int64)
        entries = [(none, none, np.empty(0))]
        duals = []
        gap = log_det = 0.0
        for features in self._blocks(lam):
            W, certificate = self._solve_block(features, lam, tol)
            if certificate is None:
                gap = np.inf
                continue
            duals.append((features, W))
            rows, columns, values = certificate.precision.triplets()
            off = rows != columns
            entries.append((features[rows[off]], features[columns[off]], values[off]))
            diagonal[features] = values[~off]
            alone[features] = False
            log_det += certificate.log_det
            gap += certificate.gap * len(features) / len(diagonal)
        log_det += float(np.log(diagonal[alone]).sum())
        rows, columns, values = (np.concatenate(part) for part in zip(*entries, strict=True))
        fit = GlassoFit(lam, gap, gap <= tol, log_det, diagonal, (rows, columns, values))
        if fit.converged:
            self._last, self._duals = fit, duals
        return fit

    def _blocks(self, lam: float) -> Iterator[Ints]:
        """The features that have an edge, in unions of whole connected components."""
        joins_previous = self._links > lam
        linked = joins_previous.copy()
        linked[:-1] |= joins_previous[1:]
        features = self._order[linked]
        cuts = [0]
        bounds = [*np.flatnonzero(~joins_previous[linked]).tolist(), len(features)]
        for start, stop in pairwise(bounds):
            if stop - cuts[-1] > BLOCK_SIZE and start > cuts[-1]:
                cuts.append(start)
        for start, stop in pairwise([*cuts, len(features)]):
            if stop > start:
                yield features[start:stop]

    def _solve_block(
        self, features: Ints, lam: float, tol: float
    ) -> tuple[Floats, Certificate | None]:
        S = _submatrix(self._S, features)
        weights = None if self._weights is None else _submatrix(self._weights, features)
        if _is_hopeless(S, lam if weights is None else lam * weights.max()):
            return S, None
        ascent = self._warm_start(features, weights)
        certificate = ascent.solve(S, lam, tol, self._max_iter)
        if certificate is None:
            # Without over-relaxation, and from a feasible start, every update is an ascent.
            ascent = feasible_start(S, weights, lam)
            certificate = ascent.solve(S, lam, tol, self._max_iter, relax=False)
        return ascent.W, certificate

    def _warm_start(self, features: Ints, weights: Floats | None) -> DualAscent:
        """The last converged fit, cut down to these features."""
        local = np.full(len(self._S), -1)
        local[features] = np.arange(len(features))
        W = np.diag(self._variances[features])
        for old_features, old_W in self._duals:
            places = local[old_features]
            shared = np.flatnonzero(places >= 0)
            if len(shared):
                copy_submatrix(old_W, shared, W, places[shared])
        ascent = DualAscent(W, weights)
        rows, columns, values = self._last.off_diagonal
        rows, columns = local[rows], local[columns]
        inside = (rows >= 0) & (columns >= 0)
        diagonal = self._last.diagonal[features]
        ascent.start_from(diagonal, rows[inside], columns[inside], values[inside])
        return ascent


def _is_hopeless(S: Floats, penalty: float) -> bool:
    """Whether S is singular, with a penalty too small to keep Θ within floating point's reach."""
    if penalty >= TINY_PENALTY * S.diagonal().min():
        return False
    return bool(np.isnan(log_det_in_place(S - np.diag(1e-12 * S.diagonal()))))


def _submatrix(matrix: Floats, features: Ints) -> Floats:
    part = np.empty((len(features), len(features)))
    copy_submatrix(matrix, features, part, np.arange(len(features)))
    return part


def largest_penalty(S: Floats, penalty_weights: ArrayLike | None = None) -> float:
    """The largest |S_ij| / w_ij over penalised pairs: the smallest penalty that gives no edge.

    Pairs of weight zero are edges at any penalty, and can move the point where others enter.

    >>> largest_penalty(np.array([[1, -0.5], [-0.5, 1]]))
    0.5
    """
    return largest_entry_penalty(np.asarray(S, float), as_weights(penalty_weights, len(S)))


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

    Examples
    --------
    >>> S = [[1.0, 0.6, 0.3], [0.6, 1.0, 0.5], [0.3, 0.5, 1.0]]
    >>> path = graphical_lasso_path(S, [0.7, 0.55, 0.2])
    >>> path.n_edges.tolist(), bool(path.converged.all())
    ([0, 1, 2], True)
    """
    matrix = as_covariance(S)
    solver = GlassoSolver(matrix, penalty_weights, tol, max_iter)
    if lambdas is None:
        lambdas = (largest_penalty(matrix, penalty_weights) or 1.0) * np.geomspace(1, 0.1, 20)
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
