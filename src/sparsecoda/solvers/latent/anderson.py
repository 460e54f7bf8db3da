"""Anderson mixing, for fixed-point iterations whose residuals may be sparse."""

from typing import Generic, TypeVar

import numpy as np

from sparsecoda.kernels import Floats, Ints

Output = TypeVar("Output")


class AndersonMixer(Generic[Output]):
    """Remembers recent outputs, and weights them so that their residuals nearly cancel."""

    def __init__(self, depth: int) -> None:
        self.outputs: list[Output] = []
        self._depth, self._added = depth, 0
        self._places = np.empty(0, np.int64)
        self._residuals = np.empty((depth, 0))

    def clear(self) -> None:
        self.outputs.clear()
        self._added = 0

    def add(self, output: Output, residual: Floats, places: Ints | None = None) -> None:
        """Record one step. A sparse residual has its sorted `places`, and only those count."""
        if places is not None and not np.array_equal(places, self._places):
            if self.outputs:
                old = self._places.searchsorted(places).clip(max=len(self._places) - 1)
                self._residuals = self._residuals[:, old] * (self._places[old] == places)
            self._places = places
        if self._residuals.shape[1] != len(residual):
            self._residuals = np.zeros((self._depth, len(residual)))
        # The newest replaces the oldest.
        slot = self._added % self._depth
        self.outputs[slot : slot + 1], self._residuals[slot] = [output], residual
        self._added += 1

    @property
    def newest(self) -> Output:
        return self.outputs[(self._added - 1) % self._depth]

    def weights(self) -> Floats:
        """One weight per output, summing to 1, that minimise the mixed residual."""
        residuals = self._residuals[: len(self.outputs)]
        gram = residuals @ residuals.T
        scale = 1 / np.sqrt(np.maximum(gram.diagonal(), 1e-200))
        ridged = gram * scale * scale[:, None] + 1e-13 * np.eye(len(gram))
        weights = scale * np.linalg.solve(ridged, scale)
        return weights / weights.sum()
