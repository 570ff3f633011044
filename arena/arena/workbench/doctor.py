"""What works on this machine, and the remedy for what does not."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from typing import Final

import arena_engine
from arena_engine.errors import ArenaError
from arena_tournaments.bot_files import this_platform
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.workers.cluster.session import local_ray

# For each starter: the commands that show its tools' versions, and what to install.
TOOLCHAINS: Final = {
    "typescript": (["node --version", "npm --version"], "Node.js with npm"),
    "go": (["go version"], "Go"),
    "rust": (["cargo --version"], "Rust with cargo"),
    "java": (["javac -version", "mvn --version"], "a JDK and Maven"),
    "cpp": (["c++ --version"], "a C++ compiler, such as g++"),
}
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
    return Finding("sandbox", True, f"bubblewrap runs {runtimes}")


def check_toolchain(language: str) -> Finding:
    commands, needed = TOOLCHAINS[language]
    found = []
    for program, *arguments in map(str.split, commands):
        if (number := _version_of(program, arguments)) is None:
            state = "does not run" if shutil.which(program) else "is not on the PATH"
            return Finding(language, False, f"`{program}` {state}. For `arena new {language}`, install {needed}.")
        found.append(f"{program} {number}")
    return Finding(language, True, ", ".join(found))


def _version_of(program: str, arguments: list[str]) -> str | None:
    try:
        answer = subprocess.run(
            [program, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(r"\d+(\.\d+)+|(?<= )\d+$", answer.stdout + answer.stderr, re.MULTILINE)
    return found[0] if found else None
