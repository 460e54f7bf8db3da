"""The interval of μ over which a sparse + low-rank fit has a given rank.

The rank counts the eigenvalues of (S − μI)Θ above 1. Unlike the count, each eigenvalue is
continuous in μ, so Newton's method finds where it crosses 1 in a few rough, warm-started fits.
"""

from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sparsecoda.errors import ConvergenceError, InputError
from sparsecoda.kernels import Floats
from sparsecoda.solvers.latent.eigenpairs import FIRST_SIZE, Eigenpairs
from sparsecoda.solvers.latent.minimiser import LatentMinimiser

# As a share of the smallest variance. Below it, L is all but unpenalised.
SMALLEST_MU = 1e-3
LONGEST_JUMP = 3.0
MAX_PROBES = 100
# Per feature. Rounding can keep a fit from certifying less.
SMALLEST_GAP = 1e-11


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
        return index < len(self.excess) and bool(self.excess[index] > 0)

    def newton_step(self, index: int, other: "Probe | None" = None) -> float:
        """Where this probe puts the crossing, within a jump of itself.

        Θ moves with μ too, so the slope is measured, given another probe on the same side.
        """
        if index >= len(self.excess):
            return self.mu / 1.5
        slope = self.slopes[index]
        if other is not None and index < len(other.excess) and other.mu != self.mu:
            measured = (self.excess[index] - other.excess[index]) / (self.mu - other.mu)
            slope = measured if measured < slope / 10 else slope
        guess = self.mu - self.excess[index] / slope
        return float(np.clip(guess, self.mu / LONGEST_JUMP, self.mu * LONGEST_JUMP))


class RankSearch:
    """Finds intervals at one λ after another, each time starting from the last ends found."""

    def __init__(self, minimiser: LatentMinimiser) -> None:
        self._minimiser = minimiser
        self._floor = SMALLEST_MU * minimiser.S.variances.min()
        self._ends: dict[int, float] = {}

    def midpoint(self, lam: float, rank: int, accuracy: float) -> float:
        """The geometric midpoint of the rank's interval, to about this relative accuracy."""
        # The bound costs an eigendecomposition, and small ranks are quicker to try.
        if rank >= min(FIRST_SIZE, len(self._minimiser.S.dense)) and rank > self._highest_rank:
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

    def exceeds(self, lam: float, mu: float, index: int) -> bool | None:
        """Whether the rank exceeds `index`, from a fit just accurate enough. None if that fails."""
        for accuracy in (0.1, 3e-3, 1e-4):
            try:
                probe = self._probe(lam, mu, accuracy, index)
            except ConvergenceError:
                return None
            excess = probe.excess[min(index, len(probe.excess) - 1)]
            # An eigenvalue moves by about that share of itself, or of 1.
            if abs(excess) > 3 * accuracy * max(1 + excess, 1):
                break
        return probe.holds(index)

    def rough_crossing(self, index: int) -> float:
        """The μ below which the rank would exceed `index` if there were no edges."""
        S = self._minimiser.S.dense
        # About the size of S's leading eigenvalues.
        mu = float(np.vdot(S, S) / S.trace())
        for _ in range(MAX_PROBES):
            pairs = self._minimiser.problem(0, mu, index + 1).without_edges().pairs
            mu, last = max(Probe.of(mu, pairs).newton_step(index), self._floor), mu
            if abs(mu - last) < 0.2 * last:
                break
        return mu

    @cached_property
    def _highest_rank(self) -> int:
        if (root := self._minimiser.S.root) is not None:
            return len(root)
        S = self._minimiser.S.dense
        scale = np.sqrt(S.diagonal())
        rank = np.linalg.matrix_rank(S / scale / scale[:, None], tol=1e-8, hermitian=True)
        return min(int(rank), len(S) - 1)

    def _crossing(self, lam: float, index: int, accuracy: float, probes: list[Probe]) -> float:
        """The μ below which the rank exceeds `index`, or 0 if there is none. Adds to `probes`."""
        mu = self._ends.get(index) or self.rough_crossing(index)
        for _ in range(MAX_PROBES):
            # The larger μ is, the further an eigenvalue moves when it changes by a given share.
            allowed = accuracy * max(mu / self._minimiser.S.variances.max(), 1) ** 0.5
            probe = self._probe(lam, max(mu, self._floor), allowed, index)
            probes.append(probe)
            if probe.mu == self._floor and not probe.holds(index):
                return 0.0
            mu = _next_guess(probes, index)
            if abs(mu - probe.mu) <= accuracy * mu:
                self._ends[index] = mu
                return mu
        raise _lost(lam, mu)

    def _probe(self, lam: float, mu: float, accuracy: float, index: int) -> Probe:
        tol = max(accuracy**2 / len(self._minimiser.S.dense), SMALLEST_GAP)
        problem = self._minimiser.problem(lam, mu, n_accurate=index + 1)
        found = self._minimiser.minimise(problem, tol, certify=False)
        if found.gap > tol:
            raise _lost(lam, mu)
        return Probe.of(mu, found.pairs)


def _next_guess(probes: list[Probe], index: int) -> float:
    """A Newton step that stays between the probes on either side of the crossing, or their middle.

    Once a factor enters L its eigenvalue can climb a hundred times faster, so steps from the side
    without it are far more accurate, and come first.
    """
    rising = sorted(probes, key=attrgetter("mu"))
    below = [probe for probe in rising if probe.holds(index)][::-1]
    low = below[0].mu if below else 0.0
    above = [probe for probe in rising if probe.mu > low]
    if above and (guess := above[0].newton_step(index, *above[1:2])) > low:
        return guess
    middle = float(np.sqrt(low * above[0].mu)) if above else np.inf
    return min(below[0].newton_step(index, *below[1:2]), middle) if below else middle


def _lost(lam: float, mu: float) -> ConvergenceError:
    return ConvergenceError(
        f"The search for a rank did not converge at lambda = {lam:g} and mu = {mu:g}. "
        "Use a larger lambda or a lower rank."
    )
