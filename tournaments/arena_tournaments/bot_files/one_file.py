"""Bots that are one source file: the languages, and which of them this machine can build."""

from pathlib import Path

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.bot import BotPackage
from arena_tournaments.bot_files.compiling import read_source
from arena_tournaments.bot_files.languages import LANGUAGES, Language, language_of
from arena_tournaments.bot_files.toolchains import NoToolchain, find_toolchain

__all__ = ["LANGUAGES", "Language", "available", "check_buildable", "create", "language_of", "why_not"]


def why_not(language: Language) -> str | None:
    """What keeps this machine from building the language, if anything does."""
    try:
        if language.is_built:
            find_toolchain(language.id)
    except NoToolchain as error:
        return str(error)
    return None


def available() -> list[Language]:
    """Python first. The first call asks each compiler for its version."""
    return [language for language in LANGUAGES.values() if not why_not(language)]


def check_buildable(package: BotPackage) -> None:
    """Refuses a source file that this machine has no toolchain for, or that is not text of a fitting size."""
    if not package.language:
        return
    read_source(package)
    if cause := why_not(package.language):
        others = ", ".join(language.name for language in available())
        raise ArenaError(f"{package.language.name} cannot be built here: {cause}. One file can be in {others}.")


def create(language: Language, path: Path) -> None:
    """Writes the starter as a new file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(language.starter)
    except FileExistsError:
        raise ArenaError(f"{path}: it exists. Choose a new name.") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be written ({error.strerror}).") from None
