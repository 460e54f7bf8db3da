"""Which of a table's principal components are hidden factors.

A large component is not enough: a hub or a tight cluster gives one too. A factor must still predict
many features once each one's own partners are allowed for, and no one feature may stand for it.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from sparsecoda.errors import InputError
from sparsecoda.network.hidden import Separation, separate
from sparsecoda.network.hub_or_factor import is_hub, is_hub_before_adjustment
from sparsecoda.network.input import NetworkInput
from sparsecoda.network.nulls import NullTables
from sparsecoda.resampling.draws import generator

# A factor holds this many times the variance of a null table's first component.
CLEAR = 1.5
# A feature follows a component if their partial correlation has this t value and this size.
FOLLOWING_T, FOLLOWING_SIZE = 3.0, 0.2
# A factor is followed by this share of the features, within these bounds.
FOLLOWERS_SHARE, FOLLOWERS_BOUNDS = 0.2, (6, 40)
MAX_PARTNERS = 6
# The search ends at this many components in a row that are no factors.
PATIENCE = 3
# A component is judged on the features that it moves most.
MAX_JUDGED = 1000
ROUGH_STEPS = 30


def highest_rank(data: NetworkInput) -> int:
    """A bound: the factors must leave some variation among the samples and the features."""
    return min(data.n_free, len(data.columns)) - 1


def refuse_rank(data: NetworkInput, rank: int) -> None:
    if rank > highest_rank(data):
        n_samples, n_features = data.table.shape
        raise InputError(
            f"Rank {rank} cannot be had from {n_samples:,} samples and {n_features:,} features. "
            f"Choose a rank from 0 to {highest_rank(data)}, or leave out --rank to have it chosen."
        )


def leading_components(data: NetworkInput, count: int) -> np.ndarray:
    """Features × count: the first principal components' loadings, in X's units."""
    deviations = np.sqrt(data.variances)
    values, vectors = _eigenpairs(data.table / deviations / np.sqrt(len(data.table)), count)
    return vectors * np.sqrt(values) * deviations[:, None]


def find_factors(data: NetworkInput, plain: Separation, seed: int) -> np.ndarray:
    """Features × rank: rough loadings, in X's units, of the factors that the table clearly has.

    `plain` is its separation with no factor.
    """
    needed = np.clip(FOLLOWERS_SHARE * len(data.columns), *FOLLOWERS_BOUNDS)
    rng = generator(seed, "hub or factor")
    # A null table keeps each sample's spread, so a few odd samples do not pass for a factor.
    null = NullTables.of(replace(plain.given, correlation=True), None, seed).root(0)
    noise = CLEAR * _eigenpairs(null.astype(float), 1)[0][0]
    found = plain
    while found.factors.shape[1] < highest_rank(data) // 2:
        rest = replace(found.given, correlation=True)
        root = rest.root()
        values, vectors = _eigenpairs(root, PATIENCE)
        for value, vector in zip(values[values > noise], vectors.T, strict=False):
            if _count_followers(root, value, vector, rest.usual_freedom) < needed:
                continue
            scores = root[: len(data.table)] @ vector
            if not (
                is_hub(rest, vector * np.sqrt(value), rng)
                or (found is plain and is_hub_before_adjustment(data, scores, rng))
            ):
                break
        else:
            break
        start = np.column_stack([found.factors, vector * np.sqrt((value - 1) * rest.variances)])
        found = separate(data, start, with_edges=False, max_steps=ROUGH_STEPS)
    return found.factors


def _eigenpairs(root: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of RᵀR and their vectors, from the smaller side of R."""
    is_wide, size = len(root) < root.shape[1], min(root.shape)
    if not count:
        return np.empty(0), np.empty((root.shape[1], 0))
    gram = root @ root.T if is_wide else root.T @ root
    values, vectors = eigh(gram, subset_by_index=(max(size - count, 0), size - 1))
    values = values.clip(min=1e-12)
    vectors = root.T @ vectors / np.sqrt(values) if is_wide else vectors
    return values[::-1], vectors[:, ::-1]


def _without(root: np.ndarray, value: float, vector: np.ndarray) -> np.ndarray:
    """The root with this component shrunk to the mean variance of the others."""
    rest = (len(vector) - value) / (len(vector) - 1)
    return root - np.outer(root @ vector, vector) * (1 - np.sqrt(max(rest, 0) / value))


def _count_followers(root: np.ndarray, value: float, vector: np.ndarray, freedom: float) -> int:
    """The features that follow the component, as the others measure it."""
    judged = np.argsort(-np.abs(vector), kind="stable")[:MAX_JUDGED]
    rest = _without(root, value, vector)[:, judged]
    rest /= np.linalg.norm(rest, axis=0).clip(min=1e-12)
    root, weights = root[:, judged], vector[judged]
    size = len(judged)

    # The covariances of each feature, the component less that feature, and the feature's partners.
    own = np.arange(size)
    closeness = np.abs(rest.T @ rest)
    closeness[own, own] = 0
    count = min(MAX_PARTNERS, size - 1)
    partners = np.argpartition(-closeness, count - 1, axis=1)[:, :count]
    is_partner = closeness[own[:, None], partners] ** 2 > (2 * np.log(size) + 2) / freedom
    S = np.pad(root.T @ root, (0, 1))
    S[size, :size] = S[:size, size] = value * weights
    S[size, size] = value
    members = np.column_stack([own, np.full(size, size), partners])
    blocks = S[members[:, :, None], members[:, None]]
    blocks[:, 1] -= weights[:, None] * blocks[:, 0]
    blocks[:, :, 1] -= weights[:, None] * blocks[:, :, 0]

    used = np.column_stack([np.ones((size, 2)), is_partner])
    inverses = np.linalg.inv(blocks * used[:, None] * used[..., None] + 1e-9 * np.eye(count + 2))
    partial = -inverses[:, 0, 1] / np.sqrt(inverses[:, 0, 0] * inverses[:, 1, 1])
    least = max(FOLLOWING_T / np.sqrt(freedom + FOLLOWING_T**2), FOLLOWING_SIZE)
    return int(np.count_nonzero(partial * np.sign(weights) > least))
