"""How well a model carries over to a batch that it has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from sparsecoda.errors import InputError
from sparsecoda.regression.outcomes.reading import MIN_MEMBERS, MIN_SAMPLES
from sparsecoda.regression.result import TRANSFER_COLUMNS
from sparsecoda.regression.validation.evaluation import fit_and_predict
from sparsecoda.regression.validation.target import Target
from sparsecoda.resampling.bootstrap import Estimate, bootstrap_weights
from sparsecoda.resampling.draws import generator, most_folds
from sparsecoda.study.columns import label_of

MIN_BATCHES = 3


def batches_to_leave_out(target: Target) -> list[tuple[str, int]]:
    """Each batch as its column and its code."""
    if target.regressors.spec.within:
        return []
    return [
        (column, int(code))
        for column, codes in target.batches.items()
        if len(present := np.unique(codes)) >= MIN_BATCHES
        for code in present
    ]


def leave_out(target: Target, column: str, code: int) -> dict[str, Any]:
    """A row of the table. It has no score if the rest cannot fit a model, or the batch test it."""
    family, cohort = target.outcome.family, target.regressors.cohort
    test = target.batches[column] == code
    assert cohort.metadata is not None
    label = cohort.metadata[column].iloc[target.outcome.rows[test][0]]
    name, metric = next(iter(family.metrics(target.loss.name).items()))
    row = {
        "outcome": target.outcome.name,
        "column": column,
        "held_out": "(no value)" if pd.isna(label) else label_of(label),
        "n_samples": int(test.sum()),
        "metric": name,
    }
    splits, seed = _splits(target, test), target.regressors.spec.seed
    if not all(_can_train(target, train) for train, _ in splits):
        return row
    try:
        parts = [
            fit_and_predict(target, *split, generator(seed, "transfer", code))[1]
            for split in splits
        ]
    except InputError:
        return row
    order = np.concatenate([np.flatnonzero(some) for _, some in splits]).argsort()
    linear = np.concatenate(parts)[order]
    groups = target.groups[test]
    draws = metric(target.y[test], linear, bootstrap_weights(groups, seed))
    score = Estimate(draws, most_folds(groups))
    return row | dict(zip(TRANSFER_COLUMNS[-3:], (score.value, *score.interval), strict=True))


def transfer_table(rows: list[dict[str, Any]], outcome: str) -> pd.DataFrame:
    rows = [row for row in rows if row["outcome"] == outcome]
    types = dict(zip(TRANSFER_COLUMNS, [str, str, str, int, str, float, float, float], strict=True))
    table = pd.DataFrame(rows, columns=TRANSFER_COLUMNS).astype(types)
    return table.sort_values(["column", "held_out"], ignore_index=True)


def _splits(target: Target, batch: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and test samples. A unit in the batch must not be learnt from its other samples.

    Where that would leave far fewer to learn from than a fold does, the units take turns.
    """
    strangers, folds = ~np.isin(target.groups, target.groups[batch]), target.folds[0]
    if strangers.sum() >= (1 - 1 / (folds.max() + 1)) * (~batch).sum():
        return [(strangers, batch)]
    tests = (batch & (folds == fold) for fold in np.unique(folds[batch]))
    return [(~batch & ~np.isin(target.groups, target.groups[test]), test) for test in tests]


def _can_train(target: Target, train: np.ndarray) -> bool:
    strata = target.outcome.family.strata(target.y)
    scarce = strata is not None and any(
        (strata[train] == label).sum() < MIN_MEMBERS for label in np.unique(strata)
    )
    return train.sum() >= MIN_SAMPLES and not scarce
