"""A path of penalties by Newton's method: for several classes, survival, and any ridge."""

import math
from typing import NamedTuple

import numpy as np

from sparsecoda.solvers.contrast import term_path
from sparsecoda.solvers.contrast.design import ContrastDesign
from sparsecoda.solvers.contrast.loss import Loss
from sparsecoda.solvers.contrast.multinomial import MultinomialLoss
from sparsecoda.solvers.contrast.newton import Newton, norms
from sparsecoda.solvers.contrast.row_space import LEAST_FREEDOM
from sparsecoda.solvers.contrast.scale import ScaleSearch
from sparsecoda.solvers.contrast.term_path import TermPath
from sparsecoda.solvers.contrast.working_set import WorkingSet

MAX_DESCENTS = 60  # to a millionth of the first guess at the largest penalty, which is then 0
STRIDE = 0.75  # between penalties; much further, and far too many terms would try to enter
LONGEST_STRIDE = 0.68
ON_THE_WAY = 1e-3  # the gap of fits that only lead to the next
FOUND = 1e-7  # how closely the largest penalty is sought, unless all fits are rough
BELOW = 1e-4  # of the largest penalty; any nearer, and groups are too small to have a direction
NEARLY = 0.96  # of its bound, from which a column joins the working set


class _Ended(Exception):
    """The path can go no further, for the reason given."""


class _Fit(NamedTuple):
    penalty: float
    coefs: np.ndarray
    multipliers: np.ndarray
    pulls: np.ndarray
    gap: float
    sigma: float
    score_norm: float


class NewtonPath:
    """Penalties here are those of the loss without its factor."""

    def __init__(
        self,
        problem: ContrastDesign,
        y: np.ndarray,
        loss: Loss,
        rows: np.ndarray,
        tol: float,
        max_steps: int | None,
    ) -> None:
        self.loss, self.tol, self.weights = loss, tol, problem.weights
        self.closely = max(FOUND, tol / 10)
        is_left_out = problem.is_left_out
        self.lasso = (1 - problem.ridge) * np.where(is_left_out, 0, problem.weights)
        self.ridge = problem.ridge * np.where(is_left_out, 0, problem.ridge_weights)
        self.sparse = np.flatnonzero(self.lasso)
        self.dense = np.flatnonzero((self.lasso == 0) & (self.ridge > 0))
        self.objective = loss.objective(y, rows)
        self.work = WorkingSet(problem.design, problem.sums.dense(), rows, self.objective)
        self.work.add(np.flatnonzero((self.lasso + self.ridge == 0) & ~is_left_out))
        self.scale = ScaleSearch(self.objective, len(rows)) if loss.concomitant else None
        self.newton = Newton(self.work, self.objective, max_steps)
        self.largest = 0.0
        self.recent: list[_Fit] = []

    def follow(self, grid: np.ndarray, relative: bool, max_terms: int) -> TermPath:
        fits: list[_Fit] = []
        ending = term_path.COMPLETE
        try:
            null = self._start()
            for penalty in grid * (self.largest if relative else 1 / self.loss.factor):
                is_above = penalty >= self.largest * (1 - FOUND) and not len(self.dense)
                is_null = is_above or not self.largest
                fits.append(null if is_null else self._advance(penalty))
                if len(fits) < len(grid) and self._has_enough(fits[-1], max_terms):
                    raise _Ended(term_path.ENOUGH_TERMS)
        except _Ended as ended:
            ending = str(ended)
        return self._collect(fits, grid[: len(fits)], relative, ending)

    def _start(self) -> _Fit:
        """Fit the null model, and find the largest penalty."""
        newton = self.newton
        if self.scale and not self.scale.null:
            raise _Ended(term_path.SIGMA_ZERO)
        gap, _ = self._solve(0.0, self.tol)
        if self.scale:
            self.scale.null = self.objective.sigma
        null, curvature = self._fit(0.0, gap, np.empty(0)), newton.curvature or 1.0
        is_exact = null.score_norm <= (1e-3 if self.loss.smooth else 1e-9) * newton.first_norm
        pulls = self.work.pulls(newton.score, newton.multipliers)
        if len(self.sparse) and not is_exact:
            self.largest = self._find_largest(pulls, null.score_norm) / null.sigma
        newton.add(self.dense)
        newton.coefs = newton.padded(null.coefs)
        if len(self.dense) and not self.largest and not is_exact:
            trace = self.work.squares[-len(self.dense) :] @ (1 / self.ridge[self.dense])
            self.largest = float(curvature * trace) / (LEAST_FREEDOM * null.sigma)
        self.recent = [null._replace(penalty=self.largest, pulls=pulls)]
        return null

    def _find_largest(self, pulls: np.ndarray, score_norm: float) -> float:
        """The smallest penalty at which the null model is optimal.

        Any feasible θ bounds it from below by gᵀθ / Σ aⱼ‖θⱼ‖, where g is the null model's
        gradient. Solving again at that bound (Dinkelbach's iteration) ends on the true value.
        """
        ratios = norms(pulls)[self.sparse] / self.lasso[self.sparse]
        penalty, largest = 0.9 * ratios.max(), 0.0
        self.newton.add(self.sparse[ratios >= penalty])
        # Less than this is the null model's own rounding.
        if norms(pulls)[self.sparse].max() <= 1e-7 * score_norm * self.work.squares.max() ** 0.5:
            return 0.0
        for _ in range(MAX_DESCENTS):
            self._solve_at_scale(penalty, 0.0, min(self.tol, self.closely))
            lasso = self.lasso[self.work.columns]
            coefs = self.newton.feasible() * (lasso > 0)
            bound = np.vdot(pulls[:, self.work.columns], coefs) / (lasso @ norms(coefs) + 1e-300)
            if bound > max(penalty, largest) * (1 + self.closely):
                largest = float(bound)
                penalty = largest * (1 - BELOW * (self.objective.n_dims > 1))
            elif largest:
                break
            else:
                penalty *= 0.8
        return largest

    def _advance(self, penalty: float) -> _Fit:
        is_near = penalty >= LONGEST_STRIDE * min(self.recent[-1].penalty, self.largest)
        stride = 0.1 if is_near or not len(self.sparse) else STRIDE
        while True:
            aim = max(penalty, stride * min(self.recent[-1].penalty, self.largest))
            self._extrapolate(aim)
            gap, pulls = self._solve(aim, self.tol if aim == penalty else max(self.tol, ON_THE_WAY))
            self.recent = [self.recent[-1], self._fit(aim, gap, pulls)]
            if aim == penalty:
                return self.recent[-1]._replace(pulls=np.empty(0))

    def _extrapolate(self, penalty: float) -> None:
        """Start from where the last two fits point, with the columns that may enter there."""
        newton, before, last = self.newton, self.recent[0], self.recent[-1]
        share = 0.0
        if before.penalty > last.penalty > penalty:
            share = min(math.log(last.penalty / penalty, before.penalty / last.penalty), 1.5)
        if len(self.sparse):
            pulls = last.pulls + share * (last.pulls - before.pulls) * penalty / last.penalty
            newton.add(self._outside(pulls, NEARLY * penalty * last.sigma))
        if share:
            coefs = newton.padded(last.coefs)
            ahead = coefs + share * (coefs - newton.padded(before.coefs))
            keeps = ((ahead * coefs).sum(axis=0) > 0) | (self.lasso[self.work.columns] == 0)
            newton.coefs = ahead * keeps
            newton.multipliers = last.multipliers + share * (last.multipliers - before.multipliers)

    def _outside(self, pulls: np.ndarray, penalty: float) -> np.ndarray:
        """The columns beyond their bound at this penalty that are not in the working set."""
        is_beyond = (norms(pulls) > penalty * self.lasso) & (self.lasso > 0)
        return np.flatnonzero(is_beyond & ~self.work.is_member)

    def _solve(self, penalty: float, tol: float) -> tuple[float, np.ndarray]:
        """The gap and every column's pull, once any concomitant scale has settled too."""
        if not self.scale:
            return self._solve_at_scale(penalty, penalty, tol)
        for sigma in self.scale.attempts(self.newton, tol):
            gap, pulls = self._solve_at_scale(penalty * sigma, penalty * sigma, tol)
        if self.scale.ending:
            raise _Ended(self.scale.ending)
        return gap + self.scale.mismatch, pulls

    def _solve_at_scale(self, lasso: float, ridge: float, tol: float) -> tuple[float, np.ndarray]:
        newton, work = self.newton, self.work
        while True:
            columns = work.columns
            gap = newton.solve(lasso * self.lasso[columns], ridge * self.ridge[columns], tol)
            if gap == math.inf:
                raise _Ended(term_path.NOT_CONVERGED)
            if not lasso or not len(self.sparse):
                return gap, np.empty(0)
            pulls = work.pulls(newton.score, newton.multipliers)
            if not len(self._outside(pulls, lasso * (1 + tol / 4))):
                return gap, pulls
            newton.add(self._outside(pulls, NEARLY * lasso))

    def _fit(self, penalty: float, gap: float, pulls: np.ndarray) -> _Fit:
        newton, score = self.newton, self.newton.score
        score_norm = math.sqrt(np.vdot(score, score))
        sigma = self.objective.sigma
        return _Fit(penalty, newton.feasible(), newton.multipliers, pulls, gap, sigma, score_norm)

    def _has_enough(self, fit: _Fit, max_terms: int) -> bool:
        if fit.coefs.shape[1] < max_terms:
            return False
        places = np.flatnonzero(fit.coefs.any(axis=0))
        places = places[self.weights[self.work.columns[places]] > 0]
        return len(set(self.work.originals(places, self.weights))) >= max_terms

    def _collect(self, fits: list[_Fit], grid: np.ndarray, relative: bool, ending: str) -> TermPath:
        work, largest = self.work, self.largest * self.loss.factor
        coefs = np.zeros((len(fits), self.objective.n_dims, len(work.columns)))
        for row, fit in zip(coefs, fits, strict=True):
            row[:, : fit.coefs.shape[1]] = fit.coefs
        places = np.flatnonzero(coefs.any(axis=(0, 1)) | (work.columns == 0))
        places = places[np.argsort(work.columns[places])]
        columns = work.columns[places]
        sigmas = np.array([fit.sigma for fit in fits])
        score_norms = np.array([fit.score_norm for fit in fits])
        return TermPath(
            lambdas=grid * (largest if relative else 1),
            largest=largest,
            columns=columns,
            coefs=self._shaped(coefs[:, :, places], work.means[places]),
            originals=work.originals(places, self.weights) if len(self.sparse) else columns,
            sigmas=sigmas if self.scale else None,
            slopes=self.loss.factor * score_norms / (sigmas * len(work.rows) ** 0.5),
            gaps=np.array([fit.gap for fit in fits]),
            ending=ending,
        )

    def _shaped(self, coefs: np.ndarray, means: np.ndarray) -> np.ndarray:
        """A path's coefficients, from penalties × dimensions × centred columns."""
        if self.objective.has_intercept:
            coefs[:, :, 0] += self.objective.offset - coefs[:, :, 1:] @ means[1:]
        if isinstance(self.loss, MultinomialLoss):
            return coefs.swapaxes(1, 2) @ self.objective.basis.T
        return coefs[:, 0]
