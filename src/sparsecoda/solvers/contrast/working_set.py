"""The columns that Newton's method has had reason to read, centred on the rows fitted."""

import math

import numpy as np

from sparsecoda.memory import aligned
from sparsecoda.solvers.contrast.objective import Objective

SHORTS_IN_LINE, LARGEST_SHORT = 32, 32767


class WorkingSet:
    """Columns are only ever added. The design itself is never copied, whatever the rows."""

    def __init__(
        self, design: np.ndarray, all_sums: np.ndarray, rows: np.ndarray, objective: Objective
    ) -> None:
        self.design, self.all_sums, self.rows, self.objective = design, all_sums, rows, objective
        self.is_member = np.zeros(len(design), bool)
        self.columns, self.means, self.squares = np.empty(0, np.int64), np.empty(0), np.empty(0)
        self.width = -(-len(rows) // SHORTS_IN_LINE) * SHORTS_IN_LINE
        # Memory is claimed only as these are written.
        self._doubles = np.empty((len(design), len(rows)))
        self.shorts, self.quanta = self.padded_rows(np.int16, len(design)), np.empty(len(design))
        self.values, self.sums = self._doubles[:0], all_sums[:, :0]

    def padded_rows(self, dtype: type[np.generic], *shape: int) -> np.ndarray:
        """An empty array with a last axis for the samples, in whole cache lines."""
        size = math.prod(shape) * self.width * np.dtype(dtype).itemsize // 8
        return aligned(size).view(dtype).reshape(*shape, self.width)

    def add(self, columns: np.ndarray) -> None:
        """Column 0 is the intercept's, which is not centred, and comes first."""
        old, n_rows = len(self.columns), len(self.rows)
        new = slice(old, old + len(columns))
        block = self.design[columns].take(self.rows, axis=1)
        centred = self.objective.centred(block)
        if not old:
            centred[0] = self.objective.has_intercept
        self._doubles[new] = centred
        self.quanta[new] = np.abs(centred).max(axis=1) / LARGEST_SHORT + 1e-300
        self.shorts[new, :n_rows] = np.rint(centred / self.quanta[new, None])
        self.shorts[new, n_rows:] = 0
        self.is_member[columns] = True
        self.columns = np.concatenate([self.columns, columns])
        self.means = np.concatenate([self.means, block[:, 0] - centred[:, 0]])
        self.squares = np.concatenate([self.squares, np.einsum("ji,ji->j", centred, centred)])
        self.values, self.sums = self._doubles[: new.stop], self.all_sums.take(self.columns, 1)

    def pulls(self, score: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
        """The Lagrangian's negative gradient in every column of the design."""
        spread = np.zeros((len(score), self.design.shape[1]))
        spread[:, self.rows] = self.objective.centred(score)
        # For so few rows, BLAS is slower by a product of matrices than by one of vectors for each.
        return np.array([self.design @ row for row in spread]) - np.dot(multipliers, self.all_sums)

    def originals(self, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For these members, the first of them that has the same values, weight and constraints."""
        columns = self.columns[places]
        prints = (self.values[places] * np.sqrt(np.arange(len(self.rows)) + 0.618)).sum(axis=1)
        keys = np.vstack([prints, self.squares[places], weights[columns], self.sums[:, places]])
        firsts: dict[bytes, int] = {}
        return np.array(
            [firsts.setdefault(key.tobytes(), j) for key, j in zip(keys.T, columns, strict=True)]
        )
