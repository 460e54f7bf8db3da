"""Removing what links features without being an association: depth and covariates."""

import numpy as np

from sparsecoda.solvers.span import span

# A feature whose log count follows log depth to within this share needs no curve of its own.
MAX_FLATTENING = 0.2
# g holds a factor if this share of the rare features fall as it rises, with this t value and size.
FALLING_SHARE, FALLING_T, FALLING_SIZE = 0.05, 3.0, 0.2


def orthonormal_basis(*columns: np.ndarray) -> np.ndarray:
    """A basis of the constant and these columns, whatever their units and however collinear."""
    design = np.column_stack(columns)
    centred = design - design.mean(axis=0)
    varies = np.linalg.norm(centred, axis=0) > 1e-12 * np.linalg.norm(design, axis=0)
    return span(np.column_stack([np.ones(len(design)), centred[:, varies]]))


def residuals(table: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of each column once an orthonormal basis is regressed out."""
    return table - basis @ (basis.T @ table)


def remove_depth(
    table: np.ndarray, covariate_basis: np.ndarray, basis: np.ndarray, abundant: np.ndarray
) -> np.ndarray:
    """Residuals on `basis`, which spans depth and covariates. `abundant` features share one curve.

    A feature that holds many of the reads moves g itself. A curve of its own would take that
    for depth, and leave the dominant features correlated with each other.
    """
    table = residuals(table, covariate_basis)
    curves = basis.T @ table
    if abundant.any():
        curves[:, abundant] = np.median(curves[:, abundant], axis=1, keepdims=True)
    return table - basis @ curves


def steady_mean(logs: np.ndarray) -> np.ndarray:
    """Each sample's mean log, with less weight on features that vary more than the median one.

    A taxon that now dominates and now vanishes would otherwise move every other's ratios.
    """
    variances = (logs - logs.mean(axis=1, keepdims=True)).var(axis=0).clip(min=1e-12)
    return np.average(logs, axis=1, weights=1 / variances.clip(min=np.median(variances)))


def are_abundant(counts: np.ndarray, one_read: float) -> np.ndarray:
    """The features that are seldom near zero, where the log flattens out."""
    return (one_read / (counts + one_read)).mean(axis=0) <= MAX_FLATTENING


def holds_factor(g: np.ndarray, rare: np.ndarray) -> bool:
    """Whether g is more than depth, which only ever lifts rare features. Both are residuals.

    The rare features then lose a factor with their curves. If a few abundant ones kept it, they
    would seem linked.
    """
    least = max(FALLING_T / np.sqrt(len(g) + FALLING_T**2), FALLING_SIZE)
    falling = g @ rare < -least * np.linalg.norm(g) * np.linalg.norm(rare, axis=0)
    return bool(falling.sum() >= max(2, FALLING_SHARE * rare.shape[1]))
