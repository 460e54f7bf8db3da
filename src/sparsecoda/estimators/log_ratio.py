"""The centred log-ratio as a transformer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sparsecoda.data.transforms import clr, default_zero_value
from sparsecoda.errors import count_of
from sparsecoda.estimators.base import CountsEstimator, with_parameters


@with_parameters(["zero_value"])
class CLR(OneToOneFeatureMixin, TransformerMixin, CountsEstimator):
    """Centred log-ratio: log xᵢⱼ − meanⱼ log xᵢⱼ (Aitchison 1982).

    Attributes
    ----------
    zero_value_ : float
        What replaces a zero, in the training table and in every later one.

    Examples
    --------
    >>> CLR().fit_transform([[1, 0, 2]]).round(3)
    array([[ 0.   , -0.693,  0.693]])
    """

    _command = "transform"

    def fit(self, X: Any, y: Any = None) -> Self:
        counts = self._validated(X, reset=True)
        self.zero_value_ = self._settings().zero_value or default_zero_value(counts)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A transformer cannot drop rows, so a sample with no reads becomes zeros, and warns."""
        check_is_fitted(self)
        counts = self._validated(X, reset=False)
        if (empty := ~counts.any(axis=1)).any():
            message = f"X has {count_of(empty.sum(), 'sample')} with no reads, so with no ratios."
            warnings.warn(message, stacklevel=2)
            counts = np.where(empty[:, None], 1.0, counts)
        return clr(counts, self.zero_value_)
