"""The default rule: the same inner folds judge a sparse log-contrast and a dense one."""

import numpy as np

from sparsecoda.regression.rules.cross_validation import cross_validate, select
from sparsecoda.regression.rules.dense import Dense
from sparsecoda.regression.rules.evidence import log_likelihood, plausibility
from sparsecoda.regression.rules.task import Selection, Training
from sparsecoda.resampling.splitters import Split
from sparsecoda.solvers.contrast.term_path import ENOUGH_TERMS

# In log likelihood. Most real outcomes rest on many taxa, and a lasso's errors are the noisier.
HEAD_START = 3.0
DECISIVE = 15.0
EARLY_PENALTIES, EARLY_TERMS, RISES = 13, 256, 2
EARLY_SHARE = 0.25  # of the samples, if that is more terms
# More held-out samples than this seldom change a choice.
ENOUGH_HELD_OUT = 1000


def inner_folds(training: Training, rng: np.random.Generator) -> list[Split]:
    folds = training.folds(rng)
    held_out = np.cumsum([len(rows) for _, rows in folds])
    return folds[: max(2, 1 + int(np.searchsorted(held_out, ENOUGH_HELD_OUT)))]


def sparse_fit(training: Training, folds: list[Split]) -> Selection:
    """The lasso in the middle of its plausible penalties, which is steadier than at the best."""
    # The weakest penalties take longest, and are followed only if the error may still be falling.
    tried, max_terms = (
        training.fractions[:EARLY_PENALTIES],
        max(EARLY_TERMS, int(EARLY_SHARE * len(training.y))),
    )
    while (curve := cross_validate(training, folds, tried, max_terms)).errors is not None:
        errors = curve.errors[0]
        if curve.ending == ENOUGH_TERMS and not _is_overfitted(training, errors):
            max_terms *= 4
        elif len(tried) == EARLY_PENALTIES and errors.argmin() >= EARLY_PENALTIES - RISES:
            tried = training.fractions
        else:
            if curve.ending == ENOUGH_TERMS:
                errors = np.append(errors, np.full(len(tried) - len(errors), np.inf))
            middle = plausibility(training, errors) @ np.arange(len(errors))
            return select(training, curve, round(middle))
    return select(training, curve, 0)


def _is_overfitted(training: Training, errors: np.ndarray) -> bool:
    """Whether the error has risen so far from its least that weaker penalties have no weight."""
    is_rising = errors.argmin() < len(errors) - RISES and errors[-1] > errors[-2]
    return bool(is_rising) and _evidence(training, errors.min(), errors[-1]) > DECISIVE


def has_much_signal(dense: Dense) -> bool:
    """Whether there is enough for the zeros' replacement to make a difference that folds show."""
    return _evidence(dense.training, dense.error, dense.null_error) > DECISIVE


def is_clearly_better(training: Training, error: float, favourite: float) -> bool:
    return _evidence(training, error, favourite) > HEAD_START


def prefers_dense(dense: Dense, sparse: Selection) -> bool:
    if sparse.errors is None:
        return True
    training, error = dense.training, sparse.errors[0, len(sparse.path.lambdas) - 1]
    # Whoever asks for clades expects a few to matter.
    head_start = -HEAD_START if training.spec.trac else HEAD_START
    lead = _evidence(training, error, dense.error)
    # Where a few features matter most, the second ridge is the better one, and may close the gap.
    if head_start < lead < DECISIVE:
        lead = _evidence(training, error, dense.error_of_both())
    return lead <= head_start


def _evidence(training: Training, error: float, other: float) -> float:
    return float(np.subtract(*log_likelihood(training, np.array([error, other]))))
