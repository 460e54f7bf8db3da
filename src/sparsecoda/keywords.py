"""The settings as keyword parameters, for front ends that are read by their signatures."""

import re
from collections.abc import Callable
from typing import Any

from sparsecoda.settings import CLASSIC, DEFAULTS, Option


def keyword_default(name: str) -> Any:
    """A setting's default, or None (not given) where `classic` must be able to change it.

    >>> keyword_default("gamma"), keyword_default("select")
    (0.5, None)
    """
    default = getattr(DEFAULTS, name)
    return None if name in CLASSIC or default == () else default


def keyword_help(name: str, option: Option, spell: Callable[[str], str]) -> str:
    """A setting's help, with the settings that it mentions as the front end spells them."""
    text = re.sub(r"--([a-z-]+)", lambda flag: spell(flag[1].replace("-", "_")), option.help)
    default = getattr(DEFAULTS, name)
    if name in CLASSIC and default is not None:
        text += f" Default: {default}, unless {spell('classic')} is set."
    return text
