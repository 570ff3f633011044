"""The parts of this machine that a sandboxed bot needs to see: the system, Python and its packages, Node and Java."""

import importlib.util
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Final

# Named one by one, because /usr/src and /etc hold things that are no business of a bot's.
SYSTEM: Final = (
    "usr/bin",
    "usr/sbin",
    "usr/lib*",
    "usr/share",
    "usr/local/bin",
    "usr/local/lib*",
    "bin",
    "sbin",
    "lib*",
    "etc/alternatives",
    "etc/ld.so.cache",
    "etc/ld-musl-*",
    "etc/java*",
    "etc/crypto-policies",
)
LINKS_FOLDER: Final = Path("/run/bin")
# How to ask a runtime where it really is, when the PATH has only a version manager's stand-in for it.
WHEREABOUTS: Final = {
    "node": (["-p", "'node = ' + process.execPath"], r"node = (.+)", ""),
    "java": (["-XshowSettings:properties", "-version"], r"java\.home = (.+)", "bin/java"),
}


@dataclass(frozen=True)
class Installation:
    """`mounts` maps a place in the sandbox to the real path shown there; `links` maps a link to its target."""

    mounts: dict[Path, Path]
    links: dict[Path, Path]
    path: str
    python_path: str

    def showing(self, paths: Iterable[Path]) -> "Installation":
        """With these too, each both where it is named and where it really is."""
        places = {place for path in paths if os.path.exists(path) for place in (path, path.resolve())}
        if not places:
            return self
        mounts: dict[Path, Path] = {}
        for place in sorted({*self.mounts, *places}):
            if mounts.keys().isdisjoint(place.parents):
                mounts[place] = place.resolve()
        links = {link: target for link, target in self.links.items() if mounts.keys().isdisjoint((link, *link.parents))}
        return replace(self, mounts=mounts, links=links)


@cache
def find_installation(modules: tuple[str, ...]) -> Installation:
    """What it takes to run the runtimes and to import `modules`, even from a private home or a checkout."""
    shown = [path for pattern in SYSTEM for path in Path("/").glob(pattern)]
    python = Path(sys.executable)
    site_folders = [Path(folder) for folder in site.getsitepackages()]
    shown += [*_python_files(), *site_folders]
    links = dict.fromkeys((python, python.with_name("python"), python.with_name("python3")), python.resolve())

    module_folders = []
    for location in (location for module in modules for location in _module_locations(module)):
        if location.parent not in site_folders:
            module_folders.append(str(location.parent))
            is_installed = location.parent.name in ("site-packages", "dist-packages")
            shown += [location.parent] if is_installed else [location, *location.parent.glob("*__mypyc*.so")]

    for name in WHEREABOUTS:
        if program := _find_runtime(name):
            links[LINKS_FOLDER / name] = program
            shown += [program, *_runtime_files(program)]

    path = f"{LINKS_FOLDER}:{python.parent}:/usr/local/bin:/usr/bin:/bin"
    return Installation({}, links, path, ":".join(dict.fromkeys(module_folders))).showing(shown)


def _python_files() -> Iterator[Path]:
    yield Path(sys.executable).resolve()
    yield Path(sys.prefix, "pyvenv.cfg")
    yield Path(sysconfig.get_path("stdlib"))
    for prefix in (sys.base_prefix, sys.base_exec_prefix):
        yield from _libraries(Path(prefix))


def _libraries(prefix: Path) -> list[Path]:
    """The libraries installed under a prefix. In a home, whose lib may hold anything, just the shared ones."""
    if os.path.expanduser("~") in (str(prefix), str(prefix).removesuffix("/.local")):
        return list(prefix.glob("lib*/*.so*"))
    return [prefix / "lib", prefix / "lib64"]


def _module_locations(module: str) -> list[Path]:
    if (spec := importlib.util.find_spec(module)) is None:
        return []
    locations = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
    return [Path(os.path.abspath(location)) for location in locations]


def _find_runtime(name: str) -> Path | None:
    if (found := shutil.which(name)) is None:
        return None
    program = Path(found).resolve()
    arguments, pattern, rest = WHEREABOUTS[name]
    try:
        with program.open("rb") as file:
            if program.name == name and file.read(4) == b"\x7fELF":
                return program
        answer = subprocess.run([found, *arguments], capture_output=True, text=True, errors="replace", timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    told = re.search(pattern, answer.stdout + answer.stderr)
    return Path(told[1], rest).resolve() if told else None


def _runtime_files(program: Path) -> list[Path]:
    prefix = program.parent.parent
    files = _libraries(prefix) if program.parent.name == "bin" else []
    if program.name == "java":
        files += [prefix / "conf", prefix / "release"]
        # conda keeps Java in lib/jvm, and the libraries that it needs one level up.
        files += [prefix.parent] if prefix.parts[-2:] == ("lib", "jvm") else []
    return files
