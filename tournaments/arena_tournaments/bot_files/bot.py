"""A user's bot on this machine's disk."""

import hashlib
import json
import sys
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.languages import Language, language_of
from arena_tournaments.bot_files.launch import MissingProgram, resolve_command, shadowed_modules
from arena_tournaments.bot_files.limits import MAX_FILES
from arena_tournaments.bot_files.selection import Selection, composed, files_under, is_junk
from arena_tournaments.bot_files.settings import BotSettings, is_bot_file, read_settings
from arena_tournaments.model.cache_folder import cache_folder

NEEDS_BOT_FILE: Final = 'there is no bot.toml. Add one that says how to start the bot, such as: run = "python bot.py"'
# A file's times are coarse, so one written just now could change again without their changing.
SETTLED_SECONDS: Final = 2
# Where the program that we built from a source file has a copy of it.
SOURCE_FOLDER: Final = "source"


@dataclass(frozen=True)
class BotPackage:
    """A bot's files and how to start it. Its processes run in `root`."""

    name: str
    root: Path
    settings: BotSettings
    lone_file: str | None = None
    params: str = ""

    @property
    def path(self) -> Path:
        """What `load_bot` takes to find this bot again."""
        return self.root / self.lone_file if self.lone_file else self.root

    @property
    def language(self) -> Language | None:
        """Set if the bot is one source file, which we build."""
        language = language_of(self.lone_file or "")
        return language if language and language.is_built else None

    @property
    def games(self) -> tuple[str, ...]:
        """The games that bot.toml claims; empty for all."""
        return self.settings.games

    @property
    def build(self) -> str | None:
        return self.settings.build

    def command(self) -> list[str]:
        """The arguments that start the bot in `root` on this machine. Raises ArenaError if it cannot start here."""
        if self.language:
            program = from_folder(cache_folder() / self.digest() / "bot", self.name)
            return [str(program.root / word) if word.startswith("./") else word for word in program.command()]
        try:
            words = resolve_command(self.settings.run, self.root)
        except MissingProgram as error:
            raise MissingProgram(f"{self.name}: {error}", error.program) from None
        except (ArenaError, OSError) as error:
            raise ArenaError(f"{self.name}: {error}") from None
        # -P keeps the folder off the module path, where a random.py would hide the standard library's.
        if self.lone_file and shadowed_modules(self.root):
            words.insert(1, "-P")
        if self.settings.protocol == "stdio":
            return [sys.executable, "-P", "-m", "arena_bots.stdio", "--", *words]
        return words

    def files(self) -> dict[str, Path]:
        """The files that make up the bot, by relative path in order."""
        if self.lone_file:
            return {composed(self.lone_file): self.path}
        return files_under(self.root, Selection(self.settings))

    def manifest(self) -> dict[str, str]:
        """Each file's SHA-256, by relative path."""
        try:
            return {name: _checksum(path) for name, path in self.files().items()}
        except OSError as error:
            raise unreadable(error) from None

    def digest(self) -> str:
        """Names the content: the same for a file, a folder, a zip and a tar.gz of the same files."""
        return hashlib.sha256(json.dumps(self.manifest(), sort_keys=True).encode()).hexdigest()


def unreadable(error: OSError) -> ArenaError:
    return ArenaError(f"{error.filename}: cannot be read ({error.strerror}).")


def from_file(path: Path) -> BotPackage:
    script = f"./{path.name}" if path.name.startswith("-") else path.name
    package = BotPackage(composed(path.stem), path.parent.resolve(), BotSettings(run=("python", script)), path.name)
    return replace(package, settings=BotSettings(run=(script,), protocol="stdio")) if package.language else package


def from_folder(folder: Path, default_name: str) -> BotPackage:
    """The bot in a folder that holds a bot.toml, or nothing but one source file."""
    names = sorted(path.name for path in folder.iterdir() if not is_junk((path.name,)))
    if bot_file := next(filter(is_bot_file, names), None):
        settings = read_settings(folder / bot_file)
        return BotPackage(settings.name or composed(default_name), folder.resolve(), settings)
    if len(names) == 1 and language_of(names[0]) and (folder / names[0]).is_file():
        return from_file(folder / names[0])
    raise ArenaError(f"{folder}: {NEEDS_BOT_FILE}")


def _checksum(path: Path) -> str:
    status = path.stat()
    hash_file = _hash_file if time.time() - status.st_ctime > SETTLED_SECONDS else _hash_file.__wrapped__
    return hash_file(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=2 * MAX_FILES)
def _hash_file(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
