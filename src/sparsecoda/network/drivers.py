"""The metadata columns that explain much of a table, and so may link its features."""

from itertools import islice

import numpy as np
import pandas as pd

from sparsecoda.network.adjustment import orthonormal_basis
from sparsecoda.parallel.workers import Workers
from sparsecoda.resampling.draws import generator, group_permutations
from sparsecoda.study.columns import is_numeric

MIN_EXPLAINED = 0.03
MAX_COLUMNS = 10
PERMUTATIONS = 199
MAX_P_VALUE = 0.01
# A covariate with smaller classes than this would use up the samples.
MIN_SAMPLES_PER_CLASS = 5


def find_drivers(
    table: np.ndarray, metadata: pd.DataFrame, groups: np.ndarray, seed: int, workers: Workers
) -> pd.DataFrame:
    """column, explained (the features' mean adjusted R²) and its permutation p_value.

    Only columns that explain at least 3%, with p ≤ 0.01, are listed, the strongest first.
    """
    table = table / np.maximum(table.std(axis=0), np.finfo(float).tiny)
    candidates = []
    for name, column in metadata.items():
        known = column.notna().to_numpy()
        if known.mean() >= 0.5 and (design := _design(column[known])) is not None:
            explained = _explained(_centred(table[known]), orthonormal_basis(design))
            if explained >= MIN_EXPLAINED:
                candidates.append((str(name), explained, known, design))
    candidates.sort(key=lambda candidate: (-round(candidate[1], 10), candidate[0]))
    items = [(known, design) for _, _, known, design in candidates[:MAX_COLUMNS]]
    shared = table, groups, seed
    p_values = workers.map(_p_value, shared, items, "Screening the metadata", table.nbytes)
    rows = [
        (name, explained, p_value)
        for (name, explained, _, _), p_value in zip(candidates, p_values, strict=False)
        if p_value <= MAX_P_VALUE
    ]
    found = pd.DataFrame(rows, columns=["column", "explained", "p_value"])
    return found.astype({"explained": float, "p_value": float})


def _design(column: pd.Series) -> np.ndarray | None:
    n_terms = 2 if is_numeric(column) else column.nunique()
    if column.nunique() < 2 or n_terms * MIN_SAMPLES_PER_CLASS > len(column):
        return None
    if is_numeric(column):
        return column.to_numpy(float)[:, None]
    return np.eye(n_terms)[pd.factorize(column)[0]]


def _centred(table: np.ndarray) -> np.ndarray:
    """With a sum of squares of 1."""
    centred = table - table.mean(axis=0)
    return centred / max(np.linalg.norm(centred), np.finfo(float).tiny)


def _explained(centred: np.ndarray, basis: np.ndarray) -> float:
    unexplained = 1 - ((basis.T @ centred) ** 2).sum()
    return float(1 - unexplained * (len(basis) - 1) / (len(basis) - basis.shape[1]))


def _p_value(
    shared: tuple[np.ndarray, np.ndarray, int], item: tuple[np.ndarray, np.ndarray]
) -> float:
    (table, groups, seed), (known, design) = shared, item
    centred = _centred(table[known])
    # A permuted basis is still orthonormal, unless groups of unlike size have swapped.
    rng, basis = generator(seed, "network drivers"), orthonormal_basis(design)
    observed, exceedances = _explained(centred, basis), 0
    for donors in islice(group_permutations(groups[known], rng), PERMUTATIONS):
        is_one_to_one = np.bincount(donors).max() == 1
        permuted = basis[donors] if is_one_to_one else orthonormal_basis(design[donors])
        exceedances += _explained(centred, permuted) >= observed - 1e-12
    return (1 + exceedances) / (1 + PERMUTATIONS)
