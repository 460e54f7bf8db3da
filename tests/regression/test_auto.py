"""The default rule: a sparse model or a dense one, whichever the folds favour."""

import numpy as np
import pandas as pd
import pytest
from studies import logs_of, noise, planted, random_counts, taxonomy_of, terms

import sparsecoda as coda
from sparsecoda.regression.rules import auto

EVERYONE = random_counts(0, 140, 40)
COUNTS, NEW = EVERYONE[:100], EVERYONE[100:]
_SHARES = EVERYONE.div(EVERYONE.sum(axis=1), axis=0)
_SIGNAL = np.log(_SHARES.clip(lower=1e-4)) @ np.resize([1, -1], 40)
WIDESPREAD = _SIGNAL / _SIGNAL.std() + 0.5 * noise(0, EVERYONE)
Y = WIDESPREAD[:100]
QUICK = {"repeats": 1, "folds": 4}


def codes(fit):
    return {note.code: note for note in fit.analysis.regressions[0].notes}


@pytest.fixture(scope="module")
def dense():
    return coda.fit_regression(COUNTS, Y, **QUICK)


def test_many_small_effects_give_a_dense_contrast_that_beats_the_lasso(dense):
    assert dense.is_dense
    assert dense.n_terms == 40
    assert terms(dense).sum() == pytest.approx(0, abs=1e-10)
    lasso = coda.fit_regression(COUNTS, Y, tune="cv", **QUICK)
    assert not lasso.is_dense
    assert dense.score > max(lasso.score + 0.03, 0.4)


def test_two_taxa_give_the_lasso_at_its_penalty():
    fit = coda.fit_regression(COUNTS, planted(COUNTS), **QUICK)
    assert (fit.is_dense, fit.floor) == (False, None)
    path = coda.log_contrast_path(logs_of(COUNTS), planted(COUNTS), [fit.lam])
    beta = terms(fit).reindex(COUNTS.columns, fill_value=0)
    assert beta.to_numpy() == pytest.approx(path.coefs[0], abs=1e-6)


def test_a_dense_prediction_is_the_contrast_of_floored_shares(dense, tmp_path):
    shares = NEW.div(NEW.sum(axis=1), axis=0).clip(lower=dense.floor)
    expected = terms(dense, "intercept").sum() + np.log(shares) @ terms(dense)
    saved = coda.load(dense.save(tmp_path / "out"))
    for new in (NEW, 7 * NEW, NEW.iloc[:, ::-1].assign(unseen=5000), NEW[3:4]):
        assert saved.predict(new).to_numpy() == pytest.approx(expected[new.index].to_numpy())


def test_proportions_give_the_dense_model_of_their_counts(dense):
    shares = coda.fit_regression(100 * COUNTS.div(COUNTS.sum(axis=1), axis=0), Y, **QUICK)
    assert shares.floor == pytest.approx(dense.floor)
    assert terms(shares).to_numpy() == pytest.approx(terms(dense).to_numpy(), abs=1e-5)


def test_a_missing_feature_is_zero_unless_every_training_sample_had_it(dense):
    prevalence = (COUNTS > 0).mean()
    rare, universal = prevalence.idxmin(), prevalence.idxmax()
    with pytest.warns(UserWarning, match=rare):
        assert dense.predict(NEW.drop(columns=rare)).equals(dense.predict(NEW.assign(**{rare: 0})))
    with pytest.warns(UserWarning, match=universal):
        without = dense.predict(NEW.drop(columns=universal))
    whole, as_zero = dense.predict(NEW), dense.predict(NEW.assign(**{universal: 0}))
    assert abs((without - whole).mean()) < 0.2 * abs((as_zero - whole).mean())


def test_the_folds_choose_what_replaces_a_zero():
    counts = random_counts(0, 150, 40) // 8
    fit = coda.fit_regression(counts, logs_of(counts) @ np.resize([1, -1], 40), **QUICK)
    assert (fit.is_dense, fit.floor) == (True, None)


def test_a_given_zero_value_is_kept():
    fit = coda.fit_regression(COUNTS, Y, zero_value=1, **QUICK)
    assert (fit.is_dense, fit.floor) == (True, None)
    expected = terms(fit, "intercept").sum() + np.log(NEW.clip(lower=1)) @ terms(fit)
    assert fit.predict(NEW).to_numpy() == pytest.approx(expected.to_numpy())


def test_a_dense_model_keeps_covariates_weights_and_subcompositions(dense):
    metadata = pd.DataFrame({"age": noise(5, COUNTS)}).assign(y=lambda table: Y + 3 * table["age"])
    taxonomy = taxonomy_of(COUNTS)
    weights = pd.DataFrame({"feature": ["f000"], "weight": [100.0]})
    options = {"covariate": "age", "zero_sum_within": "genus", "feature_weights": weights}
    fit = coda.fit_regression(COUNTS, "y", metadata=metadata, taxonomy=taxonomy, **options, **QUICK)
    assert fit.is_dense
    assert terms(fit, "covariate")["age"] == pytest.approx(3, abs=0.2)
    assert terms(fit).groupby(taxonomy).sum().abs().max() < 1e-10
    assert abs(terms(fit)["f000"]) < 0.01 * abs(terms(dense)["f000"])


@pytest.mark.parametrize(
    ("y", "loss", "least"),
    [
        (Y, "huber", 0.4),
        (Y, "concomitant", 0.4),
        (Y.gt(Y.median()), "logistic", 0.75),
        (Y.gt(Y.median()), "squared-hinge", 0.75),
        (pd.qcut(Y, 3, ["low", "mid", "top"]).astype(str), None, 0.62),
    ],
)
def test_other_losses_have_dense_models(y, loss, least):
    fit = coda.fit_regression(COUNTS, y, loss=loss, **QUICK)
    assert fit.is_dense
    assert fit.score > least
    assert fit.coefficients_of("feature").sum().abs().max() < 1e-8


def test_ridge_is_the_solvers_share():
    fit = coda.fit_regression(COUNTS, Y, tune="cv-min", ridge=0.5, **QUICK)
    path = coda.log_contrast_path(logs_of(COUNTS), Y, [fit.lam], ridge=0.5)
    beta = terms(fit).reindex(COUNTS.columns, fill_value=0)
    assert beta.to_numpy() == pytest.approx(path.coefs[0], abs=1e-5)
    with pytest.raises(coda.InputError, match="needs a selection"):
        coda.fit_regression(COUNTS, Y, ridge=1, refit=True)


@pytest.mark.parametrize("option", ["classic", "refit"])
def test_the_textbook_pipeline_and_a_refit_use_the_lasso(option):
    fit = coda.fit_regression(COUNTS, Y, **{option: True}, **QUICK)
    assert (fit.tune, fit.is_dense) == ("cv", False)


@pytest.mark.parametrize("n_effects", [0, 2, 60])
def test_ending_the_folds_of_an_overfitted_lasso_changes_no_model(n_effects, monkeypatch):
    counts = random_counts(1, 200, 150)
    effects = np.resize([1, -1], 150) * (np.arange(150) < n_effects)
    y = np.asarray(logs_of(counts)) @ effects + noise(1, counts)
    whole = coda.fit_regression(counts, y, **QUICK).analysis.regressions[0]
    monkeypatch.setattr(auto, "EARLY_TERMS", 25)
    monkeypatch.setattr(auto, "EARLY_SHARE", 0)
    early = coda.fit_regression(counts, y, **QUICK).analysis.regressions[0]
    pd.testing.assert_frame_equal(early.predictions, whole.predictions)
    pd.testing.assert_frame_equal(early.coefficients, whole.coefficients)
    if not n_effects:
        assert early.curve["error"].count() < whole.curve["error"].count()
