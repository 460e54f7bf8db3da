"""How often each edge, and each hub, is found in subsamples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsecoda.catalogue import MIN_HUB_DEGREE, NETWORK_SUBSAMPLES, SUBSAMPLE_SHARE
from sparsecoda.network.direct import standing
from sparsecoda.network.fits import RESAMPLE_TOLERANCE, Fit, Fitter, Penalty
from sparsecoda.network.input import NetworkInput
from sparsecoda.network.path import FitPath
from sparsecoda.resampling.draws import generator, subsamples


@dataclass(frozen=True, eq=False)
class Frequencies:
    """The pairs found at one penalty, numbered as in `Fit.pairs`, and how often each was."""

    pairs: np.ndarray
    shares: np.ndarray
    hubs: np.ndarray
    """For each feature, the share of the subsamples in which it is a hub."""

    def of(self, pairs: np.ndarray) -> np.ndarray:
        shares = np.zeros(len(pairs))
        _, wanted, found = np.intersect1d(pairs, self.pairs, True, return_indices=True)
        shares[wanted] = self.shares[found]
        return shares


class _Refits(NamedTuple):
    data: NetworkInput
    method: type[Fitter]
    penalties: list[Penalty]
    share: float
    seed: int
    present: np.ndarray | None
    pruned: bool


def edge_frequencies(
    path: FitPath,
    fits: list[Fit],
    share: float = SUBSAMPLE_SHARE,
    present: np.ndarray | None = None,
    pruned: bool = False,
) -> list[Frequencies | None]:
    """For each fit, over subsamples of this share of the groups. None if one did not converge.

    Given `present`, an edge counts only where the subsample holds both of its features: two that
    are absent have the same clr values, and are always linked.
    """
    penalties = [fit.penalty for fit in fits]
    found = path.workers.map(
        _subsample_edges,
        _Refits(path.data, path.method, penalties, share, path.spec.seed, present, pruned),
        range(NETWORK_SUBSAMPLES),
        "Refitting subsamples",
        fits[-1].bytes_needed,
    )
    frequencies: list[Frequencies | None] = [None] * len(fits)
    for place, lists in enumerate(zip(*found, strict=False)):
        pairs, counts = np.unique(np.concatenate(lists), return_counts=True)
        hubs = np.mean([are_hubs(one, fits[0].n_features) for one in lists], axis=0)
        frequencies[place] = Frequencies(pairs, counts / NETWORK_SUBSAMPLES, hubs)
    return frequencies


def are_hubs(pairs: np.ndarray, n_features: int) -> np.ndarray:
    """The features with several edges, and twice as many as the mean of those that have any."""
    degrees = np.bincount(np.append(*np.divmod(pairs, n_features)), minlength=n_features)
    return degrees >= max(MIN_HUB_DEGREE, 2 * degrees.sum() / max(np.count_nonzero(degrees), 1))


def _subsample_edges(refits: _Refits, index: int) -> list[np.ndarray]:
    data, rng = refits.data, generator(refits.seed, "network subsample", index)
    rows = next(subsamples(data.groups, refits.share, rng))
    fitter = refits.method(data.matrix(rows), data.weights, RESAMPLE_TOLERANCE, only_edges=True)
    found = [fit.pairs() for fit in fitter.until_failure(refits.penalties)]
    if refits.pruned:
        found = [standing(data, fitter.S, pairs, len(rows) / len(data.table)) for pairs in found]
    if refits.present is None:
        return found
    seen = refits.present[rows].any(axis=0)
    return [pairs[seen[pairs // len(seen)] & seen[pairs % len(seen)]] for pairs in found]
