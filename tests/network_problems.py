"""Problems for the network solvers, and checks of their answers that share no code with them."""

import numpy as np
import pandas as pd

KINDS = ["factors", "identical columns", "counts", "chain"]


def atacama(shared):
    """The correlation matrix that the reference values are for, labelled by feature."""
    counts = pd.read_csv(shared / "data/atacama/counts.tsv", sep="\t", index_col=0).T
    logs = np.log(counts.replace(0, 1))
    return logs.sub(logs.mean(axis=1), axis=0).corr()


def random_correlation(n, p, kind="factors", seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 2)) @ rng.normal(size=(2, p))
    if kind == "identical columns":
        X[:, 1] = X[:, -1] = X[:, 0]
    elif kind == "counts":
        X = np.log(rng.poisson(np.exp(X - 1)).clip(1))
        X -= X.mean(axis=1, keepdims=True)
    elif kind == "chain":
        X[:, 1:] += 0.8 * X[:, :-1]
    return np.corrcoef(X, rowvar=False)


def random_weights(p, seed=0):
    """Symmetric weights, with a tenth of the pairs unpenalised."""
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.uniform(0.5, 2, (p, p)) * (rng.random((p, p)) > 0.1), 1)
    return upper + upper.T


def bounds(S, lam, weights=None):
    return lam * (1 if weights is None else weights) * (1 - np.eye(len(S)))


def log_det(matrix):
    return 2 * np.log(np.linalg.cholesky(matrix).diagonal()).sum()


def objective(S, lam, theta, L=None, mu=0, weights=None):
    L = np.zeros_like(theta) if L is None else L
    penalties = (bounds(S, lam, weights) * np.abs(theta)).sum() + mu * L.trace()
    return -log_det(theta - L) + (S * (theta - L)).sum() + penalties


def assert_optimal(S, lam, theta, L=None, mu=None, weights=None):
    """The optimality conditions, to the √(2·gap) that a gap of 1e-10 per feature implies."""
    allowed = np.sqrt(2 * len(S) * 1e-10)
    assert np.array_equal(theta, theta.T)
    R = theta if L is None else theta - L
    log_det(R)
    delta = np.linalg.inv(R) - S
    bound = bounds(S, lam, weights)
    violation = np.where(theta != 0, np.abs(delta - bound * np.sign(theta)), np.abs(delta) - bound)
    assert (violation / np.sqrt(np.outer(S.diagonal(), S.diagonal()))).max() < allowed
    if L is not None:
        slack = delta + mu * np.eye(len(S))
        assert np.linalg.eigvalsh(slack)[0] > -allowed * S.diagonal().max()
        assert np.abs(slack @ L).max() < allowed * S.diagonal().max() * np.abs(theta).max()


def cvxpy_optimum(S, lam, mu=None, weights=None):
    import cvxpy as cp

    theta = cp.Variable(S.shape, symmetric=True)
    R, cost = theta, cp.sum(cp.multiply(bounds(S, lam, weights), cp.abs(theta)))
    if mu is not None:
        L = cp.Variable(S.shape, PSD=True)
        R, cost = theta - L, cost + mu * cp.trace(L)
    return cp.Problem(cp.Minimize(-cp.log_det(R) + cp.trace(S @ R) + cost)).solve("CLARABEL")
