"""Installs this checkout into the Python that runs it, as `make install` does, and says how far it has got.

It ends as `pip install --editable '.[compile]'` would, but sooner: the engine is compiled while the
libraries are fetched, and no bytecode is made for the large parts of them that are never imported.
"""

import os
import subprocess
import sys
import sysconfig
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

ROOT = Path(__file__).parent
PIP = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile")
NEVER_IMPORTED = (
    r"site-packages/(django|mypyc?|.*/tests|pygments/lexers|ray/(air|data|llm|rllib|serve|train|tune)"
    r"|scipy/(integrate|interpolate|io|ndimage|optimize|signal|spatial|stats))/"
)
# How often the steps under way are named: a terminal's line is redrawn, and a log gets a new one.
REPORT_SECONDS = 1 if sys.stderr.isatty() else 10
CLEAR_LINE = "\r\x1b[K" if sys.stderr.isatty() else ""

began = time.monotonic()
under_way: list[str] = []


def say(text: str, end: str = "\n") -> None:
    sys.stderr.write(f"{CLEAR_LINE}{time.monotonic() - began:4.0f} s  {text}{end}")
    sys.stderr.flush()


def step(name: str, *arguments: str, **variables: str) -> None:
    """Runs Python with these arguments. What it prints is shown when it ends, so that two steps do not mix."""
    under_way.append(name)
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )
    under_way.remove(name)
    if done.returncode != 0:
        say(f"Failed while {name}:\n{done.stdout}{done.stderr}")
        raise SystemExit(1)
    say(f"Finished {name}. {done.stderr}".strip())


def install_tools() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    tools = [*project["build-system"]["requires"], *project["project"]["optional-dependencies"]["compile"]]
    step("installing mypyc", *PIP, *tools)


def compile_engine() -> None:
    step("building the engine", "hatch_build.py")


def install_libraries() -> None:
    # The variable keeps the build hook from compiling the engine a second time.
    step("installing the libraries", *PIP, "--no-build-isolation", "--editable", ".", ARENA_ENGINE="interpreted")
    # Left to the first import, there would be none for a sandboxed bot, which cannot write it.
    # Like pip, this passes over the odd file of a library that is not valid Python.
    script = "import compileall, re, sys; compileall.compile_dir(sys.argv[1], rx=re.compile(sys.argv[2]), quiet=2)"
    step("making their bytecode", "-W", "ignore", "-c", script, sysconfig.get_path("purelib"), NEVER_IMPORTED)


def main() -> None:
    with ThreadPoolExecutor() as pool:
        for stage in ([install_tools], [compile_engine, install_libraries]):
            tasks = [pool.submit(task) for task in stage]
            while wait(tasks, REPORT_SECONDS).not_done:
                say(f"{' and '.join(under_way).capitalize()}...", end="" if CLEAR_LINE else "\n")
            for task in tasks:
                task.result()


if __name__ == "__main__":
    main()
