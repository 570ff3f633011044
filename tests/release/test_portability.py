"""What a command loads, and what it says on a system that lacks what it needs."""

import ast
import json
import subprocess
import sys

import pytest

from arena_engine.games import GAMES
from support import ROOT
from support.cards import random_record
from support.server import FIRST_MOVE, zipped
from support.surface import LAYERS

UNIX_ONLY = ("fcntl", "resource", "pwd", "grp", "termios")
# These libraries have their own code for Windows, so they are loaded before the pretence begins.
AS_ON_WINDOWS = f"""
import filelock, psutil
sys.modules.update(dict.fromkeys({UNIX_ONLY}))
for name in ("getuid", "geteuid", "sysconf", "killpg", "setsid", "sched_getaffinity", "posix_spawnp"):
    vars(os).pop(name, None)
"""
LIST_MODULES = "atexit.register(lambda: print(*{name.partition('.')[0] for name in sys.modules}))"


@pytest.fixture
def arena_after(tmp_path):
    """Runs some Python and then a command, in a folder with a record, some results and a zipped bot."""
    (tmp_path / "game.json").write_text(json.dumps(random_record(GAMES["dealt"].setup(), 1)))
    (tmp_path / "results.csv").write_text("match,bot,rank\n1,ada,1\n1,bo,2\n")
    (tmp_path / "fox.zip").write_bytes(zipped({"fox.py": FIRST_MOVE}))

    def run(prelude, line):
        code = f"import atexit, os, sys\n{prelude}\nfrom arena.cli import main\nmain()"
        return subprocess.run([sys.executable, "-c", code, *line.split()], cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("line", ["--help", "games", "replay game.json"])
def test_a_light_command_loads_nothing_heavy(arena_after, line):
    done = arena_after(LIST_MODULES, line)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert done.returncode == 0 and "arena_engine" in loaded
    assert loaded.isdisjoint({"ray", "scipy", "numpy", "grpc"})


@pytest.mark.parametrize("line", ["games", "replay game.json", "rate results.csv", "new python fox"])
def test_a_command_that_runs_no_bot_and_keeps_no_data_needs_no_unix(arena_after, line):
    done = arena_after(AS_ON_WINDOWS, line)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("line", ["demo", "ratings", "serve --grpc 127.0.0.1:0", "doctor", "bench", "submit fox.zip"])
def test_any_other_says_what_is_missing(arena_after, line):
    done = arena_after(AS_ON_WINDOWS, line)
    assert done.returncode == 2, done.stderr
    (message,) = done.stderr.splitlines()
    assert "WSL" in message


def test_code_that_needs_linux_is_in_one_place():
    def needs_linux(node):
        if isinstance(node, ast.Import):
            return any(name.name == "fcntl" for name in node.names)
        if isinstance(node, ast.Attribute | ast.alias):
            return "CDLL" in (getattr(node, "attr", None), getattr(node, "name", None))
        return isinstance(node, ast.Constant) and str(node.value).startswith(("/proc", "/sys/"))

    sources = (path for layer in LAYERS for path in (ROOT / layer).glob("arena*/**/*.py"))
    found = [path for path in sources if any(map(needs_linux, ast.walk(ast.parse(path.read_text()))))]
    assert {path.parent for path in found} == {ROOT / "tournaments/arena_tournaments/sandbox"}, found
