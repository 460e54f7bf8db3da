"""Conditions, labels, covariates and training samples."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from studies import noise, planted, random_counts, terms

import sparsecoda as coda
from sparsecoda.cli.commands import main
from sparsecoda.datasets import designs
from sparsecoda.regression.validation.verdict import Verdict, allowing_for_their_number
from sparsecoda.study.conditions import meeting
from sparsecoda.workflows.results import predict

QUICK = {"repeats": 1, "tune": "cv", "jobs": 1}
COUNTS = random_counts(0)
PEOPLE = pd.DataFrame(
    {"age": [10, 20, 30, np.nan], "site": ["gut", "Skin", None, "gut"], "dose>1": ["<5", "no"] * 2}
)


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        (["age>20"], [2]),
        (["age >= 20"], [1, 2]),
        (["age<20"], [0]),
        (["age>10", "age<=20"], [1]),
        (["site!=skin"], [0, 3]),
        (["age!=10", "age!=30"], [1]),
        (["age=10", "age=30", "age>10"], [2]),
        (["dose>1=<5"], [0, 2]),
    ],
)
def test_where(conditions, rows):
    assert list(np.flatnonzero(meeting(PEOPLE, conditions))) == rows


@pytest.mark.parametrize(
    ("condition", "message"),
    [("site>1", "holds no numbers"), ("age>old", "no number"), ("site!=gutt", "Did you mean")],
)
def test_a_condition_that_cannot_be_meant_is_refused(condition, message):
    with pytest.raises(coda.InputError, match=message):
        meeting(PEOPLE, [condition])


@pytest.mark.parametrize(
    "classes",
    [["control", "case"], ["CTR", "CRC"], ["healthy", "IBD"], ["non-IBD", "IBD"], ["None", "Abx"]],
)
def test_a_control_is_the_negative_class(classes):
    y = pd.Series(classes * 30, COUNTS.index)
    assert coda.fit_regression(COUNTS, y, **QUICK).classes == classes


def test_a_placeholder_is_no_class_unless_it_is_asked_for():
    y = pd.Series(["a", "b", "None"] * 20, COUNTS.index)
    fit = coda.fit_regression(COUNTS, y, **QUICK)
    assert (fit.classes, fit.n_samples) == (["a", "b"], 40)
    assert coda.fit_regression(COUNTS, y, classes="None,a", **QUICK).classes == ["None", "a"]


@pytest.mark.parametrize(
    ("kind", "n_classes"), [("wholly", 2), ("in part", 2), ("number", 2), ("in part", 3)]
)
def test_a_covariate_that_separates_is_named_and_kept_finite(kind, n_classes):
    codes = np.arange(60) % n_classes
    ward = {
        "wholly": np.where(codes == 1, "z", "x"),
        "in part": np.where((codes == 1) & (np.arange(60) < 24), "z", "x"),
        "number": (codes == 1) + 0.1 * noise(1, COUNTS),
    }[kind]
    columns = {"y": np.array(list("abc"))[codes], "ward": ward, "age": noise(0, COUNTS)}
    metadata = pd.DataFrame(columns, COUNTS.index)
    fit = coda.fit_regression(COUNTS, "y", metadata=metadata, covariate=["age", "ward"], **QUICK)
    (note,) = [note for note in fit.notes if note.code == "separating-covariate"]
    assert "ward" in note.values["columns"]
    assert 1.5 < terms(fit, "covariate").abs().max() < 8
    assert not fit.predicts


def test_what_passes_alone_may_not_pass_among_many():
    lucky, idle = Verdict("predicts", 0.01, 0.01), Verdict("no-gain", 0.5, 0.5)
    assert allowing_for_their_number([lucky, idle])[0].reason == "predicts"
    assert allowing_for_their_number([lucky, *[idle] * 39])[0].reason == "one-of-many"


def test_a_score_never_counts_training_samples():
    metadata = planted(COUNTS).to_frame("y")
    analysis = coda.fit_regression(COUNTS[:40], "y", metadata=metadata, **QUICK).analysis

    def scores(counts, metadata=metadata):
        return predict(analysis, counts, metadata=metadata).scores

    assert "on 20 samples" in scores(COUNTS)[0]
    assert scores(COUNTS) == scores(COUNTS[40:])
    assert scores(COUNTS[:40]) == []
    assert "on 20 samples" in scores(COUNTS.rename("x{}".format), metadata.rename("x{}".format))[0]
    thinned = COUNTS * 0 + np.random.default_rng(0).binomial(COUNTS, 0.5)
    assert "on 20 samples" in scores(thinned)[0]
    strangers = random_counts(0, 120)[60:].set_axis(COUNTS.index)
    assert "on 60 samples" in scores(strangers, planted(strangers).to_frame("y"))[0]


def test_the_commands_give_the_roles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = designs.visits_on_plates(np.random.default_rng(0), 12, 15)
    study.counts.to_csv("counts.csv")
    study.metadata.to_csv("metadata.csv", index_label="sample-id")
    inputs = ["counts.csv", "--metadata", "metadata.csv"]
    line = "Design: unit 'subject' (15 groups); batch 'plate' (6); time 'visit'."
    assert line in CliRunner().invoke(main, ["inspect", *inputs]).stdout
    output = CliRunner().invoke(main, ["network", *inputs, "-o", "out", "--jobs", "1"]).stdout
    # Before click 8.2, this holds standard error too.
    assert next(one for one in output.splitlines() if not one.startswith("Note:")) == line
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (summary["group"], summary["design"]["batches"]) == ("subject", {"plate": 6})
