"""A tournament's settings, from its file and the flags that override it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.settings import TournamentSettings
from arena_tournaments.readers.toml import read_toml


def gather_settings(file: Path | None, flags: Mapping[str, Any]) -> TournamentSettings:
    """The file's settings, overridden by the flags that were given. Options are merged."""
    values: dict[str, Any] = {}
    if file:
        paths = [key for key in ("bots", "challenger") if not flags.get(key)]
        values = read_toml(file, TournamentSettings, paths).model_dump(exclude_unset=True)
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
