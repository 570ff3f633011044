"""A tournament's settings, from its file and the flags that override it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from arena_engine.errors import ArenaError, quoted
from arena_engine.general.names import is_path
from arena_tournaments.model.settings import ServerSettings, TournamentSettings
from arena_tournaments.readers.toml import read_toml


def gather_settings(file: Path | None, flags: Mapping[str, Any], for_server: bool = False) -> TournamentSettings:
    """The file's settings, overridden by the flags that were given. Options are merged."""
    model = ServerSettings if for_server else TournamentSettings
    values: dict[str, Any] = {}
    if file:
        paths = [key for key in ("bots", "challenger", "games") if not flags.get(key)]
        values = read_toml(file, model, paths).model_dump(exclude_unset=True)
        if "games" in values:
            values["games"] = [_beside(file, name) if is_path(name) else name for name in values["games"]]
    given = {key: value for key, value in flags.items() if value not in (None, [], {}) and value is not False}
    if "options" in given:
        given["options"] = {**values.get("options", {}), **given["options"]}
    try:
        return model.model_validate(values | given)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        flag = "--" + {"games": "game", "bots": "bot"}.get(str(first["loc"][0]), str(first["loc"][0])).replace("_", "-")
        if first["type"] == "value_error":
            raise ArenaError(f"{flag}: {first['msg'].removeprefix('Value error, ')}") from None
        raise ArenaError(f"{flag} {quoted(first['input'])}: {first['msg'].replace('Input', 'it', 1)}.") from None


def _beside(file: Path, path: str) -> str:
    """A file's paths start from its own folder."""
    return os.path.join(file.parent, os.path.expanduser(path.replace("\\", "/")))


def split_options(pairs: list[str] | None) -> dict[str, str]:
    """`K=V` flags as a table."""
    options = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise ArenaError(f"--option {quoted(pair)}: write it as NAME=VALUE, such as tokens=3.")
        options[key.strip()] = value.strip()
    return options
