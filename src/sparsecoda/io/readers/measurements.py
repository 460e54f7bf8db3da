"""Which of a table's columns are measurements of the samples, such as a clinical score.

Names and values both count. The more a name is like a taxon's, the more its values must show that
they are no reads.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from sparsecoda.io import names as naming

# In log likelihood: what it takes to call an odd name's values no reads, and a taxon's.
TELLING, DECISIVE = 4, 10
# Ratios of spreads on the log scale.
STEADIER_THAN_SHARE, STEADIER_THAN_OTHERS = 0.8, 0.7
# Zeros make reads look steady, so a column with more of them than this allows is not so judged.
NEVER_ABSENT = 0.9
# How far off their constant the rounded proportions of a sample may add up.
ROUNDING = 1e-3
MOST_BESIDE_THE_WHOLE = 20
MOST_PEERS = 500
FEW, RARE = 5, 0.1
MOST_SAMPLES = 300


@dataclass(frozen=True)
class Measurements:
    """Masks over the features."""

    found: np.ndarray
    doubtful: np.ndarray
    """Oddly named, with values that could be reads or a measurement."""


def find_measurements(
    names: list[str], matrix: sparse.csr_array, known: Collection[str]
) -> Measurements:
    """`known` are the features that a taxonomy or a model names, which are never measurements."""

    def named(test: Callable[[str], object], among: np.ndarray) -> np.ndarray:
        passes = among.copy()
        passes[among] = [bool(test(names[at])) for at in np.flatnonzero(among).tolist()]
        return passes

    is_free = naming.marked(bool, names) & ~naming.marked(known.__contains__, names)
    found, doubtful = naming.are_measurements(names) & is_free, np.zeros(len(names), bool)
    if not (is_free & ~found).any() or not naming.are_taxa(names):
        return Measurements(found, doubtful)

    columns = matrix.T.tocsr()
    filled = np.diff(columns.indptr) / matrix.shape[0]
    is_odd = np.isin(np.arange(len(names)), naming.strangers(names))
    is_open = named(naming.says_nothing_sure, is_free & is_odd)
    if not naming.most(naming.looks_like_feature, names[:200]):
        is_open |= is_free & ~is_odd & (filled > RARE)
    is_word = named(_is_wordy, is_odd)
    if 2 * sum(name in known for name in names) > len(names):
        is_odd |= ~named(naming.is_catch_all, is_open)
        is_word |= named(str.isalpha, is_open)
    is_odd &= is_open
    found |= of_another_kind(columns, is_odd | found) & is_open
    is_plain = named(naming.is_plain_word, is_odd)
    if naming.are_numbered(names):
        # There any name stands out, and a bare word may be a feature's nickname.
        is_plain &= ~named(naming.is_bare_word, is_plain)
    suspects = is_plain & (filled > 0.5)
    suspects |= is_open & _are_classes(columns, is_odd, is_word)
    if (is_open & (filled > 0.5)).any() and (matrix.data >= 0).all():
        is_part = ~(found | suspects)
        suspects |= _beside_the_whole(columns, is_part, is_open & (filled > 0.5))
        unlike, doubtful = _unlike_reads(columns, is_part, filled, is_open, is_odd)
        suspects |= unlike
        doubtful &= ~suspects & ~named(naming.is_spelt_like_genus, doubtful)
        # Many such names, or one on a rare feature, show that this table's taxa have them.
        are_usual = doubtful.sum() > FEW or (is_odd & ~suspects & ~found & (filled < 0.5)).any()
        doubtful &= not are_usual or (found | suspects).any()
    found |= _of_their_own(columns, named(naming.says_nothing_sure, suspects & ~found))
    return Measurements(found, _of_their_own(columns, doubtful & ~found))


def of_another_kind(rows: sparse.csr_array, is_odd: np.ndarray) -> np.ndarray:
    """Odd rows with several fractions, or negative values, where no other row has any."""
    found = np.zeros(is_odd.size, bool)
    for stands_out in (rows.data != np.floor(rows.data), rows.data < 0):
        many = np.diff(np.searchsorted(np.flatnonzero(stands_out), rows.indptr))
        if not many[~is_odd].any():
            found |= many >= 4
    return found


def _is_wordy(name: str) -> bool:
    return naming.is_plain_word(name) or (name.isalpha() and not naming.is_spelt_like_genus(name))


def _are_classes(columns: sparse.csr_array, is_odd: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """Codes of 0 and 1, or 1 and 2. Reads that are so common would at times come in twos."""
    n_samples, present = columns.shape[1], np.diff(columns.indptr)
    largest, sums = columns.max(axis=1).toarray().ravel(), columns.sum(axis=1)
    is_coded = (largest == 1) & (sums == present) | (largest == 2) & (present == n_samples)
    second = np.where(largest == 1, present, sums - n_samples)
    # Poisson's dispersion test, for two values that are one apart.
    dispersion = second * (n_samples - second) / sums.clip(min=1)
    is_even = is_coded & (np.where(is_odd, 10, 4) * present > n_samples)
    is_even &= special.chdtr(max(n_samples - 1, 1), dispersion) < np.where(is_odd, 0.1, 0.01)
    if 4 * is_even.sum() > np.count_nonzero(4 * present > n_samples):
        is_even[:] = False
    return is_even | (is_odd & is_word & is_coded & (10 * present > n_samples))


def _beside_the_whole(
    columns: sparse.csr_array, is_part: np.ndarray, is_open: np.ndarray
) -> np.ndarray:
    """The few columns without which every sample has the same total, as after rarefying."""
    totals, beside = is_part @ columns, np.zeros(len(is_part), bool)
    places = np.flatnonzero(is_open & is_part)
    if not len(places) or len(totals) < 4:
        return beside
    enough = min(ROUNDING * totals.mean(), totals.std() / 10)
    rows = columns[places]
    variances = rows.power(2).mean(axis=1) - rows.mean(axis=1) ** 2
    for _ in range(min(MOST_BESIDE_THE_WHOLE, is_part.sum() // 3, len(totals) // 4)):
        gains = 2 * rows @ (totals - totals.mean()) / len(totals) - variances
        best = np.where(beside[places], -np.inf, gains).argmax()
        if gains[best] <= 0 or beside[places[best]]:
            break
        beside[places[best]] = True
        totals = totals - rows[[best]].toarray()[0]
        if totals.std() < enough:
            return beside
    return beside & False


def _unlike_reads(
    columns: sparse.csr_array,
    is_part: np.ndarray,
    filled: np.ndarray,
    is_open: np.ndarray,
    is_odd: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that are too steady to be reads, and the odd ones that leave it open.

    Reads come with their sample's depth, so they vary more than their share of it does. A
    measurement varies less.
    """
    is_common = is_part & (filled > 0.5)
    peers = np.flatnonzero(is_common & ~is_open)[:MOST_PEERS]
    places = np.union1d(np.flatnonzero(is_common & is_open), peers)
    unlike, doubtful = np.zeros((2, len(is_part)), bool)
    totals = is_part @ columns
    if not len(places) or not totals.any():
        return unlike, doubtful
    samples = np.flatnonzero(totals)[:: -(-len(totals) // MOST_SAMPLES)]
    rows, zero = columns[places][:, samples].toarray(), columns.data.min() / 2
    odd, totals = is_odd[places], totals[samples]
    logs = np.log(rows + zero)
    # A large measurement would pass for the depth itself, but so may a dominant taxon.
    depths = np.log((totals - odd[:, None] * rows).clip(min=0) + zero)
    spreads, shares = (one.std(axis=1).clip(min=1e-9) for one in (logs, logs - depths))
    evidence = len(totals) * np.log(shares / spreads)
    ignores_depth = evidence > np.where(odd, TELLING, DECISIVE)
    ignores_depth &= spreads < STEADIER_THAN_SHARE * shares
    is_steady = _stand_out(spreads, odd) & (len(totals) >= DECISIVE)
    is_unlike = ignores_depth & (is_steady | odd & _stand_out(spreads / shares, odd))
    unlike[places] = (is_unlike | odd & is_steady) & (filled[places] > NEVER_ABSENT)
    doubtful[places] = odd & (evidence > -TELLING)
    return unlike & is_open, doubtful


def _stand_out(spreads: np.ndarray, is_odd: np.ndarray) -> np.ndarray:
    """Which are far below those of the taxa, but for two that may be measurements themselves."""
    taxa = np.sort(spreads[~is_odd])
    return spreads < STEADIER_THAN_OTHERS * (taxa[2] if len(taxa) > 2 else 0)


def _of_their_own(columns: sparse.csr_array, which: np.ndarray) -> np.ndarray:
    """Those that vary, and are no multiple of another column."""
    which = which.copy()
    lengths = np.sqrt(columns.power(2).sum(axis=1)) if which.any() else np.empty(0)
    for at in np.flatnonzero(which):
        values = columns[[at]].toarray()[0]
        are_multiples = np.isclose(columns @ values, lengths * lengths[at], rtol=1e-9, atol=0)
        which[at] = np.ptp(values) > 0 and np.count_nonzero(are_multiples & (lengths > 0)) == 1
    return which
