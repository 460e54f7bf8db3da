"""Plain and latent fits behind one interface, so that each rule serves both."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sparsecoda.solvers.latent.fit import MAX_STEPS, LatentFit
from sparsecoda.solvers.matrices import entries_of

TOLERANCE = 1e-10
# Fits of subsamples are only averaged, so an edge more or less does no harm.
RESAMPLE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Penalty:
    """λ, with μ or a rank for a latent fit."""

    lam: float
    mu: float | None = None
    rank: int | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    lam: float
    gap: float
    converged: bool
    precision: sparse.csr_array
    """Θ, with each row's entries in order."""
    deviance: float
    """⟨S, Θ − L⟩ − log det(Θ − L)."""
    latent: LatentFit | None

    @property
    def n_features(self) -> int:
        return self.precision.shape[0]

    @property
    def n_edges(self) -> int:
        return (self.precision.nnz - self.n_features) // 2

    @property
    def rank(self) -> int:
        return 0 if self.latent is None else self.latent.rank

    @property
    def bytes_needed(self) -> int:
        """About the most that such a fit takes: a few dense matrices, and more with factors."""
        return 8 * self.n_features**2 * (6 if self.latent is None else 12)

    @property
    def penalty(self) -> Penalty:
        """What fits the same model to another table."""
        return Penalty(self.lam, None if self.latent is None else self.latent.mu)

    def pairs(self) -> np.ndarray:
        """Each edge (i, j) with i < j as the number i·p + j, sorted."""
        rows, columns, _ = entries_of(self.precision)
        return (rows * self.n_features + columns)[rows < columns]


@dataclass(eq=False)
class Fitter(ABC):
    """A method's fits of one matrix, each started from the last. One for each thread."""

    S: np.ndarray
    weights: np.ndarray | None
    tol: float = TOLERANCE
    max_latent_steps: int = MAX_STEPS
    only_edges: bool = False
    """Whether a fit's deviance may be NaN, which can spare a factorisation."""

    @abstractmethod
    def fit(self, penalty: Penalty) -> Fit:
        """Check `.converged` before use. A rank that cannot be had raises InputError."""

    @abstractmethod
    def release(self) -> None:
        """Free the solvers, which hold many dense matrices. A later fit starts afresh."""

    def until_failure(self, penalties: Iterable[Penalty]) -> Iterator[Fit]:
        """Converged fits at falling penalties. Below one that fails, all are harder still."""
        for penalty in penalties:
            if not (fit := self.fit(penalty)).converged:
                return
            yield fit
