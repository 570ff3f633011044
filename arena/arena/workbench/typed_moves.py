"""Reading a move as a person types it."""

from collections.abc import Sequence

from arena_engine.errors import ArenaError, quoted
from arena_engine.general.state import find_text


def labels(menu: Sequence[str]) -> list[str]:
    """What stands before each move. Moves that are numbers themselves get no other, which would be taken for them."""
    return [""] * len(menu) if _has_numbers(menu) else [f"{number:2}) " for number in range(1, len(menu) + 1)]


def _has_numbers(menu: Sequence[str]) -> bool:
    return any(name.isdigit() for name in menu)


def read_choice(text: str, menu: Sequence[str]) -> int:
    """The index of the move in `menu` that `text` means: its number from 1, its words, or enough of them.

    A number alone is always a place in the menu. Read as a card when it could be, it would play the wrong one.
    """
    if (place := find_text(text.strip(), menu)) is not None:
        return place
    if _has_numbers(menu):
        raise ArenaError(f"{quoted(text.strip())} is not one of your moves. Type one as it is listed, or help.")
    words = [word for word in text.lower().strip().strip(".)\"'").split() if word != "at"]
    if len(words) == 1 and words[0] in (numbers := [str(number) for number in range(1, len(menu) + 1)]):
        return numbers.index(words[0])
    moves = [[word for word in name.lower().split() if word != "at"] for name in menu]
    if words in moves:
        return moves.index(words)
    fitting = [index for index, move in enumerate(moves) if words and _fits(words, move)]
    if len(fitting) == 1 and not (len(words) == 1 and words[0].isdigit()):
        return fitting[0]
    if fitting:
        names = " or ".join(f'"{menu[index]}" ({index + 1})' for index in fitting)
        raise ArenaError(f"Do you mean {names}?")
    raise ArenaError(f"{quoted(text.strip())} is not one of your moves. Type 1 to {len(menu)}, a move, or help.")


def _fits(words: list[str], move: list[str]) -> bool:
    """The move's first word may be shortened or left out, and its last ones left off."""
    kind, *details = move or [""]
    given = words[1:] if kind.startswith(words[0]) else words
    return details[: len(given)] == given
