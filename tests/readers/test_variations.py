"""The ways that people save a file give the clean file's result."""

import bz2
import csv
import gzip
import lzma
import unicodedata

import numpy as np
import pandas as pd
import pytest
from readers.files import delimited, workbook

from sparsecoda.io import readers

TABLE = [
    ["#OTU ID", "001", "1", "1.0", "NA"],
    ["Bacillus é", 1200, 0, 3, 1],
    ["b, c", 4, 5.5, 0, 2],
    ['the "d"', 7, 12345, 9, 0],
]
METADATA = [
    ["sample-id", "pH", "site", "reads"],
    ["001", 7.25, "Peñón", 12000],
    ["1", "", "Yungay; north", 3400],
    ["1.0", -6.5, "", 560],
    ["NA", 8.125, "5 µm", 1],
]
TAXONOMY = [
    ["Feature ID", "Taxon", "Confidence"],
    ["001", "k__Bacteria; p__Firmicutes; c__Bacillé", 0.9],
    ["1", "k__Bacteria; p__; c__", 0.75],
    ["NA", "Unassigned", 0.5],
]


def frame(rows, columns, index, dtype=None):
    labels = (pd.Index(names, dtype=object) for names in (index, columns))
    return pd.DataFrame(rows, *labels, dtype=dtype)


CLEAN = {
    "table": (
        TABLE,
        readers.read_table,
        frame([row[1:] for row in TABLE[1:]], TABLE[0][1:], [r[0] for r in TABLE[1:]], float).T,
    ),
    "metadata": (
        METADATA,
        readers.read_metadata,
        frame(
            [[np.nan if cell == "" else cell for cell in row[1:]] for row in METADATA[1:]],
            METADATA[0][1:],
            ["001", "1", "1.0", "NA"],
            object,
        ).astype({"pH": float, "reads": float}),
    ),
    "taxonomy": (
        TAXONOMY,
        readers.read_taxonomy,
        frame(
            [["Bacteria", "Firmicutes", "Bacillé"], ["Bacteria", "", ""], ["", "", ""]],
            ["kingdom", "phylum", "class"],
            ["001", "1", "NA"],
            object,
        ),
    ),
}


def numbers_as(rows, spell):
    return [[cell if isinstance(cell, str) else spell(cell) for cell in row] for row in rows]


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


VARIATIONS = {
    "tabs": delimited,
    "commas": lambda rows: delimited(rows, ","),
    "semicolons": lambda rows: delimited(rows, ";"),
    "decimal commas": lambda rows: delimited(
        numbers_as(rows, lambda number: str(number).replace(".", ",")), ";"
    ),
    "thousands points": lambda rows: delimited(numbers_as(rows, german), ";"),
    "thousands commas": lambda rows: delimited(numbers_as(rows, "{:,}".format), ","),
    "thousands spaces": lambda rows: delimited(
        numbers_as(rows, lambda number: german(number).replace(".", "\u00a0"))
    ),
    "exponents": lambda rows: delimited(numbers_as(rows, "{:E}".format)),
    "byte-order mark": lambda rows: delimited(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: delimited(rows).encode("utf-16"),
    "UTF-16, big-endian": lambda rows: ("\ufeff" + delimited(rows)).encode("utf-16-be"),
    "Windows-1252": lambda rows: delimited(rows).encode("cp1252"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", delimited(rows)),
    "CRLF": lambda rows: delimited(rows).replace("\n", "\r\n"),
    "CR": lambda rows: delimited(rows).replace("\n", "\r"),
    "no last line end": lambda rows: delimited(rows).rstrip("\n"),
    "all quoted": lambda rows: delimited(rows, ",", quoting=csv.QUOTE_ALL),
    "R's write.table": lambda rows: delimited(
        [rows[0][1:], *rows[1:]], " ", quoting=csv.QUOTE_NONNUMERIC
    ),
    "stray spaces": lambda rows: delimited(rows).replace("\t", " \t "),
    "blank rows": lambda rows: delimited([[], rows[0], ["", ""], *rows[1:], ["  "], [""] * 9]),
    "blank columns": lambda rows: delimited([["", row[0], "", *row[1:], ""] for row in rows], ","),
    "title": lambda rows: delimited([["Study 4, final"], [], *rows], ";"),
    "padded title": lambda rows: delimited([["Study 4", "", ""], *rows], ","),
    "export details": lambda rows: delimited([["Date:", "2024"], ["By", "Kim"], [], *rows]),
    "comments": lambda rows: '# 5" cores\n' + delimited([rows[0], ["# checked"], *rows[1:]]),
    "separator line": lambda rows: "sep=;\n" + delimited(rows, ";"),
    "code fence": lambda rows: f"```tsv\n{delimited(rows)}```\n",
    "id header in capitals": lambda rows: delimited(
        [[rows[0][0].upper(), *rows[0][1:]], *rows[1:]]
    ),
    "ids last": lambda rows: delimited([[*row[1:], row[0]] for row in rows]),
    "numbered rows": lambda rows: delimited([[n or "", *row] for n, row in enumerate(rows)], ","),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "bzip2": lambda rows: bz2.compress(delimited(rows).encode()),
    "xz": lambda rows: lzma.compress(delimited(rows).encode()),
    "workbook": lambda rows: workbook(
        Empty=[], Cover=[["Study 4"], ["By Kim"]], Sheet=[["Title"], [], *rows]
    ),
}


@pytest.mark.parametrize("variation", VARIATIONS)
@pytest.mark.parametrize("kind", CLEAN)
def test_variation_gives_the_clean_result(save, kind, variation):
    rows, read, expected = CLEAN[kind]
    path = save(VARIATIONS[variation](rows))
    if kind == "table" and variation == "R's write.table":
        found = read(path, samples_in="columns")
    else:
        found = read(path)
    pd.testing.assert_frame_equal(found, expected)
    assert readers.inspect_file(path)["kind"] == kind


@pytest.mark.parametrize("word", ["é", "Ångström", "Сиде", "草", "21 ℃ № 9", "👩‍🔧", "a−1", "ß"])
def test_utf8_is_never_taken_for_windows_1252(save, word):
    assert readers.read_metadata(save(f"id,x\na,{word}\n")).loc["a", "x"] == word


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_late_in_a_large_file(save, encoding):
    rows = "".join(f"s{number}\t{'x' * 500}\n" for number in range(25_000))
    path = save(f"id\tx\n{rows}last\tcafé\n".encode(encoding))
    assert readers.read_metadata(path).loc["last", "x"] == "café"
