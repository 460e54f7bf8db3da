"""The observed table's fits along a grid of penalties, made as a rule asks for them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sparsecoda.errors import ConvergenceError, InputError
from sparsecoda.network.between import Held, hold_against_chance
from sparsecoda.network.direct import least_t
from sparsecoda.network.fits import Fit, Fitter, Penalty
from sparsecoda.network.input import NetworkInput
from sparsecoda.network.nulls import Chance
from sparsecoda.network.spec import NetworkSpec
from sparsecoda.notes import Note
from sparsecoda.parallel.workers import Workers
from sparsecoda.solvers.glasso.path import largest_penalty

STEP_NAME = "Fitting the network"
# Our own grid ends at this share of its largest penalty, if no rule has ended it before.
SMALLEST_SHARE = 1e-3
# A grid is given up after this many penalties in a row that have no fit.
MAX_FAILURES = 2
# A user's grid is called coarse where neighbours differ by more than this factor.
COARSE_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class Choice:
    """What a rule chose."""

    fit: Fit
    curves: dict[str, dict[float, float]] = field(default_factory=dict)
    """The rule's own columns of the path, by penalty."""
    notes: list[Note] = field(default_factory=list)


class FitPath:
    """Fits of one model: plain, or latent at a given μ or rank."""

    def __init__(
        self,
        data: NetworkInput,
        fitter: Fitter,
        spec: NetworkSpec,
        workers: Workers,
        rank: int | None = None,
        mu: float | None = None,
    ) -> None:
        self.data, self.spec, self.workers = data, spec, workers
        self.fitter, self.method, self.rank, self.mu = fitter, type(fitter), rank, mu
        self.given = spec.lambdas
        self.tried: dict[float, Fit | None] = {}
        self._refusal: InputError | None = None

    def fit(self, lam: float) -> Fit | None:
        """The converged fit at a penalty, or None. It becomes a row of the path."""
        if lam not in self.tried:
            expected = len(self.given) if self.given else max(20, len(self.tried) + 3)
            self.workers.report(STEP_NAME, len(self.tried), expected)
            self.tried[lam] = self._solve(lam)
        return self.tried[lam]

    def close(self) -> None:
        """Free S and the solvers, once no more fits are wanted."""
        del self.fitter

    @property
    def fits(self) -> list[Fit]:
        """The converged fits so far, from the largest penalty down."""
        return [fit for lam in sorted(self.tried, reverse=True) if (fit := self.tried[lam])]

    def descend(self, ratio: float) -> Iterator[Fit]:
        """Converged fits down the user's grid, or down our own in steps of this ratio."""
        if self.given:
            return self._along(self.given)
        steps = np.arange(np.log(1 / SMALLEST_SHARE) / np.log(ratio))
        return self._along(tuple(_rounded(self.empty.lam / ratio**step) for step in steps))

    def refine(self, upper: float, lower: float) -> list[Fit]:
        """Fits at three penalties between two of our own grid. A user's grid is left as it is."""
        if self.given or upper == lower:
            return []
        between = np.geomspace(upper, lower, 5)[1:-1]
        return [fit for lam in between if (fit := self.fit(_rounded(lam)))]

    @property
    def is_latent(self) -> bool:
        return self.rank is not None or self.mu is not None

    def n_penalised(self, fit: Fit) -> int:
        """The edges that the penalty could have removed."""
        return max(fit.n_edges - self.data.n_unpenalised, 0)

    def is_mostly_full(self, n_edges: float) -> bool:
        """Whether so many edges join over half of the pairs, and are more than a tree has."""
        n_features = len(self.data.columns)
        return n_edges - self.data.n_unpenalised > max(n_features / 4, 1) * (n_features - 1)

    @cached_property
    def empty(self) -> Fit:
        """The fit at about the smallest penalty that removes every edge it can."""
        fit = self._empty_from(self.fitter.S)
        if fit.latent is not None and fit.rank:
            V = fit.latent.covariance_factor
            fit = self._empty_from(self.fitter.S - V @ V.T)
        if not self.given:
            self.tried[fit.lam] = fit
        return fit

    @cached_property
    def chance(self) -> Chance:
        """What null tables give, drawn around the first fit."""
        return Chance.around(self.fits[0], self.data, self.spec.seed, self.workers)

    @cached_property
    def pruned_below(self) -> float:
        """About the size of the entry of S below which pruning drops a lone pair."""
        return 0.0 if self.spec.classic else least_t(self.data) * self.data.standard_error

    def between_tables(self, fit: Fit, pairs: np.ndarray) -> Held:
        """See `hold_against_chance`. A rule that does not ask the nulls loses no edge to them."""
        spec, least = self.spec, max(fit.lam, self.pruned_below)
        may_drop = spec.select == "calibrated" and not spec.classic and len(self.given or ()) != 1
        return hold_against_chance(
            self.data,
            self.fitter.S,
            pairs,
            least,
            spec.seed,
            self.workers,
            may_drop=may_drop,
            fit=fit,
        )

    def chance_edges(self, lam: float) -> float:
        """The mean number of edges that null tables keep at this penalty, after any pruning."""
        return self.chance.edges(max(lam, self.pruned_below))

    def grid_notes(self, chosen: Fit) -> list[Note]:
        """What the grid may have done to a choice."""
        notes = []
        if failed := [lam for lam in self.given or self.tried if not self.tried.get(lam)]:
            notes.append(
                Note(
                    "failed-penalties",
                    f"No fit reached its tolerance{' and rank' if self._refusal else ''} at "
                    f"{len(failed)} of the penalties, from λ = {max(failed):g} down, so those "
                    "could not be chosen.",
                )
            )
        lambdas = [fit.lam for fit in self.fits]
        if len(self.given or lambdas) < 2 or chosen.lam not in lambdas:
            return notes
        place, start = lambdas.index(chosen.lam), f"The chosen λ = {chosen.lam:g} is the"
        remedy = " Leave out --lambdas for a grid that adapts itself." if self.given else ""
        if place == len(lambdas) - 1:
            notes.append(
                Note(
                    "grid-edge",
                    f"{start} smallest fitted, so a smaller one might be better.{remedy}",
                )
            )
        elif place == 0 and self.n_penalised(chosen):
            notes.append(
                Note(
                    "grid-edge", f"{start} largest fitted, so a larger one might be better.{remedy}"
                )
            )
        around = np.array(lambdas[max(place - 1, 0) : place + 2])
        if self.given and (around[:-1] > COARSE_RATIO * around[1:]).any():
            notes.append(
                Note(
                    "coarse-grid",
                    f"The grid is too coarse near λ = {chosen.lam:g} to place it well.{remedy}",
                )
            )
        return notes

    def _along(self, grid: tuple[float, ...]) -> Iterator[Fit]:
        failures = 0
        for lam in grid:
            failures = 0 if (fit := self.fit(lam)) else failures + 1
            if fit:
                yield fit
            elif failures == MAX_FAILURES:
                break
        if not self.fits:
            raise self._failure(grid[0])

    def _empty_from(self, matrix: np.ndarray) -> Fit:
        lam = largest_penalty(matrix, self.data.weights) or float(self.fitter.S.diagonal().mean())
        # Hidden factors and unpenalised pairs move the point where edges enter.
        for attempt in range(12):
            lam = _rounded(lam * (1.001 + 0.02 * attempt**2))
            if (fit := self._solve(lam)) is None:
                break
            if not self.n_penalised(fit):
                return fit
        raise self._failure(lam)

    def _solve(self, lam: float) -> Fit | None:
        try:
            fit = self.fitter.fit(Penalty(lam, self.mu, self.rank))
        except InputError as refusal:
            self._refusal = self._refusal or refusal
            return None
        return fit if fit.converged else None

    def _failure(self, lam: float) -> InputError:
        remedy = "larger --lambdas"
        remedy += ", a larger --mu or a lower --rank" if self.is_latent else ""
        remedy += ", or fewer edge weights of zero" if self.data.n_unpenalised else ""
        return self._refusal or ConvergenceError(
            f"No network converged, not even at λ = {lam:g}. Use {remedy}."
        )


def _rounded(lam: float) -> float:
    """Four digits, which a user can type to get the same fit."""
    return float(f"{lam:.4g}")
