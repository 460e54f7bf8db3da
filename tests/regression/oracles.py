"""The log-contrast objectives, written apart from the product: in NumPy and in CVXPY."""

import cvxpy as cp
import numpy as np

NUMERIC = ["squared", "huber", "concomitant", "concomitant-huber"]
CLASSES = ["logistic", "squared-hinge", "huber-hinge"]


def huber(u, rho):
    return np.where(np.abs(u) <= rho, u**2, 2 * rho * np.abs(u) - rho**2)


def objective(path, step, X, y, loss, rho=None, weights=1.0, covariates=None):
    fit = path.intercepts[step] + X @ path.coefs[step]
    if covariates is not None:
        fit = fit + covariates @ path.covariate_coefs[step]
    r, margin, n = y - fit, y * fit, len(y)
    sigma = None if path.sigmas is None else path.sigmas[step]
    value = {
        "squared": lambda: r @ r,
        "huber": lambda: huber(r, rho).sum(),
        "concomitant": lambda: r @ r / (2 * sigma) + n * sigma / 2,
        "concomitant-huber": lambda: sigma * huber(r / sigma, rho).sum() + n * sigma,
        "logistic": lambda: np.logaddexp(0, -margin).sum(),
        "squared-hinge": lambda: (np.maximum(1 - margin, 0) ** 2).sum(),
        "huber-hinge": lambda: huber(np.maximum(1 - margin, 0), rho).sum(),
    }[loss]()
    return value + path.lambdas[step] * (weights * np.abs(path.node_coefs[step])).sum()


def cvxpy_optimum(X, y, lam, loss, rho, tree, weights, covariates, subcompositions):
    n, p = X.shape
    A = np.eye(p) if tree is None else tree
    gamma, sigma, outliers = cp.Variable(A.shape[1]), cp.Variable(nonneg=True), cp.Variable(n)
    fit = cp.Variable() + (X @ A) @ gamma
    if covariates is not None:
        fit = fit + covariates @ cp.Variable(covariates.shape[1])
    r, margin = y - fit, cp.multiply(y, fit)
    value = {
        "squared": lambda: cp.sum_squares(r),
        "huber": lambda: cp.sum(cp.huber(r, rho)),
        "concomitant": lambda: np.sqrt(n) * cp.norm2(r),
        "concomitant-huber": lambda: (
            cp.quad_over_lin(r - outliers, sigma) + 2 * rho * cp.norm1(outliers) + n * sigma
        ),
        "logistic": lambda: cp.sum(cp.logistic(-margin)),
        "squared-hinge": lambda: cp.sum_squares(cp.pos(1 - margin)),
        "huber-hinge": lambda: cp.sum(cp.huber(cp.pos(1 - margin), rho)),
    }[loss]()
    labels = np.zeros(p) if subcompositions is None else subcompositions
    sums = (np.unique(labels)[:, None] == labels) @ A
    penalty = lam * cp.norm1(cp.multiply(weights, gamma))
    return cp.Problem(cp.Minimize(value + penalty), [sums @ gamma == 0]).solve(cp.CLARABEL)


def random_problem(rng, loss, with_tree, with_covariates, with_sums):
    """Sparse counts with a repeated column, heavy-tailed noise and uneven weights."""
    n, p = rng.integers(15, 45), rng.integers(6, 60)
    counts = rng.poisson(np.exp(rng.normal(rng.normal(0, 1.5, p), 1.5, (n, p))))
    counts[:, 3] = counts[:, 2]
    X = np.log(np.maximum(counts, 0.5))
    y = X[:, 0] - X[:, 1] + rng.standard_t(3, n)
    if loss in CLASSES:
        y = np.where(y > np.quantile(y, 0.4), 1.0, -1.0)
    tree = None
    if with_tree:
        clades = [np.arange(p) // size == k for size in (3, 9) for k in range(p // size)]
        tree = np.column_stack([np.eye(p), *clades])
    n_terms = p if tree is None else tree.shape[1]
    return {
        "X": X,
        "y": y,
        "loss": loss,
        "rho": rng.uniform(1.1, 2) if "huber" in loss else None,
        "tree": tree,
        "weights": rng.uniform(0.5, 2, n_terms) if rng.random() < 0.5 else np.ones(n_terms),
        "covariates": rng.normal(size=(n, 2)) * [1, 50] if with_covariates else None,
        "subcompositions": rng.permutation(p) % 3 if with_sums else None,
    }
