"""The error for a user's mistake, and the wording of "that is not one of the choices"."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArenaError(ValueError):
    """A user's mistake. The message is one line: where, what was found, and what would work."""


class IllegalMove(ArenaError):
    """A move that the rules do not allow now. The state is unchanged."""


def suggest(value: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `value`: the nearest choice, if one is near, then all of them."""
    names = list(choices)
    if not names:
        return "There are none."
    by_lower = {name.lower(): name for name in names}
    near = get_close_matches(value.lower(), by_lower, n=1)
    guess = f'Did you mean "{by_lower[near[0]]}"? ' if near else ""
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    return f"{guess}The choices are {', '.join(names[:30])}{more}."
