"""Log-contrast paths for each loss, and stability selection, against c-lasso."""

from dataclasses import replace

import numpy as np
from harness.measure import chosen, measure
from harness.peers import PRODUCT
from harness.regressions import CLASSO, METHOD, against_classo, atacama, training_folds, workload
from harness.report import Comparison, comparison_report
from harness.targets import Findings, Target, against_peer

from sparsecoda.errors import count_of

TITLE = "Log-contrast paths on Atacama, against c-lasso"
# Each loss's ρ, or 0.
LOSSES = {"R1": 0.0, "R2": 1.345, "R3": 0.0, "R4": 1.345, "C1": 0.0, "C2": 2.0}


def run(only: list[str]) -> Findings:
    X, Y = atacama()
    comparisons = [
        stability(X, Y) if rho is None else paths(X, Y, name, rho)
        for name, rho in chosen(LOSSES | {"stability": None}, only)
    ]
    limit = "A path takes a quarter of a millisecond, and checks and set-up are a third of it."
    targets = [
        Target(one.workload, one.ratio, 100 if one.workload[:2] == "R1" else 50, limit=limit)
        for one in comparisons
    ]
    report = comparison_report(CLASSO.name, comparisons)
    return against_peer(f"{report}\n\n{METHOD}", comparisons, targets)


def paths(X: np.ndarray, Y: np.ndarray, loss: str, rho: float) -> Comparison:
    if loss[0] == "C":
        Y = np.where(Y > 0, 1.0, -1.0)
    # c-lasso takes minutes for one R4 path, so it gets only the first.
    inputs = workload(X, training_folds(Y)[: 1 if loss == "R4" else None], loss, rho)
    return against_classo(f"{loss}, {count_of(len(inputs['Y']), 'path')}", inputs)


def stability(X: np.ndarray, Y: np.ndarray) -> Comparison:
    ours = measure(PRODUCT, "regressions.stability", {"X": X, "Y": Y})
    theirs = measure(CLASSO, "regressions.classo_stability", {"X": X, "Y": Y})
    alike = np.corrcoef([run.outputs["frequencies"].ravel() for run in (ours, theirs)])[0, 1]
    setup = f"first 10 terms; frequencies correlate {alike:.2f} with ours"
    return Comparison(
        f"stability selection, {len(Y)} outcomes", ours, replace(theirs, setup=setup), ours
    )
