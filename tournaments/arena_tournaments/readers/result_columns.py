"""Which column of a results file holds what: as `--column` says, or else by the names that people usually give."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.readers.result_cells import plain, rank_in, ranks_by_winner, score_in
from arena_tournaments.readers.result_rows import Row, Seat, cleaned

ROLES: Final = ("match", "bot", "rank", "score", "deal", "game", "bot1", "bot2", "score1", "score2", "winner")
_NUMBERED: Final = re.compile(r"(bot|score|rank)[1-9]")
# Best first, as `plain` spells them.
_USUAL: Final = {
    "match": "match matchid matchno matchnumber gameid gameno gamenumber episode episodeid raceid",
    "bot": "bot player botname playername agent agentname model engine competitor participant entrant name username "
    "user team teamname botid playerid agentid driver",
    "rank": "rank place placement placing finish ranking finalrank finishposition",
    "score": "score points pts finalscore total totalscore reward vp",
    "deal": "deal dealid",
    "game": "game gamename",
    "winner": "winner winnername result outcome ftr score",
}
# A seat is a position too, so these count only where there is nothing better.
_PERHAPS_RANK: Final = "position pos"
# Where a file has no id for a match, all of these together may tell its matches apart.
_PARTS_OF_A_MATCH: Final = ("date", "day", "event", "tournament", "round", "table", "board", "heat", "race", "hand")
_OPPOSITES: Final = (("home", "away"), ("home", "visitor"), ("white", "black"), ("winner", "loser"))
_PLAYER_WORDS: Final = ("bot", "player", "team", "agent", "model", "engine", "name", "p", "")
_SCORE_WORDS: Final = ("score", "goals", "points", "pts")
_EXPORTED: Final = {"game", "match", "deal", "seat", "side", "bot", "version", "rank"}
_LIKE_AN_ID: Final = re.compile(r"[a-z#]{0,5}[ _-]?\d[\w.-]*", re.IGNORECASE)

# The headers that `--column` gives for each role. An empty one says that the file has no such column.
Given = Mapping[str, Sequence[str]]


class Unclear(ArenaError):
    """The header leaves a needed role without a column. The message has the flags that would give it one."""


def given_columns(flags: Sequence[str]) -> dict[str, list[str]]:
    """From `ROLE=HEADER`s. Only `match` may have several headers."""
    given: dict[str, list[str]] = {}
    for flag in flags:
        role, equals, header = (part.strip().lower() for part in flag.partition("="))
        if not equals:
            raise ArenaError(f"--column {quoted(flag)}: write it as ROLE=HEADER, such as bot=Player.")
        if role not in ROLES and not _NUMBERED.fullmatch(role):
            raise ArenaError(f"--column: {quoted(role)} is not a role. {suggest(role, ROLES)}")
        if role in given and role != "match":
            raise ArenaError(f"--column: the role {role} is given twice.")
        given.setdefault(role, []).append(header)
    return given


@dataclass
class Layout:
    """The headers of a file, by role. With one of `bots`, a row is a seat. With more, it is a match."""

    bots: list[str]
    ranks: list[str] = field(default_factory=list)
    scores: list[str] = field(default_factory=list)
    winner: str = ""
    match: list[str] = field(default_factory=list)
    deal: str = ""
    game: str = ""
    is_exported: bool = False
    # Whether `match` is a guess, to be dropped if some bot then sits twice in a match.
    is_match_doubtful: bool = False
    may_game_be_an_id: bool = False
    # A score times this is a rank.
    sign: int = -1

    @property
    def headers(self) -> list[str]:
        exported = ("side", "version") if self.is_exported else ()
        every = (*self.match, *self.bots, *self.ranks, *self.scores, self.winner, self.deal, self.game, *exported)
        return list(dict.fromkeys(filter(None, every)))

    def settle(self, first: Mapping[str, str]) -> None:
        """A `game` column holds a title or a match's number, and only a row shows which."""
        if self.may_game_be_an_id and _LIKE_AN_ID.fullmatch(first[self.game].strip()):
            self.match, self.game = [*self.match, self.game] if len(self.bots) == 1 else [], ""
        if len(self.bots) == 1 and not self.match:
            raise Unclear("Say which tells the matches apart, with --column match=HEADER.")

    def row(self, line: int, cells: Mapping[str, str]) -> Row | None:
        """None for a match that has no result yet."""
        game, deal = cells[self.game] if self.game else None, cells[self.deal] if self.deal else ""
        if len(self.bots) > 1:
            seats = self._all_seats(cells)
            return Row(line, seats, None, deal, game) if seats else None
        match = " ".join([cells[header] for header in self.match])
        bot, rank = cells[self.bots[0]], self._rank(cells, 0)
        if not self.is_exported:
            return Row(line, [Seat(bot, rank)], match, deal, game)
        # An export puts a ' before whatever a spreadsheet would not take for text.
        bot, version = bot.removeprefix("'"), cells["version"].strip()
        seat = Seat(f"{bot} v{version}" if version else bot, rank, cells["side"].strip())
        return Row(line, [seat], match, deal.removeprefix("'"), game)

    def description(self) -> str:
        """How it is read, unless its headers say so themselves."""
        if (self.match, self.bots, self.ranks) == (["match"], ["bot"], ["rank"]):
            return ""
        roles = {"match": self.match, "bot": self.bots, "rank": self.ranks, "score": self.scores}
        roles |= {"winner": [self.winner], "deal": [self.deal], "game": [self.game]}
        read = [f"{' and '.join(map(quoted, own))} as {role}" for role, own in roles.items() if any(own)]
        order = " The higher score wins; --lower-wins turns that round." if self.scores and self.sign < 0 else ""
        return f"Read {', '.join(read)}.{order}"

    def _rank(self, cells: Mapping[str, str], seat: int) -> float:
        return rank_in(cells[self.ranks[seat]]) if self.ranks else self.sign * score_in(cells[self.scores[seat]])

    def _all_seats(self, cells: Mapping[str, str]) -> list[Seat]:
        results = self.ranks or self.scores
        if results and not "".join(cells[header] for header in results).strip(" -"):
            return []
        # A table that is wide enough for the largest match leaves the last columns of smaller ones empty.
        taken = [
            seat
            for seat, header in enumerate(self.bots)
            if seat < 2 or cells[header].strip() or (results and cells[results[seat]].strip())
        ]
        bots = [cleaned(cells[self.bots[seat]], self.bots[seat]) for seat in taken]
        if results:
            ranks = [self._rank(cells, seat) for seat in taken]
        elif self.winner:
            columns = [self.bots[seat] for seat in taken]
            ranks = ranks_by_winner(cells[self.winner], self.winner, bots, columns, self.sign)
        else:
            ranks = [0, 1]
        return list(map(Seat, bots, ranks))


def layout_of(names: Sequence[str], given: Given, lower_wins: bool) -> Layout:
    """`names` are a header's cells, in lower case."""
    for name in (name for headers in given.values() for name in headers):
        if name and name not in names:
            raise Unclear(f"--column names {quoted(name)}, which is not one of them.")
    header = _Header(names, given)
    is_by_seat = "bot" in given or (not given.keys() & {"bot1", "bot2"} and {"match", "bot", "rank"} <= set(names))
    layout = (None if is_by_seat else _by_match(header)) or _by_seat(header)
    layout.deal, layout.game, layout.sign = header.find("deal"), header.find("game"), 1 if lower_wins else -1
    has_ids = bool(header.find("match")) and len(layout.bots) == 1
    layout.may_game_be_an_id = bool(layout.game) and "game" not in given and not has_ids
    return layout


class _Header:
    def __init__(self, names: Sequence[str], given: Given) -> None:
        self.names, self.given = names, given
        claimed = {header for headers in given.values() for header in headers}
        # Of "match" and "match #", the one that is spelt plainly.
        self._free = {plain(name): name for name in sorted(names, key=len, reverse=True) if name not in claimed}

    def find(self, role: str, usual: Sequence[str] = ()) -> str:
        if role in self.given:
            return self.given[role][0]
        return next((self._free[name] for name in usual or _USUAL.get(role, "").split() if name in self._free), "")

    def each(self, role: str, labels: Sequence[str], words: Sequence[str]) -> list[str]:
        """A column for each seat in turn, as far as there is one, named by a word and the seat's label."""
        for word in words:
            found = []
            for number, label in enumerate(labels, 1):
                if not (name := self.find(f"{role}{number}", (word + label, label + word, f"{word}{label}name"))):
                    break
                found.append(name)
            if len(found) > 1:
                return found
        return []


def _by_match(header: _Header) -> Layout | None:
    """For a file with all the players of a match in one row."""
    numbers = [str(number) for number in range(1, 10)]
    for labels in (*_OPPOSITES, numbers, ["0", *numbers], "abcdefgh"):
        if bots := header.each("bot", labels, _PLAYER_WORDS):
            break
    else:
        return None
    if [*map(plain, bots)] in (["winner", "loser"], ["winnername", "losername"]):
        return Layout(bots)
    for role, words in (("rank", ("rank", "place")), ("score", _SCORE_WORDS)):
        # Beside two players, a rank is most often their standing before the match.
        if "winner" in header.given or (role == "rank" and len(bots) == 2 and "rank1" not in header.given):
            continue
        for own in (labels, [*map(plain, bots)], numbers, [f"p{number}" for number in numbers], "ab"):
            if len(found := header.each(role, own, words)) >= len(bots):
                return Layout(bots, found) if role == "rank" else Layout(bots, scores=found)
    if winner := header.find("winner"):
        return Layout(bots, winner=winner)
    raise Unclear("Say which has the result, with --column winner=HEADER, or score1=HEADER and score2=HEADER.")


def _by_seat(header: _Header) -> Layout:
    if not (bot := header.find("bot")):
        raise Unclear(
            "Say which names the player, with --column bot=HEADER, or with two in a row, bot1=HEADER and bot2=HEADER."
        )
    score = "" if "rank" in header.given and header.find("rank") else header.find("score")
    rank = "" if "score" in header.given and score else header.find("rank")
    if not (rank := rank or ("" if score else header.find("rank", _PERHAPS_RANK.split()))) and not score:
        raise Unclear("Say which has the result, with --column rank=HEADER or --column score=HEADER.")
    layout = Layout([bot], [rank]) if rank else Layout([bot], scores=[score])
    layout.is_exported = set(header.names) >= _EXPORTED and bot == "bot"
    layout.match = [name for name in header.given.get("match") or [header.find("match")] if name]
    if not layout.match:
        layout.match = [name for part in _PARTS_OF_A_MATCH if (name := header.find("", [part]))]
        layout.is_match_doubtful = True
    return layout
