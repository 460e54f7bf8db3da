import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from regression.oracles import CLASSES, NUMERIC, cvxpy_optimum, objective, random_problem, solve

import sparsecoda as coda
from sparsecoda.kernels import active_set
from sparsecoda.regression.terms.clades import Clades
from sparsecoda.solvers.contrast.design import default_fractions
from sparsecoda.solvers.contrast.losses import make_loss
from sparsecoda.solvers.contrast.problem import ContrastProblem

seeds = st.integers(0, 2**32 - 1)


def gaussian(seed, n=30, p=12):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, X[:, 0] - X[:, 1] + rng.normal(size=n)


@pytest.mark.parametrize("study", ["combo", "scd14", "atacama"])
def test_reference_objectives(shared, study):
    folder, is_atacama = shared / "data" / study, study == "atacama"
    data = coda.read(
        folder / "counts.tsv",
        metadata=folder / ("outcomes.tsv" if is_atacama else "metadata.tsv"),
        taxonomy=folder / ("taxonomy.qza" if is_atacama else "taxonomy.tsv"),
    )
    X, A = coda.clr(data.counts, 1).to_numpy(), Clades.of_taxonomy(data.taxonomy, data.features)
    cases = json.loads((shared / "reference" / "log-contrast.json").read_text())
    assert len(cases) == 70
    assert {case["data"] for case in cases} == {"combo", "scd14", "atacama"}
    for case in (case for case in cases if case["data"] == study):
        loss, rho = make_loss(case["loss"]).name, case["rho"]
        y = data.metadata.loc[data.samples, case["outcome"]].to_numpy() * case["outcome_scale"]
        y = np.where(y > np.median(y), 1.0, -1.0) if loss in CLASSES else y
        tree = A.matrix() if case["tree_nodes"] else None
        path = coda.log_contrast_path(X, y, case["lambda"], loss=case["loss"], rho=rho, tree=tree)
        assert path.node_coefs.shape[1] == (case["tree_nodes"] or X.shape[1])
        assert objective(path, 0, X, y, loss, rho) == pytest.approx(case["objective"], rel=1e-6)
        assert abs(path.coefs.sum()) < 1e-8
        if "sigma" in case:
            assert path.sigmas[0] == pytest.approx(case["sigma"], rel=1e-3)


@pytest.mark.parametrize("loss", NUMERIC + CLASSES)
@pytest.mark.parametrize("parts", list(itertools.product([0, 1], repeat=3)), ids=str)
def test_agrees_with_cvxpy(loss, parts):
    problem = random_problem(np.random.default_rng([len(loss), *parts]), loss, *parts)
    path = solve(problem)
    assert path.ending in ("complete", "sigma reached zero")
    labels = problem["subcompositions"]
    for label in [None] if labels is None else np.unique(labels):
        members = slice(None) if label is None else labels == label
        assert np.abs(path.coefs[:, members].sum(axis=1)).max() < 1e-7
    for step in (len(path.lambdas) // 4, len(path.lambdas) - 1):
        shared = {key: problem[key] for key in ("X", "y", "loss", "rho", "weights", "covariates")}
        expected = cvxpy_optimum(lam=path.lambdas[step], **problem)
        assert objective(path, step, **shared) == pytest.approx(expected, rel=1e-6)


@given(seeds, st.sampled_from([(8, 400), (40, 15), (25, 25)]), st.sampled_from([1e-8, 1, 1e8]))
def test_least_squares_optimality_conditions(seed, shape, unit):
    X, y = gaussian(seed, *shape)
    X[:, 4] = X[:, 0]
    path = coda.log_contrast_path(X, unit * y, unit * np.array([5, 0.5, 0.02]))
    assert path.ending == "complete"
    assert path.gaps.max() <= 1e-7
    for lam, beta, intercept in zip(path.lambdas, path.coefs, path.intercepts, strict=True):
        residual = unit * y - intercept - X @ beta
        gradient = 2 * X.T @ residual
        gradient -= (gradient.max() + gradient.min()) / 2
        assert abs(residual.sum()) <= 1e-8 * unit
        assert np.abs(gradient).max() <= lam * (1 + 1e-6)
        assert gradient[beta != 0] == pytest.approx(lam * np.sign(beta[beta != 0]), rel=1e-6)
        assert beta[4] == beta[0]


@given(seeds, st.sampled_from(NUMERIC + CLASSES), st.tuples(*[st.booleans()] * 3))
def test_path_starts_at_the_true_largest_penalty(seed, loss, parts):
    problem = random_problem(np.random.default_rng(seed), loss, *parts)
    largest = solve(problem).lambdas[0]
    path = solve(problem, [largest, largest * (1 - 1e-4)])
    assert not path.coefs[0].any()
    assert path.coefs[1].any()


def test_largest_least_squares_penalty_is_the_range_of_the_gradient():
    X, y = gaussian(0)
    assert coda.log_contrast_path(X, y).lambdas[0] == pytest.approx(np.ptp(X.T @ (y - y.mean())))


@pytest.mark.parametrize("loss", ["concomitant", "concomitant-huber"])
def test_wide_concomitant_path_ends_where_sigma_vanishes(loss):
    X, y = gaussian(1, 15, 80)
    path = coda.log_contrast_path(X, y, loss=loss)
    assert path.ending == "sigma reached zero"
    assert path.sigmas.min() > 0
    with pytest.raises(coda.InputError, match="σ reaches zero"):
        coda.log_contrast_path(X, y, path.lambdas[-1] / 10, loss=loss)


def test_tied_outcome_is_refused_by_r4_and_fitted_by_huber():
    X, y = gaussian(2, 51)
    y[:40] = 0
    with pytest.raises(coda.InputError, match=r"tied.*huber"):
        coda.log_contrast_path(X, y, loss="R4")
    assert make_loss("huber").fixed_for(y).rho == pytest.approx(1.345 * y.std())
    assert coda.log_contrast_path(X, y, loss="R2").coefs[-1].any()


@pytest.mark.parametrize("loss", NUMERIC + CLASSES)
@pytest.mark.parametrize("transform", [np.log, coda.clr])
def test_an_outcome_that_no_ratio_correlates_with(loss, transform):
    X = transform(np.tile([[3.0, 1], [1, 2], [7, 5]], (4, 1)))
    path = coda.log_contrast_path(X, np.repeat([1, 2, 1, 2], 3), loss=loss)
    assert path.ending == "complete"
    assert not path.coefs.any()


def test_r4_sigma_is_about_two_thirds_of_gaussian_noise():
    X, y = gaussian(3, 4000, 4)
    assert coda.log_contrast_path(X, y, 1.0, loss="R4").sigmas[0] == pytest.approx(0.68, abs=0.03)


def test_penalties_come_back_in_the_order_given():
    X, y = gaussian(4)
    falling, mixed = (coda.log_contrast_path(X, y, grid) for grid in ([9, 3, 1], [1, 9, 3]))
    assert mixed.lambdas.tolist() == [1, 9, 3]
    np.testing.assert_array_equal(mixed.coefs, falling.coefs[[2, 0, 1]])


def test_zero_weights_give_constrained_least_squares():
    X, y = gaussian(5, 30, 4)
    path = coda.log_contrast_path(X, y, 1.0, penalty_weights=np.zeros(4))
    ratios = np.column_stack([np.ones(30), X[:, :3] - X[:, 3:]])
    assert path.coefs[0, :3] == pytest.approx(np.linalg.lstsq(ratios, y)[0][1:])


def test_unconverged_fits_are_left_off_the_path():
    X, y = gaussian(6, 30, 100)
    grid = default_fractions(30, 100)
    # The last penalty is too far from the others to reach in these steps.
    grid = np.append(grid[:8], 1e-6)
    problem, loss = ContrastProblem.build(X), make_loss("huber")
    path, whole = problem.solve(y, loss, grid, max_steps=30), problem.solve(y, loss, grid)
    assert (path.ending, whole.ending) == ("not converged", "complete")
    assert len(path.lambdas) == len(path.gaps) == 8
    assert (path.gaps <= 1e-7).all()
    assert problem.predict(path) == pytest.approx(problem.predict(whole)[:8])


def test_long_path_returns_to_python_and_resumes(monkeypatch):
    X, y = gaussian(7, 600, 1500)
    calls, follow = [], active_set.follow_path
    monkeypatch.setattr(active_set, "follow_path", lambda *a: calls.append(1) or follow(*a))
    path = coda.log_contrast_path(X, y, np.geomspace(500, 0.05, 400))
    assert len(calls) > 1
    gradient = 2 * X.T @ (y - path.intercepts[-1] - X @ path.coefs[-1])
    assert np.ptp(gradient) / 2 == pytest.approx(0.05, rel=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.full((30, 12), np.nan)}, r"X\[0, 0\] is nan"),
        ({"y": np.ones(29)}, "y has shape"),
        ({"y": np.r_[np.nan, np.arange(29) % 2], "loss": "logistic"}, "missing class"),
        ({"loss": "logistic"}, "needs two classes"),
        ({"loss": "hubre"}, "Did you mean 'huber'"),
        ({"loss": "R4", "rho": 1}, "rho above 1"),
        ({"rho": 2}, "has no rho"),
        ({"lambdas": [1, -1]}, "must be positive"),
        ({"penalty_weights": -np.ones(12)}, "negative"),
        ({"tree": np.ones((5, 3))}, "tree has shape"),
        ({"subcompositions": [0, 1]}, "subcompositions has shape"),
    ],
)
def test_bad_arguments(change, message):
    X, y = gaussian(8)
    with pytest.raises(coda.InputError, match=message):
        coda.log_contrast_path(**{"X": X, "y": y} | change)


def test_a_loose_tolerance_still_finds_the_largest_penalty():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(30, 5))
        y = X[:, 0] - X[:, -1] + rng.standard_t(2, 30)
        largest = np.ptp(X.T @ (y - y.mean()))
        assert coda.log_contrast_path(X, y, tol=1e-3).lambdas[0] == pytest.approx(largest, rel=1e-5)
