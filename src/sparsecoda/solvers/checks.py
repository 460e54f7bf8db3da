"""Checks of the arrays and numbers that the network solvers are given."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import issymmetric

from sparsecoda.errors import InputError
from sparsecoda.kernels import Floats
from sparsecoda.solvers.cholesky import log_det_in_place
from sparsecoda.solvers.covariance import Covariance

# As a share of the variances. It lets through a matrix that was formed in single precision.
ROUNDING = 1e-6


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Finite numbers, in the layout that the kernels are compiled for."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        array = np.require(values, np.float64, ["C", "W", "E"])
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} cannot be read as real numbers ({error}). Pass numbers, in a dense array."
        ) from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(
            f"{name}{place or ''} is {array[tuple(place)]}. "
            "Remove or replace missing and infinite values."
        )
    return array


def as_positive(value: float, name: str, *, or_zero: bool = False) -> float:
    """One finite number above zero, or from zero up."""
    number = as_floats(value, name)
    if number.ndim or number < 0 or (number == 0 and not or_zero):
        wanted = "that is zero or more" if or_zero else "above zero"
        raise InputError(f"{name} is {value}. Give one number {wanted}.")
    return float(number)


def as_covariance(S: ArrayLike) -> Covariance:
    """A symmetric, positive semidefinite matrix with a positive diagonal."""
    matrix = as_floats(S, "S")
    remedy = "Pass a correlation or covariance matrix, such as np.corrcoef(X, rowvar=False)."
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"S has shape {matrix.shape}, but must be square and not empty. {remedy}")
    variances = matrix.diagonal()
    if variances.min() <= 0:
        j = variances.argmin()
        raise InputError(
            f"Feature {j} has variance S[{j}, {j}] = {variances[j]:g}, but each must be positive. "
            "Remove constant features."
        )
    covariance = Covariance(_symmetric(matrix, "S", np.sqrt(variances), remedy))
    if covariance.root is not None:
        return covariance
    padded = covariance.dense.copy()
    np.fill_diagonal(padded, variances * (1 + ROUNDING * np.sqrt(len(matrix))))
    if np.isnan(log_det_in_place(padded)):
        raise InputError(
            "S is not positive semidefinite, so no data have this matrix. Pairwise deletion of "
            f"missing values and heavy rounding are common causes. {remedy}"
        )
    return covariance


def as_weights(penalty_weights: ArrayLike | None, p: int) -> Floats | None:
    """A symmetric p × p matrix with no negative entry."""
    if penalty_weights is None:
        return None
    weights = as_floats(penalty_weights, "penalty_weights")
    remedy = f"Give a symmetric {p} × {p} matrix of weights that are zero or more."
    if weights.shape != (p, p):
        raise InputError(f"penalty_weights has shape {weights.shape}. {remedy}")
    if weights.min() < 0:
        raise InputError(f"penalty_weights holds {weights.min():g}. {remedy}")
    return _symmetric(weights, "penalty_weights", np.full(p, np.sqrt(weights.max())), remedy)


def _symmetric(matrix: Floats, name: str, scale: Floats, remedy: str) -> Floats:
    if issymmetric(matrix):
        return matrix
    uneven = np.abs(matrix - matrix.T) > np.outer(ROUNDING * scale, scale)
    if uneven.any():
        i, j = np.argwhere(uneven)[0]
        raise InputError(
            f"{name} is not symmetric: [{i}, {j}] is {matrix[i, j]:g} "
            f"and [{j}, {i}] is {matrix[j, i]:g}. {remedy}"
        )
    return np.ascontiguousarray((matrix + matrix.T) / 2)
