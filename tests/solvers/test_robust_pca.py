import cvxpy as cp
import numpy as np
import pytest

from sparsecoda.errors import InputError
from sparsecoda.solvers.robust_pca import robust_pca


@pytest.mark.parametrize("shape", [(60, 150), (150, 60)])
@pytest.mark.parametrize(("scale", "outlier"), [(1, 10), (1e-8, 10), (1e8, 10), (1, 1e4)])
def test_a_planted_matrix_is_recovered(shape, scale, outlier):
    rng = np.random.default_rng(0)
    planted = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1]))
    corruption = (rng.random(shape) < 0.05) * rng.choice([-outlier, outlier], shape)
    fit = robust_pca(scale * (planted + corruption))
    assert fit.rank == 3
    assert fit.gap <= 1e-6
    np.testing.assert_allclose(fit.low_rank / scale, planted, atol=1e-4 * outlier)
    np.testing.assert_allclose(fit.sparse / scale, corruption, atol=1e-4 * outlier)


@pytest.mark.parametrize("lam", [None, 0.05, 0.5, 2])
def test_agrees_with_cvxpy(lam):
    rng = np.random.default_rng(1)
    M = rng.normal(size=(8, 2)) @ rng.normal(size=(2, 11)) + rng.standard_t(2, size=(8, 11)) / 3
    fit = robust_pca(M, lam)
    assert fit.lam == pytest.approx(lam or 11**-0.5)
    L = cp.Variable(M.shape)
    problem = cp.Problem(cp.Minimize(cp.normNuc(L) + fit.lam * cp.sum(cp.abs(M - L))))
    expected = problem.solve("CLARABEL")
    found = np.linalg.norm(fit.low_rank, "nuc") + fit.lam * np.abs(fit.sparse).sum()
    assert found == pytest.approx(expected, rel=1e-6)
    np.testing.assert_allclose(fit.low_rank, L.value, atol=1e-2)
    np.testing.assert_allclose(fit.low_rank + fit.sparse, M, atol=1e-12)


def test_a_zero_matrix_has_rank_zero():
    fit = robust_pca(np.zeros((3, 4)))
    assert fit.rank == 0
    assert not fit.low_rank.any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"M": [[1, np.nan]]}, r"M\[0, 1\] is nan"),
        ({"M": [1, 2]}, "rows and columns"),
        ({"M": np.ones((0, 3))}, "rows and columns"),
        ({"lam": 0}, "above zero"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        robust_pca(**{"M": np.eye(3)} | arguments)
