"""The table X that a network is fitted to, and its matrix S."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparsecoda.memory import recycled
from sparsecoda.notes import Note

# As a share of the usual variance: less than this is rounding.
NO_VARIANCE = 1e-18


@dataclass(frozen=True, eq=False)
class NetworkInput:
    """The network's features, transformed and adjusted."""

    table: np.ndarray
    """X: samples × features, centred and not rescaled."""
    columns: np.ndarray
    """The features' positions in the cohort."""
    groups: np.ndarray
    basis: np.ndarray
    """Orthonormal columns that span what was regressed out."""
    closures: np.ndarray
    """Features × compositions: each feature's share in the level that its samples have lost."""
    unseen: np.ndarray
    """Rows U, whose UᵀU is added to the covariance. See `hidden.py`."""
    headroom: np.ndarray | None
    """Like X: how much higher the value behind a zero may be. Infinite where there are reads."""
    correlation: bool
    weights: np.ndarray | None
    """Each pair's penalty weight."""
    mean_log_count: np.ndarray | None
    adjusted_for: list[str]
    notes: list[Note]
    starts: Sequence[int] = ()
    """As in `Cohort`."""
    own_bases: Sequence[np.ndarray] = ()
    """With several tables, what each one has lost. `basis` spans them all."""
    depth_curves: np.ndarray | None = None
    """Like X: what the adjustment for depth took from it. Only the search for factors reads it."""

    @cached_property
    def table_of(self) -> np.ndarray:
        """The number of each feature's table."""
        return np.searchsorted(self.starts, self.columns, "right")

    @cached_property
    def variances(self) -> np.ndarray:
        return (self.table**2).mean(axis=0) + (self.unseen**2).sum(axis=0)

    @property
    def scale(self) -> np.ndarray:
        """What takes each feature from X's units to those of S."""
        return self.variances**-0.5 if self.correlation else np.ones(len(self.columns))

    @cached_property
    def n_unpenalised(self) -> int:
        """The pairs of weight zero, which are edges at any penalty."""
        return 0 if self.weights is None else int((self.weights == 0).sum()) // 2

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def n_free(self) -> int:
        """The samples, less the terms that were regressed out."""
        return len(self.table) - self.basis.shape[1]

    @cached_property
    def likeness(self) -> np.ndarray:
        """For each feature, a c such that a pair's correlation has its variance × (1 + cᵢcⱼ).

        c is the feature's correlation between samples of one group, times the root of the number
        of other samples that a sample's group holds on average (Kish 1965).
        """
        sizes, squares = np.bincount(self.groups), (self.table**2).sum(axis=0)
        others = sizes @ (sizes - 1) / len(self.table)
        if not others:
            return np.zeros(len(self.columns))
        sums = np.zeros((len(sizes), len(self.columns)))
        np.add.at(sums, self.groups, self.table)
        within = ((sums**2).sum(axis=0) / squares.clip(min=np.finfo(float).tiny) - 1) / others
        return within.clip(0, 1) * np.sqrt(others)

    def freedom(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The independent samples that the data are worth to each of these pairs."""
        return self.n_free / (1 + self.likeness[first] * self.likeness[second])

    @property
    def usual_freedom(self) -> float:
        return float(self.n_free / (1 + np.mean(self.likeness) ** 2))

    def root(self, rows: np.ndarray | None = None) -> np.ndarray:
        """R with S = RᵀR, of all samples or of some. A feature that is constant there is zero."""
        table = self.table if rows is None else self.table[rows]
        root = np.vstack([(table - table.mean(axis=0)) / np.sqrt(len(table)), self.unseen])
        variances = np.einsum("ij,ij->j", root, root)
        constant = variances <= NO_VARIANCE * self.variances
        root[:, constant], variances[constant] = 0, 1
        return root / np.sqrt(variances) if self.correlation else root

    def matrix(self, rows: np.ndarray | None = None) -> np.ndarray:
        """S, of all samples or of some. A feature that is constant there gets no correlation."""
        root = self.root(rows)
        size = root.shape[1]
        S = np.matmul(root.T, root, out=recycled(size * size).reshape(size, size))
        variances = np.where(S.diagonal() > 0, S.diagonal(), self.variances)
        np.fill_diagonal(S, 1 if self.correlation else variances)
        return S.clip(-1, 1, out=S) if self.correlation else S

    @property
    def standard_error(self) -> float:
        """Of a usual entry of S between independent features."""
        return float(np.median(self.variances * self.scale**2) / np.sqrt(self.usual_freedom))

    def noise_level(self, lambdas: tuple[float, ...] | None = None) -> float:
        """About the largest entry of S that chance gives, or the user's penalty nearest to it."""
        level = self.standard_error * float(np.sqrt(4 * np.log(len(self.columns))))
        return min(lambdas, key=lambda lam: abs(np.log(lam / level))) if lambdas else level
