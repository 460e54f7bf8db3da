"""The losses of log-contrast regression, each as the arrays that the one kernel needs."""

from dataclasses import dataclass, replace

import numpy as np

from sparsecoda.errors import InputError, suggest
from sparsecoda.settings import loss_name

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
    """Whether ℓ' is a sigmoid between its bounds."""

    @property
    def is_huber(self) -> bool:
        return self.rho != np.inf and not self.smooth

    def fixed_for(self, y: np.ndarray) -> "Loss":
        """This loss with its threshold set, if that depends on the outcome."""
        return replace(self, rho=HUBER_EFFICIENCY * _spread(y)) if self.rho is None else self

    def rows(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | float, np.ndarray | float]:
        """Each sample's target, and the lower and upper bound on its ℓ'."""
        assert self.rho is not None
        if not self.for_classes:
            return y, -self.rho, self.rho
        return y * (not self.smooth), np.where(y > 0, 0, -self.rho), np.where(y > 0, self.rho, 0)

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


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("squared", 2),
        Loss("huber", 2, rho=None),
        Loss("concomitant", 1, concomitant=True),
        Loss("concomitant-huber", 2, rho=HUBER_EFFICIENCY, concomitant=True),
        Loss("logistic", 1, rho=1, for_classes=True, smooth=True),
        Loss("squared-hinge", 2, for_classes=True),
        Loss("huber-hinge", 2, rho=2, for_classes=True),
    )
}


def make_loss(name: str, rho: float | None = None) -> Loss:
    """The loss of this name or alias, with its threshold where it has one."""
    if loss_name(name) not in LOSSES:
        raise InputError(f"There is no loss '{name}'. {suggest(name, LOSSES)}")
    loss = LOSSES[loss_name(name)]
    if rho is None:
        return loss
    if not loss.is_huber:
        raise InputError(f"The {loss.name} loss has no rho. Leave it out, or choose a Huber loss.")
    least = 1 if loss.concomitant else 0
    if not least < rho < np.inf:
        raise InputError(f"The {loss.name} loss needs a finite rho above {least}, not {rho:g}.")
    return replace(loss, rho=float(rho))
