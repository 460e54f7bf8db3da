"""What a selection rule is given, and what it returns."""

from dataclasses import dataclass, field

import numpy as np

from sparsecoda.notes import Note
from sparsecoda.regression.families import Family
from sparsecoda.regression.spec import RegressionSpec
from sparsecoda.resampling.splitters import Split, Splitter
from sparsecoda.solvers.contrast.loss import Loss
from sparsecoda.solvers.contrast.problem import TOLERANCE, ContrastProblem, TermPath

PENALTIES = 60
# auto fits several models, and averages over penalties, so a coarser grid serves it.
AUTO_PENALTIES = 20
# The gap of fits that are only scored or counted. Held-out errors then keep about five digits.
RESAMPLE_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Training:
    """One training set. A rule sees nothing else."""

    problem: ContrastProblem
    y: np.ndarray
    rows: np.ndarray
    """Its rows of the study."""
    groups: np.ndarray
    splitter: Splitter
    family: Family
    loss: Loss
    spec: RegressionSpec

    @property
    def strata(self) -> np.ndarray | None:
        return self.family.strata(self.y)

    def folds(self, rng: np.random.Generator) -> list[Split]:
        return self.splitter.split(self.rows, self.strata, rng)

    @property
    def resample_tolerance(self) -> float:
        """Only Newton's method gains by a rough fit. The active set's last step is exact.

        In a wide table's fold, thousands of absent features are one column, and enter together.
        From a rough fit, Newton's method can then stall.
        """
        is_newton = not self.loss.separable or self.problem.ridge
        is_tall = self.problem.n_terms < self.problem.n_samples
        return RESAMPLE_TOLERANCE if is_newton and is_tall else TOLERANCE

    @property
    def fractions(self) -> np.ndarray:
        return self.problem.fractions(AUTO_PENALTIES if self.spec.tune == "auto" else PENALTIES)


@dataclass(frozen=True, eq=False)
class Selection:
    """A selected model: the last fit of `path`."""

    problem: ContrastProblem
    """The problem with the weights that the rule used."""
    path: TermPath
    lam: float
    errors: np.ndarray | None = None
    """The validation error and its standard error, 2 × the first of `Training.fractions`."""
    frequencies: np.ndarray | None = None
    """How often each term counted in a subsample."""
    notes: list[Note] = field(default_factory=list)
