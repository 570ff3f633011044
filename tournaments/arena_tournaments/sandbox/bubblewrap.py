"""The command line that runs a program in bubblewrap, and what to do when bubblewrap does not work."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from arena_tournaments.sandbox import seccomp
from arena_tournaments.sandbox.installation import Installation

PROGRAMS: Final = {"bwrap": "bubblewrap", "prlimit": "util-linux", "setpriv": "util-linux"}
NOBODY: Final = 65534
OPEN_FILES: Final = 256
STACK_BYTES: Final = 8 * 2**20
SHARED_MEMORY_BYTES: Final = 2**20
# Hands bubblewrap the filter as descriptor 9, and makes the bot the kernel's first choice when memory runs out.
PRELUDE: Final = 'echo 1000 >/proc/self/oom_score_adj; exec "$@" 9<"$0"'
REMEDIES: Final = {
    "Unknown option": (
        "Install bubblewrap 0.8 or later. Ubuntu has it from 24.04 and Debian from 12; "
        "on Ubuntu 22.04, build it from source."
    ),
    "PermissionError": "Bots run as the user nobody, who must be able to read Python's files: chmod -R a+rX them.",
    "ModuleNotFoundError": "Install it in the arena's Python, where every user can read it.",
    "bwrap:": (
        "Allow unprivileged user namespaces: put kernel.apparmor_restrict_unprivileged_userns=0 (on Ubuntu) or "
        "user.max_user_namespaces=10000 (elsewhere) in /etc/sysctl.d/99-card-arena.conf, which outlasts a reboot, and "
        "run sysctl --system. In Docker, give --privileged."
    ),
}


@dataclass(frozen=True)
class Cell:
    """All that one sandboxed process tree gets. `mounts` adds to the installation's; all are read-only."""

    installation: Installation
    mounts: Mapping[Path, Path]
    hidden: Iterable[Path]
    folder: Path
    memory: int
    processes: int
    disk: int


def missing_parts() -> str | None:
    """What this machine lacks for a sandbox, and how to get it."""
    if sys.platform != "linux":
        return f"it needs Linux and bubblewrap, and this is {sys.platform}. Use a Linux machine or virtual machine."
    if not seccomp.is_supported():
        return f"it needs one of these processors: {', '.join(seccomp.MACHINES)}."
    for program, package in PROGRAMS.items():
        if not shutil.which(program):
            return f"`{program}` is not installed. Install the system's package: apt install {package}."
    return None


def version() -> str:
    """Such as `0.8.0`."""
    return subprocess.run(["bwrap", "--version"], capture_output=True, text=True).stdout.strip().rpartition(" ")[2]


def remedy(output: str) -> str:
    """What to do about a sandbox that failed with this output."""
    return next((advice for sign, advice in REMEDIES.items() if sign in output), "")


def confine(command: list[str], cell: Cell, scratch: Path) -> list[str]:
    """The arguments that run `command` in `cell`. It keeps the environment that it is started with."""
    programs = {name: Path(shutil.which(name) or name).resolve() for name in PROGRAMS}
    mounts = {**cell.installation.mounts, **cell.mounts, Path("/run/prlimit"): programs["prlimit"]}
    words: list[object] = ["/bin/sh", "-c", PRELUDE, kept_file(scratch / "seccomp.bpf", seccomp.filter_program())]
    if os.geteuid() == 0:
        words += _as_nobody(mounts, programs)
    words += [programs["bwrap"], "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    words += ["--die-with-parent", "--new-session", "--hostname", "sandbox", "--seccomp", 9]
    words += ["--proc", "/proc", "--dev", "/dev", "--size", SHARED_MEMORY_BYTES, "--tmpfs", "/dev/shm"]
    words += ["--size", cell.disk, "--tmpfs", "/tmp"]
    for place, source in mounts.items():
        words += ["--ro-bind", source, place]
    for link, target in cell.installation.links.items():
        words += ["--symlink", target, link]
    for place in _places_to_cover(cell):
        words += ["--tmpfs", place, "--remount-ro", place]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cell.folder, "--"]
    # The data limit counts each thread's whole stack, used or not. It is a backstop: the referee measures real use.
    words += ["/run/prlimit", f"--data={cell.memory + cell.processes * STACK_BYTES}", f"--stack={STACK_BYTES}"]
    words += [f"--nproc={cell.processes}", f"--nofile={OPEN_FILES}", "--core=0", "--msgqueue=0", "--"]
    return [*map(str, words), *command]


def _as_nobody(mounts: Mapping[Path, Path], programs: Mapping[str, Path]) -> list[object]:
    """The kernel does not limit root's processes, so root becomes nobody first.

    Nobody cannot enter root's private folders, so this outer layer shows the same files without the folders around.
    """
    words: list[object] = [programs["bwrap"], "--die-with-parent", "--bind", "/proc", "/proc", "--dev", "/dev"]
    words += ["--dir", "/tmp"]
    sources = {*mounts.values(), *programs.values()}
    system = {place: source for place, source in mounts.items() if place.parent == Path("/") and place.is_symlink()}
    for source in sorted(source for source in sources if sources.isdisjoint(source.parents)):
        words += ["--dir", source.parent, "--ro-bind", source, source]
    for link, target in system.items():
        words += ["--symlink", target, link]
    words += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_KILL", "--"]
    # --die-with-parent works only if the parent may signal the child. This shell may; bubblewrap's monitor may not.
    words += ["/bin/sh", "-c", '"$@"; exit $?', "sh"]
    return [*words, programs["setpriv"], f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--inh-caps=-all"]


def _places_to_cover(cell: Cell) -> list[Path]:
    """Where the hidden folders would show through what is mounted. None of them is inside another."""
    hidden = [folder.resolve() for folder in cell.hidden if os.path.isdir(folder)]
    places = {
        place / folder.relative_to(source)
        for place, source in cell.installation.mounts.items()
        for folder in hidden
        if folder.is_relative_to(source)
    }
    return sorted(place for place in places if places.isdisjoint(place.parents))


def kept_file(path: Path, content: bytes, mode: int = 0o600) -> Path:
    """Writes the file unless it is there. No process ever sees half of it."""
    if not path.exists() or path.read_bytes() != content:
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(content)
        os.chmod(file.name, mode)
        os.replace(file.name, path)
    return path
