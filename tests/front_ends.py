"""What the tests of the front ends share."""

import os
from importlib.util import find_spec

import pandas as pd
import pytest
from click.testing import CliRunner

from sparsecoda.cli import main


def need(module):
    """Skip where an optional package is absent, unless in CI."""
    if find_spec(module) is None:
        reason = f'{module} is not installed; pip install ".[test]"'
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def command_line(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def write_study(data, folder):
    """A study's table, metadata and taxonomy as text files, in a command's arguments."""
    lineages = data.taxonomy.agg(lambda row: "; ".join(row), axis=1).rename("Taxon")
    data.counts.to_csv(folder / "counts.tsv", sep="\t", index_label="sample-id")
    data.metadata.to_csv(folder / "metadata.tsv", sep="\t", index_label="sample-id")
    lineages.to_csv(folder / "taxonomy.tsv", sep="\t", index_label="Feature ID")
    files = {name: folder / f"{name}.tsv" for name in ("metadata", "taxonomy")}
    return [folder / "counts.tsv", *(f"--{name}={path}" for name, path in files.items())]


def assert_same_tables(first, second, rtol=0):
    """Every table of two results is the same: to the last bit, unless `rtol` is given."""
    closeness = {"rtol": rtol, "atol": rtol} if rtol else {"check_exact": True}
    ours, theirs = first.analysis.tables(), second.analysis.tables()
    assert list(ours) == list(theirs)
    for name, table in ours.items():
        pd.testing.assert_frame_equal(table, theirs[name], obj=name, **closeness)
