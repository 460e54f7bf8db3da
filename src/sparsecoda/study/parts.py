"""What is done to each table of a study by itself: aligning, filtering and adding up."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from sparsecoda.errors import InputError, count_of, name_some
from sparsecoda.memory import row_blocks
from sparsecoda.notes import Note
from sparsecoda.study.dataset import Dataset
from sparsecoda.study.samples import SampleFilter
from sparsecoda.study.spec import StudySpec
from sparsecoda.study.taxonomy import clades_at
from sparsecoda.study.transforms import are_proportions, default_zero_value, refuse_negative


@dataclass(frozen=True, eq=False)
class Part:
    """The fields of a `Cohort` that each table has its own of, but for its values."""

    source: Dataset
    features: pd.Index
    taxonomy: pd.DataFrame | None
    level: str | None
    zero_value: float | None
    depth: np.ndarray | None
    prefix: str = ""

    def subset(self, rows: np.ndarray) -> "Part":
        return self if self.depth is None else replace(self, depth=self.depth[rows])


@dataclass(frozen=True, eq=False)
class Aligned:
    """A table with a row for each of the study's samples, and its features sorted."""

    source: Dataset
    title: str
    values: np.ndarray
    features: pd.Index
    has_counts: bool
    """False for measurements and transformed values."""
    depth: np.ndarray | None
    is_further: bool

    @classmethod
    def of(
        cls, data: Dataset, samples: pd.Index, spec: StudySpec, *, is_further: bool = False
    ) -> "Aligned":
        data.refuse_if_too_large()
        unnamed = f"The table '{data.name}'" if is_further else "The table"
        title = data.sources.get("table", {}).get("path", unnamed)
        rows, columns = data.samples.get_indexer(samples), data.features.argsort()
        values, features = np.empty((len(rows), len(columns))), data.features[columns]
        for some in row_blocks(np.arange(len(rows)), len(columns)):
            values[some] = data.matrix[rows[some].clip(min=0)].toarray()[:, columns]
        values[rows < 0] = 0
        has_counts = data.is_composition and spec.transform != "none"
        if has_counts:
            remedy = ["If it is no composition, give it with --measurements."] * is_further
            refuse_negative(values, samples, features, title, *remedy)
        depth = values.sum(axis=1) if has_counts and not are_proportions(data.matrix) else None
        return cls(data, title, values, features, has_counts, depth, is_further)

    def filter(self, chosen: SampleFilter, spec: StudySpec) -> None:
        where = f" in '{self.source.name}'" * self.is_further
        chosen.leave_out(~chosen.samples.isin(self.source.samples), f"not{where}")
        if self.has_counts:
            chosen.leave_out(self.values.max(axis=1) == 0, f"no reads{where}")
        elif not self.source.is_composition:
            chosen.leave_out(np.isfinite(self.values).sum(axis=1) == 0, f"no value{where}")
        if self.depth is not None:
            chosen.keep_deep(self.depth, spec.min_depth, where)


def part_of(
    table: Aligned, used: np.ndarray, spec: StudySpec
) -> tuple[Part, np.ndarray, list[Note]]:
    """What is left of a table in the samples used, its values there, and notes on both."""
    data, features, level = table.source, table.features, spec.level
    values, taxonomy = table.values if used.all() else table.values[used], data.taxonomy
    notes = _scale_notes(table, values)
    if level is not None and table.is_further and (taxonomy is None or not table.has_counts):
        text = "It has no taxonomy, so its features are not added up by --level."
        level, notes = None, notes + [Note("level-not-used", text)] * table.has_counts
    if level is not None:
        if not table.has_counts:
            raise InputError("--level adds up counts, so it cannot follow --transform none.")
        values, taxonomy = add_up(values, features, taxonomy, level)
        features = taxonomy.index
    seen, lack = np.full(features.shape, True), "with no reads"
    if table.has_counts:
        seen = values.max(axis=0) > 0
    elif not data.is_composition:
        seen, lack = np.fmax.reduce(values) > np.fmin.reduce(values), "with no variation"
    if not seen.all():
        text = (
            f"Left out {count_of((~seen).sum(), 'feature')} {lack} in the samples used: "
            f"{name_some(features[~seen])}."
        )
        notes.append(Note("absent-features", text))
        values, features = values.compress(seen, axis=1), features[seen]
    if len(features) < 1 + data.is_composition:
        need = "a ratio needs two" if data.is_composition else "needs one that varies"
        raise InputError(
            f"{table.title} has {count_of(len(features), 'usable feature')}, and {need}."
        )

    depth = None if table.depth is None else table.depth[used]
    zero_value = spec.zero_value if table.has_counts else None
    if table.has_counts and zero_value is None:
        zero_value = 1.0 if spec.classic and depth is not None else default_zero_value(values)
    return Part(data, features, taxonomy, level, zero_value, depth), values, notes


def apart(parts: list[Part]) -> tuple[list[Part], list[Note]]:
    """A table that shares an id with an earlier one gets its own name before each of its ids."""
    taken: set[str] = set()
    renamed, notes = [], []
    for part in parts if len(parts) > 1 else ():
        ids, name, prefix = {*part.features, *part.source.features}, part.source.name, ""
        if shared := sorted(ids & taken):
            while not taken.isdisjoint(prefix + one for one in ids):
                prefix += f"{name}:"
            text = (
                f"'{name}' shares {count_of(len(shared), 'id')} with an earlier table, so its "
                f"features are called '{prefix}{shared[0]}' and so on."
            )
            notes.append(Note("shared-ids", text, table=name, prefix=prefix))
        taken |= {prefix + one for one in ids}
        taxonomy = None if part.taxonomy is None else part.taxonomy.add_prefix(prefix, axis=0)
        renamed.append(
            replace(part, features=prefix + part.features, taxonomy=taxonomy, prefix=prefix)
        )
    return renamed or parts, notes


def add_up(
    counts: np.ndarray, features: pd.Index, taxonomy: pd.DataFrame | None, level: str
) -> tuple[np.ndarray, pd.DataFrame]:
    """The counts of each taxon at a rank, and the taxonomy of those taxa."""
    if taxonomy is None:
        raise InputError(f"--level {level} needs each feature's lineage. Give --taxonomy too.")
    codes, taxa = clades_at(taxonomy, features, level)
    members = sparse.csr_array(
        (np.ones(len(codes)), (np.arange(len(codes)), codes)), shape=(len(codes), len(taxa))
    )
    order = taxa.index.argsort()
    return (counts @ members)[:, order], taxa.iloc[order]


def _scale_notes(table: Aligned, values: np.ndarray) -> list[Note]:
    if not table.source.is_composition:
        missing = np.isnan(values)
        text = (
            f"{missing.sum():,} of its {missing.size:,} values are missing, in "
            f"{name_some(table.features[missing.any(axis=0)], 3)}. Each counts as its "
            "measurement's median. If they were too low to detect, write 0 or <LOD for them."
        )
        return (
            [Note("missing-measurements", text, count=int(missing.sum()))] if missing.any() else []
        )
    if not table.has_counts:
        text = (
            "The table is taken as already transformed, so what needs zeros or read depth is "
            "skipped: the filters, the depth adjustment and baseline, and co-presence."
        )
        return [Note("transformed", text)]
    if table.depth is None:
        return [Note("proportions", "The table holds proportions, so there is no depth filter.")]
    return []
