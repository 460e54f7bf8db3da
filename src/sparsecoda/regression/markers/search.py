"""Sets of terms, each of which probably holds one that the outcome depends on.

The model is a linear regression in which few terms have an effect. A search finds the most probable
terms. Each is then taken out in turn, and every term competes for its place given the others. That
gives sets like those of Wang, Sarkar, Carbonetto and Stephens (2020), with the effects' sizes
integrated out jointly.
"""

from dataclasses import dataclass

import numpy as np

from sparsecoda.catalogue import MAX_FALSE_MARKERS
from sparsecoda.solvers.span import span

# A large study may have more, one for each so many samples, up to the second number.
MOST_EFFECTS, SAMPLES_AN_EFFECT = (12, 30), 25
MOST_IN_A_SET = 10
# The variance that one effect is expected to explain, as a share of the noise.
EFFECT_SIZE = 0.2
# Terms that correlate less than this can be told apart, so they never form one set.
LEAST_CORRELATION = 0.5
COVERAGE = 0.95
# A marker must also go with the outcome by itself, in the same direction. A taxon that does not
# can still help the model, by cancelling a neighbour's noise, but says nothing of the outcome.
LEAST_Z_ALONE = 2
# A term that adds less than this to its set's probability only lengthens the list.
LEAST_PROBABILITY = 0.02
# Reading the columns costs more than multiplying them, so one reading serves this many terms.
READ_AHEAD = 16


@dataclass(frozen=True, eq=False)
class MarkerSet:
    terms: np.ndarray
    """The most probable first."""
    probabilities: np.ndarray
    effects: np.ndarray
    """Terms × responses: each one's coefficient, were it the set's true member."""

    @property
    def probability(self) -> float:
        return float(self.probabilities.sum())


class Search:
    """`columns` is terms × samples. `adjusted` and `responses` have a row for each sample.

    A sample counts as its weight, and `priors` are the terms' relative chances of an effect.
    """

    def __init__(
        self,
        columns: np.ndarray,
        responses: np.ndarray,
        adjusted: np.ndarray,
        weights: np.ndarray,
        priors: np.ndarray,
    ) -> None:
        self._columns, self._roots = columns, np.sqrt(weights)
        self._basis = span(adjusted * self._roots[:, None])
        self._n_free = weights.sum() - self._basis.shape[1]
        responses = responses * self._roots[:, None]
        left = self._left_over(responses)
        # Orthonormal, so that every class counts alike and none is a reference.
        whitened = span(left, float(np.linalg.norm(responses)))
        self._to_responses = whitened.T @ left
        self._third_moments = np.einsum("ia,ib,ic->abc", whitened, whitened, whitened)
        self._products = columns @ (whitened * self._roots[:, None])
        whole = np.einsum("ij,ij,j->i", columns, columns, weights)
        self._squares = whole - ((columns @ (self._basis * self._roots[:, None])) ** 2).sum(axis=1)
        priors = priors * (self._squares > 1e-9 * whole)
        self._squares[priors == 0] = 1
        self._ridges = self._squares / (EFFECT_SIZE * max(self._n_free, 1))
        self._log_priors = np.full(len(priors), -np.inf)
        np.log(priors / (priors.sum() or 1), out=self._log_priors, where=priors > 0)
        # A few samples can be fitted exactly by enough terms.
        most = min(np.clip(self._n_free / SAMPLES_AN_EFFECT, *MOST_EFFECTS), self._n_free / 4)
        self._most = int(min(most, np.count_nonzero(priors)))
        self._most *= bool(whitened.shape[1])
        self._grams: dict[int, np.ndarray] = {}

    def marker_sets(self) -> list[MarkerSet]:
        """The most probable sets, as many as keep the expected share of false ones in bounds."""
        terms = self._most_probable()
        anyway = self._log_odds(terms, mind_skew=True)[0] if terms else np.empty(0)
        sets = [self._rivals(term, [t for t in terms if t != term], anyway) for term in terms]
        kept: list[MarkerSet] = []
        for found in sorted(sets, key=lambda one: -round(one.probability, 9)):
            false = 1 - np.mean([one.probability for one in (*kept, found)])
            is_new = not any(np.isin(found.terms, one.terms).any() for one in kept)
            if found.probability > 0.5 and false <= MAX_FALSE_MARKERS and is_new:
                kept.append(found)
        return kept

    def _most_probable(self) -> list[int]:
        """Add too many terms, since each hides the others; then drop the weakest, and swap."""
        terms: list[int] = []
        for _ in range(self._most):
            odds = self._log_odds(terms)[0]
            terms.append(int(odds.argmax()))
            if terms[-1] not in self._grams:
                self._add_grams(np.argsort(-odds)[:READ_AHEAD].tolist())
        while True:
            while terms and (odds := self._odds_of_each(terms)).min() < 0:
                terms.pop(int(odds.argmin()))
            before = list(terms)
            for place, term in enumerate(before):
                odds = self._log_odds(terms[:place] + terms[place + 1 :])[0]
                terms[place] = int(odds.argmax()) if odds.max() > odds[term] + 1e-6 else term
            if terms == before:
                return terms

    def _rivals(self, term: int, others: list[int], anyway: np.ndarray) -> MarkerSet:
        """A term competes only with the odds that it lacks `anyway`, when all are in the model."""
        odds, effects = self._log_odds(others, mind_skew=True)
        top = max(odds.max(), 0)
        chances = np.exp(odds - top) - np.exp(np.minimum(anyway, odds) - top)
        chances /= chances.sum() + np.exp(-top)
        correlations = self._gram(term) / np.sqrt(self._squares * self._squares[term])
        chances *= np.abs(correlations) >= LEAST_CORRELATION
        sizes = np.linalg.norm(effects, axis=1).clip(min=1e-300)
        alone = (self._products * effects).sum(axis=1) / sizes
        chances *= alone * np.sqrt(self._n_free / self._squares) >= LEAST_Z_ALONE
        best = np.argsort(-chances.round(9), kind="stable")[:MOST_IN_A_SET]
        is_needed = chances[best].cumsum() - chances[best] < COVERAGE
        best = best[is_needed & (chances[best] >= LEAST_PROBABILITY)]
        return MarkerSet(best, chances[best], effects[best] @ self._to_responses)

    def _log_odds(self, given: list[int], mind_skew: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """For each term, the log odds of the model that adds it to these, and its coefficients."""
        spreads, products = self._squares + self._ridges, self._products
        unexplained = float(products.shape[1])
        if given:
            grams = np.array([self._gram(term) for term in given])
            inverse = self._inverse(given)
            through = inverse @ grams
            spreads = spreads - np.einsum("ij,ij->j", grams, through)
            explained = through.T @ products[given]
            unexplained -= np.vdot(products[given], inverse @ products[given])
            products = products - explained
        spreads = np.maximum(spreads, self._ridges)
        shares = (products**2).sum(axis=1) / spreads / unexplained
        if mind_skew:
            leading = np.argsort(-shares)[: 5 * MOST_IN_A_SET]
            shares[leading] *= self._discount(leading, products[leading], shares[leading])
        odds = self._odds(shares, spreads, slice(None), len(given) + 1)
        odds[given] = -np.inf
        return odds, products / spreads[:, None]

    def _discount(self, terms: np.ndarray, products: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What is left of the evidence in a Poisson tail, where term and outcome are both skewed.

        A rare taxon meets a rare class far more often than a normal tail would allow.
        """
        columns = self._left_over((self._columns[terms] * self._roots).T)
        skews = (columns * columns * columns).sum(axis=0) / self._squares[terms] ** 1.5
        along = products / np.linalg.norm(products, axis=1, keepdims=True).clip(min=1e-300)
        skews *= np.einsum("abc,ja,jb,jc->j", self._third_moments, along, along, along)
        u = (len(self._roots) * skews * np.sqrt(shares)).clip(min=1e-4)
        return 2 * ((1 + u) * np.log1p(u) - u) / u**2

    def _odds_of_each(self, terms: list[int]) -> np.ndarray:
        """The log odds of each of these terms, given the rest of them."""
        inverse, products = self._inverse(terms), self._products[terms]
        effects = inverse @ products
        gains = (effects**2).sum(axis=1) / inverse.diagonal()
        unexplained = products.shape[1] - np.vdot(products, effects)
        return self._odds(gains / (unexplained + gains), 1 / inverse.diagonal(), terms, len(terms))

    def _odds(
        self, shares: np.ndarray, spreads: np.ndarray, terms: slice | list[int], size: int
    ) -> np.ndarray:
        """A term's Bayes factor times its prior odds. Each number of effects is equally likely."""
        misfit = self._n_free * np.log1p(-np.minimum(shares, 1 - 1e-12))
        complexity = np.log(spreads / self._ridges[terms])
        factor = -self._products.shape[1] / 2 * (misfit + complexity)
        return factor + self._log_priors[terms] + np.log(size)

    def _inverse(self, terms: list[int]) -> np.ndarray:
        places = np.array(terms)
        gram = np.array([self._gram(term)[places] for term in terms])
        return np.linalg.inv(gram + np.diag(self._ridges[places]))

    def _gram(self, term: int) -> np.ndarray:
        """Every term's product with this one, once both are adjusted."""
        if term not in self._grams:
            self._add_grams([term])
        return self._grams[term]

    def _add_grams(self, terms: list[int]) -> None:
        columns = self._left_over((self._columns[terms] * self._roots).T).T * self._roots
        self._grams |= zip(terms, columns @ self._columns.T, strict=True)

    def _left_over(self, values: np.ndarray) -> np.ndarray:
        return values - self._basis @ (self._basis.T @ values)


def sample_weights(responses: np.ndarray, units: np.ndarray) -> np.ndarray:
    """1 / (1 + (m − 1)ρ) for a sample in a unit of m, whose responses correlate by ρ.

    A unit whose samples all have one outcome then counts once.

    >>> sample_weights(np.array([[1.0], [1], [-1], [-1]]), np.array([0, 0, 1, 1])).tolist()
    [0.5, 0.5, 0.5, 0.5]
    """
    sizes = np.bincount(units)
    others = sizes[units] - 1
    sums = np.array([np.bincount(units, column) for column in responses.T])
    squares = (responses**2).sum(axis=1)
    likeness = ((sums**2).sum() - squares.sum()) / (others @ squares or 1)
    return 1 / (1 + others * np.clip(likeness, 0, 1))
