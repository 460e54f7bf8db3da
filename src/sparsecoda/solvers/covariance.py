"""A covariance matrix, with its root where few samples give it a low rank."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from sparsecoda.kernels import Floats
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.matrices import BlockDiagonal, LowRank

# Below this size, a root costs more than it saves.
SMALL = 200
MAX_ROOT_RANK = 1000
# As a share of a feature's variance.
ROUNDING = 1e-12


class Covariance:
    def __init__(self, S: Floats) -> None:
        self.dense, self.variances = S, S.diagonal().copy()

    @cached_property
    def root(self) -> Floats | None:
        """R with S = RᵀR, by pivoted Cholesky. None unless it is far smaller than S."""
        p = len(self.dense)
        root = np.empty((min(p // 4, MAX_ROOT_RANK) if p > SMALL else 0, p))
        unexplained = np.ones(p)
        for rank in range(len(root)):
            pivot = unexplained.argmax()
            if unexplained[pivot] < ROUNDING:
                return root[:rank].copy() if self._is_root(root[:rank]) else None
            row = self.dense[pivot] - root[:rank, pivot] @ root[:rank]
            root[rank] = row / np.sqrt(unexplained[pivot] * self.variances[pivot])
            unexplained -= root[rank] ** 2 / self.variances
        return None

    def _is_root(self, root: Floats) -> bool:
        """The diagonal agrees. So does the rest if S is semidefinite, which random probes test."""
        deviations = np.sqrt(self.variances)[:, None]
        probes = np.random.default_rng(0).standard_normal((len(deviations), 2)) / deviations
        errors = (self.dense @ probes - root.T @ (root @ probes)) / deviations
        return bool(np.abs(errors).max() < 10 * ROUNDING)

    def __matmul__(self, vectors: Floats) -> Floats:
        return self.dense @ vectors if self.root is None else self.root.T @ (self.root @ vectors)

    def log_det_with(
        self, multiple: float, blocks: BlockDiagonal, shift: float, added: LowRank
    ) -> float:
        """log det(multiple·S + blocks + shift·I + added), or NaN unless it is positive definite."""
        if self.root is None or 3 * (len(self.root) + added.left.shape[1]) > len(self.dense):
            whole = blocks.toarray() + added.block() + multiple * self.dense
            whole.flat[:: len(whole) + 1] += shift
            return log_det_in_place(whole)
        # By the determinant lemma, only the products of the whitened columns matter.
        columns, log_det = blocks.whitened(shift, np.hstack([*added, self.root.T]))
        if np.isnan(log_det):
            return np.nan
        width = added.left.shape[1]
        left, right, root = np.hsplit(_shortened(columns), [width, 2 * width])
        core = left @ right.T + multiple * (root @ root.T) + np.eye(len(root))
        return log_det + log_det_in_place(core)


def _shortened(columns: Floats) -> Floats:
    """Columns with the same products and few rows. A QR decomposition takes far longer."""
    gram = columns.T @ columns
    norms = np.sqrt(gram.diagonal()) + 1e-300
    factor, pivots, rank, _ = lapack.dpstrf(gram / norms / norms[:, None], tol=1e-15)
    return np.triu(factor[:rank])[:, pivots.argsort()] * norms
