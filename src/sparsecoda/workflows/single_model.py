"""The model that `regress` reports, without its nested evaluation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sparsecoda.data.cohort import prepare
from sparsecoda.data.dataset import Dataset
from sparsecoda.data.outcomes import Outcome
from sparsecoda.errors import InputError
from sparsecoda.selection.parallel import one_blas_thread
from sparsecoda.selection.regression.evaluation import FoldResult
from sparsecoda.selection.regression.model import Model
from sparsecoda.selection.resampling import most_folds
from sparsecoda.settings import Settings
from sparsecoda.solvers.contrast.losses import make_loss
from sparsecoda.workflows.regression import final_model
from sparsecoda.workflows.regression_plan import Plan, Target, plan_regressions, refuse_mclr
from sparsecoda.workflows.regression_tables import ModelTables


@dataclass(frozen=True, eq=False)
class SingleModel:
    plan: Plan
    model: Model
    zero_value: float | None
    notes: list[str]

    def coefficients(self) -> pd.DataFrame:
        """`Regression.coefficients`, without the column that takes the outer folds."""
        tables = ModelTables(self.plan, self.model, np.arange(len(self.plan.samples)))
        no_fold = FoldResult({}, np.empty(0, int), np.empty(0, int))
        return tables.coefficients([no_fold]).drop(columns="selection_frequency")


def fit_single_model(
    data: Dataset, settings: Settings, values: np.ndarray, *, for_classes: bool
) -> SingleModel:
    """Fit `values`, one for each of the table's rows: numbers, or ±1 for classes.

    The metadata holds only the group and the covariates.
    """
    refuse_mclr(settings)
    loss = make_loss(settings.loss or ("logistic" if for_classes else "squared"), settings.rho)
    if loss.for_classes != for_classes:
        kind = "two classes" if loss.for_classes else "numbers"
        raise InputError(f"The {loss.name} loss is for {kind}. Leave it out, or choose another.")
    with one_blas_thread:
        cohort = prepare(data, settings)
        y = values[data.samples.get_indexer(cohort.samples)]
        _refuse_unfit(y, cohort.groups, settings, for_classes)
        plan = plan_regressions(cohort, replace(settings, outcome=()))
        outcome = Outcome("y", y, [-1.0, 1.0] if for_classes else None, False, [])
        model = final_model(plan, Target(outcome, loss, folds=np.empty((0, len(y)), int)))
    notes = [*cohort.notes, *plan.notes, *model.choice.notes]
    return SingleModel(plan, model, cohort.zero_value, notes)


def _refuse_unfit(y: np.ndarray, groups: np.ndarray, settings: Settings, for_classes: bool) -> None:
    if np.ptp(y) == 0:
        raise InputError(
            f"The usable samples have one {'class' if for_classes else 'value'} of y, so there is "
            "nothing to predict."
        )
    if settings.tune != "theory" and most_folds(groups) < 2:
        raise InputError(
            "The samples are all in one group, so none can be held out to choose the penalty. "
            "Give finer groups, or use tune='theory'."
        )
