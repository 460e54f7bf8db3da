"""The interval of μ over which a sparse + low-rank fit has a given rank.

The rank counts the eigenvalues of (S − μI)Θ above 1. Unlike the count, each eigenvalue is
continuous in μ, so the secant method finds where it crosses 1 in a few rough, warm-started fits.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparsecoda.errors import ConvergenceError, InputError
from sparsecoda.kernels import Floats
from sparsecoda.solvers.eigenpairs import FIRST_SIZE, Eigenpairs
from sparsecoda.solvers.latent_minimiser import LatentMinimiser

# As a share of the smallest variance. Below it, L is all but unpenalised.
SMALLEST_MU = 1e-3
LONGEST_JUMP = 3.0
MAX_PROBES = 100


class Probe(NamedTuple):
    """At one μ, each eigenvalue less 1, and its derivative in μ with Θ held fixed."""

    mu: float
    excess: Floats
    slopes: Floats

    @classmethod
    def of(cls, mu: float, pairs: Eigenpairs) -> "Probe":
        return cls(mu, pairs.values - 1, -(pairs.images**2).sum(axis=0))

    def holds(self, index: int) -> bool:
        """Whether the fit has a factor with this index."""
        return index < len(self.excess) and self.excess[index] > 0


class RankSearch:
    """Finds intervals at one λ after another, each time starting from the last ends found."""

    def __init__(self, minimiser: LatentMinimiser) -> None:
        self._minimiser = minimiser
        self._floor = SMALLEST_MU * minimiser.S.diagonal().min()
        self._ends: dict[int, float] = {}

    def midpoint(self, lam: float, rank: int, accuracy: float) -> float:
        """The geometric midpoint of the rank's interval, to about this relative accuracy."""
        # The bound costs an eigendecomposition, and small ranks are quicker to try.
        if rank >= min(FIRST_SIZE, len(self._minimiser.S)) and rank > self._highest_rank:
            raise InputError(
                f"Rank {rank} cannot be had: it must be below the number of features, and at most "
                f"the rank of S (samples less one). Choose a rank from 0 to {self._highest_rank}."
            )
        probes: list[Probe] = []
        upper = self._crossing(lam, rank - 1, accuracy, probes) if rank else np.inf
        if upper == 0:
            highest = max(np.count_nonzero(probe.excess > 0) for probe in probes)
            raise InputError(
                f"Rank {rank} cannot be had at lambda = {lam:g}, even with mu as small as "
                f"{self._floor:.2g}. Choose a rank from 0 to {highest}."
            )
        lower = self._crossing(lam, rank, accuracy, probes)
        if rank == 0:
            return 2 * max(lower, self._floor)
        return float(np.sqrt(lower * upper)) if lower else upper / 2

    @cached_property
    def _highest_rank(self) -> int:
        S = self._minimiser.S
        scale = np.sqrt(S.diagonal())
        rank = np.linalg.matrix_rank(S / scale / scale[:, None], tol=1e-8, hermitian=True)
        return min(int(rank), len(S) - 1)

    def _crossing(self, lam: float, index: int, accuracy: float, probes: list[Probe]) -> float:
        """The μ below which the rank exceeds `index`, or 0 if there is none. Adds to `probes`."""
        first = len(probes)
        mu = self._ends.get(index) or self._first_guess(index, probes)
        for _ in range(MAX_PROBES):
            probes.append(self._probe(lam, mu, accuracy, index))
            if mu <= self._floor and not probes[-1].holds(index):
                return 0.0
            guess = max(_secant(probes[first:], index), self._floor)
            below = [probe.mu for probe in probes[first:] if probe.holds(index)]
            above = [probe.mu for probe in probes[first:] if not probe.holds(index)]
            if below and above and not max(below) <= guess <= min(above):
                guess = float(np.sqrt(max(below) * min(above)))
            close = abs(guess - mu) <= accuracy * mu
            mu = guess
            if close and mu > self._floor:
                break
        self._ends[index] = mu
        return mu

    def _first_guess(self, index: int, probes: list[Probe]) -> float:
        if not probes:
            S = self._minimiser.S
            # About the size of S's leading eigenvalues.
            mu = float(np.vdot(S, S) / S.trace())
            probes = [Probe.of(mu, self._minimiser.without_edges(mu).primal.pairs)]
        return max(_secant(probes[-1:], index), self._floor)

    def _probe(self, lam: float, mu: float, accuracy: float, index: int) -> Probe:
        tol = 10 * accuracy**2 / len(self._minimiser.S)
        found = self._minimiser.minimise(lam, mu, tol, certify=False, n_accurate=index + 1)
        if found.gap > tol:
            raise ConvergenceError(
                f"The search for a rank did not converge at lambda = {lam:g} and mu = {mu:g}. "
                "Use a larger lambda or a lower rank."
            )
        return Probe.of(mu, found.primal.pairs)


def _secant(probes: list[Probe], index: int) -> float:
    """Where the last probes put the crossing, within a jump of the last."""
    last = probes[-1]
    if index >= len(last.excess):
        return last.mu / 1.5
    slope = last.slopes[index]
    if len(probes) > 1 and index < len(probes[-2].excess) and probes[-2].mu != last.mu:
        measured = (last.excess[index] - probes[-2].excess[index]) / (last.mu - probes[-2].mu)
        slope = measured if measured < 0 else slope
    guess = last.mu - last.excess[index] / slope
    return float(np.clip(guess, last.mu / LONGEST_JUMP, last.mu * LONGEST_JUMP))
