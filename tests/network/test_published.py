"""The textbook pipeline against the published Atacama network and independent solvers."""

import json

import numpy as np
import pandas as pd
import pytest

from sparsecoda.io.readers import read


@pytest.fixture(scope="module")
def atacama(shared):
    return read(shared / "data/atacama/table.qza")


@pytest.fixture(scope="module")
def published(fit, atacama):
    return fit(atacama, classic=True, gamma=0.3, lambdas="1:0.3:15")


def test_classic_gives_the_published_edges(published, shared, pairs):
    expected = pd.read_csv(shared / "reference/atacama-published-edges.tsv", sep="\t")
    assert published.lam == 0.8
    assert pairs(published.edges) == pairs(expected)
    graph = published.to_networkx()
    for source, target, weight in expected.itertuples(index=False):
        assert graph[source][target]["partial_correlation"] == pytest.approx(weight, abs=1e-4)
    assert (published.edges["co_present"] == 1).sum() == 129


def test_the_path_has_the_reference_ebic(published, shared):
    expected = pd.read_json(shared / "reference/atacama-single.json")
    same = published.path["n_edges"] == expected["edges"]
    assert same[~np.isclose(expected["lambda"], 0.35)].all()
    assert np.abs(published.path["ebic"] - expected["ebic_gamma_0.3"])[same].max() < 0.01
    assert published.path["gap"].max() <= 1e-10


def test_the_published_penalty_holds_for_a_narrow_range_of_gamma(published):
    choices = published.gamma_choices.set_index("lambda")
    assert choices.loc[0.8, ["gamma_from", "gamma_to"]].round(2).tolist() == [0.30, 0.31]
    assert choices.iloc[-1][["gamma_to", "n_edges"]].tolist() == [1, 0]


def test_robust_components_match_the_reference(fit, atacama, shared):
    outcomes = pd.read_csv(
        shared / "data/atacama/outcomes.tsv", sep="\t", index_col=0, skiprows=[1]
    )
    expected = json.loads((shared / "reference/atacama-latent.json").read_text())[0]
    network = fit(atacama, classic=True, lambdas=0.8, mu=15)
    assert (network.rule, network.rank, network.n_edges) == ("given", 2, 202)
    assert network.eigenvalues == pytest.approx(expected["top_eigenvalues"], abs=1e-4)
    scores = network.components.set_index("sample")
    for name, m in expected["m"].items():
        assert scores.corrwith(outcomes[name]).abs().max() == pytest.approx(m, abs=1e-3)


def test_the_default_keeps_no_edge_that_rests_on_one_sample(fit, atacama):
    network = fit(atacama)
    assert network.n_edges > 0
    assert network.edges["co_present"].min() > 1
