"""Symmetric matrices that are kept in parts, so that large sparse fits need no dense ones."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas
from scipy.sparse import csr_array

from sparsecoda.kernels import LINE, Floats, Ints, padded
from sparsecoda.memory import aligned, recycled
from sparsecoda.solvers.cholesky import log_det_in_place


class LowRank(NamedTuple):
    """left · rightᵀ, which is symmetric."""

    left: Floats
    right: Floats

    @classmethod
    def outer(cls, factor: Floats) -> "LowRank":
        return cls(factor, factor)

    @classmethod
    def sum(cls, weights: Sequence[float] | Floats, terms: Sequence["LowRank"]) -> "LowRank":
        left, right = (np.concatenate(side, axis=1) for side in zip(*terms, strict=True))
        return cls(left * np.repeat(weights, [term.left.shape[1] for term in terms]), right)

    def __matmul__(self, vectors: Floats) -> Floats:
        return self.left @ (self.right.T @ vectors)

    def narrowed(self) -> "LowRank":
        """The same up to rounding, with as few columns as its rank needs."""
        basis = np.linalg.qr(self.right)[0]
        values, vectors = np.linalg.eigh(basis.T @ (self @ basis))
        kept = np.abs(values) > 1e-13 * np.abs(values).max(initial=0)
        basis = basis @ vectors[:, kept]
        return LowRank(basis * values[kept], basis)

    def around(self, vectors: Floats, duals: Floats) -> "LowRank":
        """The part that is of first order in the distance from the span of `vectors`.

        With dualsᵀ·vectors = I and P = vectors·dualsᵀ, it is M − (I − P) M (I − P)ᵀ.
        """
        images = self @ duals
        images -= vectors @ (duals.T @ images / 2)
        return LowRank(np.hstack([vectors, images]), np.hstack([images, vectors]))

    def block(self, features: Ints | slice = slice(None)) -> Floats:
        return self.left[features] @ self.right[features].T

    def entries(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        return np.einsum("ij,ij->i", self.left[rows], self.right[columns])


class BlockDiagonal:
    """Dense blocks of features, and a diagonal for the rest. It is made empty, to be filled.

    It takes over `spare`, the `memory` of one that is no longer needed, if that is large enough.
    """

    def __init__(self, n_features: int, members: list[Ints], spare: Floats | None = None) -> None:
        self.members = members
        self.where = np.zeros((3, n_features), np.int64)
        """Each feature's block, its place in that, and where its row starts in `packed`."""
        labels, places, starts = self.where
        labels[:] = starts[:] = np.arange(n_features)
        start = padded(n_features)
        size = start + sum(len(one) * row_length(len(one)) for one in members)
        if spare is None or len(spare) < size:
            # Where memory is handed on, leave room to grow. That is free until it is written to.
            spare = recycled(size) if spare is None else aligned(2 * size)
        self.memory, self.packed = spare, spare[:size]
        self.rest = self.packed[:n_features]
        """The diagonal entries of features in no block. The others' are not used."""
        self.padded_blocks: list[Floats] = []
        for features in members:
            m, width = len(features), row_length(len(features))
            labels[features], places[features] = features[0], np.arange(m)
            starts[features] = np.arange(start, start + m * width, width)
            self.padded_blocks.append(self.packed[start : start + m * width].reshape(m, width))
            start += m * width
        self.blocks = [block[:, : len(block)] for block in self.padded_blocks]

    def diagonal(self) -> Floats:
        return self.packed[self.where[1] + self.where[2]]

    def __matmul__(self, vectors: Floats) -> Floats:
        product = self.rest[:, None] * vectors
        for features, block in zip(self.members, self.blocks, strict=True):
            product[features] = block @ vectors.take(features, 0)
        return product

    def toarray(self) -> Floats:
        dense = np.diag(self.rest)
        for features, block in zip(self.members, self.blocks, strict=True):
            dense[features[:, None], features] = block
        return dense

    def whitened(self, shift: float, vectors: Floats) -> tuple[Floats, float]:
        """U⁻ᵀ·vectors and log det UᵀU, where UᵀU = self + shift·I. NaN unless that is definite."""
        variances, log_det = self.rest + shift, 0.0
        for features in self.members:
            variances[features] = 1
        if not variances.min() > 0:
            return vectors, np.nan
        whitened = vectors / np.sqrt(variances)[:, None]
        for features, block in zip(self.members, self.blocks, strict=True):
            factor = block.copy()
            factor.flat[:: len(block) + 1] += shift
            log_det += log_det_in_place(factor)
            part = whitened[features].T
            whitened[features] = blas.dtrsm(1, factor.T, part, 1, 1, 1, overwrite_b=1).T
        return whitened, log_det + float(np.log(variances).sum())


def square_csr(starts: Ints, columns: Ints, values: Floats) -> csr_array:
    """A matrix of these very arrays. The constructor's checks take longer than a small sweep."""
    matrix = csr_array.__new__(csr_array)
    vars(matrix).update(vars(_empty_csr(len(starts) - 1)))
    matrix.indptr, matrix.indices, matrix.data = starts, columns, values
    return matrix


@lru_cache(maxsize=8)
def _empty_csr(size: int) -> csr_array:
    return csr_array((size, size))


def entries_of(matrix: csr_array) -> tuple[Ints, Ints, Floats]:
    """The rows, columns and values, in order. `tocoo` spends longer on its checks."""
    starts = matrix.indptr
    rows = np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])
    return rows, matrix.indices, matrix.data


def row_length(n_values: int) -> int:
    """Whole cache lines, and an odd number of them, so that a column does not fill one set."""
    return padded(n_values) | LINE if n_values > 64 else padded(n_values)
