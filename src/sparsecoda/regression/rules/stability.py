"""Stability selection (Meinshausen and Bühlmann 2010)."""

from dataclasses import replace
from itertools import islice

import numpy as np

from sparsecoda.catalogue import STABILITY_SUBSAMPLES
from sparsecoda.errors import InputError
from sparsecoda.notes import Note
from sparsecoda.regression.rules.refit import refit
from sparsecoda.regression.rules.task import Selection, Training
from sparsecoda.regression.rules.theory import theoretical
from sparsecoda.resampling.draws import subsamples
from sparsecoda.solvers.contrast.problem import TermPath

# Fine enough that terms seldom enter together.
ENTRY_GRID = np.geomspace(1, 0.01, 120)


def stable_terms(training: Training, rng: np.random.Generator) -> Selection:
    """Refit the terms that count in most half-samples."""
    problem, spec = training.problem, training.spec
    threshold, rule = spec.stability_threshold, spec.stability_rule
    # If most terms could count, noise would be stable.
    limit = min(spec.stability_terms, max(2, problem.n_terms // 4))
    counts = np.zeros(len(problem.design))
    sizes = []
    halves = subsamples(training.groups, 0.5, rng, training.strata)
    for rows in islice(halves, STABILITY_SUBSAMPLES):
        counted, distinct = _counted(training, rows, limit, rng)
        counts[counted] += 1
        sizes.append(distinct)
    frequencies = counts[problem.n_free :] / STABILITY_SUBSAMPLES
    stable = np.flatnonzero((frequencies >= threshold) | (problem.weights[problem.n_free :] == 0))
    path, notes = refit(training, stable)
    typical = np.mean(sizes) if rule == "fixed" else limit
    bound = typical**2 / ((2 * threshold - 1) * problem.n_terms)
    notes.append(
        Note(
            "stability-bound",
            f"Stability selection counted {typical:.3g} of {problem.n_terms:,} terms in each "
            f"half-sample. The expected number of false selections is at most {bound:.2g}.",
        )
    )
    if len(stable) == 1:
        notes.append(
            Note(
                "one-stable-term",
                "Only one term is stable, and a log-contrast needs two, so none is selected.",
            )
        )
    return Selection(problem, path, np.nan, frequencies=frequencies, notes=notes)


def _counted(
    training: Training, rows: np.ndarray, limit: int, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """The design's columns that count in one subsample, and their number with twins as one."""
    problem, y, loss = training.problem, training.y, training.loss
    rule, tol = training.spec.stability_rule, training.resample_tolerance
    if rule == "first":
        path = problem.solve(y, loss, ENTRY_GRID, rows=rows, max_terms=limit, tol=tol)
    elif rule == "largest":
        path = problem.solve(y, loss, training.fractions, rows=rows, tol=tol)
    else:
        half = replace(training, problem=problem.on_rows(rows), y=y[rows])
        try:
            path, limit = theoretical(half, rng).path, problem.n_terms
        except InputError:
            return np.empty(0, dtype=int), 0
    is_distinct = (path.columns == path.originals) & (problem.weights[path.columns] > 0)
    leading = path.columns[is_distinct]
    if len(leading) > limit:
        leading = leading[_ranking(path, is_distinct, by_entry=rule == "first")[:limit]]
    is_leading = np.zeros(len(problem.design), bool)
    is_leading[leading] = True
    return path.columns[is_leading[path.originals]], len(leading)


def _ranking(path: TermPath, keep: np.ndarray, by_entry: bool) -> np.ndarray:
    """The order of these columns: of entry, or by their largest coefficient."""
    coefs = path.coefs[:, keep]
    sizes = np.abs(coefs) if coefs.ndim == 2 else np.linalg.norm(coefs, axis=2)
    sizes *= np.bincount(path.originals)[path.columns[keep]]
    # Rounded, so that the two halves of a ratio tie, whatever the outcome's unit.
    sizes = np.where(sizes > 0, np.round(sizes / sizes.max(), 6) + 1, 0)
    entry = (sizes > 0).argmax(axis=0)
    keys = (-sizes[entry, np.arange(len(entry))], entry) if by_entry else (-sizes.max(axis=0),)
    return np.lexsort(keys)
