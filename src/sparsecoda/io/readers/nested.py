"""Tables that list the same reads more than once: at every rank, or again by taxon."""

import re
from dataclasses import replace

import numpy as np
from scipy import sparse

from sparsecoda.errors import count_of
from sparsecoda.io.readers.leaving_out import amount_of, are_whole, keeping_features, leave_out
from sparsecoda.io.source import Source
from sparsecoda.study.dataset import Dataset
from sparsecoda.study.lineage import is_lineage
from sparsecoda.study.taxonomy import lineages

# 'Blautia.1' is R's name for a second 'Blautia', and no clade inside it.
_NEXT_RANK = re.compile(r" ?(?:[|;]|[>/.,:]+ ?[^\W\d])|[ _][a-z]__")
_STRATUM = re.compile(r"([^|]+)\|(?:[a-z]__[^|]*|unclassified)")


def without_strata(source: Source, data: Dataset) -> Dataset:
    """HUMAnN follows each function with its share in each species, as 'function|g__Genus'."""
    names = data.features.tolist()
    strata = filter(None, (_STRATUM.fullmatch(name) for name in names if "|" in name))
    found = [row[0] for row in strata if row[1] in data.features and not is_lineage(row[0])]
    which = data.features.isin(found)
    why = "Left out, since they split the rows above them by taxon"
    return leave_out(source, data, "strata", why, which)


def without_clade_sums(source: Source, data: Dataset) -> Dataset:
    """Where a clade's row includes the rows below it, keep only what it holds beyond them."""
    parents = _parents(data.features.tolist())
    if parents.max() < 0 and data.taxonomy is not None and not data.taxonomy.duplicated().any():
        parents = _parents(lineages(data.taxonomy, data.features))
    clades = np.unique(parents[parents >= 0])
    if not clades.size or (rest := _remainders(data, parents, clades)) is None:
        return data
    leaves = np.setdiff1d(np.arange(parents.size), clades)
    amount, is_excerpt = float(rest.sum()), _is_excerpt(data, parents)
    has_rest = rest.any(axis=0) & (not is_excerpt)
    kept = np.r_[leaves, clades[has_rest]]
    matrix = sparse.hstack([data.matrix[:, leaves], sparse.csr_array(rest[:, has_rest])], "csr")
    flat = keeping_features(
        replace(data, matrix=matrix, features=data.features[kept]), kept.argsort()
    )
    sentence = (
        f"The table lists clades at several ranks. So that no read counts twice, only the "
        f"{leaves.size:,} leaves among its {parents.size:,} clades were read in full."
    )
    if has_rest.any():
        sentence += (
            f" What stops at a higher rank is kept under that clade: {amount_of(amount, flat)}, "
            f"in {count_of(has_rest.sum(), 'feature')}."
        )
    elif amount:
        sentence += f" The others hold {amount:.6g} more, for rows that the file no longer has."
    source.note(
        "nested", sentence, leaves=leaves.size, remainders=int(has_rest.sum()), amount=amount
    )
    return flat


def _remainders(data: Dataset, parents: np.ndarray, clades: np.ndarray) -> np.ndarray | None:
    """Samples × clades: what each holds beyond its children. None if the clades are no sums."""
    (children,) = np.nonzero(parents >= 0)
    entries = children, np.searchsorted(clades, parents[children])
    members = sparse.csr_array((np.ones(children.size), entries), (parents.size, clades.size))
    stated, summed = data.matrix[:, clades].toarray(), (data.matrix @ members).toarray()
    rest = stated - summed
    rest[np.abs(rest) <= _rounding(data.matrix.data, stated, members.sum(axis=0) + 1)] = 0
    includes = ((rest < 0).sum(axis=0) <= 0.1 * (summed > 0).sum(axis=0)) & (stated >= 0).all()
    tested = summed.any(axis=0)
    # A short lineage with reads of its own may outnumber the longer ones, but hardly equal them.
    if 4 * (tested & ~rest.any(axis=0)).sum() >= max(tested.sum(), 1):
        are_sums = includes[tested].mean() >= 0.5
    else:
        is_telling = tested.sum() >= 3 or "|" in data.features[children[0]]
        are_sums = is_telling and includes[tested].sum() >= 0.95 * tested.sum()
    return np.where(includes, rest.clip(min=0), stated) if are_sums else None


def _is_excerpt(data: Dataset, parents: np.ndarray) -> bool:
    """Whether rows were deleted: percentages fall far short, and a lineage's clade has no row."""
    roots = data.matrix[:, parents < 0]
    if are_whole(roots.data) or not 1.01 < roots.sum(axis=1).max() < 50:
        return False
    clades = {name.rpartition("|")[0] for name in data.features[parents >= 0] if "|" in name}
    return not clades.issubset(data.features)


def _parents(names: list[str]) -> np.ndarray:
    """The position of the longest other name that each one continues, or -1."""
    parents = np.full(len(names), -1)
    if not any(map("".join(names).__contains__, (*"|;>/.,:", "__"))):
        return parents
    names = [name.rstrip(";") for name in names]
    beginnings: list[int] = []
    for at in sorted(range(len(names)), key=names.__getitem__):
        while beginnings and not names[at].startswith(names[beginnings[-1]]):
            beginnings.pop()
        above = (
            one for one in reversed(beginnings) if _NEXT_RANK.match(names[at], len(names[one]))
        )
        parents[at] = next(above, -1)
        beginnings.append(at)
    return parents


def _rounding(values: np.ndarray, sums: np.ndarray, terms: np.ndarray) -> np.ndarray | float:
    """How far a sum of values that were rounded for print may be off."""
    if are_whole(values):
        return 0.0
    decimals = next((n for n in range(1, 10) if (values.round(n) == values).all()), 10)
    return 0.5 * 10.0**-decimals * terms + 1e-4 * sums
