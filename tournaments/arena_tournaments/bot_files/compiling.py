"""From one source file to the archive of a bot that needs no build, and whose fault it is if that fails."""

import io
import json
import math
import os
import re
import tarfile
import tempfile
import threading
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from filelock import FileLock

from arena_engine.errors import ArenaError
from arena_tournaments.bot_files.archive import unpack
from arena_tournaments.bot_files.bot import SOURCE_FOLDER, BotPackage
from arena_tournaments.bot_files.languages import Language
from arena_tournaments.bot_files.limited_run import BuildLimits, Ending, run_limited
from arena_tournaments.bot_files.limits import MAX_SOURCE_BYTES
from arena_tournaments.bot_files.recipes import Recipe, lay_out
from arena_tournaments.bot_files.toolchains import NoToolchain, find_toolchain
from arena_tournaments.model.cache_folder import cache_folder
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.text import printable
from arena_tournaments.readers.text import read_text
from arena_tournaments.sandbox.procfs import out_of_memory_kills
from arena_tournaments.sandbox.sandbox import BOT_FOLDER, Sandbox

KEPT_OUTPUT_BYTES: Final = 16_000
# The program leaves through a pipe, so the sandbox needs no folder of this machine's to write to.
SCRIPT: Final = 'set -e; OUT="$TMPDIR/out"; mkdir "$OUT"; {{\n{script}\n}} >&2; cd "$OUT"; tar -cf - .'
CACHE_FOLDER: Final = Path("/cache")
ERROR_LINE: Final = re.compile(r"(^|: )(fatal )?error\b|^\w+Error:|undefined reference|out of memory|: Error:")
NOT_FOUND: Final = re.compile(r"No such file|file not found|not in std|cannot find module|no required module")


class BuildFailed(ArenaError):
    """The message is one line, as always. `output` is what the build printed, to show above it."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class _Unexplained(BuildFailed):
    """Neither a limit nor a line of the source is the cause, so it may have been a passing trouble of the machine."""


def read_source(package: BotPackage) -> str:
    try:
        return read_text(package.path, MAX_SOURCE_BYTES)
    except ArenaError as error:
        raise BuildFailed(str(error).removeprefix(f"{package.root}{os.sep}")) from None


@dataclass(frozen=True)
class Compiler:
    """With no `sandbox`, a build can read all that this user can. Setting `stop` abandons the builds under way."""

    sandbox: Sandbox | None
    limits: BuildLimits = field(default_factory=BuildLimits)
    stop: threading.Event = field(default_factory=threading.Event)

    def build(self, package: BotPackage) -> bytes:
        """Raises BuildFailed only on evidence that the machine was sound, and otherwise HostFailure."""
        assert package.language and package.lone_file
        try:
            kept = {f"{SOURCE_FOLDER}/{package.lone_file}": package.path.read_bytes()}
            archive = _zipped(self._judged(package.language, read_source(package), package.lone_file) | kept)
            with tempfile.TemporaryDirectory(prefix=".building-", dir=cache_folder()) as scratch:
                _check_fits(archive, Path(scratch))
        except (OSError, NoToolchain, tarfile.TarError) as error:
            raise HostFailure(f"{package.language.name} cannot be built here: {error}") from None
        return archive

    def _judged(self, language: Language, source: str, name: str, is_retry: bool = False) -> dict[str, bytes]:
        kills = out_of_memory_kills()
        try:
            return self._compile(language, source, name)
        except BuildFailed as failure:
            if isinstance(failure, _Unexplained) and out_of_memory_kills() > kills:
                raise HostFailure("the machine ran out of memory during a build") from None
            try:
                self._compile(language, language.starter, language.file_name)
            except BuildFailed as ours:
                raise HostFailure(f"the {language.name} starter does not build here either ({ours})") from None
            if is_retry or not isinstance(failure, _Unexplained):
                raise
        return self._judged(language, source, name, is_retry=True)

    def _compile(self, language: Language, source: str, name: str) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory(
            prefix=".building-", dir=cache_folder(), ignore_cleanup_errors=True
        ) as scratch:
            folder = Path(scratch, "source")
            recipe = lay_out(language, source, folder)
            outside = {"PATH": os.environ.get("PATH", os.defpath), "HOME": os.path.expanduser("~"), "LANG": "C.UTF-8"}
            outside |= {**recipe.environment, "TMPDIR": scratch, "CACHE": str(recipe.cache)}
            if recipe.cache:
                self._prepare(recipe.preparation, recipe.cache, outside)
            command, environment = ["/bin/sh", "-c", SCRIPT.format(script=recipe.script)], outside
            if self.sandbox:
                mounts = {BOT_FOLDER: folder, **({CACHE_FOLDER: recipe.cache} if recipe.cache else {})}
                roomy = replace(self.sandbox, memory=self.limits.memory, disk=self.limits.disk, processes=128)
                command, inside = roomy.tool_command(command, mounts, find_toolchain(language.id).folders)
                environment = {**inside, **recipe.environment, "TMPDIR": "/tmp", "CACHE": str(CACHE_FOLDER)}
            ending = run_limited(command, environment, folder, self.limits, self.stop)
        if ending.excess or ending.status:
            raise _failure(ending, recipe, name, folder)
        files = _untarred(ending.product)
        if not (run := recipe.start(files)):
            raise BuildFailed(f"{name} has no `public static void main(String[] arguments)`.")
        return {**files, "bot.toml": f'run = {json.dumps(run, ensure_ascii=False)}\nprotocol = "stdio"\n'.encode()}

    def _prepare(self, script: str, cache: Path, environment: dict[str, str]) -> None:
        """It takes a moment if the cache is whole, so it is done before each build, and mends what a cleaner took."""
        cache.mkdir(exist_ok=True)
        cache.chmod(0o755)
        with FileLock(cache.with_suffix(".lock")):
            limits = replace(BuildLimits(), cpu=math.inf, stall=600)
            ending = run_limited(["/bin/sh", "-c", script], environment, cache, limits, self.stop)
        if ending.excess or ending.status:
            cause = ending.excess or printable(ending.printed[-300:].decode(errors="replace"))
            raise HostFailure(f"the standard library does not compile: {cause}")


def _untarred(product: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(product), mode="r:") as tar:
        readers = {member.name.removeprefix("./"): tar.extractfile(member) for member in tar if member.isfile()}
        return {name: reader.read() for name, reader in readers.items() if reader}


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as writer:
        for name, content in files.items():
            writer.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _check_fits(archive: bytes, scratch: Path) -> None:
    """A program is held to the limits of an upload, since every node unpacks it as one."""
    try:
        unpack(archive, scratch / "bot")
    except ArenaError as error:
        raise BuildFailed(str(error)) from None


def _failure(ending: Ending, recipe: Recipe, name: str, folder: Path) -> BuildFailed:
    # The start is kept, because later errors mostly follow from the first.
    output = printable(ending.printed[:KEPT_OUTPUT_BYTES].decode(errors="replace").replace("\r", ""), keep="\n\t")
    own_file = rf"(?<![\w/])(?:(?:file://)?(?:\.|{BOT_FOLDER}|{re.escape(str(folder))})/)?{re.escape(recipe.file_name)}"
    output = re.sub(own_file + r"\b", lambda _: name, output)
    message, has_line = _first_error([line.strip() for line in output.splitlines() if line.strip()], name)
    if ending.excess:
        return BuildFailed(f"stopped, because {ending.excess}." + (f" {message}" if has_line else ""), output)
    if NOT_FOUND.search(message):
        message += " (a build sees only its own file, the kit and the standard library)"
    return (BuildFailed if has_line else _Unexplained)(message or f"exit status {ending.status}", output)


def _first_error(lines: list[str], name: str) -> tuple[str, bool]:
    """The compiler's first complaint, led by its line of the source, and whether it has one."""
    places = {at: found[0] for at, line in enumerate(lines) if (found := re.search(rf"{re.escape(name)}(:\d+)+", line))}
    at = next((at for at, line in enumerate(lines) if ERROR_LINE.search(line)), min(places, default=len(lines) - 1))
    message = lines[at][:300] if lines else ""
    if at in places or not places:
        return message, at in places
    # Rust gives the place on the next line. C++ templates and Node give it some lines before.
    is_next = at + 1 in places and lines[at + 1].startswith("-->")
    nearest = at + 1 if is_next else max((each for each in places if each < at), default=None)
    return (message, False) if nearest is None else (f"{places[nearest]}: {message}", True)
