"""Results from anywhere, gathered a seat at a time into one set for each game."""

import re
import unicodedata
from array import array
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from arena_engine.errors import ArenaError, quoted
from arena_engine.games import Game, find_game
from arena_tournaments.model.results import Bools, Ints, Results

MAX_GAMES: Final = 100
MAX_BOTS: Final = 2_000
MAX_NAME_LENGTH: Final = 200
MAX_MATCH_SIZE: Final = 500
MAX_PAIRS: Final = 20_000_000
MAX_SEATS: Final = 20_000_000
"""Matches are stored padded to the largest, so this limits their number times the largest's rows."""

# East Asian keyboards type ASCII in full-width forms.
_NARROW: Final = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_WHOLE_NUMBER: Final = re.compile(r"^(\d+)[.,]0$")


class Seat(NamedTuple):
    bot: str
    # Lower is better.
    rank: float
    # Equal for partners. Empty for a bot that plays for itself.
    side: str = ""


class Row(NamedTuple):
    """Some seats of a match. With no `match` they are all of it, and with no `game` the file names none."""

    line: int
    seats: list[Seat]
    match: str | None = None
    deal: str = ""
    game: str | None = None


@dataclass(frozen=True)
class GameResults:
    """The matches of one game of a file."""

    game: str
    """Empty if the file has no `game` column."""
    drops_ties: bool
    """True if it is one of our games, and that game drops ties."""
    results: Results
    notes: list[str]


class Gathered:
    """The rows of one file after another. Each file has match ids of its own."""

    def __init__(self) -> None:
        self._games: dict[str, _Collector] = {}
        self._by_cell: dict[str | None, _Collector] = {}
        self._touched: dict[_Collector, None] = {}

    def add(self, source: str, row: Row, one_seat_each: str = "") -> None:
        """If `one_seat_each` is set, a bot may not sit twice in a match, and it is the advice to give if one does."""
        try:
            if row.game not in self._by_cell:
                self._by_cell[row.game] = self._collector_for(row.game)
            collector = self._by_cell[row.game]
            if collector not in self._touched:
                self._touched[collector] = None
                collector.begin_file(source)
            collector.add(row, one_seat_each)
        except ArenaError as error:
            raise ArenaError(f"{source}, line {row.line}: {error}") from None

    def end_file(self, notes: list[str]) -> bool:
        """The notes go under each table that the file adds to. False if there is none."""
        touched, self._touched = self._touched, {}
        for collector in touched:
            collector.notes += [note for note in notes if note not in collector.notes]
        return bool(touched)

    def finish(self) -> list[GameResults]:
        return [collector.finish() for collector in self._games.values()]

    def _collector_for(self, cell: str | None) -> "_Collector":
        name = "" if cell is None else cleaned(cell, "game")
        try:
            known: Game | None = find_game(name)
        except ArenaError:
            known = None
        name = known.id if known else name
        if name.casefold() not in self._games and len(self._games) == MAX_GAMES:
            raise ArenaError(f"there are more games than the limit of {MAX_GAMES}.")
        return self._games.setdefault(name.casefold(), _Collector(name, bool(known and known.drops_ties)))


def cleaned(cell: str, column: str) -> str:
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

    def forget(self) -> None:
        """From here on, a name that was seen before is a new one."""
        self._by_cell, self._by_name = {}, {}

    def unnamed(self, spelling: str) -> int:
        """A number that no cell gets."""
        self.spellings.append(spelling)
        return len(self.spellings) - 1

    def number(self, cell: str) -> int:
        number = self._by_cell.get(cell)
        if number is None:
            name = cleaned(cell, self.column)
            if self.column != "bot":
                name = _WHOLE_NUMBER.sub(r"\1", name)
            plain = name.translate(_NARROW).casefold()
            number = self._by_cell[cell] = self._by_name.setdefault(plain, len(self.spellings))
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
        self.row_match, self.row_bot, self.row_rank, self.row_side = array("i"), array("i"), array("d"), array("i")
        self.match_line, self.match_deal = array("i"), array("i")
        self.notes: list[str] = []
        self._sides: dict[str, int] = {"": -1}
        # Each file, with the number of its first match.
        self._sources: list[tuple[int, str]] = []
        self._seated: set[tuple[int, int]] = set()

    def begin_file(self, source: str) -> None:
        self.matches.forget()
        self._sources.append((len(self.match_line), source))

    def add(self, row: Row, one_seat_each: str) -> None:
        match = self.matches.unnamed(str(row.line)) if row.match is None else self.matches.number(row.match)
        if match == len(self.match_line):
            self.match_line.append(row.line)
            # Until a row names its deal, a match is a deal of its own, with a number that no named deal has.
            self.match_deal.append(-1 - match)
        for name, rank, side in row.seats:
            if (bot := self.bots.number(name)) == MAX_BOTS:
                raise ArenaError(f"the game has more bots than the limit of {MAX_BOTS:,}.")
            if one_seat_each:
                if (match, bot) in self._seated:
                    raise ArenaError(f"{quoted(name)} is in match {quoted(row.match)} twice. {one_seat_each}")
                self._seated.add((match, bot))
            self.row_match.append(match)
            self.row_bot.append(bot)
            self.row_rank.append(rank)
            self.row_side.append(self._sides.setdefault(side, len(self._sides)))
        if row.deal.strip():
            self._set_deal(match, self.deals.number(row.deal))

    def _set_deal(self, match: int, deal: int) -> None:
        earlier = self.match_deal[match]
        if earlier >= 0 and earlier != deal:
            here, there = (quoted(self.deals.spellings[number]) for number in (deal, earlier))
            raise ArenaError(
                f"match {quoted(self.matches.spellings[match])} is in deal {here} here, and in deal {there} above. "
                "Give each match an id of its own."
            )
        self.match_deal[match] = deal

    def finish(self) -> GameResults:
        order = np.argsort(self.row_match, kind="stable")
        sizes = np.bincount(self.row_match)
        self._check_sizes(sizes)
        seated = np.arange(sizes.max()) < sizes[:, None]
        bots, ranks = np.full(seated.shape, -1, np.int32), np.zeros(seated.shape, np.int32)
        bots[seated] = np.asarray(self.row_bot)[order]
        ranks[seated] = np.unique(self.row_rank, return_inverse=True)[1][order] + 1
        sides: Ints = np.broadcast_to(np.arange(seated.shape[1], dtype=np.int16), seated.shape)
        if len(self._sides) > 1:
            sides = _partners_joined(seated, np.asarray(self.row_side)[order])
        notes = self.notes + [names.note for names in (self.bots, self.matches, self.deals) if names.note]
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

    def _check_sizes(self, sizes: Ints) -> None:
        for wrong, problem in (
            (sizes == 1, "has only this row. A match needs a row for each of its bots, all with the same id"),
            (sizes > MAX_MATCH_SIZE, f"has more rows than the limit of {MAX_MATCH_SIZE}"),
            (sizes > MAX_SEATS // len(sizes), f"has too many rows for a game of {len(sizes):,} matches"),
        ):
            if wrong.any():
                match = int(wrong.argmax())
                name = quoted(self.matches.spellings[match])
                source = [source for first, source in self._sources if first <= match][-1]
                raise ArenaError(f"{source}, line {self.match_line[match]}: match {name} {problem}.")
        if (sizes * (sizes - 1) // 2).sum() > MAX_PAIRS:
            source = self._sources[-1][1]
            raise ArenaError(f"{source}: the matches hold more pairs of opponents than the limit of {MAX_PAIRS:,}.")


def _partners_joined(seated: Bools, named: Ints) -> Ints:
    """Each seat's side, as the first seat that is on it. `named` is -1 for a seat with no partners."""
    names = np.full(seated.shape, -1, np.int32)
    names[seated] = named
    sides = np.tile(np.arange(seated.shape[1], dtype=np.int16), (len(seated), 1))
    for seat in reversed(range(seated.shape[1])):
        sides[(names == names[:, [seat]]) & (names >= 0)] = seat
    return sides
