"""From the path that a user typed to a bot."""

import os
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, suggest
from arena_tournaments.bot_files.bot import BotPackage, from_file, from_folder, unreadable
from arena_tournaments.bot_files.cache import open_archive
from arena_tournaments.bot_files.languages import language_of
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES
from arena_tournaments.bot_files.settings import is_bot_file

ARCHIVE_SUFFIXES: Final = (".zip", ".tar.gz", ".tgz")
FORMS: Final = (
    "A bot is one file (.py, .cpp, .java, .go, .rs or .js), a folder with a bot.toml, or a zip or tar.gz of one."
)


def load_bot(path: str | Path) -> BotPackage:
    """The bot at `path`: a source file, a folder (or its bot.toml), a zip or a tar.gz."""
    path = Path(os.path.expanduser(path))
    try:
        if path.is_dir():
            return from_folder(path, path.resolve().name)
        if not path.is_file():
            raise ArenaError(f"{path}: there is no such file or folder. {_neighbours(path)}")
        if is_bot_file(path.name):
            return load_bot(path.parent)
        if language_of(path.name):
            return from_file(path)
        for suffix in ARCHIVE_SUFFIXES:
            if path.name.lower().endswith(suffix):
                return _from_archive(path, path.name[: -len(suffix)])
    except OSError as error:
        raise unreadable(error) from None
    raise ArenaError(f"{path}: this is not a bot. {FORMS}")


def _from_archive(path: Path, name: str) -> BotPackage:
    with path.open("rb") as file:
        archive = file.read(min(path.stat().st_size, MAX_ARCHIVE_BYTES + 1))
    try:
        return open_archive(archive, name)
    except ArenaError as error:
        raise ArenaError(f"{path}: {error}") from None


def _neighbours(path: Path) -> str:
    nearby = [file for file in path.parent.glob("*") if language_of(file.name)]
    nearby += [file.parent for file in path.parent.glob("*/bot.toml")]
    return suggest(str(path), sorted(map(str, nearby))) if nearby else FORMS
