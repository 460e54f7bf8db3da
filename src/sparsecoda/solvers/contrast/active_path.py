"""A lasso path by the active-set kernel, for the losses that are sums over samples."""

import numpy as np

from sparsecoda.kernels import active_set, padded
from sparsecoda.kernels import active_work as kernel
from sparsecoda.memory import LARGE, aligned, recycled
from sparsecoda.solvers.contrast import term_path
from sparsecoda.solvers.contrast.design import ContrastDesign
from sparsecoda.solvers.contrast.loss import Loss
from sparsecoda.solvers.contrast.term_path import TermPath

ENDINGS = {
    kernel.COMPLETE: term_path.COMPLETE,
    kernel.ENOUGH_TERMS: term_path.ENOUGH_TERMS,
    kernel.SIGMA_ZERO: term_path.SIGMA_ZERO,
    kernel.NOT_CONVERGED: term_path.NOT_CONVERGED,
}


def follow_active_set(
    problem: ContrastDesign,
    y: np.ndarray,
    loss: Loss,
    rows: np.ndarray,
    grid: np.ndarray,
    relative: bool,
    max_terms: int,
    tol: float,
    max_steps: int | None,
) -> TermPath:
    y = y[rows]
    centre = loss.offset(y)
    work = _workspace(problem, y - centre, loss, tol, max_steps)
    table = np.empty(4 << len(problem.design).bit_length(), np.int64)
    coefs, fits = np.empty((len(problem.design), len(grid))), np.empty((3, len(grid)))
    steps, count = grid / (1 if relative else loss.factor), 0
    while not count:
        count = active_set.follow_path(
            work, problem.design, rows, table, steps, relative, max_terms, coefs, fits
        )

    state = work.state[0]
    done, largest = int(state["position"]), float(state["largest"]) * loss.factor
    columns = work.indices[kernel.CANDIDATES, :count].copy()
    originals = work.indices[kernel.ORIGINAL].take(columns)
    coefs = coefs.take(work.indices[kernel.OUTPUT].take(originals), axis=0)[:, :done].T
    coefs[:, 0] += centre
    return TermPath(
        lambdas=grid[:done] * (largest if relative else 1),
        largest=largest,
        columns=columns,
        coefs=coefs,
        originals=originals,
        sigmas=fits[1, :done] if loss.concomitant else None,
        slopes=loss.factor * fits[2, :done] / (fits[1, :done] * len(rows) ** 0.5),
        gaps=fits[0, :done],
        ending=ENDINGS[state["ending"]],
    )


def _workspace(
    problem: ContrastDesign, y: np.ndarray, loss: Loss, tol: float, max_steps: int | None
) -> kernel.Work:
    n_samples, n_columns = len(y), len(problem.design)
    n_unpenalised = n_columns - int(np.count_nonzero(problem.weights))
    # More columns than this are never independent; the rest is room for those coming in.
    independent = n_samples + problem.sums.n_rows
    capacity = min(n_columns, 2 * independent + 8 + n_unpenalised)
    size = (kernel.SAMPLE_ROWS + n_columns) * padded(n_samples)
    n_factor = capacity * padded(capacity + 3)
    if size < LARGE:
        # In one piece, which the allocator keeps for the next path and does not hand back.
        room = aligned(size + n_factor)
        factor = room[size:]
    else:
        # As much as all rows would need, so that it serves the folds and the final fit.
        room = recycled(size * padded(max(n_samples, problem.n_samples)) // padded(n_samples))
        factor = aligned(n_factor)
    table = room[:size].reshape(kernel.SAMPLE_ROWS + n_columns, -1)
    samples, terms = table[: kernel.SAMPLE_ROWS], np.zeros((9, n_columns + 3))
    samples.fill(0)
    real = samples[:, :n_samples]
    real[kernel.TARGET], real[kernel.LOWER], real[kernel.UPPER] = loss.rows(y)
    real[kernel.RESIDUAL], samples[kernel.FACTORED] = real[kernel.TARGET], 1
    terms[kernel.WEIGHT, :n_columns] = problem.weights
    state = np.zeros(1, kernel.STATE)
    first = state[0]
    first["smooth"], first["concomitant"] = loss.smooth, loss.concomitant
    first["quadratic"] = loss.is_quadratic
    first["tol"], first["max_steps"] = tol, max_steps or 500 + 20 * capacity
    first["sigma"] = first["null_sigma"] = sigma = (
        (y @ y / len(y)) ** 0.5 if loss.concomitant else 1
    )
    first["n_samples"], first["sigma_slope"] = n_samples, -1
    first["ending"] = kernel.RUNNING if sigma else kernel.SIGMA_ZERO
    return kernel.Work(
        table[kernel.SAMPLE_ROWS :],
        samples,
        terms,
        np.empty((3, capacity + 4)),
        np.zeros((3, problem.sums.n_rows)),
        np.empty((4, n_columns), np.int64),
        factor.reshape(capacity, -1),
        *problem.sums[:3],
        state,
    )
