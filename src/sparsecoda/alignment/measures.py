"""m and q, which compare outcomes and their coefficients with hidden factors, and their null."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sparsecoda.errors import InputError
from sparsecoda.regression.rules.refit import refit
from sparsecoda.regression.rules.stability import ENTRY_GRID
from sparsecoda.regression.rules.task import Training
from sparsecoda.regression.shapes import known, nonzero
from sparsecoda.regression.terms.regressors import Regressors, Terms
from sparsecoda.regression.validation.target import Target
from sparsecoda.resampling.draws import group_permutations


def correlations(scores: np.ndarray, values: list[np.ndarray], targets: list[Target]) -> np.ndarray:
    """Outcomes × columns of scores, each over the samples that have the outcome."""
    table = np.full((len(targets), scores.shape[1]), np.nan)
    for row, y, target in zip(table, values, targets, strict=True):
        if len(rows := np.flatnonzero(known(y))):
            columns = target.regressors.centred(scores[rows], rows)
            row[:] = target.outcome.family.correlations(y[rows], columns)
    return table


def share_in_span(basis: np.ndarray, beta: np.ndarray) -> float:
    """q = ‖Uᵀβ‖² / ‖β‖², with the squares summed over any classes, and NaN if β = 0."""
    return float(((basis.T @ beta) ** 2).sum() / (beta**2).sum()) if beta.any() else np.nan


def spearman(m: np.ndarray, q: np.ndarray, least: int) -> np.ndarray:
    """The rank correlation in each row, over the columns that have both, if `least` do."""
    both = np.isfinite(m + q)
    x, y = (pd.DataFrame(np.where(both, side.round(9), np.nan)).rank(axis=1) for side in (m, q))
    x, y = (side.sub(side.mean(axis=1), axis=0).fillna(0).to_numpy() for side in (x, y))
    norms = np.sqrt((x**2).sum(axis=1) * (y**2).sum(axis=1))
    return (x * y).sum(axis=1) / np.where((norms > 0) & (both.sum(axis=1) >= least), norms, np.nan)


@dataclass(frozen=True, eq=False)
class PermutedMetadata:
    """Fits to outcomes whose rows, with the covariates', have been swapped between groups."""

    design: Terms
    """Of all samples, on the network's features."""
    targets: list[Target]
    n_terms: list[int]
    regressors: Regressors

    def draw(self, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The permuted outcomes, and for each a β with as many terms as its real one has."""
        donors = next(group_permutations(self.regressors.groups, rng))
        problem = self.design.problem
        if problem.n_free > 1:
            columns = problem.design.copy()
            columns[: problem.n_free] = columns[: problem.n_free, donors]
            problem = replace(problem, design=columns)
        values, betas = [target.outcome.values[donors] for target in self.targets], []
        for y, target, n_terms in zip(values, self.targets, self.n_terms, strict=True):
            rows, beta = np.flatnonzero(known(y)), None
            if n_terms and len(rows) > 2:
                training = self.regressors.training(
                    problem, y, np.arange(len(y)), target.outcome.family, target.loss
                )
                beta = self._fit(training, rows, n_terms)
            betas.append(np.zeros(self.design.keep.sum()) if beta is None else beta)
        return values, betas

    def _fit(self, training: Training, rows: np.ndarray, n_terms: int) -> np.ndarray | None:
        problem, y, loss = training.problem, training.y, training.loss
        tol = training.resample_tolerance
        path = problem.solve(y, loss, ENTRY_GRID, rows=rows, max_terms=n_terms, tol=tol)
        if not len(path.lambdas):
            return None
        if training.spec.refit or training.spec.tune == "stability":
            try:
                terms = np.flatnonzero(nonzero(self.design.term_coefs(path)))
                path = refit(training, terms, rows)[0]
            except InputError:
                return None
        return self.design.beta(self.design.term_coefs(path))[self.design.keep]
