"""Compiles the engine with mypyc. Hatchling runs this for wheels and editable installs.

In a checkout, `python hatch_build.py` rebuilds after the engine's sources have changed.
"""

import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NATIVE = runpy.run_path(str(Path(__file__).parent / "engine" / "arena_engine" / "native.py"))
PACKAGE: Path = NATIVE["PACKAGE"]

# One library for all modules, with hidden symbols, lets the C compiler inline calls between them.
# Fused multiply-adds are off because they round differently from Python.
# Error handling makes every function look too big to inline, so the limit is raised.
# In a file this long, GCC spends a quarter of the build on checking indentation, unless told not to.
# mypyc does not tell the C compiler that an index or a number is nearly always in range, so `likely` is added.
SETUP = r"""
import re
import sys
from pathlib import Path
from mypyc.build import mypycify
from setuptools import setup

# The engine's optional libraries, such as OpenSpiel, need not be installed.
arguments = ["--ignore-missing-imports", *{sources!r}]
modules = mypycify(arguments, opt_level="3", debug_level="0", group_name="arena_engine.engine")
for source in Path("build").rglob("__native_*.c"):
    in_range = rb"= (\(uint64_t\)\w+ < \(uint64_t\)\w+|\w+ [<>]= -?461168601842738790\dLL);"
    source.write_bytes(re.sub(in_range, rb"= likely(\1);", source.read_bytes()))
if sys.platform != "win32":
    flags = ["-fvisibility=hidden", "-ffp-contract=off", "-fno-math-errno", "-fno-plt", "-Wno-misleading-indentation"]
    for module in modules:
        module.extra_compile_args = [*module.extra_compile_args, *flags, "--param=max-inline-insns-auto=120"]
    library = modules[0]
    library.extra_link_args = [*library.extra_compile_args, *{spread!r}]
    library.extra_compile_args = library.extra_link_args
# One thread compiles the library, and the other its many small front modules.
command = ["-q", "build_ext", "--parallel", "2", "--build-lib", "out"]
setup(name="engine", packages=[], ext_modules=modules, script_args=command)
"""

TRIAL_SETUP = """
from setuptools import Extension, setup

trial = Extension("trial", ["trial.c"], extra_compile_args={flags!r}, extra_link_args={flags!r})
setup(name="trial", packages=[], ext_modules=[trial], script_args=["-q", "build_ext"])
"""

# The library is one C file. Optimising it while linking lets GCC use every core.
ON_EVERY_CORE = "-flto=auto"


def run_setup(script: str, folder: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def can_compile(*flags: str) -> bool:
    """Whether there are a C compiler that takes these flags, and Python's headers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trial.c").write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_trial(void) { return NULL; }\n")
        return run_setup(TRIAL_SETUP.format(flags=list(flags)), folder).returncode == 0


def compile_into(build: Path) -> None:
    """Builds elsewhere and renames the result into place, so that no import ever meets half a build."""
    sources = [str(path.relative_to(PACKAGE.parent)) for path in NATIVE["sources"]()]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PACKAGE, Path(folder, PACKAGE.name), ignore=shutil.ignore_patterns("_compiled", "__pycache__"))
        if NATIVE["build_folder"]().name != build.name:
            raise SystemExit("The engine's sources changed while they were being read. Build again.")
        spread = [ON_EVERY_CORE] if can_compile(ON_EVERY_CORE) else []
        done = run_setup(SETUP.format(sources=sources, spread=spread), folder)
        if done.returncode != 0:
            raise SystemExit(f"{done.stdout}\nThe engine did not compile. ARENA_ENGINE=interpreted skips this step.")
        build.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=build.parent) as staging:
            staged = Path(shutil.move(Path(folder, "out", PACKAGE.name), staging))
            if not build.exists():
                staged.rename(build)


def build_engine(build: Path) -> bool:
    """Makes sure that there is a build in this folder, unless nothing can be compiled here."""
    if not build.is_dir():
        if not can_compile():
            print("There is no C compiler, or no Python.h: the engine will run interpreted.", file=sys.stderr)
            return False
        compile_into(build)
    return True


def build_in_checkout() -> bool:
    built = build_engine(NATIVE["build_folder"]())
    for other in NATIVE["builds"]():
        if other != NATIVE["build_folder"]():
            shutil.rmtree(other, ignore_errors=True)
    return built


class EngineHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if NATIVE["source_wanted"]():
            return
        if version == "editable":
            build_in_checkout()
            return
        # A wheel takes the checkout's build if that is up to date, but leaves nothing behind there.
        home: Path = NATIVE["build_folder"]()
        self.scratch = tempfile.TemporaryDirectory()
        build = home if home.is_dir() else Path(self.scratch.name, home.name)
        if build_engine(build):
            build_data["force_include"][str(build)] = home.relative_to(PACKAGE.parent).as_posix()
            build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__" and build_in_checkout():
    print(f"The compiled engine is in {NATIVE['build_folder']()}")
