"""The error for a user's mistake, and helpers that word its message."""

import json
from collections.abc import Iterable
from difflib import get_close_matches


class ArenaError(ValueError):
    """A user's mistake. The message is one line: where, what was found, and what would work."""


class IllegalMove(ArenaError):
    """A move that the rules do not allow now. The state is unchanged."""


def quoted(value: object, longest: int = 60) -> str:
    """A user's value as it is shown in a message: short, on one line, and with no control characters."""
    text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    if len(text) > longest:
        text = text[: longest - 3] + "..."
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return f'"{text}"' if isinstance(value, str) else text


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")
