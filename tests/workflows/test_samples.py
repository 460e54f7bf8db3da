import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import random_counts, taxonomy_of

import sparsecoda as coda
from sparsecoda.request import Request
from sparsecoda.resampling.draws import assign_folds, group_permutations, subsamples
from sparsecoda.study.cohort import prepare

COUNTS = random_counts(0, 20, 12)
METADATA = pd.DataFrame({"site": ["gut", "skin"] * 10, "day": [0, 0, 7, 14] * 5}, COUNTS.index)


def cohort_of(counts, metadata=None, taxonomy=None, **options):
    data = coda.read(counts, metadata=metadata, taxonomy=taxonomy)
    return prepare(data, Request.of("analyze", options).study)


def reasons(cohort):
    return cohort.sample_table.query("not used").set_index("sample")["reason"].to_dict()


def test_empty_and_shallow_samples_are_left_out_and_named():
    counts = COUNTS.copy()
    counts.loc[["s001", "s002"]] = 0
    counts.loc["s002", "f000"] = 1
    cohort = cohort_of(counts)
    assert reasons(cohort)["s001"] == "no reads"
    assert reasons(cohort)["s002"].startswith("fewer than")
    assert all(name in " ".join(cohort.notes) for name in ("'s001'", "'s002'"))
    assert list(reasons(cohort_of(counts, classic=True))) == ["s001"]
    assert list(reasons(cohort_of(counts, classic=True, min_depth=2))) == ["s001", "s002"]


def test_metadata_is_joined_by_id():
    cohort = cohort_of(COUNTS, METADATA[::-1].rename(index={"s004": "s0o4"}))
    assert reasons(cohort) == {"s004": "not in the metadata"}
    assert cohort.metadata["site"].to_dict() == METADATA["site"].drop("s004").to_dict()


def test_where_takes_alternatives_within_a_column():
    cohort = cohort_of(COUNTS, METADATA, where=["Site=SKIN", "day=0", "day=7.0"])
    assert list(cohort.samples) == list(METADATA.query("site == 'skin' and day < 14").index)


def test_absent_features_are_named_and_levels_keep_totals():
    assert "'never'" in " ".join(cohort_of(COUNTS.assign(never=0)).notes)
    cohort = cohort_of(COUNTS, taxonomy=taxonomy_of(COUNTS)[:-1], level="Genus")
    assert list(cohort.features) == ["Genus0", "Genus1", "Genus2", "unassigned"]
    assert cohort.counts.sum(axis=1).tolist() == COUNTS.sum(axis=1).tolist()


def test_clr_replaces_zeros_and_adds_nothing():
    logs = np.log([[0.5, 1, 8]])
    assert coda.clr([[0, 1, 8]]) == pytest.approx(logs - logs.mean())
    assert coda.clr([[0, 0.2, 0.8]]) == pytest.approx(coda.clr([[0, 1, 4]]))


def test_mclr_centres_the_positive_entries_and_keeps_zeros():
    half = np.log(3)
    expected = [[1, 0, 1 + 2 * half], [1 + half, 1 + half, 1 + half]]
    assert coda.mclr([[1, 0, 9], [5, 5, 5]]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("transform", [coda.clr, coda.mclr])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, np.nan], "holds nan"),
        ([1, -2], "negative"),
        ([0, 0], "no reads"),
        ([1, "x"], "numbers"),
    ],
)
def test_transforms_refuse_what_is_not_counts(transform, row, message):
    with pytest.raises(coda.InputError, match=message):
        transform([[1, 2], row])


@given(st.lists(st.integers(1, 8), min_size=6, max_size=30), st.integers(0, 1000))
def test_resampling_keeps_groups_whole(sizes, seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    classes = np.where(groups < 3, 1.0, -1.0)
    folds = assign_folds(groups, 3, rng, classes)
    assert pd.Series(folds).groupby(groups).nunique().eq(1).all()
    assert pd.Series(classes).groupby(folds).nunique().tolist() == [2, 2, 2]
    rows = next(subsamples(groups, 0.5, rng))
    assert len(set(groups[rows])) == len(sizes) // 2
    assert np.isin(groups, groups[rows]).sum() == len(rows)
    donors = pd.Series(groups[next(group_permutations(groups, rng))]).groupby(groups)
    assert donors.nunique().eq(1).all()
    assert donors.first().is_unique
