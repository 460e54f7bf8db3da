"""What the network suites share: the objective, computed without the product, and its use."""

from collections.abc import Callable

import numpy as np

from harness.measure import Arrays, Run, at_loosest_tolerance, measure
from harness.peers import PRODUCT

ACCURACY = 1e-6
METHOD = (
    "Error is the objective's excess over the optimum, per feature, and must be within 1e-6. "
    "sparsecoda stops on a duality gap of that size, and its time includes checking its input. "
    "The peer gets the loosest tolerance that turns out accurate enough. "
    "Peak memory is the whole process's."
)


def objective(S: np.ndarray, lam: float, theta: np.ndarray, L: np.ndarray, mu: float) -> float:
    """The sparse + low-rank objective per feature, or inf outside its domain."""
    R = (theta + theta.T) / 2 - L
    try:
        log_det = 2 * np.log(np.linalg.cholesky(R).diagonal()).sum()
    except np.linalg.LinAlgError:
        return np.inf
    penalty = lam * (np.abs(theta).sum() - theta.trace()) + mu * L.trace()
    return (np.vdot(S, R) - log_det + penalty) / len(S)


def measure_product(
    worker: str, inputs: dict, objectives: Callable[[Arrays], np.ndarray]
) -> tuple[Run, Run, Callable[[Arrays], float]]:
    """The product at equal accuracy and at its default, and the error against the latter."""
    default = measure(PRODUCT, worker, inputs | {"tol": 1e-10})
    optima = objectives(default.outputs)

    def error_of(outputs: Arrays) -> float:
        # A peer that went below our optimum would show here as a negative error.
        errors = np.atleast_1d(objectives(outputs) - optima)
        return errors[np.abs(errors).argmax()]

    ours = at_loosest_tolerance(PRODUCT, worker, inputs, [ACCURACY], error_of, ACCURACY)
    return ours, default, error_of
