"""Tournaments from Python: `run`, `open`, `compare` and `tune`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.api import Report, Tournament, compare, open, run, tune

__all__ = ["Report", "Tournament", "compare", "open", "run", "tune"]


def __getattr__(name: str) -> object:
    # Every command imports this package, and most need nothing that these load.
    if name not in __all__:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    from arena import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
