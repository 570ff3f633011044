"""The wheel that a server hands out does an entrant's whole job, and is small."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from arena.contest import small_install
from arena_engine.games import GAMES
from support import need
from support.installs import Environment, run, users_environment
from support.server import SMALL, Server

SEARCH_EACH_GAME = """
from arena_bots.house import house_bot
from arena_engine import GAMES, native, new_game
from arena_engine.rng import Rng

print(native.PACKAGE)
for game in GAMES:
    state = new_game(game)
    state.apply(house_bot("search:sims=2").policy(game)(state.view(state.seat()), state.legal_moves(), Rng(0)))
    print(game)
"""


def test_it_is_this_code_and_asks_for_none_of_the_large_libraries():
    wheel = zipfile.ZipFile(io.BytesIO(small_install.wheel()))
    names = wheel.namelist()
    assert {"arena_engine/state.py", "arena_bots/starters/one-file/cpp/arena.hpp"} <= set(names)
    assert not [name for name in names if name.endswith((".so", ".pyc"))]
    (about,) = [wheel.read(name).decode() for name in names if name.endswith("/METADATA")]
    assert about.count("Requires-Dist:") == len(small_install.LIBRARIES)
    assert not {"ray", "scipy", "numpy"} & set(small_install.LIBRARIES)


def test_its_search_has_its_networks(tmp_path):
    zipfile.ZipFile(io.BytesIO(small_install.wheel())).extractall(tmp_path)
    done = subprocess.run([sys.executable, "-c", SEARCH_EACH_GAME], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == [str(tmp_path / "arena_engine"), *GAMES], done.stderr


@pytest.mark.release
def test_an_entrant_installs_it_from_the_server_and_does_the_whole_job(tmp_path):
    need("bwrap")
    small = Environment(tmp_path, with_pip=True)
    with Server(tmp_path, *SMALL, "--workers", 0) as server:
        address = json.loads(server.arena(None, "info", "--json").stdout)["wheel"]
        run(small.python, "-m", "pip", "install", "--only-binary", ":all:", address)
        size = sum(path.lstat().st_blocks * 512 for path in small.root.rglob("*")) / 2**20
        print(f"{size:.0f} MiB installed")
        assert size < 120

        there = server.flags_for("green")
        small.arena("new", "python", "fox.py")
        small.arena("new", "go", "gopher")
        assert "in the sandbox" in "".join(outputs(small, "check", "fox.py", *there))
        assert "passed its trial" in small.arena("submit", "fox.py", *there)
        server.wait_for_deals("green/fox v1", 1)
        small.arena("logs", "fox", *there)
        (small.work / "match.jsonl").write_text(json.dumps(server.records()[0]) + "\n")
        small.arena("debug", "match.jsonl", "fox.py", "--seat", 0)
        small.arena("play", "--help")
        command = [small.root / "bin/arena", "connect", "fox.py", "--name", "owl", *there]
        with subprocess.Popen(command, cwd=small.work, env=users_environment(), stderr=subprocess.DEVNULL) as connected:
            try:
                assert server.wait_for_deals("green/owl v1", 1).faults == 0
            finally:
                connected.terminate()

    for words in (["serve"], ["demo"], ["doctor"]):
        done = subprocess.run([small.root / "bin/arena", *words], cwd=small.work, capture_output=True, text=True)
        assert (done.returncode, "small install leaves out" in done.stderr) == (2, True), (words, done.stderr)


def outputs(environment, *words):
    done = run(environment.root / "bin/arena", *words, cwd=environment.work)
    return done.stdout, done.stderr
