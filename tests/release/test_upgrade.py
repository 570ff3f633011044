"""An upgrade in the middle of a contest loses nothing, even if it is killed, and the earlier clients go on working."""

import csv
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from arena_tournaments.store.database import FILE_NAME, MIGRATIONS
from support import ARENA, ROOT, arena, eventually, need
from support.installs import run
from support.kept import KEPT, LADDER_FLAGS, TOURNAMENTS, Release, json_lines
from support.server import Server
from support.surface import LAYERS

FIRST_RELEASE = "ca7c4b3"
# Opens a data folder, and is killed when one step of the migration has done its work and has yet to commit it.
KILLED = """
import os, signal, sqlite3, sys
from pathlib import Path
from arena_tournaments.store.database import Database

def watch(statement):
    if f"user_version = {sys.argv[2]}" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, unwatched=sqlite3.connect, **settings):
    connection = unwatched(*arguments, **settings)
    connection.set_trace_callback(watch)
    return connection

sqlite3.connect = connect
Database(Path(sys.argv[1]))
"""
# It dawdles while a file exists, so that a final can be caught half played. Blocks are sized by its earlier pace, so
# it has to dawdle from its first move.
DAWDLER = """
import os, time
from arena_bots import run

run(lambda turn: time.sleep(0.05 * os.path.exists({brake!r})) or turn.rng.choice(turn.legal))
"""


def store_version(data):
    with closing(sqlite3.connect(data / FILE_NAME)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def kill_each_step_of_the_migration(data):
    assert store_version(data) == 1
    for step in range(2, len(MIGRATIONS) + 1):
        assert subprocess.run([sys.executable, "-c", KILLED, data, str(step)]).returncode == -signal.SIGKILL
        assert store_version(data) == step - 1


def played(records):
    return {(each["match"], *each["moves"]) for each in records}


def test_a_migration_that_is_killed_in_each_step_loses_nothing(tmp_path):
    release = Release(KEPT / "1.0.0", tmp_path)
    kill_each_step_of_the_migration(tmp_path / "arena-data")
    for name in TOURNAMENTS:
        assert played(release.records(name)) == played(release.seen["records"][name])


class FirstRelease:
    """1.0.0 itself, from this repository's history, on today's libraries."""

    def __init__(self, folder):
        self.folder, source = folder, folder / "source"
        source.mkdir()
        run("git", "archive", "--output", source / "all.tar", FIRST_RELEASE, *LAYERS, cwd=ROOT)
        run("tar", "xf", "all.tar", cwd=source)
        self.env = {"PYTHONPATH": os.pathsep.join(str(source / layer) for layer in LAYERS)}
        assert "milestone" not in self.arena("--help")

    def arena(self, *words):
        return arena(*words, cwd=self.folder, env=self.env).stdout

    @contextmanager
    def running(self, *words):
        command, env = [*ARENA, *map(str, words)], os.environ | self.env
        with subprocess.Popen(command, cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()


@pytest.mark.release
def test_a_half_played_final_and_a_live_ladder_go_on_with_the_first_releases_clients(tmp_path):
    need("git", "tar")
    old, data, brake = FirstRelease(tmp_path), tmp_path / "arena-data", tmp_path / "brake"
    (tmp_path / "fox.py").write_text(DAWDLER.format(brake=str(brake)))
    brake.touch()
    tokens = {name: old.arena("token", "add", name).strip() for name in ("ada", "bob")}
    tokens["staff"] = old.arena("token", "add", "staff", "--organiser").strip()

    def words_of(name, line):
        return *line.split(), "--server", address, "--token", tokens[name]

    def call(name, line):
        return old.arena(*words_of(name, line))

    def final():
        listed = json.loads(call("staff", "tournaments list --json"))["tournaments"]
        return next((each for each in listed if each["name"] == "final"), None)

    with old.running("serve", "--grpc", "127.0.0.1:0", "--web", "off", *LADDER_FLAGS, "--ladder-deals", 10**6) as serve:
        address = serve.stdout.readline().split()[1]
        for name in ("ada", "bob"):
            call(name, "submit fox.py")
        eventually(lambda: "bob/fox" in call("bob", "ratings ladder"))
        with old.running(*words_of("staff", "run --entrants --bot greedy --deals 40 --name final")):
            eventually(lambda: (final() or {}).get("matches_played"), 120)
            before = {name: json_lines(call("staff", f"export {name}")) for name in ("final", "ladder")}
            serve.kill()
    brake.unlink()
    assert 0 < len(json_lines(old.arena("export", "final"))) < 120

    kill_each_step_of_the_migration(data)
    with Server(tmp_path, *LADDER_FLAGS, "--ladder-deals", 10**6, data=data) as server:
        address = server.address
        eventually(lambda: final()["matches_played"] == 120, 240)
        after = {name: json_lines(call("staff", f"export {name}")) for name in before}
        assert all(played(before[name]) < played(after[name]) for name in before)
        assert len({each["match"] for each in after["final"]}) == len(after["final"]) == 120
        assert not any(each["faults"] for each in after["final"])
        rows = csv.DictReader(call("ada", "ratings final --csv").splitlines())
        assert {row["bot"] for row in rows} == {"ada/fox", "bob/fox", "greedy"}

        old.arena("new", "python", "owl")
        assert "passed its trial" in call("ada", "submit owl")
        for line in ("info", "bots list --all", "bots choose owl@1", "bots download fox@1 fox.zip", "logs fox"):
            call("ada", line)
        with old.running(*words_of("bob", "connect fox.py --name live")):
            assert server.wait_for_deals("bob/live v1", 1).faults == 0
