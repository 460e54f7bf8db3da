"""The errors that users meet, and helpers that word them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input cannot be used. The message gives the cause and the remedy."""


class ConvergenceError(InputError):
    """No fit reached its tolerance with these data and settings."""


def name_some(names: Iterable[object], limit: int = 5) -> str:
    """List the first few names and count the rest.

    >>> name_some("abcd", limit=2)
    "'a', 'b' and 2 more"
    """
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def count_of(number: int, noun: str) -> str:
    """A number with its noun.

    >>> count_of(1, "edge"), count_of(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from an unknown name to the nearest known one, or lists them."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean '{by_lower_case[close[0]]}'?"
    return f"Choose from {name_some(by_lower_case.values(), limit=12)}."
