"""The sparse + low-rank problem: the best L for a given Θ, and the objective."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsecoda.kernels import Floats, Ints
from sparsecoda.kernels.components import join_linked
from sparsecoda.solvers.covariance import Covariance
from sparsecoda.solvers.glasso.blocks import BLOCK_SIZE, BlockSolver, SparseFit, in_blocks
from sparsecoda.solvers.latent.eigenpairs import Eigenpairs, leading_eigenpairs
from sparsecoda.solvers.matrices import LowRank, entries_of

# Entries of a low-rank matrix that are formed at a time, so that they stay in the cache.
STRIP_SIZE = 2**16


class Solution(NamedTuple):
    """Θ fitted to S − `removed`, and the best L for it.

    The dual point is Δ = W + removed − S, where W is the dual matrix of that fit.
    """

    sparse: SparseFit
    removed: LowRank
    pairs: Eigenpairs
    objective: float
    penalties: float
    """The objective, and the part of it that the two penalties make, per feature."""
    gap: float = np.inf
    """Infinite unless it is within the tolerance."""

    @property
    def log_det(self) -> float:
        """Of Θ − L."""
        return self.sparse.log_det - float(np.log(self.pairs.values[: self.pairs.rank]).sum())


@dataclass(frozen=True, eq=False)
class LatentProblem:
    """One matrix at one pair of penalties."""

    S: Covariance
    blocks: BlockSolver
    lam: float
    mu: float
    n_accurate: int = 0
    """How many eigenpairs must be accurate even if L does not use them."""

    def complete(self, sparse: SparseFit, removed: LowRank, start: Floats, tol: float) -> Solution:
        """Find Θ's best L, within `tol` per feature, from a guess at the eigenvectors."""
        p = len(self.S.dense)
        each = tol * p / (1 + start.shape[1])
        pairs = leading_eigenpairs(
            self.S, self.mu, sparse.theta, sparse.dual, start, each, self.n_accurate
        )
        rows, columns, values = entries_of(sparse.theta)
        places, sizes = rows * p + columns, np.abs(values) * (rows != columns)
        is_weighted = self.blocks.is_weighted
        penalty = sizes @ self.blocks.weights.take(places) if is_weighted else sizes.sum()
        d = pairs.values[: pairs.rank]
        # What L adds: −log det rises by Σ log d, and ⟨S − μI, L⟩ is Σ (d − 1).
        objective = self.S.dense.take(places) @ values - sparse.log_det + self.lam * penalty
        objective += (np.log(d) + 1 - d).sum()
        F = pairs.precision_factor
        penalties = self.lam * penalty + self.mu * np.vdot(F, F)
        return Solution(sparse, removed, pairs, float(objective) / p, float(penalties) / p)

    def without_edges(self) -> Solution:
        """A diagonal Θ and roughly its best L, as a first guess."""
        p = len(self.S.dense)
        none = np.empty((p, 0))
        diagonal = SparseFit.without_edges(self.S.variances)
        return self.complete(diagonal, LowRank.outer(none), none, 0.1 / p)

    def components(self, removed: LowRank, margin: float, labels: Ints) -> Ints:
        """Join the labels of pairs that S − removed links, or misses by at most this share."""
        p, lam = len(labels), self.lam * (1 - margin)
        height = max(STRIP_SIZE // p, 16)
        for first in range(0, p, height):
            strip = removed.left[first : first + height] @ removed.right[first:].T
            join_linked(self.blocks.S, self.blocks.weights, lam, first, strip, labels)
        return labels

    def members(self, removed: LowRank, margin: float) -> list[Ints]:
        """The blocks of the graphical lasso fit of S − removed."""
        features = np.arange(len(self.S.dense))
        if len(features) <= 1.5 * BLOCK_SIZE:
            return [features]
        labels = self.components(removed, margin, features)
        order = labels.argsort(kind="stable")
        return in_blocks(order, np.diff(labels[order], prepend=-1) == 0)
