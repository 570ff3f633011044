"""A finished rating table. Its fields are the keys of `--json`."""

import json
from typing import Any, Final, Literal

from pydantic import BaseModel, ConfigDict, Field

PROVISIONAL_BELOW: Final = 10
"""A bot with fewer deals than this is provisional."""

Method = Literal["fit", "classic"]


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
    """The ratings for one game, table size and set of options. Rows go best first within each group."""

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
