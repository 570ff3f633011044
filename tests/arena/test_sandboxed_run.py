"""The sandbox and the referee together."""

import json

from support import arena, need
from support.shipping import write_files

BOT = """
import os, time
import numpy
from arena_bots import run

def choose(turn):
    assert os.getcwd() == "/bot" and not os.path.exists({data!r})
    {habit}
    return turn.legal[int(numpy.argmax(turn.legal))]

run(choose)
"""
# Neither process is over the limit by itself.
HOARD = "os.fork(); hoard = b'x' * (300 * 2**20); time.sleep(30)"


def test_sandboxed_bots_play_and_one_that_hoards_memory_is_faulted(tmp_path):
    need("bwrap")
    data = str(tmp_path / "arena-data")
    habits = {"modest.py": "pass", "hoarder.py": HOARD}
    write_files(tmp_path, {name: BOT.format(data=data, habit=habit) for name, habit in habits.items()})
    flags = "--game dealt --players 3 --deals 1 --bank 60 --workers 0 --name cup --sandbox"
    arena("run", *flags.split(), "--bot", "modest.py", "--bot", "hoarder.py", "--bot", "random", cwd=tmp_path)
    records = [json.loads(line) for line in arena("export", "cup", cwd=tmp_path).stdout.splitlines()]
    faults = {(record["bots"][fault["seat"]], fault["kind"]) for record in records for fault in record["faults"]}
    assert faults - {("hoarder", "forfeit")} == {("hoarder", "memory")}


def test_a_sandboxed_run_does_not_run_a_strangers_build_line(tmp_path):
    need("bwrap")
    code = "from arena_bots import run\nrun(lambda turn: turn.legal[0])"
    write_files(tmp_path / "stranger", {"bot.py": code, "bot.toml": 'run = "python bot.py"\nbuild = "touch built"'})
    flags = "--game take-that --players 2 --deals 1 --workers 0 --bot stranger --bot random"
    command = ["run", *flags.split()]
    arena(*command, "--sandbox", cwd=tmp_path)
    assert not (tmp_path / "stranger" / "built").exists()
    arena(*command, cwd=tmp_path)
    assert (tmp_path / "stranger" / "built").exists()
