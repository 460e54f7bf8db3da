"""Clinical columns among the counts, and several files of metadata."""

import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from studies import noise, planted, random_counts

import sparsecoda as coda
from sparsecoda.cli import main
from sparsecoda.errors import InputError
from sparsecoda.report.command import command_of

# With names that are real, and do not look it.
TAXA = ["Blautia", "Dorea", "Alistipes", "Prevotella", "Bacteroides", "Roseburia", "Dialister"]
TAXA += ["Nostoc", "UCG-005", "gut metagenome", "uncultured", "Chloroplast", "vadinBE97", "Mucor"]
GENERA = random_counts(0, n=20, p=len(TAXA)).set_axis(TAXA, axis=1)
LEVELS = (200 + 40 * noise(0, GENERA)).round()


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("calprotectin", LEVELS),
        ("Calprotectin (ug/g)", LEVELS.mask(LEVELS > 240)),
        ("CRP", LEVELS),
        ("Age", LEVELS),
        ("responder", (LEVELS > 200) * 1.0),
        ("Responder", (LEVELS > 200) * 1.0),
        ("NO3", LEVELS / 8),
        ("total_reads", LEVELS),
        ("CD4", LEVELS),
        ("Triglycerides", LEVELS),
        ("Platelets", 1000 * LEVELS),
        ("Glucosa", (LEVELS / 10).round()),
        ("Anemia", (LEVELS > 200) * 1.0),
        ("T2D", (LEVELS > 200) + 1.0),
    ],
)
def test_a_clinical_column_among_named_genera_is_metadata(save, name, values, in_memory):
    table = GENERA.rename_axis("sample")
    table.insert(3, name, values)
    data = coda.read(table if in_memory else save(table.to_csv()))
    assert data.features.tolist() == TAXA
    np.testing.assert_array_equal(data.metadata[name], values)
    moved = [note.values["names"] for note in data.notes if note.code == "metadata-in-table"]
    assert moved == [[name]]


def test_a_rare_feature_or_a_copy_is_no_measurement():
    table = GENERA.assign(twin=2 * GENERA["Dorea"], rare=np.eye(20)[0] * 7)
    assert coda.read(table).features.equals(table.columns)


def test_what_a_taxonomy_or_a_model_names_is_a_feature():
    table = GENERA.assign(spike=LEVELS, unmapped=5)
    assert "spike" in coda.read(table, taxonomy=pd.Series({"spike": "k__Bacteria"})).features
    assert coda.read(table, model_features=table.columns).features.equals(table.columns)


def test_the_outcome_coded_as_numbers_is_no_feature():
    is_ill = LEVELS > 200
    metadata = is_ill.map({True: "case", False: "control"}).to_frame("Colitis")
    assert coda.read(GENERA.assign(Colitis=is_ill * 1), metadata=metadata).features.tolist() == TAXA


@pytest.mark.parametrize("has_metadata", [False, True])
def test_a_column_that_an_option_names_is_no_feature(has_metadata):
    counts = random_counts(0, n=30, p=6)
    table = counts.assign(f999=(100 + 10 * planted(counts)).round())
    metadata = noise(1, counts).to_frame("other") if has_metadata else None
    values = coda.fit_regression(table, "f999", metadata=metadata, tune="theory", jobs=1)
    assert values.analysis.overview.n_features_read == 6


def test_an_outcome_of_bare_values_takes_no_feature_away():
    counts = random_counts(0, n=30, p=6)
    fit = coda.fit_regression(counts.assign(y=0), planted(counts).to_numpy(), tune="theory", jobs=1)
    assert fit.analysis.overview.n_features_read == 7


def test_too_little_memory_for_an_analysis_gives_the_size(monkeypatch):
    monkeypatch.setattr("sparsecoda.workflows.run.prepare", lambda *_: np.empty(2**57))
    with pytest.raises(InputError, match=r"memory to analyse 30 samples × 6 features.*1\.00 EiB"):
        coda.fit_network(random_counts(0, n=30, p=6))


def test_metadata_is_joined_by_id(save):
    first, second = save("id,age,run\nb,45,1\na,31,\n"), save("id,run,diet\nc,2,x\na,1,y\nb,1,z\n")
    data = coda.read(pd.DataFrame(np.eye(3), list("abc")), metadata=[first, second])
    assert data.metadata.loc["a"].to_dict() == {"age": 31, "run": 1, "diet": "y"}
    assert data.metadata.dtypes.tolist() == [float, float, object]
    assert [(n.code, n.values) for n in data.notes] == [("metadata-incomplete", {"samples": ["c"]})]
    paths = {key: record["path"] for key, record in data.sources.items()}
    assert paths == {"metadata": str(first), "metadata 2": str(second)}
    assert list(coda.read(data, metadata=second).sources) == ["metadata"]


@pytest.mark.parametrize(
    ("second", "message"),
    [("id,age\na,32\n", "'age' differs for 1 sample: 'a' has '31'"), ("id,x\nq,1\n", "no id in")],
)
def test_metadata_that_does_not_fit_together_is_refused(save, second, message):
    with pytest.raises(InputError, match=message):
        coda.read(pd.DataFrame([[1, 2]], ["a"]), metadata=[save("id,age\na,31\n"), save(second)])


def test_the_option_repeats_and_so_does_the_command(save, tmp_path):
    counts = random_counts(0, n=30, p=6).rename_axis("sample")
    first, second = (save(noise(n, counts).to_frame(f"x{n}").to_csv()) for n in (0, 1))
    words = ["network", save(counts.to_csv()), "--metadata", first, "--metadata", second]
    words = [*map(str, words), "--covariate", "x0", "--covariate", "x1"]
    result = CliRunner().invoke(main, [*words, "--jobs", "1", "-o", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    line = command_of(coda.load(tmp_path / "out").analysis).line
    assert shlex.split(line)[:-1] == ["sparsecoda", *words, "-o"]


def test_inspect_finds_the_design_in_the_metadata_that_is_given(save):
    subjects = np.arange(40) // 4
    counts = random_counts(0, n=40, subjects=subjects).rename_axis("sample")
    metadata = pd.DataFrame({"mouse": [f"m{number}" for number in subjects]}, counts.index)
    assert "mouse" in str(coda.inspect_file(save(counts.to_csv()), metadata=metadata)["design"])


@pytest.mark.parametrize("seed", range(5))
def test_beside_numbered_features_a_bare_word_is_judged_by_its_values(seed):
    counts = random_counts(seed).rename(columns={"f000": "spike"})
    level = (200 + 40 * noise(seed, counts)).round()
    like_counts = random_counts(seed + 9)["f000"]
    data = coda.read(counts.assign(frailty=level, calprotectin=like_counts))
    assert data.features.equals(counts.columns)
    assert list(data.metadata) == ["frailty", "calprotectin"]


def test_a_short_series_of_measurements_is_no_series_of_features():
    genera = random_counts(0, p=40).rename(columns=lambda name: "G" + spelt(name) + "ella")
    levels = {f"CD{k}": (500 + 90 * noise(k, genera)).round() for k in (3, 4, 8)}
    assert list(coda.read(genera.assign(**levels)).metadata) == list(levels)


def spelt(name):
    return name.translate(str.maketrans("0123456789", "bcdklmnprt"))


@pytest.mark.parametrize("whole", [100, 5000])
def test_what_stands_beside_a_constant_total_is_no_part_of_it(whole):
    shares = (GENERA.div(GENERA.sum(axis=1), axis=0) * whole).round(4)
    wild = {name: np.exp(3 + noise(k, GENERA)) for k, name in enumerate(["Ferritina", "Insulina"])}
    assert coda.read(shares.assign(**wild)).features.tolist() == TAXA


def test_a_name_that_the_taxonomy_lacks_needs_less_evidence():
    table = GENERA.assign(Ferritina=(LEVELS > 230) * 1.0)
    assert "Ferritina" in coda.read(table).features
    assert coda.read(table, taxonomy=pd.Series("k__Bacteria", TAXA)).features.tolist() == TAXA


def test_an_odd_name_whose_values_could_be_either_is_named():
    counts = random_counts(0, n=20)
    data = coda.read(counts.assign(frailty=np.exp(4 + 1.5 * noise(0, counts)).round()))
    assert "frailty" in data.features
    assert [(note.code, note.values) for note in data.notes] == [
        ("odd-features", {"names": ["frailty"]})
    ]


@pytest.mark.parametrize("study", ["combo", "scd14", "nod-mice", "tara"])
@pytest.mark.parametrize("rank", [1, 4, 5])
def test_no_taxon_of_a_real_study_is_taken_for_a_measurement(shared, study, rank):
    folder = shared / "data" / study
    data = coda.read(folder / "counts.tsv", taxonomy=folder / "taxonomy.tsv")
    names = data.taxonomy.iloc[:, rank].reindex(data.features).fillna("").replace("", "Other")
    table = data.counts.T.groupby(names).sum().T
    for rows in (table, table[:20]):
        assert coda.read(rows).metadata is None


def test_a_complete_profile_keeps_its_remainders_however_little_is_classified(save):
    rows = "k__Bacteria\t20.5\t30\nk__Bacteria|p__A\t10.5\t12\nk__Bacteria|p__B\t6\t9.5\n"
    counts = coda.read(save("clade_name\ts1\ts2\n" + rows)).counts
    assert counts.sum(axis=1).tolist() == [20.5, 30]
