"""Whole commands, and the peers' plain analysis."""

import os
import resource
import subprocess
import sys
import tempfile
from time import perf_counter

import numpy as np


def sparsecoda(timed, arguments, compile_afresh):
    """One run in an empty folder, or the median of three if it is quick."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        cache = {"NUMBA_CACHE_DIR": f"{folder}/cache"} if compile_afresh else {}
        command = [sys.executable, "-m", "sparsecoda", *arguments.tolist()]
        while not times or (len(times) < 3 and times[0] < 5 and not compile_afresh):
            start = perf_counter()
            subprocess.run(command, cwd=folder, env=os.environ | cache, check=True)
            times.append(perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return {"seconds": np.median(times), "peak_mb": peak / unit}


def analyze(timed, study):
    import sparsecoda as coda

    table, metadata = f"{study}/counts.tsv", f"{study}/outcomes.tsv"
    with tempfile.TemporaryDirectory() as folder:
        timed(lambda: coda.analyze(table, metadata=metadata, jobs=1).save(f"{folder}/out"))
    return {}


def classo_cross_validation(timed, X, Y):
    start = perf_counter()
    from classo.cross_validation import CV

    importing = perf_counter() - start
    C = np.ones((1, X.shape[1]))
    options = {"lambdas": np.geomspace(1, 0.01, 60), "intercept": True}
    timed(lambda: [CV((X, C, y), 5, **options) for y in Y], warm_up=lambda: None)
    return {"importing": importing}


def gglasso_path(timed, S, lambdas):
    start = perf_counter()
    from gglasso.solver.single_admm_solver import block_SGL

    importing = perf_counter() - start

    def solve(matrix):
        start = np.eye(len(matrix))
        for lam in lambdas:
            start = block_SGL(matrix, float(lam), start)["Omega"]

    timed(lambda: solve(S), warm_up=lambda: solve(S[:20, :20].copy()))
    return {"importing": importing}
