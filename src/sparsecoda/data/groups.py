"""Finding the metadata column whose samples are not independent of each other."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sparsecoda.data.columns import is_numeric

MIN_SETS = 10
PERMUTATIONS = 200
# Standard deviations above the permutations' mean that count as far beyond chance.
MIN_Z_SCORE = 4.0
# Keeps the samples' correlation matrix invertible where they outnumber the features.
RIDGE = 0.1


@dataclass(frozen=True)
class Grouping:
    column: str
    likeness: float
    """Mean partial correlation of two samples in one set, above that of any two."""


def group_codes(column: pd.Series) -> np.ndarray:
    """Number the sets in order of first appearance. A sample with no value is a set of its own."""
    codes = pd.factorize(column)[0]
    missing = codes < 0
    codes[missing] = -1 - np.arange(missing.sum())
    return pd.factorize(codes)[0]


def find_groupings(
    log_ratios: np.ndarray, metadata: pd.DataFrame, named: Collection[str]
) -> list[Grouping]:
    """The columns whose sets are far more alike than chance, the one to use first.

    A column of whole numbers may be a measurement, so it is never one that the user `named`
    as an outcome or covariate, and it leads a text column only when it is twice as alike.
    """
    candidates = {
        name: codes
        for name, column in metadata.items()
        if not is_numeric(column) or (name not in named and (column.dropna() % 1 == 0).all())
        if column.nunique() >= MIN_SETS and _mostly_shared(codes := group_codes(column))
    }
    if not candidates:
        return []
    similarity = _similarity(log_ratios)
    found = []
    for name, codes in candidates.items():
        likeness, z_score = _likeness(similarity, codes)
        if z_score >= MIN_Z_SCORE:
            found.append(Grouping(name, likeness))

    def precedence(grouping: Grouping) -> tuple[float, str]:
        discount = 2 if is_numeric(metadata[grouping.column]) else 1
        return -round(grouping.likeness / discount, 10), grouping.column

    return sorted(found, key=precedence)


def _mostly_shared(codes: np.ndarray) -> bool:
    return bool((np.bincount(codes)[codes] > 1).mean() > 0.5)


def _similarity(log_ratios: np.ndarray) -> np.ndarray:
    """The partial correlation of each two samples, given all the others.

    Plain correlation would miss subjects whose samples come from several body sites, or stations
    sampled at several depths: one strong gradient hides what such samples share.
    """
    centred = log_ratios - log_ratios.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    centred -= centred.mean(axis=0)
    n_samples = len(centred)
    precision = np.linalg.inv(centred @ centred.T + 1 / n_samples + RIDGE * np.eye(n_samples))
    scale = np.sqrt(precision.diagonal())
    return np.eye(n_samples) - precision / scale / scale[:, None]


def _likeness(similarity: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """The mean similarity within sets above that of permuted samples, and its z-score."""
    n_samples, n_sets = len(codes), codes.max() + 1
    first, second = np.nonzero(codes[:, None] == codes)
    weights = 1 / np.bincount(codes)[codes[first]] / (n_samples - n_sets)

    def within_sets(order: np.ndarray) -> float:
        return float(similarity[order[first], order[second]] @ weights)

    # The study's groups must not depend on the user's seed.
    rng = np.random.default_rng(0)
    null = np.array([within_sets(rng.permutation(n_samples)) for _ in range(PERMUTATIONS)])
    observed = within_sets(np.arange(n_samples))
    if observed <= null.max() + 1e-12:
        return 0.0, 0.0
    return float(observed - null.mean()), float((observed - null.mean()) / (null.std() + 1e-12))
