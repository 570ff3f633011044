"""The compiled engine and its source."""

import os
import shutil
import subprocess
import sys

import pytest

from arena_engine import COMPILED, native
from support import ROOT, unavailable
from support.cards import fingerprint

WHICH_ENGINE = "import arena_engine as e; print(e.COMPILED, e.state.__file__.endswith('.py'))"


def python(*args, path, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "ARENA_ENGINE"}
    env = {**inherited, "PYTHONPATH": str(path), **env}
    done = subprocess.run([sys.executable, *map(str, args)], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def engine(tmp_path):
    """A copy of the engine with its build."""
    if not COMPILED:
        unavailable("needs the compiled engine: run `python hatch_build.py`")
    shutil.copytree(native.PACKAGE, tmp_path / "engine" / "arena_engine")
    return tmp_path / "engine"


def test_compiled_and_interpreted_give_the_same_results(engine):
    script = f"{WHICH_ENGINE}; from support.cards import fingerprint; print(fingerprint())"
    done = python("-c", script, path=f"{engine}{os.pathsep}{ROOT / 'tests'}", ARENA_ENGINE="interpreted")
    assert (done.stdout.split(), done.stderr) == (["False", "True", fingerprint()], "")


def test_a_fresh_build_is_used(engine):
    done = python("-c", WHICH_ENGINE, path=engine)
    assert (done.stdout, done.stderr) == ("True False\n", "")


def test_a_stale_build_gives_way_to_the_source_with_one_warning(engine):
    rules = engine / "arena_engine" / "games" / "tightrope" / "rules.py"
    rules.write_text(rules.read_text().replace("HAND_SIZE: Final = 9", "HAND_SIZE: Final = 5"))
    child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {WHICH_ENGINE!r}])"
    script = f"import arena_engine as e; print(len(e.new_game('tightrope').legal_moves()), flush=True); {child}"
    done = python("-c", script, path=engine)
    assert done.stdout.split() == ["5", "False", "True"]
    (warning,) = done.stderr.splitlines()
    assert "python hatch_build.py" in warning


def test_without_a_compiler_the_build_succeeds_and_the_source_runs(tmp_path):
    try:
        import hatchling  # noqa: F401
    except ImportError:
        unavailable("needs hatchling")
    shutil.copytree(native.PACKAGE, tmp_path / "engine" / "arena_engine", ignore=shutil.ignore_patterns("_compiled"))
    built = python(shutil.copy(ROOT / "hatch_build.py", tmp_path), path="", CC=str(tmp_path / "no-compiler"))
    assert "no C compiler" in built.stderr
    done = python("-c", WHICH_ENGINE, path=tmp_path / "engine")
    assert (done.stdout, done.stderr) == ("False True\n", "")
