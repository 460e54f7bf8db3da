"""The present fit of Newton's method, on a working set that grows."""

import numpy as np

from sparsecoda.kernels import newton_work as rows
from sparsecoda.kernels.newton import PANEL, minimise
from sparsecoda.solvers.contrast.objective import Objective
from sparsecoda.solvers.contrast.row_space import CLOSEST
from sparsecoda.solvers.contrast.working_set import WorkingSet

MAX_STEPS = 300


def norms(vectors: np.ndarray) -> np.ndarray:
    """Of each column."""
    return np.abs(vectors[0]) if len(vectors) == 1 else np.sqrt((vectors * vectors).sum(axis=0))


class Newton:
    """Each solve starts from `coefs` (dimensions × the working set) and `multipliers`."""

    def __init__(self, work: WorkingSet, objective: Objective, max_steps: int | None) -> None:
        self.work, self.objective, self.max_steps = work, objective, max_steps or MAX_STEPS
        n_dims, n_samples = objective.n_dims, len(work.rows)
        self.coefs = np.zeros((n_dims, len(work.columns)))
        self.multipliers = np.zeros((n_dims, len(work.sums)))
        self._numbers = np.full(4, -1.0)
        self._lasting = (
            np.zeros((3, *self.multipliers.shape)),
            objective.outcome,
            objective.basis,
            np.empty((2, n_dims, n_samples)),
            np.empty((len(objective.basis) + 2, n_samples)),
            np.empty((n_dims, n_dims, n_samples)),
            work.padded_rows(np.float32, 2, n_dims),
            self._numbers,
        )
        self._arrays = self._new_arrays()

    @property
    def score(self) -> np.ndarray:
        """The loss's negative gradient at the last solution, dimensions × samples."""
        return self._arrays.samples[rows.SCORE]

    @property
    def curvature(self) -> float:
        """The loss's mean second derivative at the last solution."""
        return float(self._numbers[rows.MEAN_CURVATURE])

    @property
    def first_norm(self) -> float:
        """The score's norm before anything was fitted."""
        return float(self._numbers[rows.FIRST_NORM])

    def padded(self, coefs: np.ndarray) -> np.ndarray:
        """Earlier coefficients, with zeros for the columns added since."""
        if coefs.shape[1] == len(self.work.columns):
            return coefs
        wider = np.zeros((len(coefs), len(self.work.columns)))
        wider[:, : coefs.shape[1]] = coefs
        return wider

    def add(self, columns: np.ndarray) -> None:
        if len(columns):
            self.work.add(columns)
            self.coefs = self.padded(self.coefs)
            self._arrays = self._new_arrays()

    def solve(self, lasso: np.ndarray, ridge: np.ndarray, tol: float) -> float:
        """Solve with these a and b for the working set's columns. Returns the gap, or infinity."""
        w = self._arrays
        w.groups[rows.LASSO], w.groups[rows.RIDGE] = lasso, ridge
        w.vectors[rows.COEF], w.by_sum[rows.MULTIPLIER] = self.coefs, self.multipliers
        w.numbers[rows.SIGMA] = self.objective.sigma
        gap = minimise(w, self.objective.risk, float(tol), CLOSEST, self.max_steps)
        self.coefs, self.multipliers = w.vectors[rows.COEF].copy(), w.by_sum[rows.MULTIPLIER].copy()
        return gap

    def feasible(self) -> np.ndarray:
        """The last solution, with what is left of Cθ shared among the groups that are not zero."""
        w = self._arrays
        excess, sizes = w.by_sum[rows.EXCESS], w.groups[rows.SIZE]
        if not excess.any():
            return self.coefs
        weighted = w.sums * sizes
        system = weighted @ w.sums.T
        system.flat[:: len(system) + 1] += 1e-13 * system.diagonal() + 1e-300
        coefs = self.coefs - np.dot(np.linalg.solve(system, excess.T).T, weighted)
        # A term that is alone in its sum is zero, and was only on its way there.
        return coefs * (norms(coefs) > 1e-6 * sizes)

    def _new_arrays(self) -> rows.Work:
        work, (n_dims, size) = self.work, self.coefs.shape
        groups = np.zeros((rows.N_GROUP_ROWS, size))
        groups[rows.SQUARE], groups[rows.QUANTUM] = work.squares, work.quanta[:size]
        groups[rows.CONSTRAINED] = work.sums.any(axis=0)
        self._numbers[rows.USUAL_SQUARE] = np.sort(work.squares)[size // 2] or len(work.rows)
        return rows.Work(
            work.values,
            work.shorts,
            work.sums,
            groups,
            np.zeros((rows.N_VECTORS, n_dims, size)),
            np.empty(size + 1, np.int64),
            np.empty(size + PANEL + 3),
            *self._lasting,
        )
