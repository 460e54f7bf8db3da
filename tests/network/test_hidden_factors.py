"""Hidden factors: how many there are, and the edges given them."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from sparsecoda.datasets.simulation import draw_reads
from sparsecoda.errors import InputError
from sparsecoda.solvers.latent.fit import latent_graphical_lasso


@pytest.fixture(scope="module")
def truth(study):
    return study(250, 60, n_factors=2)


@pytest.fixture(scope="module")
def latent(fit, truth):
    return fit(truth.data)


def test_two_planted_factors_are_found_and_the_edges_improve(fit, truth, latent, f1):
    assert latent.rank == 2
    planted = truth.factors.loc[latent.sample_ids]
    scores = latent.components.set_index("sample")
    assert np.degrees(subspace_angles(planted - planted.mean(), scores).max()) < 25
    assert latent.robust_pca_angle < 15
    assert f1(latent, truth) > 0.85 > 1.5 * f1(fit(truth.data, rank=0), truth)


@pytest.mark.parametrize("options", [{}, {"classic": True, "lambdas": 0.3, "latent": True}])
def test_other_ranks_are_fitted_too(fit, truth, options):
    latent = fit(truth.data, extra_ranks=(1, 2, 3, 500), **options)
    assert [subspace.rank for subspace in latent.subspaces] == [1, 2, 3]
    one, two, three = latent.subspaces
    assert one.mu > two.mu == latent.mu > three.mu if options else latent.mu is None
    assert np.array_equal(two.scores, latent.components.drop(columns="sample"))
    assert three.eigenvectors.T @ three.eigenvectors == pytest.approx(np.eye(3))
    assert three.scores.shape == (len(latent.sample_ids), 3)


def test_loadings_are_eigenvectors_over_the_root_of_their_eigenvalues(latent):
    loadings = latent.tables()["loadings"][["component_1", "component_2"]].to_numpy()
    assert loadings * np.sqrt(latent.eigenvalues) == pytest.approx(latent.eigenvectors)


def test_no_factor_is_invented(fit, study, f1):
    truth = study(250, 60)
    network = fit(truth.data)
    assert network.rank == 0
    assert network.tables()["components"].empty
    assert f1(network, truth) > 0.7


@pytest.mark.parametrize("n_factors", [0, 2])
def test_rank_two_finds_no_edges_among_unlinked_taxa(fit, study, n_factors):
    network = fit(study(100, 110, graph="none", n_factors=n_factors).data, rank=2)
    assert (network.rank, network.n_edges) == (2, 0)


def test_a_classic_rank_takes_the_solvers_midpoint_and_its_ebic_counts_the_factors(fit, truth):
    logs = np.log(truth.data.counts.to_numpy().clip(min=1))
    S = np.corrcoef((logs - logs.mean(axis=1, keepdims=True)).T)
    network = fit(truth.data, classic=True, lambdas=0.25, rank=2)
    expected = latent_graphical_lasso(S, 0.25, rank=2)
    assert network.mu == pytest.approx(expected.mu, rel=1e-3)
    marginal = expected.sparse.toarray() - expected.low_rank
    ebic = 250 * (np.vdot(S, marginal) - np.linalg.slogdet(marginal)[1])
    ebic += (expected.n_edges + 2 * 60 - 1) * np.log(250) + 2 * expected.n_edges * np.log(60)
    assert network.ebic == pytest.approx(ebic, abs=0.01)


def test_a_given_mu_sets_the_number_of_factors(fit, truth, latent, pairs):
    network = fit(truth.data, mu=3)
    assert (network.mu, network.rank, fit(truth.data, mu=100).rank) == (3, 2, 0)
    assert len(pairs(network.edges) ^ pairs(latent.edges)) <= 2
    assert (fit(truth.data, mu=3, classic=True, lambdas=[0.4, 0.3]).path["mu"] == 3).all()


@pytest.mark.parametrize("rank", [10, 20])
def test_an_impossible_rank_is_refused_with_those_that_can_be_had(fit, rank):
    counts = np.random.default_rng(0).poisson(20, (10, 15))
    with pytest.raises(InputError, match="Choose a rank from 0 to 8"):
        fit(counts, rank=rank, classic=True)
    assert fit(counts, rank=8, classic=True, lambdas=0.5).rank == 8


def test_a_default_rank_is_lowered_with_a_note(fit):
    values = np.random.default_rng(0).normal(size=(30, 2))
    network = fit(values, transform="none", classic=True, rank=2, rank_is_default=True)
    assert network.rank < 2
    assert any(note.code == "factors-lowered" for note in network.notes)


@pytest.mark.parametrize(("n_factors", "strength"), [(1, 0.8), (1, 1.5), (3, 0.8), (4, 0.8)])
def test_the_rank_comes_from_the_data_and_leaves_no_edges(fit, study, n_factors, strength):
    design = {"graph": "none", "n_factors": n_factors, "factor_strength": strength}
    networks = [fit(study(250, 70, seed=seed, **design).data) for seed in range(3)]
    assert [network.rank for network in networks] == [n_factors] * 3
    assert np.mean([network.n_edges for network in networks]) <= 1


def test_a_hub_is_no_factor(fit):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(300, 80))
    logs[:, 1:50] += np.outer(logs[:, 0], rng.choice([-0.5, 0.5], 49))
    network = fit(draw_reads(np.exp(logs), np.full(300, 50_000), rng))
    assert network.rank == 0
    assert network.nodes["degree"][0] > 0.8 * 49
    # The same pattern with its cause out of sight.
    assert fit(draw_reads(np.exp(logs[:, 1:]), np.full(300, 50_000), rng)).rank == 1


@pytest.mark.parametrize("seed", range(4))
def test_hubs_that_are_zero_in_half_the_samples_are_no_factors(fit, seed):
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(200, 60))
    logs[:, 1:14] += np.outer(logs[:, 0], rng.choice([-1.2, 1.2], 13))
    logs[:, 14:26] += np.outer(logs[:, 1], rng.choice([-0.8, 0.8], 12))
    counts = draw_reads(np.exp(logs), rng.lognormal(11, 0.5, 200), rng)
    counts[:, :2] *= logs[:, :2] > 0
    assert fit(counts).rank == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_factor_that_passes_for_depth_does_not_link_the_abundant_features(fit, seed):
    rng = np.random.default_rng(seed)
    logs = np.outer(rng.normal(size=300), rng.choice([-1, 1, 1], 80)) + rng.normal(size=(300, 80))
    counts = np.round(np.exp(4 + 0.3 * logs))
    counts[:, 8:] *= logs[:, 8:] > 0
    assert fit(counts).n_edges <= 1


def test_the_sparse_and_low_rank_parts_together_describe_the_table(fit):
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(30, 2))
    values = rng.normal(size=(4000, 2)) @ loadings.T + rng.normal(size=(4000, 30))
    values[:, 1] += values[:, 0]
    network = fit(values, transform="none")
    low_rank = network.eigenvectors * network.eigenvalues @ network.eigenvectors.T
    fitted = np.linalg.inv(network.precision_matrix().toarray() - low_rank)
    assert fitted == pytest.approx(np.corrcoef(values.T), abs=0.05)
    assert (network.rank, network.n_edges) == (2, 1)


def test_factors_beyond_those_of_the_table_are_named_as_noise(fit, truth):
    assert "Factors 3 and 4 cannot" in fit(truth.data, rank=4).factor_findings()[-1]


def test_factors_hold_nothing_that_is_common_to_all_features(fit, study):
    # Ratios cannot show such a part, and any amount of it would fit the table alike.
    network = fit(study(300, 30, n_factors=2).data)
    low_rank = (network.eigenvectors * network.eigenvalues) @ network.eigenvectors.T
    covariance = np.linalg.inv(network.precision_matrix().toarray() - low_rank)
    assert network.rank == 2
    assert abs(covariance[np.triu_indices(30, 1)].mean()) < 0.05
