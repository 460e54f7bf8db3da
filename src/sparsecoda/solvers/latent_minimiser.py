"""One sparse + low-rank problem after another, each started from the last solution."""

import numpy as np
from scipy.sparse import csr_array

from sparsecoda.kernels import Floats
from sparsecoda.solvers.latent_descent import descend
from sparsecoda.solvers.latent_problem import LatentProblem, Solution
from sparsecoda.solvers.latent_splitting import split


class LatentMinimiser:
    """Tries the quick descent, and hands over to splitting where that stalls."""

    def __init__(self, S: Floats, weights: Floats | None, max_iter: int) -> None:
        self.S, self._weights, self._max_iter = S, weights, max_iter
        self._last: Solution | None = None
        self._stalled: LatentProblem | None = None

    def without_edges(self, mu: float) -> Solution:
        """A diagonal Θ and roughly its best L, as a first guess."""
        variances = self.S.diagonal()
        p = len(variances)
        theta = csr_array((1 / variances, np.arange(p), np.arange(p + 1)))
        primal = LatentProblem(self.S, None, 0, mu).primal(
            theta, -np.log(variances).sum(), np.diag(variances), np.empty((p, 0)), 0.1 / p
        )
        return Solution(primal, np.zeros((p, p)), np.inf)

    def minimise(
        self, lam: float, mu: float, tol: float, *, certify: bool = True, n_accurate: int = 0
    ) -> Solution:
        """The solution. Without `certify`, its gap may be only an estimate."""
        problem = LatentProblem(self.S, self._weights, lam, mu, n_accurate)
        solution = self._last or self.without_edges(mu)
        near = self._stalled
        if near and lam <= near.lam and 0.8 < mu / near.mu < 1.25:
            solution = solution._replace(gap=np.inf)
        else:
            solution = descend(problem, solution, tol, certify)
            self._stalled = problem if solution.gap > tol else None
        if solution.gap > tol:
            solution = split(problem, solution, tol, self._max_iter)
        if solution.gap <= tol:
            self._last = solution
        return solution
