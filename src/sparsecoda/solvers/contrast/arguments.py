"""Checking the arrays that a caller gives `log_contrast_path`."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from sparsecoda.errors import InputError, count_of
from sparsecoda.solvers.contrast.constraints import UNCONSTRAINED
from sparsecoda.solvers.contrast.cox import CoxLoss
from sparsecoda.solvers.contrast.intervals import survival_outcome
from sparsecoda.solvers.contrast.loss import Loss


def numbers(
    name: str, given: Any, shape: tuple[int | None, ...], may_be_infinite: bool = False
) -> np.ndarray:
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
    if math.isfinite(np.vdot(flat := values.ravel("K"), flat)):
        return values
    is_usable = ~np.isnan(values) if may_be_infinite else np.isfinite(values)
    if not is_usable.all():
        place = np.argwhere(~is_usable)[0].tolist()
        raise InputError(
            f"{name}{place} is {values[tuple(place)]}. Fill it in, or leave that sample out."
        )
    return values


def outcome(y: Any, loss: Loss, n_samples: int) -> tuple[np.ndarray, np.ndarray | None]:
    """y as the loss takes it, and any classes in order."""
    if isinstance(loss, CoxLoss):
        return _survival(y, n_samples), None
    if not loss.for_classes:
        return numbers("y", y, (n_samples,)), None
    labels = np.asarray(y)
    if any(label is None or label != label for label in labels.ravel().tolist()):
        raise InputError("y has a missing class (NaN). Leave that sample out.")
    classes, codes = np.unique(labels, return_inverse=True)
    numbers("y", codes, (n_samples,))
    found = f"y has {count_of(len(classes), 'different value')}"
    if loss.separable and len(classes) != 2:
        raise InputError(f"{found}. This loss needs two classes; multinomial takes more.")
    if not loss.separable and not 2 <= len(classes) < max(n_samples, 3):
        raise InputError(f"{found} in {n_samples:,} samples. Give two or more classes that recur.")
    return (2.0 * codes - 1 if loss.separable else codes), classes


def _survival(y: Any, n_samples: int) -> np.ndarray:
    given = y if sparse.issparse(y) else np.asarray(y)
    if names := given.dtype.names:
        flags = [name for name in names if given.dtype[name].kind == "b"]
        if len(names) != 2 or len(flags) != 1:
            raise InputError(
                f"y has the fields {', '.join(names)}. Give a boolean event and a time."
            )
        given = np.column_stack([given[name] for name in sorted(names, key=flags.__contains__)])
    values = numbers("y", given, (n_samples, None))
    if not 2 <= values.shape[1] <= 4:
        raise InputError(
            f"y has shape {values.shape}. Give the columns time and event, or start, stop and "
            "event, or those three and the stratum."
        )
    start, time, event, strata = None, values[:, 0], values[:, 1], None
    if values.shape[1] > 2:
        start, time, event = values.T[:3]
        strata = values[:, 3] if values.shape[1] == 4 else None
    if len(odd := np.setdiff1d(event, [0, 1])):
        raise InputError(
            f"y's events hold {odd[0]:g}. Give 1 for an event and 0 for censoring, after the time."
        )
    if not event.any():
        raise InputError(f"None of the {n_samples:,} samples has an event. Code events as 1.")
    if start is None and time.min() < 0:
        raise InputError(
            f"y[{time.argmin()}] has the time {time.min():g}. Give times of 0 or more."
        )
    if start is not None and (start >= time).any():
        row = (start >= time).argmax()
        raise InputError(
            f"y[{row}] starts at {start[row]:g} and stops at {time[row]:g}. Give a later stop."
        )
    return survival_outcome(time, event, start, strata)


def weights(name: str, given: Any, n_terms: int) -> np.ndarray | None:
    if given is None:
        return None
    values = numbers(name, given, (n_terms,), may_be_infinite=True)
    if values.min() < 0:
        raise InputError(f"{name} holds a negative number. Give weights of 0 or more.")
    return values


def zero_sums(subcompositions: Any, n_features: int) -> np.ndarray:
    """Each feature's zero sum, by number."""
    labels = np.asarray(subcompositions, dtype=object)
    codes = np.unique(labels.astype(str), return_inverse=True)[1]
    numbers("subcompositions", codes, (n_features,))
    return np.where([label is None for label in labels], UNCONSTRAINED, codes)


def ancestors(tree: Any, n_features: int) -> sparse.csc_array:
    given = tree if sparse.issparse(tree) else numbers("tree", tree, (n_features, None))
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


def penalties(lambdas: Any) -> np.ndarray:
    grid = numbers("lambdas", np.atleast_1d(lambdas), (None,))
    if len(grid) == 0 or grid.min() <= 0:
        raise InputError("lambdas must be positive. For no penalty, give penalty_weights of 0.")
    return grid
