import os
import subprocess
import sys

from sparsecoda.kernels import kernel

FITS = """
import numpy as np, sparsecoda as coda
X = np.random.default_rng(0).normal(size=(61, 90)) + np.arange(61)[:, None] / 20
y, S = X[:, 0] - X[:, 1], np.corrcoef(X, rowvar=False)
print(coda.log_contrast_path(X, y > 0, loss="logistic").coefs[-1].tolist())
print(coda.latent_graphical_lasso(S, 0.1, mu=2).sparse.data.tolist())
"""


def test_the_run_that_compiles_rounds_as_later_runs_do(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", FITS], env=environment) for _ in range(2)
    )
    assert list(tmp_path.rglob("*.nbi"))
    assert first == second


def test_a_kernel_runs_where_it_cannot_be_cached():
    # Numba finds no place for a function without a file, as it does in a read-only home.
    names = {}
    exec("def double(x): return 2 * x", names)
    assert kernel(names["double"])(2) == 4
