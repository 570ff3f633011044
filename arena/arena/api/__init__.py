"""The Python front, for scripts and notebooks. Its names are used as `arena.run` and so on."""

from arena.api.playing import compare, open, run, tune
from arena.api.showing import Report
from arena.api.tournament import Tournament

__all__ = ["Report", "Tournament", "compare", "open", "run", "tune"]
