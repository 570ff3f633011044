"""A finished rating table. Its fields are the keys of `--json`."""

import json
import re
from collections.abc import Iterable
from typing import Any, Final, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from arena_engine.errors import ArenaError, quoted, suggest

PROVISIONAL_BELOW: Final = 10
"""A bot with fewer deals than this is provisional."""

CENTRE: Final = 1500.0
SELDOM: Final = 0.4
"""In a game with one loser, a bot seldom loses if it takes less than this part of an even share of the losses."""

Method = Literal["fit", "classic"]


class Anchor(NamedTuple):
    """The bot from which a table is measured, and its rating."""

    bot: str
    elo: float = CENTRE

    @classmethod
    def parse(cls, text: str) -> "Anchor":
        """From `BOT=ELO`. A bot's own name may hold an equals sign, so the last one counts."""
        bot, _, elo = text.rpartition("=")
        if not bot.strip() or not re.fullmatch(r"\s*-?[0-9]{1,6}(\.[0-9]*)?\s*", elo):
            raise ArenaError(f"--anchor {quoted(text)}: write it as BOT=ELO, such as greedy=1500.")
        return cls(bot.strip(), float(elo))

    def check_among(self, names: Iterable[str]) -> None:
        if self.bot not in (known := sorted(set(names))):
            raise ArenaError(f"--anchor: {quoted(self.bot)} played none of these matches. {suggest(self.bot, known)}")


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Row(_Frozen):
    """One bot, or one version of a bot."""

    bot: str
    version: int | None = None
    elo: float
    error: float | None
    """Half the width of the 95% interval. Classic Elo has none."""
    matches: int
    faults: int = 0
    provisional: bool = False
    group: int = 0
    """Ratings can be compared only within a group. Group 0 is the main one."""
    deals: int = 0
    clear_of_next: bool | None = None
    """Whether the gap to the next row of the group is greater than that gap's own 95% error."""
    win_rate: float = 0.0
    """The share of its seats that finished first, alone or not. A match in which all tie has no winner."""
    win_rate_by_seat: list[float | None] = []
    mean_score: float | None = None
    seconds_per_move: float | None = None
    fault_kinds: dict[str, int] = {}
    first_fault: str | None = None
    sure: float | None = None
    """In the top places of a race: the chance that it truly belongs in this one."""
    overall_chances: list[float] = []
    """In a race of several games: the chance that it truly belongs in each of the top places overall."""

    @property
    def label(self) -> str:
        """The name with its version, which no other row of the table has."""
        return self.bot if self.version is None else f"{self.bot} v{self.version}"


class Meeting(_Frozen):
    """How two bots did against each other. `row` and `opponent` are indices into the table's rows."""

    row: int
    opponent: int
    score: float
    """The share of meetings in which `row` finished ahead. A tie is a half, unless the table drops ties."""
    meetings: int


class Table(_Frozen):
    """The ratings for one game, table size and set of options. Each group has its best first, and newcomers last."""

    game: str
    players: int
    fewest_players: int | None = Field(default=None, exclude=True)
    """Set if some matches had fewer than `players`, as only a results file can. It is for the title alone."""
    options: dict[str, Any] = {}
    rows: list[Row]
    matches: int = 0
    deals: int = 0
    method: Method = "fit"
    ties: Literal["half", "drop"] = "half"
    win_rate_by_seat: list[float | None] = []
    head_to_head: list[Meeting] = []
    """Each pair that met among the leading rows, once, with the better-placed bot as `row`."""
    notes: list[str] = []
    partial: bool = False
    """Whether its tournament is unfinished, or ran out of time before its planned deals."""
    unplayed: list[str] = []
    """The bots that were entered for its game and have no row."""
    disqualified: list[str] = []
    """The teams whose matches it leaves out."""
    closed: bool = False
    """Whether it is a ladder's table that is not played any more. It then has no part in the overall standing."""

    @property
    def title(self) -> str:
        """The game, the table size and the options, as in `dealt, 4 players, tokens=3`."""
        options = [f"{name}={json.dumps(value)}" for name, value in self.options.items()]
        players = f"{self.fewest_players} to {self.players}" if self.fewest_players else self.players
        return ", ".join(filter(None, [self.game, f"{players} players", *options]))

    def places(self) -> list[int]:
        """Each row's place in its group, from 1. Equal ratings share a place."""
        places: list[int] = []
        start = 0
        for index, row in enumerate(self.rows):
            if row.group != self.rows[start].group:
                start = index
            level = index > start and row.elo == self.rows[index - 1].elo
            places.append(places[-1] if level else index - start + 1)
        return places

    def meetings_of(self, row: int) -> dict[int, Meeting]:
        """The head-to-head results of one row, from its own side, by the opponent's row."""
        found = {}
        for met in self.head_to_head:
            if met.row == row:
                found[met.opponent] = met
            elif met.opponent == row:
                found[met.row] = Meeting(row=row, opponent=met.row, score=1 - met.score, meetings=met.meetings)
        return found


def percent(chance: float) -> str:
    """A chance that was found by sampling is never shown as a certainty."""
    return ">99%" if chance > 0.99 else f"{chance:.0%}"
