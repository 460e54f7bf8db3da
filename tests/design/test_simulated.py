"""A design is not taken for a finding, and hides none. benchmarks/designs.py has many seeds."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from studies import planted, random_counts

import sparsecoda as coda
from sparsecoda.datasets import designs
from sparsecoda.report.methods import paragraphs

rng_of = np.random.default_rng
QUICK = {"repeats": 1, "jobs": 1}


def fitted(study, **options):
    return coda.fit_regression(study.counts, "y", metadata=study.metadata, **QUICK | options)


def edges(study, **options):
    return coda.fit_network(study.counts, metadata=study.metadata, jobs=1, **options).n_edges


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (partial(designs.some_subjects_repeated, once=48), {"subject": "Participant"}),
        (partial(designs.batches, n=90), {"batch": "SeqRun"}),
        (partial(designs.cages, mice=10), {"cage": "tank_id"}),
        (partial(designs.unbalanced_runs, n=100), {"run": "flowcell"}),
        (
            partial(designs.visits_on_plates, subjects=30),
            {"subject": "child", "plate": "PCR plate"},
        ),
        (partial(designs.time_series, days=100), {"day": "Week"}),
        (partial(designs.time_series, days=15, subjects=8), {"subject": "volunteer"}),
        (partial(designs.resequenced, n=40), {}),
        (partial(designs.depth_in_proportions, n=100), {}),
    ],
    ids=lambda value: getattr(value, "func", str).__name__,
)
def test_a_design_gives_no_edge_and_no_prediction(make, names):
    study = make(rng_of(101), 60).renamed(**names)
    assert edges(study) <= 1
    assert not fitted(study).predicts


def test_without_the_design_the_same_studies_mislead():
    blind = {"group": "none", "batch": "none", "time": "none"}
    assert fitted(designs.resequenced(rng_of(101), 60, 40), **blind).predicts
    assert fitted(designs.cages(rng_of(101), 60), **blind).predicts
    assert edges(designs.time_series(rng_of(101), 60), **blind) > 20


@pytest.mark.parametrize(
    "make",
    [
        designs.treatment_beside_arms,
        designs.illness_beside_diagnoses,
        partial(designs.unbalanced_runs, effect=1.5),
    ],
)
def test_a_real_effect_is_found(make):
    fit = fitted(make(rng_of(102), 50, 96))
    assert fit.predicts
    assert fit.score > 0.95
    assert fit.n_groups == 96


def test_a_treatment_given_by_cage_is_validated_on_whole_cages():
    study = designs.cages(rng_of(103), 60, count=8, mice=5, effect=1.5)
    fit = fitted(study)
    assert (fit.predicts, fit.n_groups, fit.verdict.held_out_whole) == (True, 8, ["cage"])
    cages = study.metadata["cage"]
    assert (
        fit.predictions.groupby(fit.predictions["sample"].map(cages))["fold"].nunique().max() == 1
    )
    assert list(fit.samples["group"]) == list(cages)
    methods = " ".join(paragraphs(fit.analysis))
    assert "'cage' were held out together" in methods
    assert "independent" not in methods


@pytest.mark.parametrize("count", [2, 4, 6])
def test_too_few_cages_cannot_be_told_from_the_treatment(count):
    fit = fitted(designs.cages(rng_of(count), 40, count, 8, effect=1.5))
    assert (fit.predicts, fit.verdict.reason) == (False, "too-few-units")
    assert "cannot be told from 'cage'" in fit.finding()
    assert fit.markers.empty


def test_a_batch_that_does_as_well_is_named():
    fit = fitted(designs.unbalanced_runs(rng_of(104), 50))
    assert fit.score > 0.65
    assert (fit.predicts, list(fit.verdict.rivals)) == (False, ["batch"])
    assert "the batch ('run')" in fit.finding()
    assert fit.transfer.empty


def test_depth_shows_in_proportions():
    fit = fitted(designs.depth_in_proportions(rng_of(105), 80))
    assert fit.verdict.rivals["read-depth"] > 0.5
    assert "read depth" in fit.finding()


@pytest.mark.parametrize("as_proportions", [False, True])
def test_an_effect_beside_depth_holds_at_equal_depth(as_proportions):
    study = designs.treatment_beside_arms(rng_of(106), 60, 60)
    kept = np.where(study.metadata["y"] == "case", 1, 0.05)[:, None]
    counts = study.counts * 0 + rng_of(0).binomial(study.counts, kept)
    counts = counts.div(counts.sum(axis=1), axis=0) if as_proportions else counts
    fit = fitted(designs.Study(counts, study.metadata))
    assert fit.verdict.rivals["read-depth"] > 0.9
    assert fit.verdict.equal_depth.value > 0.9
    assert 900 < fit.verdict.depth < 1000
    assert fit.predicts


def test_a_column_of_unknown_role_gets_a_second_score_and_changes_nothing():
    study = designs.cages(rng_of(107), 60, count=8, mice=10).renamed(cage="origin")
    fit = fitted(study)
    assert fit.score == fitted(designs.Study(study.counts, study.metadata[["y"]])).score
    assert fit.verdict.unsettled == "origin"
    assert fit.verdict.sets_held_out.value < fit.score - 0.15
    assert "--batch 'origin'" in fit.finding()
    assert not fitted(study, batch="origin").predicts


def test_each_batch_is_scored_by_a_model_of_the_others(tmp_path):
    study = designs.batches(rng_of(108), 20, 90, 3)
    logs = np.log(study.counts.iloc[:, :2] + 1)
    study.metadata["y"] += 2 * (logs["t000"] - logs["t001"])
    fit = fitted(study, tune="theory")
    assert list(fit.transfer["held_out"]) == ["b0", "b1", "b2"]
    rest = fitted(study, tune="theory", where="batch!=b1")
    y = study.metadata.query("batch == 'b1'")["y"]
    errors = y - rest.predict(study.counts.loc[y.index])
    row = fit.transfer.iloc[1]
    assert row["score"] == pytest.approx(1 - (errors**2).mean() / y.var(ddof=0))
    assert row["low"] < row["score"] < row["high"]
    saved = pd.read_csv(fit.save(tmp_path / "out") / "transfer.tsv", sep="\t")
    assert list(saved) == [
        "outcome",
        "column",
        "held_out",
        "n_samples",
        "metric",
        "score",
        "low",
        "high",
    ]
    assert coda.load(tmp_path / "out").finding() == fit.finding()


def test_no_baseline_counts_as_worse_than_chance():
    study = designs.some_subjects_repeated(rng_of(109), 20, 24)
    scores = fitted(study, tune="cv").performance.set_index("model")
    assert scores["pooled"].iloc[1:].max() < 0
    assert scores["gain"].iloc[0] == pytest.approx(scores["pooled"].iloc[0])


def test_a_screen_of_noise_claims_nothing_and_names_what_follows_a_factor():
    rng = rng_of(110)
    factor = rng.normal(size=60)
    study = designs.noise_columns(rng, 30, 60, 12)
    counts = (study.counts * np.exp(np.outer(factor, rng.normal(size=30)))).round()
    options = {"tune": "cv", "folds": 3, "permutations": 59, "rank": 3, **QUICK}
    result = coda.analyze(counts, metadata=study.metadata.assign(wet=-factor), **options)
    assert [name for name, fit in result.regressions.items() if fit.predicts] == ["wet"]
    tasks = result.tasks.set_index("outcome")
    assert list(tasks.index[tasks["m_p_adjusted"] <= 0.05]) == ["wet"]
    comparison = result.analysis.comparison
    for p_value, permutations, is_said in [(0.01, 199, True), (0.03, 199, False), (0.05, 19, True)]:
        edited = comparison.tasks.assign(m_p_adjusted=p_value)
        sentences = replace(comparison, tasks=edited, permutations=permutations).findings()
        assert sentences[0].startswith("As hidden factor") == is_said
    assert "Raise --permutations" in replace(comparison, permutations=9).findings()[0]
    scores = result.network.components.iloc[:, 1:]
    correlations = scores.corrwith(pd.Series(-factor)).to_numpy()
    assert tasks.loc["wet", "correlation"] == pytest.approx(max(correlations, key=abs))
    assert tasks.loc["wet", "factor"] == np.abs(correlations).argmax() + 1
    first = result.analysis.comparison.findings()[0]
    assert f"'wet' {'rises' if max(correlations, key=abs) > 0 else 'falls'}" in first
    for name, column in study.metadata.select_dtypes("number").items():
        largest = scores.corrwith(column.reset_index(drop=True)).abs().max()
        assert tasks.loc[name, "m"] == pytest.approx(largest)


def test_a_batch_is_scored_fairly_when_every_subject_is_in_every_batch():
    subjects = np.arange(180) // 3
    counts = random_counts(0, n=180, subjects=subjects)
    metadata = pd.DataFrame({"subject": subjects, "run": np.tile(list("abc"), 60)}, counts.index)
    metadata["y"] = planted(counts)
    metadata["own"] = np.random.default_rng(0).normal(size=60)[subjects]
    options = {"metadata": metadata, "group": "subject", "batch": "run", "repeats": 1, "jobs": 1}
    assert (coda.fit_regression(counts, "y", **options).transfer["score"] > 0.7).sum() == 3
    assert (coda.fit_regression(counts, "own", **options).transfer["score"] < 0.1).sum() == 3
