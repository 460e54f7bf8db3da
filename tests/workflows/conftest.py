import pytest
from click.testing import CliRunner
from studies import planted, random_counts

from sparsecoda.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command line in a folder that holds counts.tsv and metadata.tsv."""
    monkeypatch.chdir(tmp_path)
    counts = random_counts(0)
    counts.T.to_csv("counts.tsv", sep="\t", index_label="feature-id")
    planted(counts).to_frame("y").to_csv("metadata.tsv", sep="\t", index_label="sample-id")

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
