"""Generated tables survive every format, and broken archives get a message."""

import csv
import gzip
import subprocess
import sys
import unicodedata

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers import files

from sparsecoda.errors import InputError
from sparsecoda.io.readers import read, read_taxonomy

COUNTS = pd.DataFrame([[1.0, 0.0], [2.5, 4.0]], ["a", "b"], ["x", "y"])

IDS = st.one_of(
    st.sampled_from(["001", "1", "1.0", "NA", "nan", "=1+1", "1e5", "TRUE", "a b", "x,y", "#3"]),
    st.text("abz019 _-.,'\"()éñ草", min_size=1, max_size=8),
).filter(lambda name: name == unicodedata.normalize("NFC", name).strip())
VALUES = st.one_of(
    st.just(0.0), st.integers(0, 10**9).map(float), st.floats(-1, 1, allow_subnormal=False)
)


@st.composite
def tables(draw):
    samples, features = (draw(st.lists(IDS, min_size=1, max_size=6, unique=True)) for _ in "sf")
    values = [[draw(VALUES) for _ in features] for _ in samples]
    return pd.DataFrame(values, pd.Index(samples, dtype=object), pd.Index(features, dtype=object))


def classic(counts, delimiter="\t", **options):
    return files.delimited(files.grid(counts.T, "#OTU ID"), delimiter, **options)


def shared_file(counts):
    header, *rows = files.grid(counts)
    body = ([0.03, row[0], counts.shape[1], *row[1:]] for row in rows)
    return files.delimited([["label", "Group", "numOtus", *header[1:]], *body])


# Each format's writer, and where it puts the samples.
WRITERS = {
    "TSV": (classic, "columns"),
    "CSV": (lambda counts: files.delimited(files.grid(counts, "sample-id"), ","), "rows"),
    "quoted": (lambda counts: classic(counts, ";", quoting=csv.QUOTE_ALL), "columns"),
    "gzip": (lambda counts: gzip.compress(classic(counts).encode("utf-16")), "columns"),
    "mothur": (shared_file, None),
    "workbook": (lambda counts: files.workbook(S=files.grid(counts, "sample-id")), "rows"),
    "BIOM 1 sparse": (files.biom_json, None),
    "BIOM 1 dense": (lambda counts: files.biom_json(counts, "dense"), None),
    "BIOM 2": (files.biom_hdf5, None),
    "artifact": (
        lambda counts: files.artifact("FeatureTable[Frequency]", "t.biom", files.biom_hdf5(counts)),
        None,
    ),
    "AnnData dense": (files.h5ad, None),
    "AnnData CSR": (lambda counts: files.h5ad(counts, "csr"), None),
    "AnnData CSC": (lambda counts: files.h5ad(counts, "csc"), None),
}


@pytest.mark.parametrize("name", WRITERS)
@given(counts=tables())
def test_round_trip_is_exact(save, name, counts):
    write, samples_in = WRITERS[name]
    found = read(save(write(counts)), samples_in=samples_in).counts
    pd.testing.assert_frame_equal(found, counts, check_exact=True)


@pytest.mark.parametrize("name", ["gzip", "workbook", "BIOM 1 sparse", "BIOM 2", "artifact"])
def test_a_file_cut_short_is_refused(save, name):
    content = WRITERS[name][0](COUNTS)
    with pytest.raises(InputError, match="damaged"):
        read(save(content[: len(content) * 2 // 3]))


@pytest.mark.parametrize("name", ["BIOM 1 sparse", "BIOM 2", "AnnData dense"])
def test_a_missing_count_is_named(save, name):
    with pytest.raises(InputError, match="row 'b', column 'y' is missing"):
        read(save(WRITERS[name][0](COUNTS.replace(4.0, np.nan))))


@pytest.mark.parametrize(("part", "values"), [("indices", [0, 0, 9]), ("indptr", [0, 9, 0])])
def test_positions_outside_the_table_are_refused(save, part, values):
    def spoil(file):
        file[f"X/{part}"][:] = values

    with pytest.raises(InputError, match="damaged"):
        read(save(files.h5ad(COUNTS, "csr", spoil)))


def test_arrays_of_odd_types_are_not_read(save):
    def spoil(file):
        del file["obs/_index"]
        file.create_dataset("obs/_index", (2,), h5py.vlen_dtype("u1"))

    with pytest.raises(InputError, match="neither numbers nor text"):
        read(save(files.h5ad(COUNTS, extend=spoil)))


def test_links_to_other_files_are_not_followed(save):
    other = save(files.h5ad(COUNTS))

    def link(file):
        del file["X"]
        file["X"] = h5py.ExternalLink(str(other), "X")

    with pytest.raises(InputError, match="points to other data"):
        read(save(files.h5ad(COUNTS, extend=link)))


def test_anndata_brings_annotations_and_prefers_its_counts_layer(save):
    def annotate(file):
        file["layers/counts"] = [[7, 0], [8, 9]]
        file["obs/batch/codes"], file["obs/batch/categories"] = [1, -1], [10, 20]
        file["obs/age/values"], file["obs/age/mask"] = [0, 41], [True, False]
        file["obs"].attrs["column-order"] = ["batch", "age"]
        files.put_text(file, "var/Genus", ["Dorea", "NA"])
        file["var"].attrs["column-order"] = ["Genus"]

    data = read(save(files.h5ad(COUNTS, extend=annotate)))
    assert data.matrix.sum() == 24
    assert data.metadata["batch"].dropna().to_dict() == {"a": "20"}
    assert data.metadata["age"].dropna().to_dict() == {"b": 41}
    assert data.taxonomy["genus"].tolist() == ["Dorea", ""]


def test_files_in_the_wrong_role_are_named(save):
    with pytest.raises(InputError, match=r"is a FeatureTable\[Frequency\], not a taxonomy"):
        read_taxonomy(save(WRITERS["artifact"][0](COUNTS)))
    with pytest.raises(InputError, match="holds no taxonomy"):
        read_taxonomy(save(files.biom_hdf5(COUNTS)))
    with pytest.raises(InputError, match="Unpack it"):
        read(save(files.zipped({"table.tsv": classic(COUNTS)})))


def test_text_imports_no_library_of_another_format(save):
    script = (
        "import sys; from sparsecoda.io.readers import read; read(sys.argv[1]);"
        "print(sorted({'h5py', 'python_calamine', 'numba'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, save(classic(COUNTS))]
    assert subprocess.check_output(command, text=True).strip() == "[]"
