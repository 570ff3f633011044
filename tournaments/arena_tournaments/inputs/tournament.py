"""What a tournament is asked to be: a file's keys, which are also `arena run`'s flags."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Final

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from arena_engine.errors import ArenaError, quoted
from arena_engine.games import find_game
from arena_tournaments.inputs.durations import parse_duration
from arena_tournaments.inputs.text import is_name
from arena_tournaments.inputs.toml import read_toml

LADDER: Final = "ladder"
MAX_NAME: Final = 64
MAX_BOTS: Final = 2000
MAX_DEALS: Final = 10_000_000
MAX_LINEUPS: Final = 100_000
MAX_WORKERS: Final = 4096
SHORTEST_TIME: Final = 0.001


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _game_ids(names: list[str]) -> list[str]:
    return list(dict.fromkeys(find_game(name).id for name in names))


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


Count = Annotated[int, BeforeValidator(_not_boolean)]
Seconds = Annotated[float, BeforeValidator(parse_duration)]
SomeSeconds = Annotated[Seconds, AfterValidator(_some_time)]
Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class TournamentSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[Text, AfterValidator(_valid_name)] | None = None
    games: Annotated[Names, AfterValidator(_game_ids)] = Field([], validation_alias=AliasChoices("games", "game"))
    bots: Names = Field([], validation_alias=AliasChoices("bots", "bot"), max_length=MAX_BOTS)
    challenger: str | None = Field(None, validation_alias=AliasChoices("challenger", "gauntlet"))
    entrants: bool = False
    players: Count = 4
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


def gather_settings(file: Path | None, flags: Mapping[str, Any]) -> TournamentSettings:
    """The file's settings, overridden by the flags that were given. Options are merged."""
    values = read_toml(file, TournamentSettings).model_dump(exclude_unset=True) if file else {}
    given = {key: value for key, value in flags.items() if value not in (None, [], {}) and value is not False}
    if "options" in given:
        given["options"] = {**values.get("options", {}), **given["options"]}
    try:
        return TournamentSettings.model_validate(values | given)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        flag = "--" + {"games": "game", "bots": "bot"}.get(str(first["loc"][0]), str(first["loc"][0])).replace("_", "-")
        if first["type"] == "value_error":
            raise ArenaError(f"{flag}: {first['msg'].removeprefix('Value error, ')}") from None
        raise ArenaError(f"{flag} {quoted(first['input'])}: {first['msg'].replace('Input', 'it', 1)}.") from None


def split_options(pairs: list[str] | None) -> dict[str, str]:
    """`K=V` flags as a table."""
    options = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise ArenaError(f"--option {quoted(pair)}: write it as NAME=VALUE, such as tokens=3.")
        options[key.strip()] = value.strip()
    return options
