"""Each feature on a simulated study, with a dense factorisation as its yardstick."""

import json
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import sparsecoda as coda

OUTLIER_SHARE = 0.3
NETWORKS = ("network", "analysis", "glasso", "latent", "GraphicalLasso")


def study(n_samples, n_features, graph="chain", visits=1):
    shape = int(n_samples) // visits, int(n_features)
    data = coda.datasets.simulate(*shape, graph=graph, visits=visits, seed=11).data
    rng = np.random.default_rng(11)
    wild = 20 * rng.standard_normal(n_samples) * (rng.random(n_samples) < OUTLIER_SHARE)
    data.metadata["outliers"] = data.metadata["glucose"] + wild * data.metadata["glucose"].std()
    data.metadata["age"] = rng.normal(50, 10, n_samples)
    glucose = data.metadata["glucose"]
    data.metadata["quartile"] = pd.qcut(glucose, 4, labels=list("abcd")).astype(str)
    months = rng.exponential(np.exp((glucose.mean() - glucose) / glucose.std()))
    data.metadata["months"], data.metadata["relapse"] = months.clip(max=2), 1.0 * (months < 2)
    return data


def tables(data, halved):
    """The study or, for `also`, its features as two tables."""
    if not halved:
        return {"data": data}
    first, second = (data.counts.iloc[:, start::2] for start in (0, 1))
    return {"data": first, "also": second, "metadata": data.metadata}


def regression(data, folder, outcome="glucose", group="none", halved=False, **options):
    options |= tables(data, halved)
    return lambda: coda.fit_regression(outcome=outcome, jobs=1, group=group, **options)


def network(data, folder, halved=False, **options):
    options |= tables(data, halved)
    return lambda: coda.fit_network(jobs=1, group="none", **options)


def analysis(data, folder, **options):
    return lambda: coda.analyze(data, jobs=1, group="none", **options)


def estimator(data, folder, name, outcome="glucose"):
    return lambda: getattr(coda.estimators, name)().fit(data.counts, data.metadata[outcome])


def glasso(data, folder, lam):
    S = np.corrcoef(coda.clr(data.counts), rowvar=False)
    return lambda: coda.graphical_lasso_path(S, [lam])


def latent(data, folder, lam, **size):
    S = np.corrcoef(coda.clr(data.counts), rowvar=False)
    return lambda: coda.latent_graphical_lasso(S, lam, **size)


def robust_pca(data, folder):
    X = coda.clr(data.counts).to_numpy()
    return lambda: coda.robust_pca(X - X.mean(axis=0))


def result(data, folder, step):
    """Saving with the report, loading, or predicting."""
    found = coda.analyze(data, group="none", outcome=["glucose", "diagnosis"], lambdas=0.4)
    found.save(folder / "out")
    return {
        "save": lambda: found.save(folder / "out"),
        "load": lambda: coda.load(folder / "out"),
        "predict": lambda: found.predict(data.counts),
    }[step]


def run(timed, feature, options, n_samples, n_features):
    """The yardstick is one SVD of the table, or for networks one eigendecomposition of S."""
    options, prepare = json.loads(str(options)), globals()[str(feature)]
    design = options.pop("graph", "chain"), options.pop("visits", 1)
    data, small = study(n_samples, n_features, *design), study(60, 60, *design)
    with tempfile.TemporaryDirectory() as folder:
        warm_up = prepare(small, Path(folder, "small"), **options)
        timed(prepare(data, Path(folder), **options), warm_up=warm_up)
    X = coda.clr(data.counts).to_numpy()
    is_square = options.get("name", feature) in NETWORKS
    matrix, decompose = (X.T @ X, np.linalg.eigh) if is_square else (X, np.linalg.svdvals)
    start = perf_counter()
    decompose(matrix)
    return {"yardstick": perf_counter() - start}
