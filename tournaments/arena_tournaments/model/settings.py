"""What a tournament is asked to be: a file's keys, which are also `arena run`'s flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Final

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from arena_engine import Game, Setup, load_game
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.games import GAMES
from arena_engine.general.loading import checked_name
from arena_engine.general.names import game_id
from arena_tournaments.model.text import is_name, parse_duration, parse_end

LADDER: Final = "ladder"
MAX_NAME: Final = 64
MAX_BOTS: Final = 2000
MAX_DEALS: Final = 10_000_000
MAX_LINEUPS: Final = 100_000
MAX_MATCHES: Final = 10**12
SCHEDULES: Final = ("round-robin", "race", "knockout")
MAX_WORKERS: Final = 4096
SHORTEST_TIME: Final = 0.001


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _game_names(names: list[str]) -> list[str]:
    return list(dict.fromkeys(map(checked_name, names)))


def _game_ids(names: list[str]) -> list[str]:
    return list(dict.fromkeys(map(game_id, names)))


def _valid_name(name: str) -> str:
    if len(name) > MAX_NAME or not is_name(name):
        raise ArenaError(f"{quoted(name)} cannot be a name. Use 1 to {MAX_NAME} printable characters, with no slash.")
    if name.lower() == LADDER:
        raise ArenaError(f"{quoted(name)} is the name of a server's ladder. Choose another.")
    return name


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ArenaError(f"it needs a number, not {str(value).lower()}.")
    return value


def _some_time(seconds: float) -> float:
    if seconds < SHORTEST_TIME:
        raise ArenaError("it must be at least 1ms.")
    return seconds


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _schedule_name(name: str) -> str:
    if (plain := "-".join(name.lower().replace("_", " ").split())) not in SCHEDULES:
        raise ArenaError(f"{quoted(name)} is not a schedule. {suggest(plain[:40], SCHEDULES)}")
    return plain


def _groups(value: object) -> object:
    """Each group is `"a,b"` or a list of names."""
    groups = _listed(value)
    if not isinstance(groups, list):
        return groups
    return [[name.strip() for name in group.split(",")] if isinstance(group, str) else group for group in groups]


def _two_or_more(groups: list[list[str]]) -> list[list[str]]:
    for group in groups:
        if len(set(group)) < 2:
            raise ArenaError(f"{quoted(','.join(group))} must name two bots or teams, as in fox,owl.")
    return groups


Count = Annotated[int, BeforeValidator(_not_boolean)]
Seconds = Annotated[float, BeforeValidator(parse_duration)]
SomeSeconds = Annotated[Seconds, AfterValidator(_some_time)]
Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class TournamentSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[Text, AfterValidator(_valid_name)] | None = None
    # Each is an id or a path.
    games: Annotated[Names, AfterValidator(_game_names)] = Field([], validation_alias=AliasChoices("games", "game"))
    bots: Names = Field([], validation_alias=AliasChoices("bots", "bot"), max_length=MAX_BOTS)
    challenger: str | None = Field(None, validation_alias=AliasChoices("challenger", "gauntlet"))
    entrants: bool = False
    hold_back: bool = False
    players: Count | None = None
    options: dict[str, Any] = Field({}, validation_alias=AliasChoices("options", "option"))
    deals: Count = Field(100, ge=1, le=MAX_DEALS)
    max_lineups: Count = Field(500, ge=1, le=MAX_LINEUPS)
    seed: Text | None = None
    move_time: SomeSeconds = 1.0
    bank: Seconds = 5.0
    start_time: SomeSeconds = 30.0
    sandbox: bool = False
    workers: Annotated[Count, Field(ge=0, le=MAX_WORKERS)] | None = None
    ray: str | None = None
    schedule: Annotated[str, AfterValidator(_schedule_name)] = "round-robin"
    top: Count = Field(3, ge=1, le=MAX_BOTS)
    seeded_by: Text | None = None
    matches: Annotated[Count, Field(ge=1, le=MAX_MATCHES)] | None = None
    budget: SomeSeconds | None = None
    until: Annotated[float, BeforeValidator(parse_end)] | None = None
    exclude: Names = []
    apart: Annotated[list[list[str]], BeforeValidator(_groups), AfterValidator(_two_or_more)] = []

    @property
    def is_uncapped(self) -> bool:
        """Whether a limit takes the place of the number of deals."""
        return "deals" not in self.model_fields_set and any((self.matches, self.budget, self.until))

    def check_together(self) -> None:
        if self.challenger and self.schedule != "round-robin":
            raise ArenaError(f"--challenger is for a round robin, and not for a {self.schedule}.")
        if self.seeded_by and self.schedule != "knockout":
            raise ArenaError("--seeded-by is for a knockout. Add --schedule knockout.")
        if "top" in self.model_fields_set and self.schedule == "round-robin":
            raise ArenaError("--top names the places that a race must get right. Add --schedule race.")


class ServerSettings(TournamentSettings):
    """For a server, which has games that this machine may lack, and loads none that it is told of."""

    games: Annotated[Names, AfterValidator(_game_ids)] = Field([], validation_alias=AliasChoices("games", "game"))


@dataclass(frozen=True)
class TimeLimits:
    """In seconds."""

    move_time: float = 1.0
    bank: float = 5.0
    start_time: float = 30.0


def setups_for(games: Sequence[str | Game], players: int | None, options: Mapping[str, Any]) -> list[Setup]:
    """Loads the games that are named. Each option goes to the games that have it.

    With no games, all of the five that seat `players` are played. With no `players`, each has its usual number.
    """
    chosen = list(dict.fromkeys(map(load_game, games)))
    chosen = chosen or [game for game in GAMES.values() if players in game.seats] or list(GAMES.values())
    given: dict[str, dict[str, Any]] = {}
    for game in chosen:
        if game.id in given:
            raise ArenaError(f"Two different games are named {game.id}. Rename the file or folder of one.")
        given[game.id] = {}
    takers = {option.name.lower(): option.name for game in chosen for option in game.options}
    for key, value in options.items():
        name = key.strip().lower()
        if name not in takers:
            names = ", ".join(game.id for game in chosen)
            raise ArenaError(f"{quoted(key)} is not an option of {names}. {suggest(name, takers.values())}")
        for game in chosen:
            if any(option.name.lower() == name for option in game.options):
                given[game.id][name] = game.parse_option(name, value) if isinstance(value, str) else value
    return [game.setup(players, given[game.id]) for game in chosen]


def limits_of(settings: TournamentSettings) -> TimeLimits:
    return TimeLimits(settings.move_time, settings.bank, settings.start_time)
