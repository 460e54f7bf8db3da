"""Folds, subsamples and permutations that keep groups whole.

`groups` holds a number from 0 up for each sample. Independent samples are groups of one.
"""

import zlib
from collections.abc import Iterator

import numpy as np


def generator(seed: int, purpose: str, *indices: int) -> np.random.Generator:
    """A random stream of its own for each purpose and index, whatever order tasks run in."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), *indices])


def renumber(groups: np.ndarray) -> np.ndarray:
    """Number the groups from 0 in order of first appearance, as if no other sample existed."""
    first = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(first, groups, np.arange(len(groups)))
    return first.argsort().argsort()[groups]


def assign_folds(
    groups: np.ndarray, n_folds: int, rng: np.random.Generator, strata: np.ndarray | None = None
) -> np.ndarray:
    """Each sample's fold. Folds are of like size and of like make-up in `strata`."""
    groups = renumber(groups)
    members = _members(groups, strata)
    n_groups = len(members)
    order = rng.permutation(n_groups)
    fold_of = np.empty(n_groups, dtype=int)
    if n_groups == len(groups):
        fold_of[order[np.argsort(members.argmax(axis=1)[order], kind="stable")]] = (
            np.arange(n_groups) % n_folds
        )
        return fold_of[groups]
    members /= members.sum(axis=0)
    load = np.zeros((n_folds, members.shape[1]))
    for group in order:
        # The fold that holds least of what this group brings; of those, the smallest.
        fold_of[group] = fold = (load @ (members[group] + 1e-9)).argmin()
        load[fold] += members[group]
    return fold_of[groups]


def _members(groups: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    """Groups × strata: their samples. Strata go by first appearance, so no label matters."""
    codes = (
        np.zeros_like(groups)
        if strata is None
        else renumber(np.unique(strata, return_inverse=True)[1])
    )
    shape = groups.max() + 1, codes.max() + 1
    return (
        np.bincount(groups * shape[1] + codes, minlength=np.multiply(*shape)).reshape(shape) * 1.0
    )


def most_folds(groups: np.ndarray, strata: np.ndarray | None = None) -> int:
    """The most folds such that each can hold a group, and one of each stratum."""
    return int(np.count_nonzero(_members(groups, strata), axis=0).min())


def subsamples(
    groups: np.ndarray, share: float, rng: np.random.Generator, strata: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """The rows of one random share of the groups after another: of each stratum's, if given."""
    groups = renumber(groups)
    commonest = _members(groups, strata).argmax(axis=1)
    sizes = np.bincount(commonest)
    # Which places are drawn, once the groups are shuffled and then sorted by stratum.
    is_drawn = np.concatenate([np.arange(n) < max(1, int(share * n + 1e-9)) for n in sizes])
    while True:
        order, drawn = rng.permutation(len(commonest)), np.empty(len(commonest), bool)
        drawn[order[commonest[order].argsort(kind="stable")]] = is_drawn
        yield drawn[groups].nonzero()[0]


def group_permutations(groups: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """For each sample, the row whose values it takes, in one random swap of groups after another.

    A group that is larger than its donor goes round the donor's rows again.
    """
    groups = renumber(groups)
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    by_group = np.argsort(groups, kind="stable")
    position = np.argsort(by_group) - starts[groups]
    while True:
        donors = rng.permutation(len(sizes))[groups]
        yield by_group[starts[donors] + position % sizes[donors]]
