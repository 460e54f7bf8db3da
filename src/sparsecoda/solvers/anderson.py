"""Anderson mixing, for fixed-point iterations whose residuals may be sparse."""

import numpy as np

from sparsecoda.kernels import Floats, Ints


class AndersonMixer:
    """Remembers recent outputs, and weights them so that their residuals nearly cancel."""

    def __init__(self, size: int, depth: int) -> None:
        self.outputs: list[Floats] = []
        self._residuals: list[tuple[Ints | slice, Floats]] = []
        self._gram = np.zeros((depth, depth))
        self._dense = np.zeros(size)

    def clear(self) -> None:
        self.outputs.clear()
        self._residuals.clear()

    def add(self, output: Floats, places: Ints | slice, residual: Floats) -> None:
        """Record one step, with its residual's non-zero entries and their places."""
        if len(self.outputs) == len(self._gram):
            del self.outputs[0], self._residuals[0]
            self._gram[:-1, :-1] = self._gram[1:, 1:]
        self.outputs.append(output)
        self._residuals.append((places, residual))
        self._dense[places] = residual
        products = [self._dense[where] @ values for where, values in self._residuals]
        self._dense[places] = 0
        count = len(products)
        self._gram[count - 1, :count] = self._gram[:count, count - 1] = products

    def weights(self) -> Floats:
        """One weight per output, summing to 1, that minimise the mixed residual."""
        count = len(self.outputs)
        gram = self._gram[:count, :count]
        scale = 1 / np.sqrt(np.maximum(gram.diagonal(), 1e-200))
        ridged = gram * scale * scale[:, None] + 1e-13 * np.eye(count)
        weights = scale * np.linalg.solve(ridged, scale)
        return weights / weights.sum()
