"""Tables, metadata and taxonomies that are already in memory."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from sparsecoda.errors import InputError
from sparsecoda.io.readers import read

COUNTS = pd.DataFrame([[1, 0, 2], [3, 4, 0]], ["a", "b"], ["x", "y", "z"])
METADATA = pd.DataFrame({"ph": [6, 7], "site": ["gut", None]}, ["b", "a"])
LINEAGES = pd.Series({"x": "k__A; p__B", "y": "k__A", "z": "k__C"})


class BiomTable:
    matrix_data = sparse.csr_matrix(COUNTS.to_numpy().T)

    def ids(self, axis):
        return np.array(COUNTS.index if axis == "sample" else COUNTS.columns)

    def metadata(self, axis):
        return None if axis == "sample" else tuple({"taxonomy": t.split("; ")} for t in LINEAGES)


def anndata(counts):
    return SimpleNamespace(X=sparse.csc_array(counts.to_numpy()), obs=counts[[]], var=counts.T[[]])


@pytest.mark.parametrize(
    "table",
    [
        COUNTS,
        COUNTS.T,
        COUNTS.astype("Int64"),
        COUNTS.astype(pd.SparseDtype(float, 0)),
        COUNTS.rename_axis("Sample ID").reset_index(),
        anndata(COUNTS),
        anndata(COUNTS.T),
        BiomTable(),
    ],
)
def test_every_kind_of_table_is_joined_by_id(table):
    data = read(table, metadata=METADATA, taxonomy=LINEAGES)
    assert data.counts.to_dict() == COUNTS.to_dict()
    assert data.matrix.dtype == np.float64
    assert data.samples.dtype == data.features.dtype == object
    assert data.metadata.loc["a", "ph"] == 7
    assert data.metadata.dtypes.tolist() == [float, object]
    assert data.taxonomy.loc["x", "phylum"] == "B"


def test_biom_table_brings_its_taxonomy():
    assert read(BiomTable()).taxonomy["kingdom"].tolist() == ["A", "A", "C"]


@pytest.mark.parametrize("make", [np.array, sparse.coo_array, sparse.csr_matrix])
def test_arrays_get_ids_that_sort_in_order(make):
    data = read(make(np.eye(12, 101)))
    assert data.samples.is_monotonic_increasing
    assert data.features.is_monotonic_increasing
    assert read(make(np.eye(12, 101)), samples_in="columns").matrix.shape == (101, 12)


def test_an_array_pairs_only_with_a_frame_of_its_length(save):
    assert read(COUNTS.to_numpy(), metadata=METADATA).samples.tolist() == ["b", "a"]
    with pytest.raises(InputError, match="3 samples and the metadata 2 rows"):
        read(COUNTS.to_numpy().T, metadata=METADATA)
    with pytest.raises(InputError, match="no id in common"):
        read(COUNTS.to_numpy(), metadata=save("id,ph\na,1\nb,2\n"))


def test_the_callers_matrix_is_not_changed():
    matrix = sparse.csr_array(([0.0, 2.0], [0, 1], [0, 2]))
    assert read(matrix).matrix.nnz == 1
    assert matrix.nnz == 2


def test_a_dataset_passes_through_and_takes_new_parts(save):
    data = read(COUNTS, metadata=save("id,old\na,1\n"), taxonomy=LINEAGES)
    assert read(data) is data
    replaced = read(data, metadata=METADATA)
    assert replaced.matrix is data.matrix
    assert replaced.taxonomy is data.taxonomy
    assert replaced.metadata.columns.tolist() == ["ph", "site"]
    assert (list(data.sources), list(replaced.sources)) == (["metadata"], [])


def test_converting_again_changes_nothing(save):
    metadata = save("id\tbatch\tph\n#q2:types\tcategorical\na\t1\t7.5\nb\t2\t\n")
    data = read(COUNTS, metadata=metadata, taxonomy=LINEAGES)
    again = read(COUNTS, metadata=data.metadata, taxonomy=data.taxonomy)
    pd.testing.assert_frame_equal(again.metadata, data.metadata)
    pd.testing.assert_frame_equal(again.taxonomy, data.taxonomy)


def test_pandas_types_become_numbers_or_text():
    metadata = pd.DataFrame(
        {
            "sample-id": ["a", "b"],
            "batch": pd.Categorical([1, 2]),
            "ill": [True, False],
            "age": pd.array([30, None], dtype="Int64"),
            "typed": ["1.5", "NA"],
        }
    )
    found = read(COUNTS, metadata=metadata).metadata
    assert found.loc["a"].tolist() == ["1", "True", 30.0, 1.5]
    assert found.loc["b"].isna().tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.array([[1, np.nan]]), "row 'sample_0', column 'feature_1' is missing"),
        (np.ma.masked_equal([[1, 2]], 2), "is missing"),
        (sparse.csr_array([[0, np.inf]]), "'inf', not a finite number"),
        (COUNTS.assign(y=[0, "four"]), "row 'b', column 'y' is 'four'"),
        (COUNTS.assign(y=pd.array([0, None], "Int64")), "row 'b', column 'y' is missing"),
        (COUNTS.set_axis([1, "1"]), "duplicate id '1'"),
        (COUNTS.iloc[:0], "empty"),
        (np.ones(3), "1 dimension"),
        (np.ones((2, 2), complex), "not numbers"),
        (None, "Give a path"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        read(table)
