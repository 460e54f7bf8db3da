import numpy as np
import pandas as pd
import pytest
from studies import logs_of, planted, random_counts, taxonomy_of, terms

import sparsecoda as coda

COUNTS, NEW = random_counts(0), random_counts(1, 12)
METADATA = pd.DataFrame({"y": planted(COUNTS), "sex": ["f", "m"] * 30})


@pytest.fixture(scope="module")
def fit():
    return coda.fit_regression(COUNTS, "y", metadata=METADATA, tune="cv-min")


def test_prediction_is_the_log_contrast_of_the_coefficients(fit):
    beta = terms(fit)
    expected = terms(fit, "intercept").sum() + logs_of(NEW)[beta.index] @ beta
    assert fit.predict(NEW).to_dict() == pytest.approx(expected.to_dict())


def test_order_unseen_features_and_company_change_nothing(fit):
    expected = fit.predict(NEW)
    assert fit.predict(NEW.iloc[:, ::-1].assign(unseen=5000)).equals(expected)
    assert fit.predict(NEW[3:4]).iloc[0] == pytest.approx(expected.iloc[3], rel=1e-14)


def test_a_missing_feature_is_named_and_counts_as_zero(fit):
    with pytest.warns(UserWarning, match=r"'f000'.*zero reads"):
        assert fit.predict(NEW.drop(columns="f000")).equals(fit.predict(NEW.assign(f000=0)))


def test_tables_that_do_not_fit_are_refused(fit):
    with pytest.raises(coda.InputError, match="most of its weight"):
        fit.predict(NEW.drop(columns=["f000", "f001"]))
    with pytest.raises(coda.InputError, match="none of the training features"):
        fit.predict(NEW.add_prefix("other-"))
    with pytest.raises(coda.InputError, match="holds proportions"):
        fit.predict(NEW.div(NEW.sum(axis=1), axis=0))


def test_a_sample_with_no_reads_gets_no_prediction(fit):
    with pytest.warns(UserWarning, match="No prediction for 's000': no reads"):
        predicted = fit.predict(NEW.mul(NEW.index != "s000", axis=0))
    assert predicted.isna().tolist() == [True] + [False] * 11


def test_covariates_come_from_the_new_metadata():
    metadata = METADATA.assign(y=METADATA["y"] + 3 * (METADATA["sex"] == "m"))
    fit = coda.fit_regression(COUNTS, "y", metadata=metadata, covariate="sex")
    women, men = (fit.predict(NEW, pd.DataFrame({"Sex": sex}, NEW.index)) for sex in "fM")
    assert (men - women).to_numpy() == pytest.approx(terms(fit, "covariate")["sex=m"])
    assert (men - women).mean() == pytest.approx(3, abs=0.4)
    with pytest.raises(coda.InputError, match="adjusts for 'sex'"):
        fit.predict(NEW)
    with pytest.raises(coda.InputError, match="'x' for sample 's000'"):
        fit.predict(NEW, pd.DataFrame({"sex": "x"}, NEW.index))


def test_a_model_of_genera_adds_up_new_features_by_lineage():
    taxonomy = taxonomy_of(COUNTS)
    genera = logs_of(COUNTS.T.groupby(taxonomy).sum().T)
    y = genera.iloc[:, 0] - genera.iloc[:, 2]
    fit = coda.fit_regression(COUNTS, y, taxonomy=taxonomy, level="genus", refit=True)
    assert fit.predict(COUNTS).to_numpy() == pytest.approx(y.to_numpy())
    renamed = fit.predict(COUNTS.add_prefix("new-"), taxonomy=taxonomy.add_prefix("new-"))
    assert renamed.to_numpy() == pytest.approx(y.to_numpy())
    ids = COUNTS.columns[::-1]
    reused = fit.predict(COUNTS.set_axis(ids, axis=1), taxonomy=taxonomy.set_axis(ids))
    assert reused.to_numpy() == pytest.approx(y.to_numpy())


def test_counts_for_models_of_other_scales():
    def per_million(counts):
        return 1e6 * counts.div(counts.sum(axis=1), axis=0)

    fit = coda.fit_regression(per_million(COUNTS), METADATA["y"], tune="cv-min")
    assert fit.predict(100 * NEW).to_numpy() == pytest.approx(fit.predict(per_million(NEW)).values)
    with pytest.raises(coda.InputError, match="fitted on transformed values"):
        coda.fit_regression(coda.clr(COUNTS), METADATA["y"], transform="none").predict(NEW)


def test_probabilities_agree_with_labels():
    fit = coda.fit_regression(
        COUNTS, pd.Series(np.where(METADATA["y"] > 0, "up", "down"), COUNTS.index)
    )
    assert (fit.predict(NEW) == "up").equals(fit.predict_proba(NEW) > 0.5)
    assert fit.predict(NEW).nunique() == 2
