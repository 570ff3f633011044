"""Results from anywhere: a CSV file with a row for each bot in each match."""

import re
import unicodedata
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np

from arena_engine.errors import ArenaError, quoted
from arena_engine.games import Game, find_game
from arena_tournaments.model.results import Ints, Results
from arena_tournaments.readers.sheet import read_columns
from arena_tournaments.readers.text import MIB, read_text

MAX_BYTES: Final = 128 * MIB
MAX_ROWS: Final = 5_000_000
MAX_GAMES: Final = 100
MAX_BOTS: Final = 2_000
MAX_NAME_LENGTH: Final = 200
MAX_MATCH_SIZE: Final = 500
MAX_PAIRS: Final = 20_000_000
MAX_SEATS: Final = 20_000_000
"""Matches are stored padded to the largest, so this limits their number times the largest's rows."""

# A comma is a decimal mark unless it could as well be a thousands separator.
_RANK: Final = re.compile(
    r"(?:[=+#]|t-?)?(\d{1,9}(?:\.\d*|,\d\d?|,\d{4,})?(?:e[-+]?\d\d?)?) ?(?:st|nd|rd|th|=)?", re.ASCII
)
_WHOLE_NUMBER: Final = re.compile(r"^(\d+)[.,]0$")


@dataclass(frozen=True)
class GameResults:
    """The matches of one game of a file."""

    game: str
    """Empty if the file has no `game` column."""
    drops_ties: bool
    """True if it is one of our games, and that game drops ties."""
    results: Results
    notes: list[str]


def read_results(path: Path | str) -> list[GameResults]:
    """The results in a file with the columns `match`, `bot`, `rank` and optionally `deal` and `game`."""
    return parse_results(read_text(path, MAX_BYTES), str(path))


def parse_results(text: str, source: str) -> list[GameResults]:
    """`read_results` for text already in hand. `source` names it in errors."""
    games: dict[str, _Collector] = {}
    by_cell: dict[str | None, _Collector] = {}
    rows = read_columns(text, source, ("match", "bot", "rank"), ("deal", "game"), MAX_ROWS)
    for line, (match, bot, rank, deal, game) in rows:
        try:
            if game not in by_cell:
                by_cell[game] = _collector_for(game, games)
            by_cell[game].add(line, match or "", bot or "", rank or "", deal or "")
        except ArenaError as error:
            raise ArenaError(f"{source}, line {line}: {error}") from None
    if not games:
        raise ArenaError(f"{source}: there are no results under the header.")
    return [collector.finish(source) for collector in games.values()]


def _collector_for(cell: str | None, games: dict[str, "_Collector"]) -> "_Collector":
    name = "" if cell is None else _cleaned(cell, "game")
    try:
        known: Game | None = find_game(name)
    except ArenaError:
        known = None
    name = known.id if known else name
    if name.casefold() not in games and len(games) == MAX_GAMES:
        raise ArenaError(f"the file has more games than the limit of {MAX_GAMES}.")
    return games.setdefault(name.casefold(), _Collector(name, bool(known and known.drops_ties)))


def _cleaned(cell: str, column: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))
    if not name:
        raise ArenaError(f'the "{column}" cell is empty. Every row needs one.')
    if len(name) > MAX_NAME_LENGTH:
        raise ArenaError(f"the {column} {quoted(name)} is longer than the limit of {MAX_NAME_LENGTH} characters.")
    return name


class _Names:
    """Numbers the values of one column in order of appearance. Letter case and spacing tell none apart."""

    def __init__(self, column: str) -> None:
        self.column = column
        self.spellings: list[str] = []
        self.note: str | None = None
        self._by_cell: dict[str, int] = {}
        self._by_name: dict[str, int] = {}

    def number(self, cell: str) -> int:
        number = self._by_cell.get(cell)
        if number is None:
            name = _cleaned(cell, self.column)
            if self.column != "bot":
                name = _WHOLE_NUMBER.sub(r"\1", name)
            number = self._by_cell[cell] = self._by_name.setdefault(name.casefold(), len(self.spellings))
            if number == len(self.spellings):
                self.spellings.append(name)
            elif name != self.spellings[number] and not self.note:
                self.note = f"{quoted(self.spellings[number])} and {quoted(name)} were read as one {self.column}."
        return number


class _Collector:
    """The rows of one game, as compact arrays."""

    def __init__(self, game: str, drops_ties: bool) -> None:
        self.game, self.drops_ties = game, drops_ties
        self.matches, self.bots, self.deals = _Names("match"), _Names("bot"), _Names("deal")
        self.row_match, self.row_bot, self.row_rank = array("i"), array("i"), array("d")
        self.match_line, self.match_deal = array("i"), array("i")
        self.ranks: dict[str, float] = {}

    def add(self, line: int, match_cell: str, bot_cell: str, rank_cell: str, deal_cell: str) -> None:
        match, bot = self.matches.number(match_cell), self.bots.number(bot_cell)
        if bot == MAX_BOTS:
            raise ArenaError(f"the game has more bots than the limit of {MAX_BOTS:,}.")
        if match == len(self.match_line):
            self.match_line.append(line)
            # Until a row names its deal, a match is a deal of its own, with a number that no named deal has.
            self.match_deal.append(-1 - match)
        if deal_cell.strip():
            self._set_deal(match, self.deals.number(deal_cell))
        if rank_cell not in self.ranks:
            self.ranks[rank_cell] = _rank(rank_cell)
        self.row_match.append(match)
        self.row_bot.append(bot)
        self.row_rank.append(self.ranks[rank_cell])

    def _set_deal(self, match: int, deal: int) -> None:
        earlier = self.match_deal[match]
        if earlier >= 0 and earlier != deal:
            here, there = (quoted(self.deals.spellings[number]) for number in (deal, earlier))
            raise ArenaError(
                f"match {quoted(self.matches.spellings[match])} is in deal {here} here, and in deal {there} above. "
                "Give each match an id of its own."
            )
        self.match_deal[match] = deal

    def finish(self, source: str) -> GameResults:
        order = np.argsort(self.row_match, kind="stable")
        sizes = np.bincount(self.row_match)
        self._check_sizes(sizes, source)
        seated = np.arange(sizes.max()) < sizes[:, None]
        bots, ranks = np.full(seated.shape, -1, np.int32), np.zeros(seated.shape, np.int32)
        bots[seated] = np.asarray(self.row_bot)[order]
        ranks[seated] = np.searchsorted(np.unique(list(self.ranks.values())), np.asarray(self.row_rank)[order]) + 1
        sides = np.broadcast_to(np.arange(seated.shape[1], dtype=np.int16), seated.shape)
        notes = [names.note for names in (self.bots, self.matches, self.deals) if names.note]
        if sizes.min() < sizes.max():
            notes.append(f"The matches have from {sizes.min()} to {sizes.max()} players.")
        notes += self._reused_ids()
        results = Results(self.bots.spellings, np.asarray(self.match_deal, np.int64), bots, sides, ranks)
        return GameResults(self.game, self.drops_ties, results, notes)

    def _reused_ids(self) -> list[str]:
        """Two joined files that each number from 1 are also one valid file of larger matches, so this only warns."""
        ids = np.asarray(self.row_match)
        run_starts = np.flatnonzero(np.diff(ids, prepend=-1))
        # Rows that were shuffled or sorted by bot leave some row alone. Whole matches never do.
        if len(run_starts) == len(self.match_line) or np.diff(run_starts, append=len(ids)).min() == 1:
            return []
        first = int((np.bincount(ids[run_starts]) > 1).argmax())
        return [
            f"Match {quoted(self.matches.spellings[first])} has rows in separate places, which were read as one match. "
            "If files were joined, these ratings are wrong: give each match an id of its own."
        ]

    def _check_sizes(self, sizes: Ints, source: str) -> None:
        for wrong, problem in (
            (sizes == 1, "has only this row. A match needs a row for each of its bots, all with the same id"),
            (sizes > MAX_MATCH_SIZE, f"has more rows than the limit of {MAX_MATCH_SIZE}"),
            (sizes > MAX_SEATS // len(sizes), f"has too many rows for a game of {len(sizes):,} matches"),
        ):
            if wrong.any():
                match = int(wrong.argmax())
                name = quoted(self.matches.spellings[match])
                raise ArenaError(f"{source}, line {self.match_line[match]}: match {name} {problem}.")
        if (sizes * (sizes - 1) // 2).sum() > MAX_PAIRS:
            raise ArenaError(f"{source}: the matches hold more pairs of opponents than the limit of {MAX_PAIRS:,}.")


def _rank(cell: str) -> float:
    text = _cleaned(cell, "rank")
    if (found := _RANK.fullmatch(text.lower())) is None:
        raise ArenaError(f"the rank {quoted(text)} is not a place. Write 1 for the best, and equal numbers for a tie.")
    return float(found[1].replace(",", "."))
