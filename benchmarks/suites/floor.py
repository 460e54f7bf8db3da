"""R1 paths against adelie's lasso, which has no constraint: a floor, not the same problem."""

import numpy as np
from harness.measure import Arrays, at_loosest_tolerance, chosen, measure
from harness.peers import Peer
from harness.regressions import (
    ACCURACY,
    TIME_LIMIT,
    atacama,
    measure_product,
    objectives,
    training_folds,
    workload,
)
from harness.report import Comparison, comparison_report
from harness.targets import Findings, Target, against_peer

TITLE = "R1, against adelie's plain lasso"
ADELIE = Peer("adelie", ("adelie==1.1.52",))
WORKER = "regressions.adelie_paths"
TOLERANCES = [1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13]
SHAPES = {"atacama, 75 paths": None, "500 × 2,000": (500, 2000), "2,000 × 5,000": (2000, 5000)}


def run(only: list[str]) -> Findings:
    comparisons = [compare(name, shape) for name, shape in chosen(SHAPES, only)]
    targets = [
        Target(f"adelie, {one.workload}", one.ratio, 1 if SHAPES[one.workload] else 2)
        for one in comparisons
    ]
    report = comparison_report(ADELIE.name, comparisons)
    report += "\n\nadelie's error is against its own run at a tolerance of 1e-15."
    return against_peer(report, comparisons, targets)


def compare(name: str, shape: tuple[int, int] | None) -> Comparison:
    if shape is None:
        X, Y = atacama()
        inputs = workload(X, training_folds(Y))
    else:
        rng = np.random.default_rng(0)
        X = rng.standard_normal(shape)
        inputs = workload(X, [X[:, :20] @ np.tile([0.5, -0.5], 10) + rng.standard_normal(len(X))])
    optima = objectives(inputs, measure(ADELIE, WORKER, inputs | {"tol": 1e-15}).outputs["coefs"])

    def error_of(outputs: Arrays) -> float:
        return (objectives(inputs, outputs["coefs"]) / optima - 1).max()

    theirs = at_loosest_tolerance(
        ADELIE, WORKER, inputs, TOLERANCES, error_of, ACCURACY, TIME_LIMIT
    )
    ours, default, _ = measure_product(inputs)
    return Comparison(name, ours, theirs, default)
