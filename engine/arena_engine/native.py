"""Chooses between the compiled engine and its source.

A build lives in a folder named for the interpreter and for a checksum of the sources that it was made from. So a build
of other sources is never loaded. The build hook loads this file alone: it imports nothing of the package.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Final

PACKAGE: Final = Path(__file__).parent
BUILDS: Final = PACKAGE / "_compiled"
INTERPRETER: Final = EXTENSION_SUFFIXES[0].strip(".").rpartition(".")[0]
# File stems, in any folder. These do little while a game is played, or have classes that callers introspect.
# A greedy bot stays plain Python because entrants copy it.
NEVER_COMPILED: Final = {"__init__", "errors", "game", "greedy", "native", "notation", "options", "protocol", "records"}


def sources() -> list[Path]:
    """The modules that are compiled."""
    paths = [*PACKAGE.glob("*.py"), *PACKAGE.glob("[a-z]*/**/*.py")]
    # General games spend their time in their own code.
    paths = [path for path in paths if path.parent != PACKAGE / "general"]
    return sorted(path for path in paths if path.stem not in NEVER_COMPILED and path.stem.isidentifier())


def build_folder() -> Path:
    """Where the build of today's sources belongs."""
    checksum = 0
    for path in sources():
        checksum = zlib.crc32(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes(), checksum)
    return BUILDS / f"{INTERPRETER}-{checksum:08x}"


def builds() -> list[Path]:
    """This interpreter's builds, stale or not."""
    return list(BUILDS.glob(f"{INTERPRETER}-*"))


class BuildFinder:
    """An import hook that finds the engine's modules in a build. What is not there comes from its source."""

    def __init__(self, build: Path) -> None:
        self.build = build

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE.name:
            return None
        library = self.build / (module.replace(".", "/") + EXTENSION_SUFFIXES[0])
        return spec_from_file_location(name, library) if library.exists() else None


def source_wanted() -> bool:
    return os.environ.get("ARENA_ENGINE", "").strip().lower() == "interpreted"


def use_build() -> bool:
    """Makes imports take the compiled modules, if there is a build of these very sources, and says whether so."""
    if source_wanted():
        return False
    build = build_folder()
    if build.is_dir():
        sys.meta_path.insert(0, BuildFinder(build))
        return True
    if builds():
        remedy = "Rebuild it with `python hatch_build.py`."
        print(f"The engine's sources have changed, so it runs interpreted. {remedy}", file=sys.stderr)
        # Child processes inherit the choice, so the warning comes once.
        os.environ["ARENA_ENGINE"] = "interpreted"
    return False
