"""From the bots that a user named on this machine to a tournament's entrants."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from arena_bots.house import HOUSE_NAMES, house_bot
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.bot_files import BotPackage, build_bot, load_bot
from arena_tournaments.bot_files.build import install_requirements, program_of
from arena_tournaments.bot_files.languages import language_of
from arena_tournaments.bot_files.settings import is_bot_file
from arena_tournaments.model.entrants import Entrant, Kind, house_entrant
from arena_tournaments.model.params import NAME, tidy_params

Manifest = dict[str, str]


def is_house_name(spec: str) -> bool:
    return spec.partition(":")[0].strip().lower() in HOUSE_NAMES


def checked_house_entrant(spec: str) -> Entrant:
    house_bot(spec)
    return house_entrant("".join(spec.lower().split()))


def split_params(spec: str) -> tuple[str, str]:
    """The path in `fox.py:depth=2`, and the parameters. A path may itself hold a colon."""
    for colon in re.finditer(":", "" if _exists(Path(os.path.expanduser(spec))) else spec):
        path, params = spec[: colon.start()], spec[colon.end() :]
        if NAME.match(params) or ("/" not in params and path and _exists(Path(os.path.expanduser(path)))):
            try:
                return path, tidy_params(params)
            except ArenaError as error:
                raise ArenaError(f"{path}: {error}") from None
    return spec, ""


def with_params(name: str, params: str) -> str:
    """A bot's name or path, with its parameters."""
    return f"{name}:{params}" if params else name


def beside(file: Path, spec: str) -> str:
    """A bot that `file` names, as it is named from the current folder. The file may have been written on Windows."""
    if is_house_name(spec) or not spec:
        _warn_of_namesake(file.parent.absolute(), spec)
        return spec
    spec, params = split_params(spec)
    path = file.parent / os.path.expanduser(spec.replace("\\", "/"))
    if not _exists(path) and not path.suffix and "/" not in spec:
        raise ArenaError(f"{file}: {_unknown(spec)}")
    return with_params(f"./{path}" if is_house_name(str(path)) else str(path), params)


def find_bot(spec: str) -> Entrant | BotPackage:
    """A house bot, or the user's bot at that path."""
    if is_house_name(spec):
        _warn_of_namesake(Path().absolute(), spec)
        return checked_house_entrant(spec)
    spec, params = split_params(spec)
    path = Path(os.path.expanduser(spec))
    if not spec.strip() or not (_exists(path) or path.suffix or "/" in spec):
        raise ArenaError(_unknown(spec))
    return replace(load_bot(path), params=params)


@cache
def _warn_of_namesake(folder: Path, spec: str) -> None:
    """A bare house name always means the house bot. Says so, once, if the user has a bot in a folder of that name."""
    name = spec.strip()
    own = folder / name
    if name and os.path.isdir(own) and any(is_bot_file(path.name) or language_of(path.name) for path in own.glob("*")):
        logging.getLogger("arena").warning("%s is the house bot. For your folder %s, write ./%s", name, own, name)


def _unknown(spec: str) -> str:
    return (
        f"{quoted(spec)} is not a house bot, a file or a folder. {suggest(spec, HOUSE_NAMES)} "
        "Your own bot is a source file or a folder with a bot.toml."
    )


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def enter(
    bots: Sequence[Entrant | BotPackage], on_build: Callable[[str], None] = lambda name: None, build: bool = True
) -> list[Entrant]:
    """Builds users' bots, checks that they can start, and numbers all under names that differ.

    Without `build`, no `build` line is run, and a source file is built in the sandbox.
    """
    entrants, built = [], set()
    for bot in bots:
        if isinstance(bot, BotPackage):
            if bot.language:
                program_of(bot, trusted=build, on_build=on_build)
            elif bot.build and build and bot.path not in built:
                built.add(bot.path)
                on_build(bot.name)
                build_bot(bot)
            elif bot.settings.requirements and bot.path not in built:
                built.add(bot.path)
                on_build(bot.name)
                install_requirements(bot)
            bot.command()
            name = with_params(bot.name, bot.params)
            bot = Entrant(name, Kind.LOCAL, str(bot.path), bot.digest(), games=bot.games, params=bot.params)
        entrants.append(bot)
    return numbered(_told_apart(entrants))


def numbered(entrants: Sequence[Entrant]) -> list[Entrant]:
    return [replace(entrant, id=number) for number, entrant in enumerate(entrants, 1)]


def _told_apart(entrants: list[Entrant]) -> list[Entrant]:
    """Different bots of one name get their folder's name in front; the same bot twice gets a number."""
    sources = Counter(name for name, _ in {(entrant.name, entrant.source) for entrant in entrants})
    taken: set[str] = set()
    named = []
    for entrant in entrants:
        name = entrant.name
        if sources[name] > 1 and entrant.kind is Kind.LOCAL:
            path = Path(entrant.source)
            is_renamed = path.is_dir() and with_params(path.name, entrant.params) != name
            name = f"{path.name if is_renamed else path.parent.name}/{name}"
        unique, copy = name, 1
        while unique in taken:
            copy += 1
            unique = f"{name}#{copy}"
        taken.add(unique)
        named.append(replace(entrant, name=unique))
    return named


def manifests_of(entrants: Sequence[Entrant]) -> dict[int, Manifest]:
    return {entrant.id: load_bot(entrant.source).manifest() for entrant in entrants if entrant.kind is Kind.LOCAL}


def change_in(entrant: Entrant, manifest: Manifest) -> str | None:
    """What has happened to a local bot's files since `manifest` was taken, if anything."""
    try:
        now = load_bot(entrant.source).manifest()
    except ArenaError as error:
        return str(error).removesuffix(".")
    for name in sorted(now.keys() | manifest.keys()):
        if now.get(name) != manifest.get(name):
            what = "is new" if name not in manifest else "is missing" if name not in now else "has changed"
            return f"{quoted(name)} {what} ({entrant.source})"
    return None
