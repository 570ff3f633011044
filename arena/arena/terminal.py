"""Results go to standard output; progress and notes go to standard error. Neither reads markup in users' text."""

from typing import Final

from rich.console import Console

from arena_tournaments.model.text import printable

# The exit status after Ctrl-C.
INTERRUPTED: Final = 130

out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(text: str) -> None:
    """One line on standard error, never wrapped."""
    err.print(text, soft_wrap=True)


def note_build(bot: str) -> None:
    note(printable(f"Building {bot}."))
