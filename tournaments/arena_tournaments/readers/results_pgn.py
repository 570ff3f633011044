"""Results in a PGN file. Only the tags White, Black and Result are read, so the game need not be chess."""

import re
from collections.abc import Iterator
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.readers.result_cells import ranks_by_winner
from arena_tournaments.readers.result_rows import Gathered, Row, Seat
from arena_tournaments.readers.results_csv import left_out

_TAG: Final = r'\[[ \t]*(\w+)[ \t]+"((?:[^\\\n]|\\.){0,1000}?)"[ \t]*\]'
_TAG_LINE: Final = re.compile(rf"^[ \t]*{_TAG}", re.MULTILINE)
# Comments are matched only to be passed over, since one may hold something like a tag.
_TOKEN: Final = re.compile(rf"{_TAG}|\{{[^{{}}]*\}}|(?:;|^%).*|(\d\.|\*|[01]-[01]|1/2-1/2)", re.MULTILINE)
_NEEDED: Final = ("white", "black", "result")
_UNKNOWN: Final = ("", "?", "*")


def is_pgn(text: str) -> bool:
    return bool(_TAG_LINE.search(text, 0, 10_000))


def add_pgn(gathered: Gathered, text: str, source: str) -> list[str]:
    """Gives notes on how it was read."""
    unplayed = 0
    for line, tags in _games(text):
        try:
            if missing := next((name for name in _NEEDED if name not in tags), None):
                raise ArenaError(f"this game has no {missing.capitalize()} tag.")
            *bots, result = (tags[name] for name in _NEEDED)
            if result in _UNKNOWN:
                unplayed += 1
                continue
            if unknown := [bot for bot in bots if bot in _UNKNOWN]:
                raise ArenaError(f"a player of this game is {quoted(unknown[0])}. Name the player, or remove the game.")
            ranks = ranks_by_winner(result, "result", bots, _NEEDED[:2], -1)
        except ArenaError as error:
            raise ArenaError(f"{source}, line {line}: {error}") from None
        gathered.add(source, Row(line, list(map(Seat, bots, ranks))))
    return [left_out(unplayed, source)] if unplayed else []


def _games(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each game's first line and tags. A game ends where a tag comes after moves, or comes again."""
    tags: dict[str, str] = {}
    line, counted_to, has_moves = 1, 0, False
    for token in _TOKEN.finditer(text):
        if not token[1]:
            has_moves |= bool(token[3])
            continue
        name = token[1].lower()
        if tags and (has_moves or (name in tags and name in _NEEDED)):
            yield line, tags
            tags = {}
        if not tags:
            line, counted_to, has_moves = line + text.count("\n", counted_to, token.start()), token.start(), False
        tags[name] = re.sub(r"\\(.)", r"\1", token[2]).strip()
    if tags:
        yield line, tags
