"""The sandbox for strangers' bots: no network, no files but their own, nothing that lasts, and limits."""

import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from arena_engine import COMPILED
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.cache_folder import cache_folder
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.sandbox import bubblewrap
from arena_tournaments.sandbox.installation import LINKS_FOLDER, find_installation

MIB: Final = 2**20
BOT_FOLDER: Final = Path("/bot")
SOCKET: Final = Path("/run/arena.sock")
OWN_PACKAGES: Final = Path("/packages")
# The sandbox has the kit but not the command line, and `arena engine` needs only the kit.
ENGINE_COMMAND: Final = b"""#!/bin/sh
[ "$*" = engine ] && exec python -P -m arena_bots.look_ahead
echo 'The sandbox has only `arena engine`.' >&2
exit 2
"""
# The packages that every Python bot can count on, and their modules.
PACKAGES: Final = ("card-arena", "grpcio", "numpy", "protobuf")
MODULES: Final = ("arena_bots", "arena_engine", "arena_protocol", "grpc", "h2", "numpy")
# A server always has it, and an entrant's small install does not.
NUMPY: Final = "numpy"
VERSION_COMMANDS: Final = {"python": [sys.executable, "-V"], "node": ["node", "-v"], "java": ["java", "--version"]}
# Left alone, these libraries start a thread for each core, which can be more than a bot may have.
THREAD_COUNTS: Final = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "2",
    "TOKIO_WORKER_THREADS": "2",
    "GOMAXPROCS": "2",
}
PROBE_SECONDS: Final = 120


@dataclass(frozen=True)
class Sandbox:
    """Limits for one bot process with its children. `memory` and `disk` are bytes; `processes` counts threads too.

    `extra_packages` names installed Python packages that bots are promised. `hidden` names folders, such as the data
    folder, that stay out of sight even if they lie inside one that bots must see.
    """

    memory: int = 512 * MIB
    processes: int = 64
    disk: int = 64 * MIB
    extra_packages: tuple[str, ...] = ()
    hidden: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        # With less, gRPC hangs rather than fails; and to the kernel a disk of size 0 has no limit.
        if self.memory < 64 * MIB or self.processes < 32 or self.disk < MIB:
            raise ArenaError("The sandbox needs at least 64 MiB of memory, 32 processes and 1 MiB of disk.")

    def problem(self) -> str | None:
        """Why bots cannot be sandboxed here, with the remedy. None if a real trial works."""
        if missing := bubblewrap.missing_parts():
            return f"The sandbox does not work: {missing}"
        try:
            self.packages()
            trial = self._probe([sys.executable, "-c", f"import {', '.join(self._modules())}"])
        except ArenaError as error:
            return str(error)
        if trial.returncode == 0:
            return None
        cause = trial.stdout.strip().rpartition("\n")[2][:300] or f"exit status {trial.returncode}"
        return f"The sandbox does not work: {cause.removesuffix('.')}. {bubblewrap.remedy(trial.stdout)}".strip()

    def command(
        self, words: list[str], folder: Path, socket_path: str | Path, token: str, packages: Path | None = None
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and the whole environment that run `words` with `folder` as the bot's own.

        `packages` is a folder of Python packages that this bot alone can import.
        """
        if missing := bubblewrap.missing_parts():
            raise HostFailure(f"The sandbox does not work: {missing}")
        socket = Path(socket_path).resolve()
        # The bot may run as another user. The socket's private folder is what keeps others out.
        socket.chmod(0o666)
        mounts = {BOT_FOLDER: folder, SOCKET: socket, LINKS_FOLDER / "arena": _engine_command()}
        environment = {**self._environment(), "ARENA_BOT_ADDRESS": f"unix://{SOCKET}", "ARENA_BOT_TOKEN": token}
        if packages:
            mounts[OWN_PACKAGES] = packages
            environment["PYTHONPATH"] = ":".join(filter(None, [str(OWN_PACKAGES), environment["PYTHONPATH"]]))
        return self._confine(words, mounts, BOT_FOLDER), environment

    def tool_command(
        self, words: list[str], mounts: dict[Path, Path], shown: Iterable[Path]
    ) -> tuple[list[str], dict[str, str]]:
        """As `command`, for a compiler: it has no socket, and also sees `shown`. `mounts` includes BOT_FOLDER."""
        if missing := bubblewrap.missing_parts():
            raise HostFailure(f"The sandbox does not work: {missing}")
        path = find_installation(self._modules()).path
        return self._confine(words, mounts, BOT_FOLDER, shown), {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8"}

    def runtimes(self) -> dict[str, str]:
        """The version of each of python, node and java that runs inside."""
        if bubblewrap.missing_parts():
            return {}
        versions = {}
        for name, command in VERSION_COMMANDS.items():
            answer = self._probe(command)
            if answer.returncode == 0 and (found := re.search(r"^(?!Picked up)\D*([\d.]+)", answer.stdout, re.M)):
                versions[name] = found[1]
        return versions

    def packages(self) -> dict[str, str]:
        """The version of each Python package that bots are promised."""
        return {name: _distribution(name).version for name in (*_installed(PACKAGES), *self.extra_packages)}

    def limits(self) -> dict[str, int]:
        """Every limit on a bot's processes, by name."""
        return {
            "memory_bytes": self.memory,
            "processes": self.processes,
            "disk_bytes": self.disk,
            "open_files": bubblewrap.OPEN_FILES,
        }

    def _modules(self) -> tuple[str, ...]:
        return (*_installed(MODULES), *(module for name in self.extra_packages for module in _modules_of(name)))

    def _confine(
        self, command: list[str], mounts: dict[Path, Path], folder: Path, shown: Iterable[Path] = ()
    ) -> list[str]:
        installation, scratch = find_installation(self._modules()).showing(shown), cache_folder()
        hidden = (*map(Path, self.hidden), scratch)
        cell = bubblewrap.Cell(installation, mounts, hidden, folder, self.memory, self.processes, self.disk)
        return bubblewrap.confine(command, cell, scratch)

    def _environment(self) -> dict[str, str]:
        installation = find_installation(self._modules())
        heap = self.memory * 5 // 8 // MIB
        return {
            **THREAD_COUNTS,
            "PATH": installation.path,
            "HOME": "/tmp",
            "USER": "bot",
            "LANG": "C.UTF-8",
            "PYTHONPATH": installation.python_path,
            "PYTHONUNBUFFERED": "1",
            **({} if COMPILED else {"ARENA_ENGINE": "interpreted"}),
            # Runtimes size their heaps by the machine's memory unless told.
            "JAVA_TOOL_OPTIONS": f"-Xmx{heap}m -XX:+UseSerialGC -XX:ActiveProcessorCount=2 -XX:-UsePerfData",
            "NODE_OPTIONS": f"--max-old-space-size={heap}",
            "GOMEMLIMIT": f"{heap}MiB",
        }

    def _probe(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                self._confine(command, {}, Path("/tmp")),
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                timeout=PROBE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 1, f"a trial took over {PROBE_SECONDS} s")


def _engine_command() -> Path:
    return bubblewrap.kept_file(cache_folder() / "arena.sh", ENGINE_COMMAND, 0o755)


def _distribution(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except (metadata.PackageNotFoundError, ValueError):
        raise ArenaError(
            f"The package {quoted(name)} is not installed. Add it to the arena's Python with pip."
        ) from None


@cache
def _modules_of(name: str) -> tuple[str, ...]:
    """The module named like a package, or else all its public top-level modules."""
    package = _distribution(name)
    namesake = re.sub(r"[-.]", "_", name.lower())
    if find_spec(namesake):
        return (namesake,)
    tops = {file.parts[0].removesuffix(".py") for file in package.files or () if file.suffix == ".py"}
    tops.update((package.read_text("top_level.txt") or "").split())
    return tuple(sorted(top for top in tops if top.isidentifier() and not top.startswith("_") and find_spec(top)))


def _installed(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name != NUMPY or find_spec(NUMPY)]
