"""Choosing the penalty by cross-validation."""

from dataclasses import dataclass

import numpy as np

from sparsecoda.notes import Note
from sparsecoda.regression.rules.task import Selection, Training
from sparsecoda.resampling.splitters import Split
from sparsecoda.solvers.contrast.path import refuse_empty
from sparsecoda.solvers.contrast.problem import NO_LIMIT
from sparsecoda.solvers.contrast.term_path import COMPLETE, ENOUGH_TERMS


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out errors, at the penalties where every fold has a converged fit."""

    fractions: np.ndarray
    errors: np.ndarray | None
    """The mean and its standard error, 2 × `fractions`. None if no fold has a fit."""
    ending: str
    """Why any penalties are missing."""


def one_standard_error(training: Training, rng: np.random.Generator) -> Selection:
    """The largest penalty whose error is within one standard error of the least."""
    curve = cross_validate(training, training.folds(rng), training.fractions)
    return select(training, curve, 0 if curve.errors is None else _first_within(*curve.errors))


def least_error(training: Training, rng: np.random.Generator) -> Selection:
    curve = cross_validate(training, training.folds(rng), training.fractions)
    return select(training, curve, 0 if curve.errors is None else _first_within(curve.errors[0]))


def _first_within(errors: np.ndarray, margins: np.ndarray | None = None) -> int:
    best = errors.argmin()
    margin = 0 if margins is None else margins[best]
    # The small allowance keeps rounding from choosing between equal errors.
    return int((errors <= errors[best] * (1 + 1e-7) + margin).argmax())


def cross_validate(
    training: Training, folds: list[Split], fractions: np.ndarray, max_terms: int = NO_LIMIT
) -> Curve:
    problem, y, loss = training.problem, training.y, training.loss
    errors, sizes, ending, tol = [], [], COMPLETE, training.resample_tolerance
    for rest, held_out in folds:
        path = problem.solve(y, loss, fractions, rows=rest, max_terms=max_terms, tol=tol)
        if len(path.lambdas) < len(fractions):
            ending = path.ending
        if len(path.lambdas):
            fractions = fractions[: len(path.lambdas)]
            errors.append(loss.held_out_error(y, held_out, problem.predict(path)))
            sizes.append(len(held_out))
    if not sizes:
        return Curve(fractions, None, ending)
    by_fold = np.array([error[: len(fractions)] for error in errors])
    shares = np.array(sizes) / sum(sizes)
    mean = shares @ by_fold
    standard_error = np.sqrt(shares @ (by_fold - mean) ** 2 / max(len(sizes) - 1, 1))
    return Curve(fractions, np.array([mean, standard_error]), ending)


def select(training: Training, curve: Curve, chosen: int) -> Selection:
    """The fit on all training samples at the penalty in this position."""
    path = training.problem.solve(training.y, training.loss, curve.fractions[: chosen + 1])
    refuse_empty(path)
    count, notes = len(curve.fractions), []
    if curve.ending not in (COMPLETE, ENOUGH_TERMS):
        notes.append(Note("short-path", f"The path ends after {count} penalties: {curve.ending}."))
    if chosen and chosen == count - 1:
        notes.append(Note("grid-edge", "Cross-validation chose the smallest penalty on the path."))
    lam = float(path.lambdas[-1])
    return Selection(training.problem, path, lam, errors=curve.errors, notes=notes)
