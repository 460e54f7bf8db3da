"""Numbers in a table that are no sample or no feature: totals, statistics, measurements."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from sparsecoda.errors import name_some
from sparsecoda.io import names as naming
from sparsecoda.io.names import BOOKKEEPING, TOTAL
from sparsecoda.io.readers.leaving_out import leave_out
from sparsecoda.io.readers.measurements import find_measurements, of_another_kind
from sparsecoda.io.source import Source
from sparsecoda.study.annotations import metadata_frame
from sparsecoda.study.dataset import Dataset


def without_totals(
    source: Source, data: Dataset, axis: str, *, may_differ: bool = False
) -> Dataset:
    """What is named like a total must be the sum of the others, unless it `may_differ`."""
    ids, matrix = getattr(data, axis), data.matrix if axis == "features" else data.matrix.T
    is_total = _matching(TOTAL, ids) | _equals_the_rest(matrix, ids)
    if not is_total.any() or is_total.all():
        return data
    stated = matrix @ is_total.astype(float)
    for others in (~is_total, ~is_total & ~_matching(BOOKKEEPING, ids)):
        if np.allclose(stated, matrix @ others.astype(float), rtol=1e-2):
            return leave_out(
                source, data, "total", "Left out as the sum of the others", is_total, axis
            )
    if may_differ:
        return data
    name = ids[is_total][0]
    if axis == "features" and name.lower().endswith(("reads", "count", "counts")):
        return as_metadata_columns(source, data, is_total)
    raise source.error(
        f"'{name}' is named like a total, but is not the sum of the others. "
        "Remove it, or rename it if it holds counts of its own."
    )


def without_bookkeeping(source: Source, data: Dataset, kept: Collection[str]) -> Dataset:
    which = _matching(BOOKKEEPING, data.features)
    if any("mOTU" in name for name in data.features[:200]):
        which |= data.features == "-1"
    which &= ~data.features.isin(kept)
    # Log-ratios were taken with these rows in, so they stay.
    if which.all() or (data.matrix.data < 0).any():
        return data
    why = "Left out as reads that the pipeline could not place"
    return leave_out(source, data, "bookkeeping", why, which, are_reads=True)


def without_statistics(source: Source, data: Dataset) -> Dataset:
    """A 'sample' that is not numbered like the others, and whose values are of another kind."""
    is_odd = np.array(["0" not in naming.shape_of(name) for name in data.samples])
    if not is_odd.any() or (~is_odd).sum() < max(3, 0.6 * is_odd.size):
        return data
    which = of_another_kind(data.matrix, is_odd)
    totals = data.matrix.sum(axis=1)
    for whole in (1, 100):
        if np.allclose(totals[~is_odd], whole, rtol=0.01):
            which |= is_odd & (totals > 1.1 * whole)
    filled = np.diff(data.matrix.indptr) / len(data.features)
    if len(data.features) >= 20 and filled[~is_odd].max() < 0.8:
        which |= is_odd & (filled == 1)
    why = "Left out, since such values describe the features and are no sample"
    return leave_out(source, data, "descriptions", why, which, "samples")


def without_measurements(source: Source, data: Dataset, kept: Collection[str]) -> Dataset:
    """Features that are measurements of the samples, by their name and their values."""
    columns = find_measurements(data.features.tolist(), data.matrix, set(kept))
    if (~columns.found).sum() < 2:
        return data
    if doubtful := data.features[columns.doubtful].tolist():
        source.note(
            "odd-features",
            f"Read as counts, though named unlike the other features: {name_some(doubtful)}. The "
            "values could be reads or a measurement. If they are a measurement, move them to the "
            "metadata.",
            names=doubtful,
        )
    return as_metadata_columns(source, data, columns.found)


def without_copies(
    source: Source, data: Dataset, metadata: pd.DataFrame, named: Collection[str]
) -> Dataset:
    """Features that the metadata holds too: the same name, and the same values or classes."""
    which = data.features.isin(metadata.columns)
    # One sheet may be given as both, and then the metadata holds every feature.
    is_same_sheet = 2 * which.sum() >= which.size
    for at in np.flatnonzero(which):
        name = data.features[at]
        which[at] = name in named or (
            not is_same_sheet
            and _say_the_same(
                data.matrix[:, [at]].toarray()[:, 0], metadata[name].reindex(data.samples)
            )
        )
    why = "Left out of the counts, since the metadata holds it"
    return leave_out(source, data, "metadata-in-table", why, which)


def as_metadata_columns(source: Source, data: Dataset, which: np.ndarray) -> Dataset:
    if not which.any():
        return data
    columns = dict(zip(data.features[which], data.matrix[:, which].toarray().T, strict=True))
    metadata = metadata_frame({}, data.samples) if data.metadata is None else data.metadata
    metadata = metadata.assign(**{n: pd.Series(v, data.samples) for n, v in columns.items()})
    data = leave_out(source, data, "metadata-in-table", "Read as metadata, not as counts", which)
    return replace(data, metadata=metadata)


def _matching(pattern: re.Pattern[str], ids: pd.Index) -> np.ndarray:
    return naming.marked(pattern.fullmatch, ids.tolist())


def _equals_the_rest(matrix: sparse.sparray, ids: pd.Index) -> np.ndarray:
    """The column, if any, that has a word for a name and is the sum of at least two others."""
    totals = matrix.sum(axis=0)
    which = np.isclose(2 * totals, totals.sum())
    which[which] = [_is_word(name) for name in ids[which]]
    if which.sum() != 1 or np.count_nonzero(totals) < 3 or matrix.shape[0] < 2:
        return which & False
    return which & np.allclose(matrix @ np.where(which, 1.0, -1.0), 0)


def _is_word(name: str) -> bool:
    return len(name) > 2 and "0" not in naming.shape_of(name) and not naming.may_be_taxon(name)


def _say_the_same(ours: np.ndarray, theirs: pd.Series) -> bool:
    ours, theirs = ours[theirs.notna()], theirs.dropna()
    if theirs.dtype.kind == "f" and np.allclose(ours, theirs):
        return True
    pairs = set(zip(ours, theirs, strict=True))
    return 1 < len(pairs) == len(set(ours)) == theirs.nunique() <= len(ours) / 2
