"""The solver for several classes, survival and the ridge."""

import itertools

import numpy as np
import pytest
from regression.oracles import (
    CLASSES,
    LIKELIHOODS,
    NUMERIC,
    constraint_matrix,
    cox_loss,
    cvxpy_optimum,
    objective,
    random_problem,
    random_survival,
    solve,
    with_constraints,
)
from scipy.special import softmax

import sparsecoda as coda
from sparsecoda.solvers.contrast.losses import make_loss
from sparsecoda.solvers.contrast.problem import ContrastProblem
from sparsecoda.solvers.contrast.ridge_batch import follow_ridges


def seeded_problem(loss, ridge, with_tree, with_covariates, constrained):
    rng = np.random.default_rng(
        [len(loss), int(9 * ridge), with_tree, with_covariates, constrained]
    )
    problem = random_problem(rng, loss, with_tree, with_covariates, rng.random() < 0.5)
    problem = with_constraints(rng, problem) if constrained else problem
    own_weights = rng.uniform(0.3, 3, len(problem["weights"])) if with_covariates else None
    return problem | {"ridge": ridge, "ridge_weights": own_weights}


def assert_agrees_with_cvxpy(problem):
    path = solve(problem)
    assert path.ending in ("complete", "sigma reached zero")
    assert path.gaps.max() <= 1e-7
    sums = constraint_matrix(**problem)
    sums /= np.abs(sums).max(axis=1, keepdims=True)
    assert np.abs(np.einsum("cj,lj...->cl...", sums, path.coefs)).max() < 1e-7
    assert not path.node_coefs[:, np.isinf(problem["weights"])].any()
    step = 3 * len(path.lambdas) // 4
    expected = cvxpy_optimum(lam=path.lambdas[step], **problem)
    assert objective(path, step, **problem) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("loss", LIKELIHOODS)
@pytest.mark.parametrize("parts", list(itertools.product([0, 1], repeat=3)), ids=str)
def test_likelihoods_agree_with_cvxpy(loss, parts):
    assert_agrees_with_cvxpy(seeded_problem(loss, 0, *parts))


@pytest.mark.parametrize("loss", NUMERIC + CLASSES + LIKELIHOODS)
@pytest.mark.parametrize("ridge", [0.4, 1])
@pytest.mark.parametrize("parts", [(0, 0, 0), (1, 1, 1)], ids=str)
def test_ridges_agree_with_cvxpy(loss, ridge, parts):
    assert_agrees_with_cvxpy(seeded_problem(loss, ridge, *parts))


@pytest.mark.parametrize("loss", NUMERIC + CLASSES)
def test_constrained_lassos_agree_with_cvxpy(loss):
    assert_agrees_with_cvxpy(seeded_problem(loss, 0, len(loss) % 2, 1, 1))


@pytest.mark.parametrize("ridge", [0.5, 1])
@pytest.mark.parametrize("with_covariates", [0, 1])
def test_terms_of_weight_zero_agree_with_cvxpy(ridge, with_covariates):
    problem = seeded_problem("squared", ridge, 0, with_covariates, 1)
    problem["weights"][[0, 2]] = 0
    assert_agrees_with_cvxpy(problem)


@pytest.mark.parametrize("loss", ["squared", *LIKELIHOODS])
@pytest.mark.parametrize("parts", [(0, 0, 0), (1, 1, 1)], ids=str)
def test_path_starts_at_the_true_largest_penalty(loss, parts):
    problem = seeded_problem(loss, 0.3, *parts)
    largest = solve(problem).lambdas[0]
    path = solve(problem, largest * (1 - np.array([0, 1e-4, 1e-6, 1e-8])))
    assert path.ending == "complete"
    assert not path.coefs[0].any()
    assert path.coefs[1].any()
    expected = cvxpy_optimum(lam=largest, **problem)
    assert objective(path, 0, **problem) == pytest.approx(expected, rel=1e-6)


def outcomes(seed, n=40, p=25):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    signal = X[:, 0] - X[:, 1] + rng.normal(size=n)
    return X, {
        "squared": signal,
        "logistic": np.sign(signal),
        "multinomial": np.digitize(signal, [-0.7, 0.7]),
        "cox": random_survival(rng, signal),
    }


@pytest.mark.parametrize("unit", [1e-8, 1e8])
@pytest.mark.parametrize("shape", [(20, 3000), (60, 8)])
def test_pure_ridge_has_its_closed_form(shape, unit):
    X, ys = outcomes(0, *shape)
    path = coda.log_contrast_path(X, unit * ys["squared"], ridge=1)
    Z = X - X.mean(axis=0) - X.mean(axis=1, keepdims=True) + X.mean()
    freedom = []
    for lam, beta in zip(path.lambdas[[0, -1]], path.coefs[[0, -1]], strict=True):
        inverse = np.linalg.inv(Z @ Z.T + lam / 2 * np.eye(len(Z)))
        assert beta / unit == pytest.approx(Z.T @ inverse @ ys["squared"], abs=1e-6)
        freedom.append(np.trace(Z @ Z.T @ inverse))
    assert freedom[0] <= 0.1
    assert freedom[1] > 0.95 * (min(shape) - 1)


def test_elastic_net_with_far_more_terms_than_samples():
    X, ys = outcomes(1, 20, 1500)
    path = coda.log_contrast_path(X, ys["squared"], [5.0], ridge=0.98, tol=1e-12)
    beta = path.coefs[0]
    assert np.count_nonzero(beta) > 400
    pull = 2 * X.T @ (ys["squared"] - path.intercepts[0] - X @ beta) - 4.9 * beta
    pull -= (pull.max() + pull.min()) / 2
    assert pull[beta != 0] == pytest.approx(0.1 * np.sign(beta[beta != 0]), rel=1e-6)


@pytest.mark.parametrize("name", ["squared", "logistic", *LIKELIHOODS])
@pytest.mark.parametrize("ridge", [0, 1])
def test_a_fold_is_fitted_as_if_its_rows_were_absent(name, ridge):
    X, ys = outcomes(2)
    y, loss, rest = ys[name], make_loss(name), np.arange(1, 40, 2)
    problem, grid = ContrastProblem.build(X).with_ridge(ridge), np.array([0.5, 0.1])
    [(fit, ending)] = problem.fold_fits(y, loss, grid, [(rest, rest - 1)])
    apart = problem.predict(problem.on_rows(rest).solve(y[rest], loss, grid))
    assert ending == "complete"
    assert fit.shape == (2, len(X), *loss.coef_shape(y))
    if not loss.has_intercept:
        fit, apart = fit - fit[:, :1], apart - apart[:, :1]
    assert fit == pytest.approx(apart, abs=1e-4 if ridge else 1e-6)


def test_squared_ridges_on_unequal_folds_need_no_step():
    X, ys = outcomes(2)
    y, loss, grid = ys["squared"], make_loss("squared"), np.array([0.5, 0.001])
    problem = ContrastProblem.build(X).with_ridge(1)
    trainings = [np.arange(5, 40), np.arange(28), np.arange(40)]
    paths = follow_ridges(problem._smallest.design, 1, y, loss, trainings, grid, True, 1e-9, 1)
    for rest, path in zip(trainings, paths, strict=True):
        apart = problem.predict(problem.on_rows(rest).solve(y[rest], loss, grid))
        assert problem._smallest.predict(path) == pytest.approx(apart, abs=1e-9)


def test_held_out_errors():
    _, ys = outcomes(3)
    rng, held_out, rest = np.random.default_rng(3), np.arange(10), np.arange(10, 40)
    y, fit = ys["cox"], rng.normal(size=(1, 40))
    expected = (cox_loss(y, fit[0]) - cox_loss(y[rest], fit[0, rest])) / 10
    assert make_loss("cox").held_out_error(y, held_out, fit) == pytest.approx([expected])
    y, fit = ys["multinomial"], rng.normal(size=(1, 40, 3))
    expected = -np.log(softmax(fit[0], axis=1)[held_out, y[held_out]]).mean()
    assert make_loss("multinomial").held_out_error(y, held_out, fit) == pytest.approx([expected])


def test_two_classes_are_the_logistic_model():
    X, ys = outcomes(4)
    y = np.where(ys["logistic"] > 0, "yes", "no")
    both = coda.log_contrast_path(X, y, 2.0 * 2**0.5, loss="multinomial")
    one = coda.log_contrast_path(X, y, 2.0, loss="logistic")
    assert both.classes.tolist() == ["no", "yes"]
    assert both.coefs @ [-1, 1] == pytest.approx(one.coefs, abs=1e-6)


def test_matched_pairs_are_a_logistic_model_of_their_differences():
    X, _ = outcomes(5)
    y = np.column_stack([np.zeros(40), np.ones(40), np.arange(40) % 2, np.arange(40) // 2])
    same_in_pair = np.random.default_rng(5).normal(size=20).repeat(2)
    paired = coda.log_contrast_path(X, y, 1.0, loss="cox", covariates=same_in_pair)
    changes = X[1::2] - X[::2]
    mirrored = np.vstack([changes, -changes]), np.repeat([1, -1], 20)
    assert paired.coefs == pytest.approx(
        coda.log_contrast_path(*mirrored, 2.0, loss="logistic").coefs, abs=1e-6
    )
    assert paired.covariate_coefs[0, 0] == paired.intercepts[0] == 0


def test_cox_loss_is_exact_for_risks_far_apart():
    rng = np.random.default_rng(0)
    for _ in range(20):
        y, fit = random_survival(rng, rng.normal(size=30)), rng.normal(0, 500, 30)
        found = make_loss("cox").objective(y, np.arange(30)).at(fit[None]).value
        assert found == pytest.approx(cox_loss(y, fit), rel=1e-10)


def test_perfectly_ordered_times_have_a_whole_path():
    X = np.random.default_rng(0).normal(size=(200, 4))
    y = np.column_stack([np.exp(X[:, 1] - X[:, 0]), np.ones(200)])
    path = coda.log_contrast_path(X, y, loss="cox")
    assert path.ending == "complete"
    assert np.ptp(X @ path.coefs[-1]) > 800


def test_survival_is_read_from_columns_or_fields():
    X, ys = outcomes(6)
    time, event = ys["cox"][:, 1], ys["cox"][:, 2] > 0
    fields = np.array(list(zip(event, time, strict=True)), dtype=[("dead", "?"), ("days", "f8")])
    paths = [coda.log_contrast_path(X, y, 3.0, loss="cox") for y in (fields, ys["cox"][:, 1:3])]
    assert paths[0].coefs.any()
    np.testing.assert_array_equal(paths[0].coefs, paths[1].coefs)


@pytest.mark.parametrize("name", LIKELIHOODS)
def test_identical_terms_share_a_coefficient_and_count_once(name):
    X, ys = outcomes(7)
    X[:, 5] = X[:, 0]
    problem = ContrastProblem.build(X)
    path = problem.solve(ys[name], make_loss(name), problem.fractions(), max_terms=6)
    assert path.ending == "enough terms"
    assert path.originals[path.columns == 6].tolist() == [1]
    assert len(set(path.originals[1:])) >= 6
    assert problem.last_fit(path)[6] == pytest.approx(problem.last_fit(path)[1], rel=1e-4)


@pytest.mark.parametrize("name", ["squared", "logistic", *LIKELIHOODS])
@pytest.mark.parametrize("ridge", [0, 0.5, 1])
def test_training_sets_with_little_to_fit(name, ridge):
    X, ys = outcomes(10)
    y, loss = ys[name], make_loss(name)
    problem = ContrastProblem.build(X).with_ridge(ridge)
    no_terms = problem.reweighted(np.full(25, np.inf)).solve(y, loss, problem.fractions(3))
    assert (no_terms.ending, no_terms.columns.tolist()) == ("complete", [0])
    # One value, one class, or no event.
    rows = np.flatnonzero(y[:, 2] == 0 if name == "cox" else y == y[0])
    if name == "squared":
        y, rows = np.full(40, 3.3), np.arange(40)
    alike = problem.solve(y, loss, problem.fractions(3), rows=rows)
    assert alike.ending == "complete"
    assert np.abs(problem.last_fit(alike)[1:]).max() < 1e-4


def test_unconverged_fits_are_left_off_the_path():
    X, ys = outcomes(8)
    path = ContrastProblem.build(X).solve(ys["cox"], make_loss("cox"), np.ones(1), max_steps=2)
    assert (path.ending, len(path.lambdas)) == ("not converged", 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ridge": 1.5}, "ridge is 1.5"),
        ({"constraints": np.eye(25)[1:]}, "1 zero sum and 24 further constraints, all 25"),
        ({"constraints": np.ones(7)}, "constraints has shape"),
        ({"loss": "multinomial"}, "40 different values in 40 samples"),
        ({"loss": "cox"}, "y has shape"),
        ({"loss": "cox", "y": np.tile([2, 3], (40, 1))}, "events hold 3"),
        ({"loss": "cox", "y": np.tile([2, 0], (40, 1))}, "None of the 40"),
        ({"loss": "cox", "y": np.tile([-2, 1], (40, 1))}, "the time -2"),
        ({"loss": "cox", "y": np.tile([2, 2, 1], (40, 1))}, "starts at 2 and stops at 2"),
    ],
)
def test_bad_arguments(change, message):
    X, ys = outcomes(9)
    with pytest.raises(coda.InputError, match=message):
        coda.log_contrast_path(**{"X": X, "y": ys["squared"]} | change)
