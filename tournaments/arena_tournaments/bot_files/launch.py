"""From a bot's `run` line to a command that works here, forgiving what other systems do to files."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.platforms import built_for, wrong_platform
from arena_tournaments.bot_files.selection import composed

PYTHONS: Final = re.compile(r"python3?|(\./)?\.?venv/bin/python3?")
SHELLS: Final = frozenset({"sh", "bash", "dash", "zsh"})
SCRIPT_SUFFIXES: Final = (".py", ".sh", ".js", ".mjs", ".cjs", ".jar")
# A mended script travels as one argument, and Linux allows those 128 KiB.
MAX_MENDED_SCRIPT: Final = 100_000


class MissingProgram(ArenaError):
    def __init__(self, message: str, program: str) -> None:
        super().__init__(message)
        self.program = program


def search_path() -> str:
    """The PATH with this interpreter first, so `python` in a bot's scripts has the kit too."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])


def bot_environment() -> dict[str, str]:
    """This process's environment, less its secrets, for a build or for a bot outside the sandbox."""
    kept = {name: value for name, value in os.environ.items() if name != "ARENA_TOKEN" and not name.startswith("RAY_")}
    return {**kept, "PATH": search_path(), "PYTHONUNBUFFERED": "1"}


def shadowed_modules(folder: Path) -> list[str]:
    """The Python files in `folder` that are named like a module that the kit needs."""
    taken = sys.stdlib_module_names | {"grpc", "google", "hpack", "hyperframe", "numpy"}
    return sorted(path.name for path in folder.glob("*.py") if path.stem in taken)


def resolve_command(run: Sequence[str], root: Path) -> list[str]:
    """The arguments for `run`, to be started in `root`. The bot's own files stay relative to it."""
    program, *arguments = (_as_on_disk(word, root) for word in run)
    program, *arguments = *_start(program, root), *arguments
    script = next(iter(arguments[1:] if arguments[:1] == ["-jar"] else arguments), "")
    if _is_inside(script) and not script.startswith("-"):
        if script.endswith(SCRIPT_SUFFIXES) and not os.path.exists(root / script):
            raise _missing(script)
        if Path(program).name in SHELLS and os.path.isfile(root / script):
            return [program, *_without_carriage_returns(root / script), *arguments]
    return [program, *arguments]


def _is_inside(word: str) -> bool:
    """Only the bot's own files are looked at: this runs outside the sandbox, on a stranger's say-so."""
    return not os.path.isabs(word) and ".." not in word.split("/")


def _as_on_disk(word: str, root: Path) -> str:
    spellings = filter(_is_inside, (word, composed(word), composed(word).replace("\\", "/")))
    return next((spelling for spelling in spellings if os.path.exists(root / spelling)), word)


def _start(program: str, root: Path) -> list[str]:
    if PYTHONS.fullmatch(program):
        return [sys.executable]
    if not _is_inside(program):
        return [program]
    if os.path.isfile(root / program):
        return _start_file(program, root)
    if "/" in program or program.endswith(SCRIPT_SUFFIXES):
        raise _missing(program)
    return [_installed(program)]


def _missing(name: str) -> ArenaError:
    return ArenaError(f"`run` names {quoted(name)}, which is not among the bot's files. Is it built, and spelt so?")


def _installed(program: str) -> str:
    if PYTHONS.fullmatch(program):
        return sys.executable
    if not shutil.which(program, path=search_path()):
        raise MissingProgram(
            f"it needs the program {quoted(program)}, which is not installed on this machine.", program
        )
    return program


def _start_file(name: str, root: Path) -> list[str]:
    """A script is given to its interpreter, so it needs neither the run bit nor a clean first line."""
    path = root / name
    name = name if name.startswith("./") else f"./{name}"
    if built_for(path):
        if problem := wrong_platform(path):
            raise ArenaError(f"{quoted(name)} {problem}")
        if not os.access(path, os.X_OK):
            path.chmod(path.stat().st_mode | 0o111)
        return [name]
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first_line = file.readline(256).replace("\0", "")
    words = first_line[2:].split() if first_line.startswith("#!") else []
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    if not words:
        words = {".py": ["python"], ".js": ["node"], ".jar": ["java", "-jar"]}.get(path.suffix.lower(), ["sh"])
    return [_installed(Path(words[0]).name), *words[1:], name]


def _without_carriage_returns(script: Path) -> list[str]:
    """The shell's arguments that run a script saved on Windows as if it had not been. Empty for any other."""
    if script.stat().st_size > MAX_MENDED_SCRIPT:
        return []
    text = script.read_bytes()
    mended = text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return [] if mended == text or b"\0" in text else ["-c", os.fsdecode(mended)]
