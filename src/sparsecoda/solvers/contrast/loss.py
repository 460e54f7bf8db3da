"""A loss of log-contrast regression, and what the solvers and cross-validation need of it."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from sparsecoda.solvers.contrast.objective import Objective

HUBER_EFFICIENCY = 1.345  # the threshold, in standard deviations, that is 95% efficient
MAD_TO_SD = 1.4826
ERROR_CAP = 2.5  # in standard deviations of the outcome


@dataclass(frozen=True)
class Loss:
    """`factor` · Σ ℓ(r), where ℓ' is the residual r clipped to ±ρ.

    For classes y = ±1, ℓ' is 0 beyond the margin. A concomitant loss is
    `factor` · (σ Σ ℓ(r/σ) + nσ/2), minimised over σ too.
    """

    name: str
    factor: float
    rho: float | None = np.inf
    """None stands for a threshold on the outcome's own scale."""
    for_classes: bool = False
    concomitant: bool = False
    smooth: bool = False
    """Whether it is a log likelihood, whose ℓ' is a sigmoid between its bounds."""
    separable: ClassVar[bool] = True
    """Whether it is a sum over samples, each with one linear predictor."""
    has_intercept: ClassVar[bool] = True

    @property
    def is_huber(self) -> bool:
        return self.rho != np.inf and not self.smooth

    @property
    def is_quadratic(self) -> bool:
        return self.rho == np.inf and not (self.for_classes or self.smooth)

    def fixed_for(self, y: np.ndarray) -> "Loss":
        """This loss with its threshold set, if that depends on the outcome."""
        return replace(self, rho=HUBER_EFFICIENCY * _spread(y)) if self.rho is None else self

    def rows(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | float, np.ndarray | float]:
        """Each sample's target, and the lower and upper bound on its ℓ'."""
        assert self.rho is not None
        if not self.for_classes:
            return y, -self.rho, self.rho
        return y * (not self.smooth), np.where(y > 0, 0, -self.rho), np.where(y > 0, self.rho, 0)

    def coef_shape(self, y: np.ndarray) -> tuple[int, ...]:
        """The shape of one column's coefficients, and of one sample's linear predictor."""
        return ()

    def offset(self, y: np.ndarray) -> float:
        """What to take from the outcome before fitting, so that a large mean costs no digits."""
        return 0.0 if self.for_classes else float(y[0] + np.add.reduce(y - y[0]) / len(y))

    def objective(self, y: np.ndarray, rows: np.ndarray) -> Objective:
        """The loss on these rows, without its factor."""
        y = y[rows]
        if self.smooth:
            return Objective((y > 0)[None], np.array([[0.0], [1.0]]))
        offset = self.offset(y)
        sigma = float((y - offset).std()) if self.concomitant else 1.0
        return Objective(np.array(np.broadcast_arrays(*self.rows(y - offset))), None, offset, sigma)

    def held_out_error(self, y: np.ndarray, held_out: np.ndarray, fit: np.ndarray) -> np.ndarray:
        """The mean error in `held_out` at each penalty. `fit` is penalties × all samples."""
        return self.validation_errors(y, held_out, fit.take(held_out, axis=1)).sum(axis=1) / len(
            held_out
        )

    def validation_errors(self, y: np.ndarray, rows: np.ndarray, fit: np.ndarray) -> np.ndarray:
        """What cross-validation charges for predicting `y[rows]` by `fit`.

        It is the loss itself, but for Huber's on numbers: there a few outliers would swell the
        standard error, so it is the absolute error, capped.
        """
        if self.smooth:
            return np.logaddexp(0, -y[rows] * fit)
        if self.for_classes:
            shortfall = np.maximum(1 - y[rows] * fit, 0)
            clipped = np.clip(shortfall, 0, self.rho)
            return clipped * (2 * shortfall - clipped)
        if self.is_huber:
            return np.minimum(np.abs(y[rows] - fit), ERROR_CAP * _spread(y))
        return (y[rows] - fit) ** 2


def _spread(y: np.ndarray) -> float:
    """A standard deviation that outliers do not move, unless most values are tied."""
    return float(MAD_TO_SD * np.median(np.abs(y - np.median(y))) or y.std() or 1.0)
