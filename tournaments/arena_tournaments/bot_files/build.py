"""Building a bot on its author's machine: its `build` line, or its one source file."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.bot import BotPackage
from arena_tournaments.bot_files.cache import materialise
from arena_tournaments.bot_files.compiling import KEPT_OUTPUT_BYTES, BuildFailed, Compiler
from arena_tournaments.bot_files.launch import bot_environment
from arena_tournaments.bot_files.one_file import check_buildable
from arena_tournaments.bot_files.platforms import this_platform
from arena_tournaments.bot_files.requirements import installed
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.text import printable
from arena_tournaments.sandbox.sandbox import Sandbox

COMMAND_NOT_FOUND: Final = 127


def build_bot(package: BotPackage, target: str | None = None) -> None:
    """Builds the bot in its folder for `target` (default: this machine). Does nothing if it needs no build."""
    if package.language:
        program_of(package, trusted=True)
    install_requirements(package)
    if package.build is None:
        return
    with tempfile.TemporaryFile() as log:
        status = subprocess.call(
            package.build,
            shell=True,
            cwd=package.root,
            env={**bot_environment(), "ARENA_TARGET": target or this_platform()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        log.seek(max(0, log.seek(0, 2) - KEPT_OUTPUT_BYTES))
        output = printable(log.read().decode(errors="replace").replace("\r", ""), keep="\n\t")
    if status != 0:
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        telling = next(
            (line for line in lines if "error" in line.lower()), lines[-1] if lines else "it printed nothing"
        )
        remedy = " Install that program, or put it on the PATH." if status == COMMAND_NOT_FOUND else ""
        raise BuildFailed(
            f"{package.name}: the build {quoted(package.build)} failed with status {status}: {telling[:300]}{remedy}",
            output,
        )


def install_requirements(package: BotPackage) -> None:
    try:
        installed(package.settings.requirements)
    except (ArenaError, HostFailure) as error:
        raise ArenaError(f"{package.name}: {error}") from None


def program_of(
    package: BotPackage, trusted: bool, digest: str = "", on_build: Callable[[str], None] = lambda name: None
) -> BotPackage:
    """The program of a source file, which is built unless the cache has it. `digest` names an earlier version.

    A source that is not `trusted` is built in the sandbox, if this machine has one.
    """

    def build() -> bytes:
        check_buildable(package)
        on_build(package.name)
        try:
            return Compiler(None if trusted or Sandbox().problem() else Sandbox()).build(package)
        except BuildFailed as error:
            raise BuildFailed(f"{package.name}: the build failed: {error}", error.output) from None
        except HostFailure as error:
            raise ArenaError(f"{package.name}: {error}.") from None

    return replace(materialise(digest or package.digest(), build), name=package.name)
