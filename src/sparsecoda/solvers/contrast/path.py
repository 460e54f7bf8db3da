"""The log-contrast path, with arrays in and arrays out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sparsecoda.errors import ConvergenceError, InputError
from sparsecoda.solvers.contrast.losses import make_loss
from sparsecoda.solvers.contrast.problem import (
    TOLERANCE,
    ContrastProblem,
    TermPath,
    default_fractions,
)

# Newton steps reach this at no further cost, and the search for the largest penalty needs it.
LOOSEST = 1e-6


@dataclass(frozen=True, eq=False)
class LogContrastPath:
    """Converged fits, one row for each penalty."""

    lambdas: np.ndarray
    coefs: np.ndarray
    """β, penalties × features."""
    node_coefs: np.ndarray
    """γ, penalties × nodes. Without a tree it is β."""
    covariate_coefs: np.ndarray
    intercepts: np.ndarray
    sigmas: np.ndarray | None
    """σ, for the concomitant losses."""
    gaps: np.ndarray
    """Bounds on the duality gap, as shares of the objective."""
    ending: str
    """'complete', or why smaller penalties are missing: 'sigma reached zero', 'not converged'."""


def log_contrast_path(
    X: Any,
    y: Any,
    lambdas: Any = None,
    *,
    loss: str = "squared",
    rho: float | None = None,
    tree: Any = None,
    penalty_weights: Any = None,
    covariates: Any = None,
    subcompositions: Any = None,
    tol: float = TOLERANCE,
) -> LogContrastPath:
    """Minimise f(y − b − Xβ − Wδ) + λ Σ wⱼ|βⱼ| subject to Σ βⱼ = 0 (Lin et al. 2014).

    `X` holds logs or clr values, samples × features. With a `tree` A (features × nodes), β = Aγ
    and the penalty and its weights are on γ (Bien et al. 2021). With `subcompositions`, a label
    for each feature, β sums to zero within each label (Shi, Zhang and Li 2016). For a loss on
    classes `y` has two values, of which the last in order is +1. Without `lambdas`, 60 penalties
    fall from the smallest that selects nothing. `tol` is the relative duality gap to reach; where
    rounding stops progress first, up to 100 times that is accepted.

    >>> X = np.random.default_rng(0).normal(size=(40, 5))
    >>> path = log_contrast_path(X, 2 * (X[:, 0] - X[:, 1]), [1.0])
    >>> path.coefs.round(1)
    array([[ 2., -2.,  0.,  0.,  0.]])
    """
    chosen = make_loss(loss, rho)
    if not 0 < tol <= 1e-3:
        raise InputError(f"tol is {tol}. Give a relative gap above 0 and at most 1e-3.")
    X = _numbers("X", X, (None, None))
    n_samples, n_features = X.shape
    if n_samples < 2 or n_features < 2:
        raise InputError(f"X has shape {X.shape}. Give at least 2 samples and 2 features.")
    y = _numbers("y", _signs(y) if chosen.for_classes else y, (n_samples,))
    if tree is not None:
        tree = _ancestors(tree, n_features)
    n_terms = n_features if tree is None else tree.shape[1]
    if penalty_weights is not None:
        penalty_weights = _numbers("penalty_weights", penalty_weights, (n_terms,))
        if penalty_weights.min() < 0:
            raise InputError("penalty_weights holds a negative number. Give weights of 0 or more.")
    if covariates is not None:
        covariates = np.column_stack([covariates])
        covariates = _numbers("covariates", covariates, (n_samples, None))
    if subcompositions is not None:
        labels = np.unique(np.asarray(subcompositions).astype(str), return_inverse=True)[1]
        subcompositions = _numbers("subcompositions", labels, (n_features,)).astype(np.int64)
    grid = default_fractions(n_samples, n_terms) if lambdas is None else _penalties(lambdas)

    problem = ContrastProblem.build(X, tree, penalty_weights, covariates, subcompositions)
    order = np.argsort(-grid, kind="stable")
    path = problem.solve(y, chosen, grid[order], relative=lambdas is None, tol=min(tol, LOOSEST))
    refuse_empty(path)
    given = np.argsort(order[: len(path.lambdas)])
    coefs = np.zeros((len(problem.design), len(given))).T
    coefs[:, path.columns] = path.coefs[given]
    node_coefs = coefs[:, problem.n_free :]
    return LogContrastPath(
        lambdas=path.lambdas[given],
        coefs=node_coefs if tree is None else (tree @ node_coefs.T).T,
        node_coefs=node_coefs,
        covariate_coefs=coefs[:, 1 : problem.n_free],
        intercepts=coefs[:, 0],
        sigmas=None if path.sigmas is None else path.sigmas[given],
        gaps=path.gaps[given],
        ending=path.ending,
    )


def refuse_empty(path: TermPath) -> None:
    """Raise if the path holds no fit, with the cause."""
    if len(path.lambdas):
        return
    if path.ending == "not converged":
        raise ConvergenceError("No fit converged. Try another loss, or fewer covariates.")
    if path.largest == 0:
        raise InputError(
            "The outcome's scale σ is zero before any feature enters, since most of the values "
            "being fitted are tied, or are too few. Use the loss huber."
        )
    raise InputError(
        "The scale σ reaches zero above the penalty asked for, as the features can fit the "
        f"outcome exactly. Use a penalty nearer {path.largest:.4g}, or the loss squared or huber."
    )


def _numbers(name: str, given: Any, shape: tuple[int | None, ...]) -> np.ndarray:
    try:
        values = np.asarray(given.toarray() if sparse.issparse(given) else given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers ({error}).") from None
    fits = values.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, values.shape, strict=True)
    )
    if not fits:
        wanted = " × ".join("any" if size is None else str(size) for size in shape)
        raise InputError(f"{name} has shape {values.shape}. Give an array of size {wanted}.")
    if not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0].tolist()
        raise InputError(
            f"{name}{place} is {values[tuple(place)]}. Fill it in, or leave that sample out."
        )
    return values


def _signs(y: Any) -> np.ndarray:
    labels = np.asarray(y)
    if any(label is None or label != label for label in labels.ravel().tolist()):
        raise InputError("y has a missing class (NaN). Leave that sample out.")
    classes = np.unique(labels)
    if len(classes) != 2:
        raise InputError(f"y has {len(classes)} different values. This loss needs two classes.")
    return np.where(labels == classes[1], 1.0, -1.0)


def _ancestors(tree: Any, n_features: int) -> sparse.csc_array:
    given = tree if sparse.issparse(tree) else _numbers("tree", tree, (n_features, None))
    matrix = sparse.csc_array(given, dtype=float)
    if not matrix.data.all():
        matrix = sparse.csc_array(matrix != 0).multiply(matrix).tocsc()
    if (
        matrix.shape[0] != n_features
        or (matrix.data != 1).any()
        or not np.diff(matrix.indptr).all()
    ):
        raise InputError(
            f"tree must be a matrix of 0 and 1 with {n_features} rows (features), and a 1 in "
            "every column."
        )
    return matrix


def _penalties(lambdas: Any) -> np.ndarray:
    grid = _numbers("lambdas", np.atleast_1d(lambdas), (None,))
    if len(grid) == 0 or grid.min() <= 0:
        raise InputError("lambdas must be positive. For no penalty, give penalty_weights of 0.")
    return grid
