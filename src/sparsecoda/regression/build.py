"""Each outcome's regression: the outer folds, then the model on all samples."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sparsecoda.errors import InputError
from sparsecoda.notes import Note
from sparsecoda.parallel.workers import Workers
from sparsecoda.regression.markers.build import build_markers
from sparsecoda.regression.markers.panel import fit_panel
from sparsecoda.regression.model import final_model
from sparsecoda.regression.plan import Plan
from sparsecoda.regression.result import Regression
from sparsecoda.regression.tables import ModelTables
from sparsecoda.regression.validation.checks import judge
from sparsecoda.regression.validation.evaluation import FoldResult, evaluate_fold, fold_jobs, pool
from sparsecoda.regression.validation.scores import Scores, performance_table
from sparsecoda.regression.validation.target import Target
from sparsecoda.regression.validation.transfer import (
    batches_to_leave_out,
    leave_out,
    transfer_table,
)
from sparsecoda.regression.validation.verdict import MODEL, allowing_for_their_number
from sparsecoda.resampling.draws import most_folds
from sparsecoda.study.cohort import Cohort


def build_regressions(plan: Plan, workers: Workers) -> tuple[list[Regression], dict[str, str]]:
    """The regressions, and the reason for each column that has none."""
    size = plan.regressors.bytes_needed
    # With no marker there is no panel to score.
    has_markers = workers.map(_has_markers, plan, range(len(plan.targets)), "Markers", size)
    jobs = [
        (index, *job, has_markers[index])
        for index, target in enumerate(plan.targets)
        for job in fold_jobs(target)
    ]
    by_target: dict[int, list[FoldResult | InputError]] = {}
    results = workers.map(_fold, plan, jobs, "Outer folds", size)
    for job, result in zip(jobs, results, strict=True):
        by_target.setdefault(job[0], []).append(result)
    fits, passed_over = [], dict(plan.passed_over)
    finished = workers.map(_finish, plan, list(by_target.items()), "Final models", size)
    for target, fit in zip(plan.targets, finished, strict=True):
        if isinstance(fit, Regression):
            fits.append(fit)
        else:
            passed_over[target.outcome.name] = (
                f"'{target.outcome.name}' cannot be fitted. {fit.message}"
            )
    if plan.regressors.spec.outcome and not fits:
        raise InputError(" ".join(passed_over.values()))
    return _completed(fits, plan, workers), passed_over


def _completed(fits: list[Regression], plan: Plan, workers: Workers) -> list[Regression]:
    """With each batch left out in turn, and with verdicts that allow for the other outcomes."""
    fitted = {fit.outcome for fit in fits}
    jobs = [
        (index, *batch)
        for index, target in enumerate(plan.targets)
        if target.outcome.name in fitted
        for batch in batches_to_leave_out(target)
    ]
    size = plan.regressors.bytes_needed
    rows = workers.map(_transfer, plan, jobs, "Batches left out", size) if jobs else []
    verdicts = allowing_for_their_number([fit.verdict for fit in fits if fit.verdict])
    return [
        replace(fit, verdict=verdict, transfer=transfer_table(rows, fit.outcome))
        for fit, verdict in zip(fits, verdicts, strict=True)
    ]


def _transfer(plan: Plan, job: tuple[int, str, int]) -> dict[str, Any]:
    return leave_out(plan.targets[job[0]], *job[1:])


def _has_markers(plan: Plan, index: int) -> bool:
    target = plan.targets[index]
    try:
        return bool(fit_panel(target, target.outcome.rows).sets)
    except InputError:
        return False


def _fold(plan: Plan, job: tuple[int, int, int, bool]) -> FoldResult | InputError:
    try:
        return evaluate_fold(plan.targets[job[0]], *job[1:])
    except InputError as error:
        return error


def _finish(plan: Plan, job: tuple[int, list[FoldResult | InputError]]) -> Regression | InputError:
    index, results = job
    folds = []
    for result in results:
        if isinstance(result, InputError):
            return result
        folds.append(result)
    try:
        return _record(plan.targets[index], folds)
    except InputError as error:
        return error


def _record(target: Target, folds: list[FoldResult]) -> Regression:
    regressors, outcome = target.regressors, target.outcome
    spec = regressors.spec
    model, rows = final_model(regressors, outcome, target.loss), outcome.rows
    tables, pooled = ModelTables(regressors, model), pool(target.folds, folds)
    coefficients = tables.coefficients(folds)
    coefficients.insert(0, "outcome", outcome.name)
    path, curve = tables.path_and_curve()
    scores = Scores(target, pooled)
    performance = performance_table(target, pooled, scores)
    verdict = judge(target, pooled, scores, has_taxa=model.selected.any())
    by_fold = spec.classic and performance["mean"].notna().iloc[0]
    loss, sigmas, n_folds = model.training.loss, model.choice.path.sigmas, target.folds.max() + 1
    notes = [*outcome.notes, *model.choice.notes, *tables.tie_notes()]
    # The path is the penalised one: a refit has no penalty, whatever is left to explain.
    if curve.empty and regressors.cohort.covariates.shape[1]:
        notes.append(
            Note(
                "covariates-fit-exactly",
                "The covariates alone fit it exactly, which leaves nothing for the taxa.",
            )
        )
    if n_folds < spec.folds:
        notes.append(
            Note(
                "fewer-folds",
                f"There are {n_folds} folds, not {spec.folds}, so that each holds "
                + ("a group." if model.training.strata is None else "each class."),
            )
        )
    return Regression(
        outcome=outcome.name,
        family=outcome.family,
        loss=loss.name,
        rho=loss.rho if loss.is_huber else None,
        tune=spec.tune,
        lam=model.choice.lam,
        sigma=None if sigmas is None else float(sigmas[-1]),
        n_samples=len(rows),
        n_groups=most_folds(regressors.groups[rows]),
        folds=int(n_folds),
        coefficients=coefficients,
        performance=performance,
        predictions=_predictions(target, np.concatenate(pooled[MODEL])),
        headline="mean" if by_fold else "pooled",
        path=path,
        curve=curve,
        stability=tables.stability(),
        clade_tree=tables.clade_tree(),
        depth_correlation=_depth_correlation(target),
        notes=notes,
        verdict=verdict,
        marker_search=build_markers(target, model.sparse.design, folds),
        is_dense=model.sparse_rival is not None,
        floor=model.contrast.scales[0].floor,
        further_scales=list(model.contrast.scales[1:]),
        n_features=int(model.design.keep.sum()),
        reads_kept=_share_of_reads(regressors.cohort, rows, model.design.keep),
    )


def _share_of_reads(cohort: Cohort, rows: np.ndarray, features: np.ndarray) -> float | None:
    if cohort.depth is None:
        return None
    reads = (cohort.tables[0].counts @ cohort.by_table(features)[0])[rows].sum()
    return float(reads / cohort.sample_table["reads"].sum())


def _predictions(target: Target, linear: np.ndarray) -> pd.DataFrame:
    outcome = target.outcome
    repeat, position = np.divmod(np.arange(len(linear)), len(outcome.rows))
    rows = outcome.rows[position]
    cohort = target.regressors.cohort
    units = cohort.sample_table.query("used")["group"].to_numpy()
    return pd.DataFrame(
        {
            "sample": cohort.samples[rows],
            "outcome": outcome.name,
            "repeat": repeat + 1,
            "fold": target.folds.ravel() + 1,
            **outcome.family.out_of_fold(outcome.values[rows], linear, target.loss.name),
            **({"unit": units[rows]} if target.regressors.spec.within else {}),
        }
    )


def _depth_correlation(target: Target) -> float | None:
    outcome, rows, cohort = target.outcome, target.outcome.rows, target.regressors.cohort.tables[0]
    mean_log_count = target.regressors.centred(cohort.logs.mean(axis=1)[rows], rows)
    if cohort.present is None or np.ptp(mean_log_count) == 0:
        return None
    return float(outcome.family.correlations(outcome.values[rows], mean_log_count[:, None])[0])
