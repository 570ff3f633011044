"""bot.toml."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Final, Literal

from packaging.requirements import Requirement
from pydantic import BaseModel, ConfigDict, Field, field_validator

from arena_engine.errors import quoted
from arena_engine.general.names import game_id
from arena_tournaments.model.text import is_name
from arena_tournaments.readers.toml import read_toml

BOT_FILE: Final = "bot.toml"
SHELL_OPERATORS: Final = frozenset({"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"})
_FILE_SUFFIXES: Final = (
    ".txt",
    ".whl",
    ".zip",
    ".tar",
    ".gz",
    ".tgz",
    ".bz2",
    ".tbz",
    ".xz",
    ".txz",
    ".lz",
    ".tlz",
    ".lzma",
)

Word = Annotated[str, Field(max_length=4096)]
Pattern = Annotated[str, Field(min_length=1, max_length=256)]


class BotSettings(BaseModel):
    """What a bot.toml says. `run` is kept as words and `build` as a line for the shell."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    run: tuple[Word, ...] = Field(max_length=256)
    name: str | None = Field(default=None, min_length=1, max_length=64)
    build: Word | None = None
    games: tuple[str, ...] = Field(default=(), max_length=100)
    protocol: Literal["grpc", "stdio"] = "grpc"
    include: tuple[Pattern, ...] = Field(default=(), max_length=50)
    exclude: tuple[Pattern, ...] = Field(default=(), max_length=50)
    requirements: tuple[Pattern, ...] = Field(default=(), max_length=100)

    @field_validator("run", mode="before")
    @classmethod
    def _split_into_words(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        words = shlex.split(value)
        if SHELL_OPERATORS.intersection(words) or (words and re.match(r"\w+=", words[0])):
            raise ValueError('it must be one command, with no shell. Put the line in a script: run = "sh start.sh"')
        return words

    @field_validator("run")
    @classmethod
    def _name_a_program(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if not words or not words[0] or any("\0" in word for word in words):
            raise ValueError('it must be the command that starts the bot, such as "python bot.py"')
        return words

    @field_validator("build", mode="before")
    @classmethod
    def _join_into_a_line(cls, value: object) -> object:
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            value = shlex.join(value)
        if isinstance(value, str) and "\0" in value:
            raise ValueError("it must be a command line")
        return (value.strip() or None) if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _be_printable(cls, name: str | None) -> str | None:
        if name is not None and not is_name(name):
            raise ValueError("a name is printable text with no slash")
        return name and name.strip()

    @field_validator("games", "include", "exclude", "requirements", mode="before")
    @classmethod
    def _allow_one_alone(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("games")
    @classmethod
    def _use_ids(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(game_id, names)))

    @field_validator("requirements")
    @classmethod
    def _name_packages(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        for line in lines:
            try:
                parsed = Requirement(line)
            except ValueError:
                parsed = None
            # pip would take a name that ends like an archive for a file.
            if parsed is None or parsed.url or parsed.name.lower().endswith(_FILE_SUFFIXES):
                raise ValueError(f'{quoted(line)} is not a package. List names and versions, such as ["scipy==1.14.1"]')
        return tuple(str(Requirement(line)) for line in lines)

    @field_validator("protocol", mode="before")
    @classmethod
    def _ignore_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value


def is_bot_file(name: str) -> bool:
    return name.lower() == BOT_FILE


def read_settings(path: Path) -> BotSettings:
    return read_toml(path, BotSettings, commands=("run", "build", "include", "exclude"))
