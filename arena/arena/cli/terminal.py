"""Results go to standard output; progress and notes go to standard error. Neither reads markup in users' text."""

from rich.console import Console

out = Console(markup=False, highlight=False, emoji=False)
err = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(text: str) -> None:
    """One line on standard error, never wrapped."""
    err.print(text, soft_wrap=True)
