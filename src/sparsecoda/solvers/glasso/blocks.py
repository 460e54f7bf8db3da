"""A graphical lasso fit, made one block of connected features at a time."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.blocks import (
    extrapolate_dual,
    lay_out_rows,
    place_rows,
    start_dual,
    take_block,
)
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.glasso.dual_ascent import Certificate, DualAscent, Effort, Rows
from sparsecoda.solvers.matrices import BlockDiagonal, LowRank, square_csr

# Small components are solved together in blocks of about this size, to spare Python's overhead.
BLOCK_SIZE = 96
# A start that lies further outside the box than this, in widths of the box, is drawn into it.
# From far outside, columns take on hundreds of neighbours that they must drop again.
FAR_OUTSIDE = 1.25
# As a share of the variances. Fits to a singular S stop converging well above this.
TINY_PENALTY = 1e-9


class SparseFit(NamedTuple):
    """Θ, the dual matrix that is about its inverse, and a bound on the gap per feature.

    Θ is positive definite even if the gap is infinite, but is then no result.
    """

    theta: csr_array
    dual: BlockDiagonal
    log_det: float
    gap: float

    @classmethod
    def without_edges(cls, variances: Floats) -> "SparseFit":
        dual = BlockDiagonal(len(variances), [])
        dual.rest[:] = variances
        return cls(joined(variances, []), dual, -float(np.log(variances).sum()), 0.0)


class Trend(NamedTuple):
    """The fit before the start, and the next step along the path as a multiple of the last."""

    older: SparseFit
    ahead: float


class BlockSolver:
    """Fits of S, or of S less a low-rank matrix. Give each thread one of its own."""

    def __init__(self, S: Floats, weights: Floats | None) -> None:
        self.S = np.require(S, np.float64, ["C", "W"])
        self.is_weighted = weights is not None
        self.weights = np.ones((1, len(S))) if weights is None else weights
        self._variances = self.S.diagonal().copy()
        self._ascent = DualAscent(min(len(S), 2 * BLOCK_SIZE))
        self._taken: bytes | None = None

    def fit(
        self,
        lam: float,
        members: list[Ints],
        start: SparseFit,
        effort: Effort,
        removed: LowRank | None = None,
        trend: Trend | None = None,
        spare: Floats | None = None,
    ) -> SparseFit:
        """The fit whose edges lie within these blocks, from any earlier one."""
        dual = BlockDiagonal(len(self.S), members, spare)
        dual.rest[:] = self._variances
        if removed is not None:
            dual.rest -= removed.entries(slice(None), slice(None))
            if not dual.rest.min() > 0:
                return start._replace(gap=np.inf)
        parts, gap, log_det, alone = [], 0.0, 0.0, dual.rest.copy()
        for features, W in zip(members, dual.padded_blocks, strict=True):
            found = self._solve_block(lam, features, W, start, effort, removed, trend)
            if found is None:
                return start._replace(gap=np.inf)
            parts.append((features, found.precision))
            log_det, alone[features] = log_det + found.log_det, 1
            gap += found.gap * len(features) / len(self.S)
        return SparseFit(joined(dual.rest, parts), dual, log_det - float(np.log(alone).sum()), gap)

    def block(self, features: Ints, removed: LowRank | None) -> tuple[Floats, Floats]:
        """The padded matrix and weights of these features, valid until the next call."""
        m = len(features)
        if m > self._ascent.capacity:
            self._ascent = DualAscent(min(len(self.S), 2 * m))
        S, weights = self._ascent.room_for(m, self.is_weighted)
        if removed is None and self._taken == (key := features.tobytes()):
            return S, weights
        self._taken = key if removed is None else None
        take_block(self.S, features, S)
        if self.is_weighted:
            take_block(self.weights, features, weights)
        if removed is not None:
            S[:, :m] -= removed.block(features)
        return S, weights

    def _solve_block(
        self,
        lam: float,
        features: Ints,
        W: Floats,
        start: SparseFit,
        effort: Effort,
        removed: LowRank | None,
        trend: Trend | None,
    ) -> Certificate | None:
        S, weights = self.block(features, removed)
        if lam < TINY_PENALTY * self._variances.min() and _is_hopeless(S, lam * weights.max()):
            return None

        def outside(fit: SparseFit) -> float:
            """Start W at this fit's, and say how many widths of the box it is from S."""
            return start_dual(features, fit.dual.where, fit.dual.packed, S, weights, lam, W)

        def ascend(fit: SparseFit, distance: float, relax: bool) -> Certificate | None:
            self._ascent.start_from(W, features, fit.theta, 1 / min(max(distance, 1), 1e12))
            return self._ascent.solve(lam, effort, relax=relax)

        if trend:
            # This start is the nearest, but nothing ensures that it is positive definite.
            last, older = start.dual, trend.older.dual
            duals = last.where, last.packed, older.where, older.packed
            extrapolate_dual(features, *duals, trend.ahead, S, weights, lam, W)
            self._ascent.start_from(W, features, start.theta, 1)
            self._ascent.extrapolate(features, trend.older.theta, trend.ahead)
            if found := self._ascent.solve(lam, effort._replace(patience=0), relax=True):
                return found
        distance = outside(start)
        if found := ascend(start, distance if distance > FAR_OUTSIDE else 1, relax=True):
            return found
        if removed is None:
            # From a feasible start and without over-relaxation, every update is an ascent.
            start = SparseFit.without_edges(self._variances)
            return ascend(start, outside(start), relax=False)
        # S − removed can be indefinite, and so can a W that was drawn towards it.
        return ascend(start, 1, relax=False) if outside(start) > FAR_OUTSIDE else None


def in_blocks(order: Ints, joins_previous: np.ndarray) -> list[Ints]:
    """The features that have a link, in unions of whole components, which are runs of `order`."""
    linked = joins_previous.copy()
    linked[:-1] |= joins_previous[1:]
    features = order[linked]
    if len(features) <= BLOCK_SIZE:
        return [features] if len(features) else []
    cuts = [0]
    bounds = [*np.flatnonzero(~joins_previous[linked]).tolist(), len(features)]
    for start, stop in pairwise(bounds):
        if stop - cuts[-1] > BLOCK_SIZE and start > cuts[-1]:
            cuts.append(start)
    return [
        features[start:stop] for start, stop in pairwise([*cuts, len(features)]) if stop > start
    ]


def _is_hopeless(S: Floats, penalty: float) -> bool:
    """Whether S is singular, with a penalty too small to keep Θ within floating point's reach."""
    if penalty >= TINY_PENALTY * S.diagonal().min():
        return False
    return bool(np.isnan(log_det_in_place(S[:, : len(S)] - np.diag(1e-12 * S.diagonal()))))


def joined(variances: Floats, parts: list[tuple[Ints, Rows]]) -> csr_array:
    """The blocks' precision matrices as one, with 1 / variance for the other features."""
    p = size = len(variances)
    sizes, starts = np.ones(p, np.int64), np.empty(p + 1, np.int64)
    for features, rows in parts:
        sizes[features] = rows.starts[1:] - rows.starts[:-1]
        size += rows.starts[-1] - len(features)
    columns, values = np.empty(size, np.int64), np.empty(size)
    lay_out_rows(sizes, variances, starts, columns, values)
    for features, rows in parts:
        place_rows(features, features.argsort(), *rows, starts, columns, values)
    return square_csr(starts, columns, values)
