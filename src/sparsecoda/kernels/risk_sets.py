"""Cox's partial likelihood with Efron's ties, and its Hessian's products.

With e = exp(η), the l-th of d tied events has the denominator Σ(e of the others at risk) +
(1 − l/d) Σ(e of the d). Call that linear map A. Then the expected events are μ = e · Aᵀ(1 / Ae),
and the Hessian maps v to μv − e · Aᵀ(A(ev) / (Ae)²).

The T event times are the leaves T to 2T − 1 of a binary tree, in which node k's parent is k // 2.
A sample has an entry at each of the few nodes that cover its time at risk, and for its own event
at node 2T + t, beneath leaf T + t. A risk set is then the sum from the root to a leaf. Nothing is
subtracted, and each node is scaled by the largest e in or above it, so no η is too large.
"""

import math
from typing import NamedTuple

import numpy as np

from sparsecoda.kernels.products import decay, entry, inner

SAMPLE, NODE = range(2)
HIGHEST, CARRY, SUM, OWN = range(4)
KEPT, INVERSE, SPARE = range(3)


class RiskSets(NamedTuple):
    entries: np.ndarray
    parents: np.ndarray  # by node
    event_nodes: np.ndarray
    hazards: np.ndarray  # by entry: e, on its node's scale
    nodes: np.ndarray  # CARRY turns the parent's scale into the node's
    events: np.ndarray  # KEPT is 1 − l/d, and INVERSE is 1 / Ae
    expected: np.ndarray  # μ, and a row to work in


@inner
def _to_events(r: RiskSets, v: np.ndarray) -> None:
    """events[SPARE] = A(ev)."""
    own, total = r.nodes[OWN], r.nodes[SUM]
    for k in range(len(own)):
        own[k] = total[k] = 0.0
    for e in range(len(r.hazards)):
        own[r.entries[NODE, e]] += r.hazards[e] * v[r.entries[SAMPLE, e]]
    for k in range(1, len(own)):
        total[k] = r.nodes[CARRY, k] * (total[r.parents[k]] + own[r.parents[k]])
    for q in range(len(r.event_nodes)):
        k = r.event_nodes[q]
        r.events[SPARE, q] = total[k] + r.events[KEPT, q] * own[k]


@inner
def _to_samples(r: RiskSets, out: np.ndarray) -> None:
    """out = e · Aᵀ(events[SPARE] / Ae)."""
    own, total = r.nodes[OWN], r.nodes[SUM]
    for k in range(len(own)):
        own[k] = total[k] = 0.0
    for q in range(len(r.event_nodes)):
        k, share = r.event_nodes[q], r.events[SPARE, q] * r.events[INVERSE, q]
        total[k] += share
        own[k] += r.events[KEPT, q] * share
    for k in range(len(own) - 1, 0, -1):
        total[r.parents[k]] += r.nodes[CARRY, k] * total[k]
        own[r.parents[k]] = total[r.parents[k]]
    for i in range(len(out)):
        out[i] = 0.0
    for e in range(len(r.hazards)):
        out[r.entries[SAMPLE, e]] += r.hazards[e] * own[r.entries[NODE, e]]


@inner
def expect_events(r: RiskSets, fit: np.ndarray) -> float:
    """Find μ from η, and return the sum of the denominators' logarithms."""
    highest, ones = r.nodes[HIGHEST], r.expected[1]
    for k in range(len(highest)):
        highest[k] = -1e300
    for e in range(len(r.hazards)):
        k = r.entries[NODE, e]
        highest[k] = max(highest[k], fit[r.entries[SAMPLE, e]])
    for k in range(1, len(highest)):
        highest[k] = max(highest[k], highest[r.parents[k]])
        r.nodes[CARRY, k] = highest[r.parents[k]] - highest[k]
    for k in range(1, len(highest)):
        r.nodes[CARRY, k] = decay(r.nodes[CARRY, k])
    for e in range(len(r.hazards)):
        r.hazards[e] = fit[r.entries[SAMPLE, e]] - highest[r.entries[NODE, e]]
    for e in range(len(r.hazards)):
        r.hazards[e] = decay(r.hazards[e])
    for i in range(len(ones)):
        ones[i] = 1.0
    _to_events(r, ones)
    total = 0.0
    for q in range(len(r.event_nodes)):
        total += math.log(r.events[SPARE, q]) + highest[r.event_nodes[q]]
        r.events[INVERSE, q], r.events[SPARE, q] = 1 / r.events[SPARE, q], 1.0
    _to_samples(r, r.expected[0])
    return total


@inner
def hessian_times(r: RiskSets, v: np.ndarray, out: np.ndarray) -> None:
    _to_events(r, v)
    for q in range(len(r.event_nodes)):
        r.events[SPARE, q] *= r.events[INVERSE, q]
    _to_samples(r, r.expected[1])
    for i in range(r.expected.shape[1]):
        out[i] = r.expected[0, i] * v[i] - r.expected[1, i]


@entry
def log_denominators(r: RiskSets, fit: np.ndarray) -> float:
    return expect_events(r, fit)
