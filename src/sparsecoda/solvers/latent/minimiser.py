"""One sparse + low-rank problem after another, each started from the nearest solution so far."""

import numpy as np

from sparsecoda.kernels import Floats
from sparsecoda.solvers.covariance import Covariance
from sparsecoda.solvers.glasso.blocks import BlockSolver
from sparsecoda.solvers.latent.descent import descend
from sparsecoda.solvers.latent.problem import LatentProblem, Solution
from sparsecoda.solvers.latent.splitting import split

# A search for a rank goes to and fro between values of μ.
REMEMBERED = 3
# Where μ is large, a few edges turn the factors a long way, and whole steps overshoot. Shorter ones
# are tried where splitting is dear, which is beyond so many features.
STEPS, MANY_FEATURES = (1.0, 0.3, 0.15, 0.07), 150


class LatentMinimiser:
    """Tries the quick descent, and hands over to splitting where that stalls."""

    def __init__(self, S: Covariance, weights: Floats | None, max_iter: int) -> None:
        self.S, self._blocks, self._max_iter = S, BlockSolver(S.dense, weights), max_iter
        self._solved: list[tuple[LatentProblem, Solution]] = []
        self._stalled: LatentProblem | None = None

    def problem(self, lam: float, mu: float, n_accurate: int = 0) -> LatentProblem:
        return LatentProblem(self.S, self._blocks, float(lam), float(mu), n_accurate)

    def minimise(self, problem: LatentProblem, tol: float, *, certify: bool = True) -> Solution:
        """The solution. Without `certify`, its gap may be only an estimate."""
        solution, near = self._start(problem), self._stalled
        if near and problem.lam <= near.lam and 0.8 < problem.mu / near.mu < 1.25:
            solution = solution._replace(gap=np.inf)
        else:
            for longest in STEPS if len(self.S.dense) > MANY_FEATURES else STEPS[:1]:
                if (solution := descend(problem, solution, tol, certify, longest)).gap <= tol:
                    break
            self._stalled = problem if solution.gap > tol else None
        if solution.gap > tol:
            solution = split(problem, solution, tol, self._max_iter)
        if solution.gap <= tol:
            others = [one for one in self._solved if one[0].mu != problem.mu]
            self._solved = [*others, (problem, solution)][-REMEMBERED:]
        return solution

    def _start(self, problem: LatentProblem) -> Solution:
        def distance(solved: tuple[LatentProblem, Solution]) -> float:
            lam, mu = solved[0].lam, solved[0].mu
            # Rounded, since a bisection lands as far from one as from the other.
            return round(abs(np.log(mu / problem.mu)) + abs(problem.lam / (lam + 1e-300) - 1), 6)

        return min(self._solved, key=distance)[1] if self._solved else problem.without_edges()
