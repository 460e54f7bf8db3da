"""A log-contrast design, set up once and solved on any rows, outcome and loss."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from sparsecoda.kernels import active_set as kernel
from sparsecoda.kernels import aligned, padded
from sparsecoda.kernels.clade_sums import add_up_leaves
from sparsecoda.solvers.contrast.loss import Loss

TOLERANCE = 1e-9
NO_LIMIT = 2**62
ENDINGS = {
    kernel.COMPLETE: "complete",
    kernel.ENOUGH_TERMS: "enough terms",
    kernel.SIGMA_ZERO: "sigma reached zero",
    kernel.NOT_CONVERGED: "not converged",
}


def default_fractions(n_samples: int, n_terms: int, count: int = 60) -> np.ndarray:
    """Penalties as fractions of the largest. With fewer samples than terms, fits saturate early."""
    return (1e-2 if n_samples <= n_terms else 1e-3) ** (np.arange(count) / (count - 1))


@dataclass(frozen=True, eq=False)
class TermPath:
    """Converged fits at the first penalties of a grid. `ending` says why there are no more."""

    lambdas: np.ndarray
    largest: float
    """The smallest penalty at which no penalised term is selected."""
    columns: np.ndarray
    """The design's columns that are ever non-zero, in order: the intercept's comes first."""
    coefs: np.ndarray
    """Penalties × `columns`."""
    originals: np.ndarray
    """For each of `columns`, the first column that is identical to it on the rows fitted."""
    sigmas: np.ndarray | None
    slopes: np.ndarray
    """Root mean square of the loss's derivative in the residuals."""
    gaps: np.ndarray
    ending: str
    """One of `ENDINGS`."""


@dataclass(frozen=True, eq=False)
class ContrastProblem:
    """Columns for the intercept, the covariates and then the terms: features, or a tree's nodes."""

    design: np.ndarray
    """Columns × samples."""
    weights: np.ndarray
    """Each column's penalty weight. 0 frees it, and infinity leaves it out."""
    n_free: int
    sums: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The zero-sum constraints, compressed by column."""
    n_sums: int

    @classmethod
    def build(
        cls,
        X: np.ndarray,
        tree: Any = None,
        weights: np.ndarray | None = None,
        covariates: np.ndarray | None = None,
        subcompositions: np.ndarray | None = None,
    ) -> "ContrastProblem":
        """`tree` is CSC, features × nodes. `subcompositions` numbers each feature's from 0."""
        n_samples, n_features = X.shape
        n_free = 1 if covariates is None else 1 + covariates.shape[1]
        n_terms = n_features if tree is None else tree.shape[1]
        design = np.empty((n_free + n_terms, n_samples))
        design[0] = 1
        if covariates is not None:
            design[1:n_free] = covariates.T
        if tree is None:
            design[n_free:] = X.T
        else:
            members = tree.indptr.astype(np.int64), tree.indices.astype(np.int64)
            add_up_leaves(np.require(X.T, float, ["C", "W"]), *members, design[n_free:])

        sum_of = np.zeros(n_features, np.int64) if subcompositions is None else subcompositions
        shares, starts = np.ones(n_features), np.arange(n_features + 1)
        n_sums = int(sum_of.max(initial=0)) + 1
        if tree is not None and n_sums == 1:
            shares, starts = 1.0 * np.diff(tree.indptr), np.arange(n_terms + 1)
            sum_of = np.zeros(n_terms, np.int64)
        elif tree is not None:
            sums = sparse.csc_array(sparse.csc_array((shares, sum_of, starts)) @ tree)
            sums.sort_indices()
            shares, sum_of, starts = sums.data, sums.indices, sums.indptr
        starts = np.concatenate([np.zeros(n_free, np.int64), starts])
        all_weights = np.zeros(len(design))
        all_weights[n_free:] = 1 if weights is None else weights
        return cls(design, all_weights, n_free, (starts, sum_of.astype(np.int64), shares), n_sums)

    @property
    def n_samples(self) -> int:
        return self.design.shape[1]

    @property
    def n_terms(self) -> int:
        return len(self.design) - self.n_free

    def reweighted(self, term_weights: np.ndarray) -> "ContrastProblem":
        return replace(self, weights=np.concatenate([np.zeros(self.n_free), term_weights]))

    def on_rows(self, rows: np.ndarray) -> "ContrastProblem":
        return replace(self, design=np.ascontiguousarray(self.design[:, rows]))

    def last_fit(self, path: TermPath) -> np.ndarray:
        """Every column's coefficient at the path's smallest penalty."""
        coefs = np.zeros(len(self.design))
        coefs[path.columns] = path.coefs[-1]
        return coefs

    def predict(self, path: TermPath, rows: np.ndarray) -> np.ndarray:
        """The linear predictor, penalties × rows."""
        return path.coefs @ self.design[path.columns][:, rows]

    def solve(
        self,
        y: np.ndarray,
        loss: Loss,
        grid: np.ndarray,
        *,
        relative: bool = True,
        rows: np.ndarray | None = None,
        max_terms: int = NO_LIMIT,
        tol: float = TOLERANCE,
        max_steps: int | None = None,
    ) -> TermPath:
        """Follow a falling grid of penalties or, if `relative`, of fractions of the largest.

        `y` covers all samples, of which only `rows` are fitted. The path stops once it has
        `max_terms` terms, counting identical ones once.
        """
        rows = np.arange(self.n_samples) if rows is None else rows
        y, loss = y[rows], loss.fixed_for(y[rows])
        centre = 0.0 if loss.for_classes else y[0] + (y - y[0]).sum() / len(y)
        work = self._workspace(y - centre, loss, tol, max_steps)
        kernel.load(work, self.design, rows, np.full(2 * len(self.design) + 1, -1))
        coefs = np.empty((len(self.design), len(grid)))
        fits = np.empty((3, len(grid)))
        steps, state = grid / (1 if relative else loss.factor), work.state[0]
        while state["ending"] == kernel.RUNNING:
            kernel.follow_path(work, steps, relative, max_terms, coefs, fits)

        done, largest = int(state["position"]), float(state["largest"]) * loss.factor
        original, output = work.indices[kernel.ORIGINAL], work.indices[kernel.OUTPUT]
        columns = np.flatnonzero(output[original] >= 0) if done else np.zeros(1, np.int64)
        originals = original[columns]
        coefs = coefs[output[originals], :done].T / np.bincount(originals)[originals]
        coefs[:, 0] += centre - coefs @ work.terms[kernel.MEAN, columns]
        return TermPath(
            lambdas=grid[:done] * (largest if relative else 1),
            largest=largest,
            columns=columns,
            coefs=coefs,
            originals=originals,
            sigmas=fits[1, :done] if loss.concomitant else None,
            slopes=loss.factor * fits[2, :done] / (fits[1, :done] * len(rows) ** 0.5),
            gaps=fits[0, :done],
            ending=ENDINGS[state["ending"]],
        )

    def _workspace(
        self, y: np.ndarray, loss: Loss, tol: float, max_steps: int | None
    ) -> kernel.Work:
        n_samples, n_columns = len(y), len(self.design)
        # More columns than this are never independent; the rest is room for those coming in.
        capacity = 2 * (n_samples + self.n_sums) + 8 + int(np.count_nonzero(self.weights == 0))
        capacity = min(n_columns, capacity)
        table = aligned((11 + n_columns) * padded(n_samples)).reshape(11 + n_columns, -1)
        samples, terms = table[:11], np.zeros((9, n_columns + 3))
        samples.fill(0)
        real = samples[:, :n_samples]
        real[kernel.TARGET], real[kernel.LOWER], real[kernel.UPPER] = loss.rows(y)
        real[kernel.RESIDUAL], samples[kernel.FACTORED] = real[kernel.TARGET], 1
        terms[kernel.WEIGHT, :n_columns] = self.weights
        state = np.zeros(1, kernel.STATE)
        first = state[0]
        first["smooth"], first["concomitant"] = loss.smooth, loss.concomitant
        first["quadratic"] = np.isinf(real[kernel.LOWER : kernel.UPPER + 1]).all()
        first["tol"], first["max_steps"] = tol, max_steps or 500 + 20 * capacity
        first["sigma"] = first["null_sigma"] = np.sqrt(y @ y / n_samples) if loss.concomitant else 1
        first["n_samples"], first["sigma_slope"] = n_samples, -1
        first["ending"] = kernel.RUNNING if first["sigma"] else kernel.SIGMA_ZERO
        return kernel.Work(
            table[11:],
            samples,
            terms,
            np.empty((3, capacity + 4)),
            np.zeros((3, self.n_sums)),
            np.empty((4, n_columns), np.int64),
            np.empty((capacity, capacity)),
            *self.sums,
            state,
        )
