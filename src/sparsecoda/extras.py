"""Optional dependencies."""

from importlib import import_module
from types import ModuleType

from sparsecoda.errors import InputError


def require_extra(module: str, extra: str, needed_by: str) -> ModuleType:
    """Import a module that an extra brings, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{needed_by} needs the package '{module}', which cannot be imported ({error}). In "
            f'your clone of sparsecoda, run: pip install ".[{extra}]"'
        ) from None
