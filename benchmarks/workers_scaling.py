"""The speed-up that a second worker gives on a long run, as threads and as Dask processes.

Run it on a quiet machine with at least two cores: python benchmarks/workers_scaling.py
"""

import time

from distributed import LocalCluster

import sparsecoda as coda

# Enough to load every kernel in each worker, so that start-up is not timed.
WARM_UP = coda.datasets.simulate(60, 30).data
STUDY = coda.datasets.simulate(900, 1200).data
OPTIONS = {"outcome": ["glucose", "diagnosis", "fibre", "noise"], "repeats": 9, "group": "none"}


def timed(**workers: object) -> tuple[float, object]:
    coda.fit_regression(WARM_UP, **OPTIONS, **workers)
    start = time.perf_counter()
    result = coda.fit_regression(STUDY, **OPTIONS, **workers)
    return time.perf_counter() - start, result


def main() -> None:
    runs = {"`--jobs 1`": timed(jobs=1), "`--jobs 2`": timed(jobs=2)}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        runs["`--scheduler`, two worker processes"] = timed(scheduler=cluster.scheduler_address)
    alone, expected = runs["`--jobs 1`"]
    print(f"`regress` of {len(OPTIONS['outcome'])} outcomes on {STUDY!r}, one run each.\n")
    print("| Workers | Seconds | Speed-up | Identical result |\n|---|---:|---:|---|")
    for name, (seconds, result) in runs.items():
        tables = result.analysis.tables()
        same = all(table.equals(tables[key]) for key, table in expected.analysis.tables().items())
        print(f"| {name} | {seconds:.1f} | {alone / seconds:.2f}× | {'yes' if same else 'NO'} |")


if __name__ == "__main__":
    main()
