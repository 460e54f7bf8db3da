"""A log-contrast design, set up once and solved on any rows, outcome and loss."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from sparsecoda.solvers.contrast.active_path import follow_active_set
from sparsecoda.solvers.contrast.constraints import Sums
from sparsecoda.solvers.contrast.design import ContrastDesign
from sparsecoda.solvers.contrast.loss import Loss
from sparsecoda.solvers.contrast.newton_path import NewtonPath
from sparsecoda.solvers.contrast.ridge_batch import follow_ridges
from sparsecoda.solvers.contrast.row_space import RowSpace
from sparsecoda.solvers.contrast.term_path import TermPath as TermPath

TOLERANCE = 1e-9
NO_LIMIT = 2**62


class ContrastProblem(ContrastDesign):
    """Picks the solver that suits the loss and the penalty."""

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
        [path] = self._smallest._follow(y, loss, [rows], grid, relative, max_terms, tol, max_steps)
        return self._row_space.lifted(path, loss.has_intercept) if self._row_space else path

    def fold_fits(
        self,
        y: np.ndarray,
        loss: Loss,
        grid: np.ndarray,
        splits: Iterable[tuple[np.ndarray, np.ndarray]],
        *,
        relative: bool = True,
        tol: float = TOLERANCE,
    ) -> list[tuple[np.ndarray, str]]:
        """For each split, all samples' `predict` by its training rows' path, and the ending."""
        problem, trainings = self._smallest, [rest for rest, _ in splits]
        paths = problem._follow(y, loss, trainings, grid, relative, NO_LIMIT, tol, None)
        return [(problem.predict(path), path.ending) for path in paths]

    def _follow(
        self,
        y: np.ndarray,
        loss: Loss,
        trainings: list[np.ndarray],
        grid: np.ndarray,
        relative: bool,
        max_terms: int,
        tol: float,
        max_steps: int | None,
    ) -> Iterator[TermPath]:
        """A path for each set of rows, by the solver that suits the loss and the penalty."""
        if self.is_reduced and loss.separable and not loss.concomitant:
            options = grid, relative, tol, max_steps
            yield from follow_ridges(self.design, self.n_free, y, loss, trainings, *options)
            return
        for rows in trainings:
            fixed = loss.fixed_for(y[rows]) if loss.rho is None else loss
            if loss.separable and not self.ridge:
                yield follow_active_set(
                    self, y, fixed, rows, grid, relative, max_terms, tol, max_steps
                )
            else:
                solver = NewtonPath(self, y, fixed, rows, tol, max_steps)
                yield solver.follow(grid, relative, max_terms)

    @cached_property
    def _row_space(self) -> RowSpace | None:
        """Of a pure ridge whose terms are all penalised, and not yet reduced."""
        if self.ridge < 1 or self.is_reduced:
            return None
        weights = np.where(self.is_left_out, np.inf, self.ridge_weights)
        if not weights[self.n_free :].all():
            return None
        return RowSpace(self.design, self.n_free, weights, self.sums.dense())

    @property
    def _smallest(self) -> "ContrastProblem":
        """The problem with fewest columns that has the same linear predictors."""
        if not self._row_space:
            return self
        design = self._row_space.reduced
        weights = 1.0 * (np.arange(len(design)) >= self.n_free)
        sums = Sums.none(len(design))
        return ContrastProblem(design, weights, weights, self.n_free, sums, 1.0, is_reduced=True)
