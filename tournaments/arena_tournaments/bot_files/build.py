"""Running a bot's `build` line, on its author's machine."""

import subprocess
import tempfile
from typing import Final

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.bot import BotPackage
from arena_tournaments.bot_files.launch import bot_environment
from arena_tournaments.bot_files.platforms import this_platform
from arena_tournaments.model.text import printable

KEPT_OUTPUT_BYTES: Final = 16_000
COMMAND_NOT_FOUND: Final = 127


class BuildFailed(ArenaError):
    """The message is one line, as always. `output` is the end of what the build printed, to show above it."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def build_bot(package: BotPackage, target: str | None = None) -> None:
    """Builds the bot in its folder for `target` (default: this machine). Does nothing if it has no `build`."""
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
