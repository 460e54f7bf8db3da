"""The columns, weights and constraints of a log-contrast, which every solver reads."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sparsecoda.kernels.clade_sums import add_up_leaves
from sparsecoda.memory import recycled
from sparsecoda.solvers.contrast.constraints import Sums
from sparsecoda.solvers.contrast.term_path import TermPath


def default_fractions(
    n_samples: int, n_terms: int, count: int = 60, ridge: float = 0.0
) -> np.ndarray:
    """Penalties as fractions of the largest. With fewer samples than terms, fits saturate early.

    A pure ridge ends at a hundredth of its mean eigenvalue, or a thousandth with more samples.
    """
    least = 1e-2 if n_samples <= n_terms else 1e-3
    least *= max(1 - ridge, 0.1 / min(n_samples, max(n_terms, 1)))
    return least ** (np.arange(count) / (count - 1))


@dataclass(frozen=True, eq=False)
class ContrastDesign:
    """Columns for the intercept, the covariates and then the terms: features, or a tree's nodes.

    The penalty is λ Σ ((1 − `ridge`) wⱼ‖θⱼ‖ + `ridge` vⱼ‖θⱼ‖² / 2).
    """

    design: np.ndarray
    """Columns × samples."""
    weights: np.ndarray
    """w, for each column. 0 frees it, and infinity leaves it out."""
    ridge_weights: np.ndarray
    """v, likewise."""
    n_free: int
    sums: Sums
    ridge: float = 0.0
    is_reduced: bool = False
    """Whether the terms are already the columns of a `RowSpace`."""

    @classmethod
    def build(
        cls,
        X: np.ndarray,
        tree: Any = None,
        weights: np.ndarray | None = None,
        covariates: np.ndarray | None = None,
        subcompositions: np.ndarray | None = None,
        constraints: np.ndarray | None = None,
    ) -> Self:
        """`tree` is CSC, features × nodes, and `constraints` is rows × features.

        `subcompositions` numbers each feature's zero sum from 0, or is −1 where it is in none.
        """
        problem = cls.unfilled(X.shape, tree, weights, covariates, subcompositions, constraints)
        if tree is None:
            problem.terms[:] = X.T
        else:
            members = tree.indptr.astype(np.int64), tree.indices.astype(np.int64)
            add_up_leaves(np.require(X.T, float, ["C", "W"]), *members, problem.terms)
        return problem

    @classmethod
    def unfilled(
        cls,
        shape: tuple[int, ...],
        tree: Any,
        weights: np.ndarray | None,
        covariates: np.ndarray | None,
        subcompositions: np.ndarray | None,
        constraints: np.ndarray | None,
    ) -> Self:
        """For an X of this shape. The caller writes `terms`, and so need never hold X as well."""
        n_samples, n_features = shape
        n_free = 1 if covariates is None else 1 + covariates.shape[1]
        n_columns = n_free + (n_features if tree is None else tree.shape[1])
        design = recycled(n_columns * n_samples).reshape(n_columns, n_samples)
        design[0] = 1
        if covariates is not None:
            design[1:n_free] = covariates.T
        all_weights = np.zeros(len(design))
        all_weights[n_free:] = 1 if weights is None else weights
        sums = Sums.of_terms(n_features, n_free, tree, subcompositions, constraints)
        return cls(design, all_weights, all_weights, n_free, sums)

    @property
    def terms(self) -> np.ndarray:
        """Terms × samples, as a view of `design`."""
        return self.design[self.n_free :]

    @property
    def n_samples(self) -> int:
        return self.design.shape[1]

    @property
    def n_terms(self) -> int:
        return len(self.design) - self.n_free

    @property
    def is_left_out(self) -> np.ndarray:
        return np.isinf(self.weights) | np.isinf(self.ridge_weights)

    def fractions(self, count: int = 60) -> np.ndarray:
        return default_fractions(self.n_samples, self.n_terms, count, self.ridge)

    def reweighted(self, term_weights: np.ndarray) -> Self:
        """With these as both w and v."""
        weights = np.concatenate([np.zeros(self.n_free), term_weights])
        return replace(self, weights=weights, ridge_weights=weights)

    def with_ridge(self, share: float, term_weights: np.ndarray | None = None) -> Self:
        """With this share of the penalty quadratic, and with these as v if they are given."""
        if term_weights is None:
            return replace(self, ridge=share)
        ridge_weights = np.concatenate([np.zeros(self.n_free), term_weights])
        weights = np.where(np.isinf(ridge_weights), np.inf, self.weights)
        return replace(self, ridge=share, weights=weights, ridge_weights=ridge_weights)

    def on_rows(self, rows: np.ndarray) -> Self:
        return replace(self, design=np.ascontiguousarray(self.design[:, rows]))

    def last_fit(self, path: TermPath) -> np.ndarray:
        """Every column's coefficients at the path's smallest penalty."""
        coefs = np.zeros((len(self.design), *path.coefs.shape[2:]))
        coefs[path.columns] = path.coefs[-1]
        return coefs

    def predict(self, path: TermPath, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The linear predictor: penalties × rows, and then the loss's `coef_shape`."""
        is_whole = len(path.columns) == len(self.design)
        columns = self.design if is_whole else self.design[path.columns]
        # One product for all penalties and classes, and not one for each penalty.
        coefs, columns = path.coefs.swapaxes(1, -1), columns[:, rows]
        fits = coefs.reshape(-1, len(columns)) @ columns
        return fits.reshape(*coefs.shape[:-1], columns.shape[1]).swapaxes(1, -1)
