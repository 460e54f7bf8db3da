"""Every option, with its default and its help. All front ends read them here."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from sparsecoda.catalogue import LOSSES, NETWORK_RULES, REGRESSION_RULES, loss_name
from sparsecoda.errors import InputError, suggest

# The textbook pipeline. An option given beside `classic` wins over these.
CLASSIC = {
    "min_depth": 0.0,
    "min_prevalence": 0.0,
    "max_features": None,
    "adjust_depth": False,
    "select": "ebic",
    "group": "none",
}


@dataclass(frozen=True)
class Option:
    """How one setting is given, checked and explained."""

    section: str
    help: str
    parse: Callable[[Any], Any]
    metavar: str = ""
    choices: tuple[str, ...] = ()
    repeats: bool = False

    @property
    def is_flag(self) -> bool:
        return self.parse is _flag


def _flag(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("give True or False")
    return bool(value)


def _number(
    kind: type, low: float, high: float = math.inf, *, above: bool = False
) -> Callable[[Any], Any]:
    wanted = "a whole number" if kind is int else "a number"
    wanted += f" above {low:g}" if above else f" of at least {low:g}"
    wanted += f" and at most {high:g}" if high < math.inf else ""

    def parse(value: Any) -> Any:
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        fits = math.isfinite(number) and low <= number <= high and kind(number) == number
        if not fits or (above and number == low):
            raise ValueError(f"give {wanted}")
        return kind(number)

    return parse


_positive = _number(float, 0, above=True)


def _names(value: Any) -> tuple[str, ...]:
    many = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(str(name) for name in (value if many else [value])))


def _conditions(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{column}={one}" for column, some in value.items() for one in _names(some)]
    if not all("=" in condition for condition in _names(value)):
        raise ValueError("give COLUMN=VALUE, such as body-site=gut")
    return _names(value)


def _two_classes(value: Any) -> tuple[str, ...]:
    labels = _names(value.split(",") if isinstance(value, str) else value)
    if len(labels) != 2:
        raise ValueError("give two different classes, as A,B")
    return tuple(label.strip() for label in labels)


def _penalties(value: Any) -> tuple[float, ...]:
    if isinstance(value, str) and value.count(":") == 2:
        *ends, number = value.split(":")
        start, stop = map(_positive, ends)
        count = _number(int, 2, 1000)(number)
        value = [f"{start + (stop - start) * step / (count - 1):.14g}" for step in range(count)]
    listed = _names(value.split(",") if isinstance(value, str) else value)
    penalties = {_positive(one) for one in listed}
    if not penalties:
        raise ValueError("give 0.8, or 0.9,0.8,0.7, or START:STOP:COUNT")
    return tuple(sorted(penalties, reverse=True))


def _as_given(value: Any) -> Any:
    return value


def _option(default: Any, section: str, help: str, parse: Any = _flag, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(section, help, parse, **details)})


def _choice(default: str | None, section: str, help: str, *choices: str) -> Any:
    return _option(default, section, help, lambda value: str(value).lower(), choices=choices)


# fmt: off
@dataclass(frozen=True)
class Settings:
    """The options of one run. Build it with `Settings.of`, which checks them."""

    metadata: Any = _option(
        None, "input", "Sample metadata: a QIIME 2 metadata file, CSV or Excel.",
        _as_given, metavar="FILE")
    taxonomy: Any = _option(
        None, "input", "Lineage of each feature.", _as_given, metavar="FILE")
    tree: Any = _option(
        None, "input", "Newick tree of the features, for --trac.", _as_given, metavar="FILE")
    samples_in: str | None = _choice(
        None, "input", "Which way round the table is, where nothing else says.", "rows", "columns")

    where: tuple[str, ...] = _option(
        (), "filter", "Keep the samples with this value. Values of one column are alternatives.",
        _conditions, metavar="COL=VALUE", repeats=True)
    level: str | None = _option(
        None, "filter", "Add features up to this rank of the taxonomy, such as genus.",
        str, metavar="RANK")
    min_depth: float | None = _option(
        None, "filter", "Leave out samples with fewer reads. Default: 5% of the median.",
        _number(float, 0), metavar="READS")
    min_prevalence: float | None = _option(
        None, "filter", "Keep features present in at least this share of samples. "
        "Default: 0.1 for networks, 0 for regressions.", _number(float, 0, 1), metavar="SHARE")

    transform: str = _choice(
        "clr", "transform", "How counts become log-ratios; none if they already are.",
        "clr", "mclr", "none")
    zero_value: float | None = _option(
        None, "transform", "What replaces a zero. Default: 0.5, or half the smallest proportion.",
        _positive, metavar="NUMBER")
    classic: bool = _option(
        False, "transform", "The textbook pipeline: zeros become 1, no filter, no adjustment, "
        "eBIC, no search for groups.")

    select: str = _choice(
        "calibrated", "network", "How the network's penalty is chosen.", *NETWORK_RULES)
    gamma: float = _option(
        0.5, "network", "eBIC's extra charge for each edge.", _number(float, 0, 1),
        metavar="NUMBER")
    lambdas: tuple[float, ...] | None = _option(
        None, "network", "Penalties to try: 0.8, or 0.9,0.8,0.7, or START:STOP:COUNT.",
        _penalties, metavar="GRID")
    max_features: int | None = _option(
        2000, "network", "Keep at most this many features, the most prevalent.",
        _number(int, 2), metavar="N")
    covariance: bool = _option(False, "network", "Fit the covariance, not the correlation.")
    adjust_depth: bool = _option(True, "network", "Remove the effect of sequencing depth.")
    latent: bool = _option(False, "network", "Separate hidden factors from the edges.")
    mu: float | None = _option(
        None, "network", "Penalty on the hidden factors. Implies --latent.", _positive,
        metavar="NUMBER")
    rank: int | None = _option(
        None, "network", "Number of hidden factors. Implies --latent.", _number(int, 0),
        metavar="N")
    edge_weights: Any = _option(
        None, "network", "Penalty weights, in columns source, target and weight. Others get 1.",
        _as_given, metavar="FILE")

    outcome: tuple[str, ...] = _option(
        (), "regression", "Metadata column to predict.", _names, metavar="COL", repeats=True)
    classes: tuple[str, ...] | None = _option(
        None, "regression", "The two classes to compare. B is the positive one.", _two_classes,
        metavar="A,B")
    log_outcome: bool = _option(False, "regression", "Predict the log of numeric outcomes.")
    loss: str | None = _option(
        None, "regression", "Also R1 to R4, C1, C2. Default: squared, or logistic for classes.",
        loss_name, choices=tuple(LOSSES))
    rho: float | None = _option(
        None, "regression", "Where a Huber loss turns from quadratic to linear.", _positive,
        metavar="NUMBER")
    trac: bool = _option(False, "regression", "Select clades of the tree or the taxonomy too.")
    trac_power: float = _option(
        1.0, "regression", "a in a clade's penalty weight, leaves^(1 - a).",
        _number(float, -2, 2), metavar="NUMBER")
    zero_sum_within: str | None = _option(
        None, "regression", "Coefficients sum to zero within each taxon of this rank.", str,
        metavar="RANK")
    feature_weights: Any = _option(
        None, "regression", "Penalty weights, in columns feature and weight. Others get 1.",
        _as_given, metavar="FILE")
    tune: str = _choice(
        "cv", "regression", "How the regression's penalty is chosen.", *REGRESSION_RULES)
    folds: int = _option(
        5, "regression", "Folds of cross-validation, inner and outer.", _number(int, 2),
        metavar="N")
    repeats: int = _option(
        3, "regression", "Fold seeds of the nested evaluation.", _number(int, 1, 100), metavar="N")
    refit: bool = _option(False, "regression", "Refit the selected terms with no penalty.")
    stability_rule: str = _choice(
        "first", "regression", "Which terms count in a subsample: the first to enter, the "
        "largest, or those non-zero at the theoretical penalty.", "first", "largest", "fixed")
    stability_terms: int = _option(
        10, "regression", "How many terms count in each subsample.", _number(int, 2), metavar="N")
    stability_threshold: float = _option(
        0.7, "regression", "Share of subsamples that makes a term stable.",
        _number(float, 0.5, 1, above=True), metavar="SHARE")

    exclude: tuple[str, ...] = _option(
        (), "comparison", "Metadata column not to take as an outcome.", _names, metavar="COL",
        repeats=True)
    components: int = _option(
        2, "comparison", "Leading hidden factors that m and q use.", _number(int, 1), metavar="N")
    permutations: int = _option(
        199, "comparison", "Permutations behind q's p-value.", _number(int, 1, 100_000),
        metavar="N")

    group: str | None = _option(
        None, "design", "Column of subjects, sites or cages, whose samples stay together. "
        "Default: search for one.", str, metavar="COL|none")
    covariate: tuple[str, ...] = _option(
        (), "design", "Metadata column to adjust for.", _names, metavar="COL", repeats=True)

    seed: int = _option(0, "run", "Seed of every random draw.", _number(int, 0, 2**53), metavar="N")
    jobs: int | None = _option(
        None, "run", "Cores to use. Default, and -1: all, or fewer for very small or large tables.",
        _number(int, -1), metavar="N")
    scheduler: str | None = _option(
        None, "run", "Dask scheduler whose workers do the work, such as tcp://head:8786.", str,
        metavar="ADDRESS")
    quiet: bool = _option(False, "run", "Show no progress.")

    @classmethod
    def of(cls, sections: Iterable[str], given: Mapping[str, Any]) -> "Settings":
        """Check the given options, all of which must be in `sections`. None means not given."""
        known = options_in(sections)
        values = {}
        for name, value in given.items():
            if name == "no_adjust_depth":
                name, value = "adjust_depth", not value
            if name not in known:
                raise InputError(f"There is no option '{name}' here. {suggest(name, known)}")
            if value is not None:
                values[name] = _checked(name, known[name], value)
        if "mu" in values and "rank" in values:
            raise InputError("--mu and --rank each set the hidden factors. Give one of them.")
        if "mu" in values or "rank" in values:
            values["latent"] = True
        return cls(**((CLASSIC | values) if values.get("classic") else values))

    def to_json(self, sections: Iterable[str]) -> dict[str, Any]:
        """The settings of these sections as plain values."""
        return {name: _plain(getattr(self, name)) for name in options_in(sections)}
# fmt: on


DEFAULTS = Settings()
_COMMON = ("input", "filter", "transform")
SECTIONS = {
    "transform": _COMMON,
    "network": (*_COMMON, "network", "design", "run"),
    "regress": (*_COMMON, "regression", "design", "run"),
    "analyze": (*_COMMON, "network", "regression", "comparison", "design", "run"),
}


def options_in(sections: Iterable[str]) -> dict[str, Option]:
    """The options of these sections by name, in the order of their declaration."""
    wanted = set(sections)
    declared = {entry.name: entry.metadata["option"] for entry in fields(Settings)}
    return {name: option for name, option in declared.items() if option.section in wanted}


def flag_of(name: str) -> str:
    """A setting's spelling on the command line."""
    return "--" + name.replace("_", "-")


def _checked(name: str, option: Option, value: Any) -> Any:
    try:
        parsed = option.parse(value)
    except ValueError as error:
        raise InputError(f"{flag_of(name)} cannot be '{value}': {error}.") from None
    if option.choices and parsed not in option.choices:
        raise InputError(f"{flag_of(name)} cannot be '{value}'. {suggest(parsed, option.choices)}")
    return parsed


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__name__}>"
