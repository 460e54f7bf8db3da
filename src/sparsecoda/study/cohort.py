"""The samples and features that an analysis uses, aligned by id and sorted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
import pandas as pd

from sparsecoda.errors import InputError, count_of
from sparsecoda.memory import row_blocks
from sparsecoda.notes import Note
from sparsecoda.study.columns import find_column
from sparsecoda.study.covariates import CovariateCoding
from sparsecoda.study.dataset import Dataset
from sparsecoda.study.design import Design, find_design
from sparsecoda.study.measurements import learn_standards, standardised
from sparsecoda.study.parts import Aligned, Part, apart, part_of
from sparsecoda.study.samples import SampleFilter
from sparsecoda.study.spec import StudySpec
from sparsecoda.study.taxonomy import feature_labels, lineages
from sparsecoda.study.transforms import clr, replaced_logs

MIN_SAMPLES = 3
MAX_APPARENT_DEPTH = 1e12


@dataclass(frozen=True, eq=False)
class Cohort:
    """What networks and regressions share. Every array follows `samples` and `features`.

    Several tables lie side by side. `tables` then has each as a cohort of its own, and what only
    one table can have, such as `depth`, is the first's.
    """

    source: Dataset
    counts: np.ndarray
    """Samples × features. Already transformed values where `zero_value` is None."""
    samples: pd.Index
    features: pd.Index
    metadata: pd.DataFrame | None
    taxonomy: pd.DataFrame | None
    """Indexed by feature, and may lack some."""
    level: str | None
    """The rank to which the features were added up."""
    zero_value: float | None
    depth: np.ndarray | None
    """Reads in each sample. None for proportions and transformed values."""
    design: Design
    coding: CovariateCoding
    covariates: np.ndarray
    """Samples × `coding.terms`."""
    sample_table: pd.DataFrame
    """Every sample of the table: sample, reads, group, used, reason."""
    notes: tuple[Note, ...]
    parts: tuple[Part, ...] = ()
    """With several tables, what is particular to each."""
    prefix: str = ""
    """What stands before the ids of a further table, to keep them from another's."""

    @property
    def tables(self) -> list["Cohort"]:
        return self._tables if self.parts else [self]

    @cached_property
    def _tables(self) -> list["Cohort"]:
        own = zip(self.parts, self.by_table(self.counts), strict=True)
        return [replace(self, parts=(), counts=counts, **vars(part)) for part, counts in own]

    def with_tables(self, tables: Sequence["Cohort"]) -> "Cohort":
        """With other values in the place of each table's."""
        if len(tables) == 1:
            return tables[0]
        return replace(
            tables[0],
            counts=np.hstack([table.counts for table in tables]),
            features=pd.Index([name for table in tables for name in table.features], dtype=object),
            taxonomy=_joined_taxonomy(tables),
            parts=tuple(
                Part(*(getattr(table, entry.name) for entry in fields(Part))) for table in tables
            ),
        )

    @property
    def starts(self) -> list[int]:
        """The column at which each further table begins."""
        return starts_of([part.features for part in self.parts])

    def by_table(self, values: np.ndarray) -> list[np.ndarray]:
        """Each table's share of an array whose last axis follows `features`."""
        return np.split(values, self.starts, axis=-1)

    @contextmanager
    def about(self, table: "Cohort") -> Iterator[list[Note]]:
        """Where there are several tables, a refusal and the notes put in the list name this one."""
        notes: list[Note] = []
        try:
            yield notes
        except InputError as error:
            if not self.parts:
                raise
            raise InputError(f"In '{table.name}': {error.message}") from None
        if self.parts:
            notes[:] = [note.about(table.name) for note in notes]

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_composition(self) -> bool:
        return self.source.is_composition

    @property
    def known_features(self) -> pd.Index:
        """The ids that an option may name, with or without reads in the samples used."""
        known = [
            one.features if one.level else one.prefix + one.source.features for one in self.tables
        ]
        return known[0].append(known[1:])

    @cached_property
    def present(self) -> np.ndarray | None:
        """Where a feature has reads, or a measurement a value but 0. None for transformed ones."""
        if self.zero_value is None and self.is_composition:
            return None
        return self.counts > 0 if self.is_composition and not self.parts else abs(self.counts) > 0

    def times_present(self, rows: np.ndarray) -> np.ndarray:
        """In how many of these rows each feature is `present`."""
        assert self.present is not None
        # Narrow sums are several times as fast.
        narrowest = np.min_scalar_type(len(rows))
        blocks = (self.present[some] for some in row_blocks(rows, self.present.shape[1]))
        return reduce(np.add, (one.view(np.uint8).sum(0, narrowest) for one in blocks)).astype(int)

    @cached_property
    def apparent_depth(self) -> np.ndarray:
        """The reads or, for proportions, as many as would make the smallest of them one read."""
        if self.depth is not None:
            return self.depth
        if self.parts:
            return self.tables[0].apparent_depth
        smallest = self.counts.min(axis=1, where=self.counts > 0, initial=np.inf)
        return np.minimum(self.counts.sum(axis=1) / smallest, MAX_APPARENT_DEPTH)

    @cached_property
    def logs(self) -> np.ndarray:
        """Log counts with zeros replaced, standardised measurements, or transformed values."""
        if self.parts:
            return np.hstack([table.logs for table in self.tables])
        if not self.is_composition:
            return standardised(self.counts, learn_standards(self.counts, self.features))
        if self.zero_value is None:
            return self.counts
        return replaced_logs(self.counts, self.zero_value)

    @cached_property
    def feature_table(self) -> pd.DataFrame:
        """For each feature: feature, label, lineage, prevalence (a share of the samples).

        Several tables add `table`, and the label of a further table's feature names it too.
        """
        if self.parts:
            every = [table.feature_table.assign(table=table.name) for table in self.tables]
            for table in every[1:]:
                table["label"] += " [" + table["table"] + "]"
            return pd.concat(every, ignore_index=True)
        ids = self.features.str.removeprefix(self.prefix) if self.prefix else self.features
        taxonomy = self.taxonomy
        if self.prefix and taxonomy is not None:
            taxonomy = taxonomy.set_axis(taxonomy.index.str.removeprefix(self.prefix))
        return pd.DataFrame(
            {
                "feature": self.features,
                "label": feature_labels(taxonomy, ids),
                "lineage": "" if taxonomy is None else lineages(taxonomy, ids),
                "prevalence": np.nan if self.present is None else self.present.mean(axis=0),
            }
        )

    def subset(self, rows: np.ndarray) -> "Cohort":
        """Some of the samples, with all of the features."""
        return replace(
            self,
            counts=self.counts[rows],
            samples=self.samples[rows],
            metadata=None if self.metadata is None else self.metadata.iloc[rows],
            depth=None if self.depth is None else self.depth[rows],
            design=self.design.subset(rows),
            covariates=self.covariates[rows],
            parts=tuple(part.subset(rows) for part in self.parts),
        )

    def without(self, reasons: np.ndarray) -> "Cohort":
        """Without the samples whose reason is not empty. `sample_table` records it."""
        table = self.sample_table.copy()
        used = table.index[table["used"]]
        table.loc[used, "reason"], table.loc[used, "used"] = reasons, reasons == ""
        return replace(self.subset(np.flatnonzero(reasons == "")), sample_table=table)


def starts_of(tables: Sequence[pd.Index]) -> list[int]:
    """Where each table but the first begins, given their features."""
    return list(accumulate(map(len, tables[:-1])))


def prepare(data: Dataset, spec: StudySpec, min_samples: int = MIN_SAMPLES) -> Cohort:
    """Sort by id, join the metadata and further tables, leave out unusable samples and features."""
    samples = data.samples.sort_values()
    first = Aligned.of(data, samples, spec)
    tables = [first, *(Aligned.of(one, samples, spec, is_further=True) for one in data.further)]
    metadata = None if data.metadata is None else data.metadata.reindex(samples)
    covariates = [find_column(metadata, name, "covariate") for name in spec.covariate]

    chosen = SampleFilter(samples)
    if data.metadata is not None:
        chosen.leave_out(~samples.isin(data.metadata.index), "not in the metadata")
    chosen.keep_where(metadata, spec.where)
    if metadata is not None:
        for name in covariates:
            chosen.leave_out(metadata[name].isna().to_numpy(), f"no value for '{name}'")
    for table in tables:
        table.filter(chosen, spec)
    used = chosen.used
    notes = [*_as_notes(data.notes), *chosen.notes()]
    if used.sum() < min_samples:
        raise InputError(
            f"{first.title} has {count_of(used.sum(), 'usable sample')}, and at least "
            f"{min_samples} are needed. {' '.join(chosen.notes())}".strip()
        )

    (part, counts, own_notes), *further = (part_of(table, used, spec) for table in tables)
    notes += own_notes
    for other, _, own_notes in further:
        every = [*_as_notes(other.source.notes), *own_notes]
        notes += [note.about(other.source.name) for note in every]
    parts, renamed = apart([part, *(other for other, _, _ in further)])
    known = pd.DataFrame(index=samples[used]) if metadata is None else metadata[used]
    coding = CovariateCoding.learn(known[covariates])
    design, design_notes = find_design(
        lambda: counts if part.zero_value is None else clr(counts, part.zero_value), known, spec
    )
    group_names = np.full(len(samples), "", dtype=object)
    group_names[used] = design.labels
    cohort = Cohort(
        **vars(part),
        counts=np.ascontiguousarray(counts),
        samples=samples[used],
        metadata=None if metadata is None else known,
        design=design,
        coding=coding,
        covariates=coding.encode(known),
        sample_table=pd.DataFrame(
            {
                "sample": samples,
                "reads": np.nan if first.depth is None else first.depth,
                "group": group_names,
                "used": used,
                "reason": chosen.reasons,
            }
        ),
        notes=(*notes, *renamed, *design_notes),
    )
    others = zip(parts[1:], further, strict=True)
    return cohort.with_tables(
        [cohort, *(replace(cohort, **vars(one), counts=values) for one, (_, values, _) in others)]
    )


def _as_notes(texts: Sequence[str]) -> list[Note]:
    return [text if isinstance(text, Note) else Note("reading", text) for text in texts]


def _joined_taxonomy(tables: Sequence[Cohort]) -> pd.DataFrame | None:
    known = [
        table.taxonomy.reindex(table.features, fill_value="")
        for table in tables
        if table.taxonomy is not None
    ]
    return pd.concat(known).fillna("") if known else None
