"""Finding the compiler of each language on this machine, even in a private home or behind a version manager."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

from arena_engine.errors import ArenaError

PATIENCE_SECONDS: Final = 120


class NoToolchain(ArenaError):
    """It is not installed, does not run or is too old."""


@dataclass(frozen=True)
class Toolchain:
    """`folders` are what it reads, and so what a sandbox must show."""

    program: Path
    version: str
    folders: tuple[Path, ...]


def is_at_least(version: str, oldest: str) -> bool:
    return [*map(int, version.split("."))] >= [*map(int, oldest.split("."))]


def version_of(command: Sequence[str | Path], oldest: str = "0") -> str:
    """The version that `command` prints. Raises NoToolchain unless that is `oldest` or later."""
    name = Path(command[0]).name
    found = re.search(r"\d+(\.\d+)+|(?<= )\d+$|^\d+$", _ask(*command), re.MULTILINE)
    if not found:
        raise NoToolchain(f"`{name}` does not give its version")
    if not is_at_least(found[0], oldest):
        raise NoToolchain(f"`{name}` is version {found[0]}, and {oldest} or later is needed")
    return found[0]


@cache
def find_toolchain(language: str) -> Toolchain:
    """Raises NoToolchain. Only a find is remembered, so one that is installed later is found."""
    return {"cpp": _cpp, "java": _java, "go": _go, "rust": _rust, "javascript": _node}[language]()


@cache
def can_link_statically() -> bool:
    """Some systems have the static libraries in packages of their own, and macOS has none."""
    return all(_ask("cc", f"-print-file-name={name}").startswith("/") for name in ("libc.a", "libstdc++.a"))


def _ask(program: str | Path, *arguments: str | Path) -> str:
    name = Path(program).name
    if not shutil.which(program):
        raise NoToolchain(f"`{name}` is not on the PATH")
    try:
        answer = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        raise NoToolchain(f"`{name}` does not run") from None
    return (answer.stdout + re.sub(r"(?m)^Picked up .*", "", answer.stderr)).strip()


def _under(home: Path, *patterns: str) -> tuple[Path, ...]:
    return tuple(path for pattern in patterns for path in home.glob(pattern))


def _c_compiler(name: str, oldest: str) -> Toolchain:
    version = version_of([name, "-dumpversion"], oldest)
    link = Path(shutil.which(name) or name).absolute()
    real = link.resolve()
    # clang++ and ccache are links to programs that act on the name that they are called by.
    program = real if ("++" in real.name) == ("++" in name) and real.name != "ccache" else link
    home = real.parent.parent
    parts = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
    return Toolchain(program, version, (program, *_under(home, *parts), Path("/usr/include")))


def _cpp() -> Toolchain:
    return _c_compiler("c++", "9")


def _java() -> Toolchain:
    version = version_of(["javac", "-version"], "17")
    version_of(["java", "-version"], "17")
    told = re.search(r"java\.home = (.+)", _ask("javac", "-J-XshowSettings:properties", "-version"))
    if not told:
        raise NoToolchain("`javac` does not say where it is installed")
    home = Path(told[1].strip())
    # conda keeps Java in lib/jvm, and the libraries that it needs one level up.
    around = (home.parent,) if home.parts[-2:] == ("lib", "jvm") else ()
    return Toolchain(home / "bin/javac", version, (*_under(home, "bin", "conf", "lib", "release"), *around))


def _go() -> Toolchain:
    version = version_of(["go", "version"], "1.21")
    home = Path(_ask("go", "env", "GOROOT").splitlines()[0])
    return Toolchain(home / "bin/go", version, (home,))


def _rust() -> Toolchain:
    version = version_of(["rustc", "--version"], "1.63")
    home = Path(_ask("rustc", "--print", "sysroot").splitlines()[0])
    return Toolchain(home / "bin/rustc", version, (*_under(home, "bin/rustc", "lib", "lib64"), *linker().folders))


@cache
def linker() -> Toolchain:
    """Rust links through the C compiler."""
    return _c_compiler("cc", "0")


def _node() -> Toolchain:
    """The sandbox shows Node to every bot already."""
    return Toolchain(Path("node"), version_of(["node", "--version"], "18"), ())
