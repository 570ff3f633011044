"""The command-line front."""

from arena.cli.app import build_app, main

__all__ = ["build_app", "main"]
