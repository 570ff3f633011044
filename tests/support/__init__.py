"""Helpers that tests of every layer share."""

import os
import subprocess
import sys
import time
from pathlib import Path

from support.programs import need as need
from support.programs import unavailable as unavailable

ROOT = Path(__file__).parents[2]
FULL = os.environ.get("ARENA_FULL") == "1"
ARENA = [sys.executable, "-m", "arena"]


def arena(*args, cwd=None, env=None, check=True, input=None, timeout=280):
    """Runs the real command. `env` adds to the environment."""
    done = subprocess.run(
        [*ARENA, *map(str, args)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=input,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    if check:
        assert done.returncode == 0, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def refusal(*args, **settings):
    """The one line with which the command refuses."""
    done = arena(*args, check=False, **settings)
    assert done.returncode == 2, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    (line,) = done.stderr.splitlines()
    return line


def eventually(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value
