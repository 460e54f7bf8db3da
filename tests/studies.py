"""Small simulated studies for tests of whole workflows."""

import numpy as np
import pandas as pd


def random_counts(seed, n=60, p=24, subjects=None, zeros=True):
    """Counts with ids s000… and f000…. Samples of one subject are alike."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n, p))
    if subjects is not None:
        logs = rng.normal(size=(n, p))[subjects] + 0.4 * logs
    means = np.r_[np.full(4, 4.0), rng.normal(2.5, 1.5, p - 4)]
    counts = rng.poisson(np.exp(logs + means + rng.normal(0, 0.4, (n, 1)))) + (not zeros)
    return pd.DataFrame(counts, [f"s{i:03}" for i in range(n)], [f"f{j:03}" for j in range(p)])


def logs_of(counts):
    return np.log(counts.where(counts > 0, 0.5))


def noise(seed, counts):
    return pd.Series(np.random.default_rng([seed, 1]).normal(size=len(counts)), counts.index)


def planted(counts, seed=0, sd=0.5):
    """log(f000 / f001), plus noise."""
    logs = logs_of(counts)
    return logs["f000"] - logs["f001"] + sd * noise(seed, counts)


def taxonomy_of(counts, genus_size=4):
    """Genera of consecutive features, in families of two genera."""
    genera = np.arange(counts.shape[1]) // genus_size
    lineages = [f"k__Bacteria; f__Family{genus // 2}; g__Genus{genus}" for genus in genera]
    return pd.Series(lineages, counts.columns)


def terms(fit, kind="feature"):
    rows = fit.coefficients[fit.coefficients["kind"] == kind]
    return rows.set_index("term")["coefficient"].sort_index()


def assert_same_fit(first, second, scale=1):
    assert len(terms(first))
    pd.testing.assert_series_equal(terms(first) * scale, terms(second), rtol=1e-5)
