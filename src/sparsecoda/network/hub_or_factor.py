"""Whether a component that many features follow is one of the features: a hub.

A hub with many zeros is seen so poorly that its partners seem to follow something hidden. So both
accounts are fitted with the zeros as censored values, which are drawn afresh in each round of EM.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import ndtr, ndtri

from sparsecoda.network.input import NetworkInput

# A feature's lead is its ratio of signal to noise over that of a rival, this far down the ranking.
RIVAL_SHARE, RIVAL_BOUNDS = 1 / 12, (1, 9)
# Between these leads it is a hub if a tree fits: if the misfit's t is below a share of the lead.
# Beyond them, what a tree leaves is the hub's own counting noise.
NO_LEAD, CLEAR_LEAD, MISFIT_PER_LEAD = 2.0, 7.0, 0.4
# A feature's noise counts as if this many of its samples with reads were all noise.
DOUBT = 2
MEMBER_BOUNDS, MOST_SAMPLES = (10, 60), 600
ROUNDS, FIT_STEPS = 30, 5
LEAST_UNIQUE = 0.01


def is_hub(data: NetworkInput, loadings: np.ndarray, rng: np.random.Generator) -> bool:
    """`loadings` are the features' correlations with the component."""
    is_member = np.abs(loadings) > max(0.3, 3.5 / np.sqrt(data.usual_freedom))
    members = np.argsort(-np.abs(loadings))[: np.clip(is_member.sum(), *MEMBER_BOUNDS)]
    rival = min(int(np.clip(RIVAL_SHARE * len(loadings), *RIVAL_BOUNDS)), len(members) - 1)
    table = Censored(data, members, rng)
    signals = np.sort(_signals(table, loadings[members]))[::-1]
    lead = signals[0] / signals[rival]
    if not NO_LEAD < lead < CLEAR_LEAD:
        return bool(lead > NO_LEAD)
    freedom = data.usual_freedom * len(table.values) / len(data.table)
    misfit = _excess_over_tree(table, loadings[members]) * np.sqrt(freedom / 2)
    return bool(misfit < MISFIT_PER_LEAD * lead)


def is_hub_before_adjustment(
    data: NetworkInput, scores: np.ndarray, rng: np.random.Generator
) -> bool:
    """A hub's many partners move g. Then the depth curves take part of it, and blur its tree."""
    if data.depth_curves is None:
        return False
    whole = replace(data, table=data.table + data.depth_curves)
    loadings = scores @ whole.table / np.sqrt(len(scores) * (scores @ scores) * whole.variances)
    return is_hub(whole, loadings, rng)


class Censored:
    """Some features' values, of which those behind zeros are only known to lie below a ceiling."""

    def __init__(self, data: NetworkInput, features: np.ndarray, rng: np.random.Generator) -> None:
        cells = np.ix_(rng.permutation(len(data.table))[:MOST_SAMPLES], features)
        self.values, self.rng = data.table[cells], rng
        unseen = rng.standard_normal((len(self.values), len(data.unseen)))
        self.values += unseen @ data.unseen[:, features]
        self.ceilings = self.values + (np.inf if data.headroom is None else data.headroom[cells])

    def correlations(self) -> np.ndarray:
        """Standardises the values first, since the last draws have changed their spread."""
        means, spreads = self.values.mean(axis=0), self.values.std(axis=0).clip(min=1e-12)
        self.values, self.ceilings = (
            (self.values - means) / spreads,
            (self.ceilings - means) / spreads,
        )
        return self.values.T @ self.values / len(self.values)

    def draw(self, means: np.ndarray, deviations: np.ndarray, features: np.ndarray | bool) -> None:
        cells = np.nonzero(np.isfinite(self.ceilings) & features)
        means, deviations = means[cells], deviations[cells[1]]
        below = ndtr((self.ceilings[cells] - means) / deviations) * self.rng.random(len(means))
        self.values[cells] = means + deviations * ndtri(below.clip(min=1e-12))


def _signals(table: Censored, loadings: np.ndarray) -> np.ndarray:
    """Each feature's ratio of signal to noise, as a measure of one hidden factor."""
    loadings, found = 0.9 * loadings.clip(-1, 1), []
    for _ in range(ROUNDS):
        C = table.correlations()
        for step in range(FIT_STEPS + 1):
            unique = (1 - loadings**2).clip(min=LEAST_UNIQUE)
            variance = 1 / (1 + loadings @ (loadings / unique))
            weights = variance * loadings / unique
            if step < FIT_STEPS:
                loadings = C @ weights / np.sqrt(weights @ C @ weights + variance)
        scores = table.rng.normal(table.values @ weights, np.sqrt(variance))
        table.draw(np.outer(scores, loadings), np.sqrt(unique), True)
        found.append(unique)
    seen = np.isinf(table.ceilings).sum(axis=0).clip(min=1)
    return 1 / (np.mean(found[ROUNDS // 2 :], axis=0) + DOUBT / seen).clip(max=0.999) - 1


def _excess_over_tree(table: Censored, loadings: np.ndarray) -> float:
    """The share by which the component's variance exceeds what the best tree of links gives it."""
    found = []
    for _ in range(ROUNDS):
        C = table.correlations()
        precision, is_odd = _best_tree(C)
        direction = C @ (C @ loadings)
        weights = precision @ direction
        found.append(weights @ C @ weights / (weights @ direction) - 1)
        # Given the odd levels of a tree, the even ones are independent.
        for level in (is_odd, ~is_odd):
            means = table.values - table.values @ precision / precision.diagonal()
            table.draw(means, precision.diagonal() ** -0.5, level)
    return float(np.mean(found[ROUNDS // 2 :]))


def _best_tree(C: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its Θ (Chow and Liu 1968), and the features that are an odd number of links from its root."""
    order, parents = breadth_first_order(minimum_spanning_tree(2 - np.abs(C)), 0, directed=False)
    children, is_odd = order[1:], np.zeros(len(C), bool)
    for child in children:
        is_odd[child] = not is_odd[parents[child]]
    links, whitening = C[children, parents[children]].clip(-0.995, 0.995), np.eye(len(C))
    whitening[children, parents[children]] = -links
    whitening[children] /= np.sqrt(1 - links**2)[:, None]
    return whitening.T @ whitening, is_odd
