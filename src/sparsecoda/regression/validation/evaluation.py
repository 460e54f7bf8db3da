"""Nested evaluation: the whole procedure, and its baselines, applied to samples left out."""

from dataclasses import dataclass

import numpy as np

from sparsecoda.memory import row_blocks
from sparsecoda.regression.markers.panel import fit_panel
from sparsecoda.regression.model import Model, fit_model
from sparsecoda.regression.shapes import nonzero
from sparsecoda.regression.terms.regressors import Terms
from sparsecoda.regression.validation.baselines import baseline_predictions
from sparsecoda.regression.validation.target import Target
from sparsecoda.regression.validation.verdict import MODEL
from sparsecoda.resampling.draws import generator


@dataclass(frozen=True, eq=False)
class FoldPanel:
    predictions: np.ndarray
    terms: np.ndarray
    """The positions of the cohort's terms that were markers."""


@dataclass(frozen=True, eq=False)
class FoldResult:
    predictions: dict[str, np.ndarray]
    """The linear predictor on the held-out rows: the model's, then each baseline's."""
    terms: np.ndarray
    """The positions of the cohort's terms that were selected."""
    features: np.ndarray
    """The positions of the features whose coefficient is not zero."""
    panel: FoldPanel | None


def fit_and_predict(
    target: Target, train: np.ndarray, test: np.ndarray, rng: np.random.Generator
) -> tuple[Model, np.ndarray]:
    """The model of some of the outcome's samples, and its linear predictor for others."""
    rows = target.outcome.rows
    model = fit_model(target.regressors, target.outcome, target.loss, rows[train], rng)
    return model, _linear(target, model, test)


def _linear(target: Target, model: Model, test: np.ndarray) -> np.ndarray:
    rows, cohort = target.outcome.rows[test], target.regressors.cohort
    blocks = row_blocks(rows, cohort.counts.shape[1])
    linear = np.concatenate(
        [model.contrast.linear(cohort.counts[some], cohort.covariates[some]) for some in blocks]
    )
    return target.regressors.centred(linear, rows)


def evaluate_fold(target: Target, repeat: int, fold: int, with_panel: bool) -> FoldResult:
    held_out, (model, linear) = target.folds[repeat] == fold, _without_fold(target, repeat, fold)
    return FoldResult(
        {MODEL: linear, **baseline_predictions(target, model.training.loss, held_out)},
        np.flatnonzero(model.sparse.selected),
        np.flatnonzero(nonzero(model.sparse.contrast.beta)),
        _fold_panel(target, model.sparse.design, held_out) if with_panel else None,
    )


def _fold_panel(target: Target, design: Terms, held_out: np.ndarray) -> FoldPanel:
    panel = fit_panel(target, target.outcome.rows[~held_out], design)
    terms = np.flatnonzero(np.isin(design.becomes, panel.members))
    return FoldPanel(_linear(target, panel.model, held_out), terms)


def out_of_fold(target: Target) -> np.ndarray:
    """The model's predictions alone, repeats × samples."""
    return in_place(target.folds, [_without_fold(target, *job)[1] for job in fold_jobs(target)])


def fold_jobs(target: Target) -> list[tuple[int, int]]:
    """Each repeat and fold, in the order that `pool` expects."""
    n_folds = target.folds.max() + 1
    return [divmod(position, n_folds) for position in range(len(target.folds) * n_folds)]


def pool(folds: np.ndarray, results: list[FoldResult]) -> dict[str, np.ndarray]:
    """Each model's out-of-fold predictions, repeats × samples."""
    return {
        name: in_place(folds, [result.predictions[name] for result in results])
        for name in results[0].predictions
    }


def _without_fold(target: Target, repeat: int, fold: int) -> tuple[Model, np.ndarray]:
    held_out = target.folds[repeat] == fold
    rng = generator(target.regressors.spec.seed, "inner", repeat, fold)
    return fit_and_predict(target, ~held_out, held_out, rng)


def in_place(folds: np.ndarray, by_fold: list[np.ndarray]) -> np.ndarray:
    pooled = np.empty(folds.shape + by_fold[0].shape[1:])
    for position, predicted in enumerate(by_fold):
        repeat, fold = divmod(position, folds.max() + 1)
        pooled[repeat, folds[repeat] == fold] = predicted
    return pooled
