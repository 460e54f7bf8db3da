"""The speed-up that a second worker gives as a job grows, as a thread and as a Dask process.

Run it on a quiet machine with at least two cores: python benchmarks/workers_scaling.py
"""

import sys
import time
from functools import partial

import dask
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from harness.report import table

import sparsecoda as coda

KEEP_FREED_MEMORY = "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_"
SMALL, LARGE = coda.datasets.simulate(100, 200).data, coda.datasets.simulate(600, 1200).data


def outcomes(study: coda.Dataset, count: int) -> partial:
    """Each is a ratio of two common taxa, with as much noise."""
    rng, logs = np.random.default_rng(0), np.log(study.counts + 0.5)
    common = logs.loc[:, (study.counts > 0).mean() > 0.9].to_numpy()
    ratios = np.subtract(*common.T[rng.integers(common.shape[1], size=(2, count))]).T
    values = ratios + rng.normal(0, 1.5, ratios.shape)
    metadata = pd.DataFrame(values, study.samples).add_prefix("y")
    return partial(coda.fit_regression, study.counts, list(metadata), metadata=metadata)


def permuted_outcomes(count: int) -> partial:
    names = ["glucose", "fibre", "noise"]
    return partial(coda.analyze, SMALL, outcome=names, permutations=count)


def permuted_classes(count: int) -> partial:
    return partial(coda.fit_network, LARGE, by="diagnosis", max_features=600, permutations=count)


JOBS = {
    **{f"{n} outcomes, 100 × 200": outcomes(SMALL, n) for n in (2, 8, 32, 96)},
    "4 outcomes, 600 × 1,200": outcomes(LARGE, 4),
    **{f"`analyze`, {n:,} permutations": permuted_outcomes(n) for n in (200, 2000, 10_000)},
    **{f"`network --by`, {n:,} permutations": permuted_classes(n) for n in (500, 5000)},
}


def timed(job: partial, **workers: object) -> tuple[float, dict[str, pd.DataFrame]]:
    start = time.perf_counter()
    result = job(group="none", **workers)
    return time.perf_counter() - start, result.analysis.tables()


def main() -> None:
    loopback, rows = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}, []
    dask.config.set({KEEP_FREED_MEMORY: None})
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        pairs = {
            "Two threads": {"jobs": 2},
            "Two workers": {"scheduler": cluster.scheduler_address},
        }
        # Enough to load every kernel in each worker, so that start-up is not timed.
        for workers in pairs.values():
            timed(permuted_outcomes(50), **workers)
            timed(permuted_classes(50), **workers)
        for name, job in JOBS.items():
            alone, expected = timed(job, jobs=1)
            row = {"Job": name, "One core, s": f"{alone:.1f}"}
            for title, workers in pairs.items():
                seconds, tables = timed(job, **workers)
                is_same = all(one.equals(expected[key]) for key, one in tables.items())
                row[title] = f"{alone / seconds:.2f}×" + ("" if is_same else ", ANOTHER RESULT")
            rows.append(row)
            print(*row.values(), file=sys.stderr)
        with Client(cluster) as client:
            job, start = outcomes(SMALL, 32), time.perf_counter()
            client.gather([client.submit(timed, job, jobs=1, pure=False) for _ in range(2)])
            both = time.perf_counter() - start
    ceiling = 2 * timed(job, jobs=1)[0] / both
    print(f"{table(rows)}\n\nOne run each. Two separate runs at once get {ceiling:.2f}×.")


if __name__ == "__main__":
    main()
