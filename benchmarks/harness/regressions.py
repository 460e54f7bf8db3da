"""What the regression suites share: workloads, and the objective computed without the product."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

import sparsecoda as coda
from harness.data import clr, study_folder
from harness.measure import Arrays, Run, measure
from harness.peers import PRODUCT, Peer
from harness.report import Comparison

CLASSO = Peer("c-lasso", ("c-lasso==1.0.11", "numpy<2", "scipy", "pandas", "matplotlib", "h5py"))
ACCURACY = 1e-6
TIME_LIMIT = 90
NO_TREE = np.empty((0, 2), dtype=int)
METHOD = (
    "Each path has 60 penalties, from the largest down to 1% of it, or until σ reaches zero. "
    "Error is the largest relative distance of an objective from the optimum, and must be within "
    "1e-6. Our time includes checking the input and building the design. "
    "Peak memory is the whole process's."
)


def atacama() -> tuple[np.ndarray, np.ndarray]:
    """X, and the 15 published outcomes, standardised, in rows."""
    X = clr("atacama")
    path = study_folder("atacama") / "outcomes.tsv"
    Y = pd.read_csv(path, sep="\t", index_col=0, skiprows=[1]).loc[X.index]
    return X.to_numpy(), ((Y - Y.mean()) / Y.std()).to_numpy().T


def training_folds(Y: np.ndarray) -> np.ndarray:
    """Each outcome five times, with a different fifth of it missing."""
    folds = np.random.default_rng(0).permutation(Y.shape[1]) % 5
    return np.array([np.where(folds == fold, np.nan, y) for y in Y for fold in range(5)])


def workload(X, Y, loss="R1", rho=0.0, A=None) -> dict:
    """A worker's inputs, with our default grid for each row of Y that the loss can fit."""
    fitted, grids = [], []
    for y in Y:
        rows = ~np.isnan(y)
        try:
            path = coda.log_contrast_path(X[rows], y[rows], loss=loss, rho=rho or None, tree=A)
        except coda.InputError:
            continue
        fitted.append(y)
        grids.append(np.pad(path.lambdas, (0, 60 - len(path.lambdas)), constant_values=np.nan))
    members = NO_TREE if A is None else np.column_stack(sparse.coo_array(A).coords)
    arrays = {"X": X, "Y": np.array(fitted), "lambdas": np.array(grids), "members": members}
    return arrays | {"loss": loss, "rho": rho}


def objectives(inputs: dict, coefs: np.ndarray, A=None) -> np.ndarray:
    """The objective of each fit."""
    Z, values = inputs["X"] if A is None else inputs["X"] @ A, []
    for y, grid in zip(inputs["Y"], inputs["lambdas"], strict=True):
        rows, grid = ~np.isnan(y), grid[~np.isnan(grid)]
        these, coefs = coefs[: len(grid)], coefs[len(grid) :]
        fit = these[:, :1] + these[:, 1:] @ Z[rows].T
        loss = _loss(inputs["loss"], y[rows], fit, inputs["rho"] or np.inf)
        values.append(loss + grid * np.abs(these[:, 1:]).sum(axis=1))
    return np.concatenate(values)


def _loss(name: str, y: np.ndarray, fit: np.ndarray, rho: float) -> np.ndarray:
    r = np.maximum(1 - y * fit, 0) if name[0] == "C" else np.abs(y - fit)
    if name == "R3":
        return np.sqrt(len(y) * (r**2).sum(axis=1))
    sigma = np.ones((len(r), 1))
    for _ in range(3000 if name == "R4" else 0):
        sigma = np.sqrt((np.minimum(r, rho * sigma) ** 2).mean(axis=1, keepdims=True)) + 1e-12
    clipped = np.minimum(r, rho * sigma)
    return (clipped * (2 * r - clipped) / sigma + (name == "R4") * sigma).sum(axis=1)


def measure_product(inputs: dict, A=None) -> tuple[Run, Run, Callable[[Arrays], np.ndarray]]:
    """The product at equal accuracy and at its default, and each fit's error against the latter."""
    default = measure(PRODUCT, "regressions.paths", inputs)
    optima = objectives(inputs, default.outputs["coefs"], A)

    def errors_of(outputs: Arrays) -> np.ndarray:
        return objectives(inputs, outputs["coefs"], A) / optima - 1

    ours = measure(PRODUCT, "regressions.paths", inputs | {"tol": ACCURACY})
    return _judged(ours, errors_of(ours.outputs)), default, errors_of


def _judged(run: Run, errors: np.ndarray) -> Run:
    error = errors[np.abs(errors).argmax()]
    return replace(run, error=error, accurate=abs(error) <= ACCURACY)


def against_classo(name: str, inputs: dict, A=None) -> Comparison:
    """c-lasso has no tolerance to set: its path algorithm is its fastest, where it has one."""
    ours, default, errors_of = measure_product(inputs, A)
    theirs = measure(CLASSO, "regressions.classo_paths", inputs, TIME_LIMIT)
    if theirs is None:
        # Starting up takes it a few seconds of that.
        stopped = Run(TIME_LIMIT - 10, np.nan, {}, "stopped at the time limit", accurate=False)
        return Comparison(name, ours, stopped, default)
    errors = errors_of(theirs.outputs)
    setup = "Douglas-Rachford" if inputs["loss"] == "R4" else "path algorithm"
    setup += f"; {np.mean(np.abs(errors) <= ACCURACY):.0%} of its fits are accurate"
    return Comparison(name, ours, replace(_judged(theirs, errors), setup=setup), default)
