"""What works on this machine, and the remedy for what does not."""

import sys
from dataclasses import dataclass
from importlib.metadata import version
from typing import Final

import arena_engine
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import one_file, this_platform
from arena_tournaments.bot_files.toolchains import NoToolchain, is_at_least, version_of
from arena_tournaments.sandbox import bubblewrap
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.workers.cluster.session import local_ray

# For each starter: the commands that show its tools' versions, the oldest that will do, and what to install.
TOOLCHAINS: Final = {
    "typescript": ({"node --version": "20", "npm --version": "0"}, "Node.js with npm"),
    "go": ({"go version": "1.26"}, "Go"),
    "rust": ({"cargo --version": "1.88"}, "Rust with cargo"),
    "java": ({"javac -version": "17", "mvn --version": "3"}, "a JDK and Maven"),
    "cpp": ({"c++ -dumpversion": "9", "make --version": "0"}, "make and a C++ compiler, such as g++"),
}
OLDEST_SQLITE: Final = "3.34"
PATIENCE_SECONDS: Final = 60


@dataclass(frozen=True)
class Finding:
    """One part's state. If it is not `ok`, `detail` ends with the remedy."""

    part: str
    ok: bool
    detail: str


def check_system() -> Finding:
    found = f"{this_platform()}, Python {sys.version.split()[0]}"
    if sys.platform == "linux":
        return Finding("system", True, found)
    missing = "bots are charged wall time alone, and a bot's children can outlive it"
    return Finding("system", False, f"{found}. Without Linux, {missing}. Run contests on Linux.")


def check_engine() -> Finding:
    if arena_engine.COMPILED:
        return Finding("engine", True, "compiled")
    remedy = "Install a C compiler and Python's headers, then install Card Arena again."
    return Finding("engine", False, f"interpreted: the same results, but slower. {remedy}")


def check_ray() -> Finding:
    try:
        with local_ray(1):
            import ray

            try:
                ray.get(ray.remote(lambda: None).remote(), timeout=PATIENCE_SECONDS)
            except ray.exceptions.RayError as error:
                raise ArenaError(f"Ray started, but a task failed with {type(error).__name__}.") from None
    except ArenaError as error:
        return Finding("ray", False, f"{error} Meanwhile `--workers 0` plays without Ray.")
    return Finding("ray", True, f"{version('ray')}, started on loopback and ran a task")


def check_sandbox() -> Finding:
    sandbox = Sandbox()
    if problem := sandbox.problem():
        return Finding("sandbox", False, problem)
    runtimes = ", ".join(f"{name} {number}" for name, number in sandbox.runtimes().items())
    return Finding("sandbox", True, f"bubblewrap {bubblewrap.version()} runs {runtimes}")


def check_sqlite(found: str) -> Finding:
    if is_at_least(found, OLDEST_SQLITE):
        return Finding("sqlite", True, found)
    return Finding("sqlite", False, f"{found}. Results need {OLDEST_SQLITE} or later: use a Python that has it.")


def check_toolchain(language: str) -> Finding:
    commands, needed = TOOLCHAINS[language]
    try:
        found = [f"{line.split()[0]} {version_of(line.split(), oldest)}" for line, oldest in commands.items()]
    except NoToolchain as error:
        return Finding(language, False, f"{error}. For `arena new {language}`, install {needed}.")
    return Finding(language, True, ", ".join(found))


def check_one_file() -> Finding:
    """Which bots of one source file this machine, or a server on it, would build."""
    found = ", ".join(language.name for language in one_file.available())
    lacking = [f"{each.name}: {cause}." for each in one_file.LANGUAGES.values() if (cause := one_file.why_not(each))]
    remedy = ["Install a toolchain, and put it on the server's PATH."] if lacking else []
    return Finding("one-file", not lacking, " ".join([f"takes {found}.", *lacking, *remedy]))
