"""A pure ridge in the row space of its terms, where it has at most n columns and no constraint.

With B = Z V^(−1/2), projected onto the constraints, the solution on any rows is a combination of
B's rows. So one decomposition serves every fold, outcome and loss. It reads no outcome, and a fit
is the same as if held-out rows had never been seen. Its columns are orthogonal, which leaves
conjugate gradients little to do.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecoda.solvers.contrast.term_path import TermPath

LEAST_FREEDOM = 0.1  # the degrees of freedom at the largest penalty, at most
CLOSEST = 1e-6  # the relative error in the coefficients that does for any tolerance
BLOCK = 512  # terms read at once, so that the design is never copied whole
NEGLIGIBLE = 1e-13  # an eigenvalue over the largest


def _orthonormal(normals: np.ndarray) -> np.ndarray:
    """A basis of these columns. Zero sums of different features are orthogonal already."""
    if np.count_nonzero(normals) == np.count_nonzero(normals.any(axis=1)):
        sizes = np.sqrt(np.vecdot(normals.T, normals.T))
        return normals[:, sizes > 0] / sizes[sizes > 0]
    basis, sizes, _ = np.linalg.svd(normals, full_matrices=False)
    return basis[:, sizes > 1e-11 * sizes.max()]


class RowSpace:
    def __init__(
        self, design: np.ndarray, n_free: int, ridge_weights: np.ndarray, sums: np.ndarray
    ) -> None:
        """Each term's ridge weight is above 0, and infinite if it is left out."""
        self.design, self.n_free = design, n_free
        self.terms = n_free + np.flatnonzero(ridge_weights[n_free:] < np.inf)
        self.scales = ridge_weights[self.terms, None] ** -0.5
        self.means = design.sum(axis=1)[self.terms, None] / design.shape[1]
        self.normals = _orthonormal(sums.T[self.terms] * self.scales)
        values, columns, size = self._wide() if len(self.terms) > design.shape[1] else self._tall()
        kept = values > NEGLIGIBLE * max(values.max(initial=0), size)
        self.values = values[kept]
        self.reduced = np.concatenate([design[:n_free], columns[kept]])

    def _wide(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The eigenvalues, their columns, and the scale of what the projection leaves of zero."""
        forbidden, gram = np.zeros((self.normals.shape[1], self.design.shape[1])), 0.0
        for part, block in self._scaled():
            forbidden += self.normals[part].T @ block
            gram += block.T @ block
        values, vectors = np.linalg.eigh(gram - forbidden.T @ forbidden)
        return values, (vectors * np.sqrt(np.abs(values))).T, float(np.vdot(forbidden, forbidden))

    def _tall(self) -> tuple[np.ndarray, np.ndarray, float]:
        whole = np.concatenate([self.design[:0], *(block for _, block in self._scaled())])
        size = NEGLIGIBLE * np.vdot(whole, whole)
        whole -= self.normals @ (self.normals.T @ whole)
        values, vectors = np.linalg.eigh(whole @ whole.T)
        return values, vectors.T @ whole, size

    def _scaled(self) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(self.terms), BLOCK):
            part = slice(start, start + BLOCK)
            block = self.design[self.terms[part]]
            block -= self.means[part]
            block *= self.scales[part]
            yield part, block

    def lifted(self, path: TermPath, has_intercept: bool) -> TermPath:
        """A path on the reduced columns, as one on the terms."""
        n_penalties, _, *shape = path.coefs.shape
        coefs = np.zeros((len(self.reduced), n_penalties, *shape))
        coefs[path.columns] = path.coefs.swapaxes(0, 1)
        free, reduced = np.split(coefs.reshape(len(coefs), -1), [self.n_free])
        by_sample = self.reduced[self.n_free :].T @ (reduced / self.values[:, None])
        terms = np.concatenate([reduced[:0], *(block @ by_sample for _, block in self._scaled())])
        terms -= self.normals @ (self.normals.T @ terms)
        terms *= self.scales
        if has_intercept:
            free[0] -= self.means[:, 0] @ terms
        columns = np.concatenate([np.arange(self.n_free), self.terms])
        coefs = np.concatenate([free, terms]).reshape(len(columns), n_penalties, *shape)
        return replace(path, columns=columns, coefs=coefs.swapaxes(0, 1), originals=columns)
