import json
import os
import re
import subprocess
import sys

import psutil
import pytest

from arena_engine.records import replay
from support import ARENA, arena, eventually, refusal
from support.workbench import write_bot

SAME = re.compile(r"differs from the record in 0 of [1-9]\d* moves")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with a tournament of `dice.py` and `random`, exported as games.jsonl."""
    folder = tmp_path_factory.mktemp("played")
    bot = write_bot(folder, "dice", "return turn.rng.choice(turn.legal)")
    flags = ("--game", "take-that", "--players", 2, "--deals", 2, "--seed", 7, "--workers", 0, "--name", "cup")
    arena("run", "--bot", bot, "--bot", "random", *flags, cwd=folder)
    (folder / "games.jsonl").write_text(arena("export", "cup", cwd=folder).stdout)
    return folder


def record_in(folder, number):
    return json.loads((folder / "games.jsonl").read_text().splitlines()[number - 1])


def debug(folder, *args, **settings):
    return arena("debug", "games.jsonl", *args, cwd=folder, **settings)


def test_a_bot_that_uses_turn_rng_repeats_when_the_data_folder_holds_the_match(played):
    record = record_in(played, 4)
    done = debug(played, "dice.py", "--match", record["match"], "--seat", record["bots"].index("dice"))
    assert done.stdout.startswith("Record 4,") and SAME.search(done.stdout) and not done.stderr


def test_a_house_bot_repeats_from_the_seed_alone_and_without_it_the_seeds_differ(played):
    flags = ("random", "--record", 3, "--seat", record_in(played, 3)["bots"].index("random"), "--data", "nowhere")
    assert SAME.search(debug(played, *flags, "--seed", 7).stdout)
    done = debug(played, *flags)
    assert "seeds differ" in done.stderr and not SAME.search(done.stdout)


def test_exactly_the_turns_that_differ_are_shown_with_their_positions(played):
    game = replay(record_in(played, 1))
    expected = [n for n, turn in enumerate(game.turns) if turn.seat == 1 and turn.move != turn.legal[0]]
    done = debug(played, write_bot(played, "first", ""), "--seat", 1)
    assert list(map(int, re.findall(r"^Turn (\d+): the bot plays", done.stdout, re.M))) == expected
    assert done.stdout.count("Legal moves: ") == len(expected) > 0


def test_a_breakpoint_reads_the_terminal_and_no_clock_runs(played):
    bot = write_bot(played, "curious", "breakpoint()")
    commands = "p 'seat', turn.seat\n!time.sleep(6.5)\ncontinue\n"
    done = debug(played, bot, "--seat", 0, "--turn", 0, input=commands)
    assert "(Pdb) ('seat', 0)" in done.stdout and re.search(r"in [01] of 1 move\.", done.stdout)


@pytest.mark.parametrize(("body", "said"), [("os._exit(3)", "crash: exited with status 3"), ("return 1", "illegal")])
def test_a_bot_that_fails_is_status_1(played, body, said):
    done = debug(played, write_bot(played, "broken", body), "--seat", 0, check=False)
    assert done.returncode == 1 and f"Turn 0: the bot failed, {said}" in done.stdout


def test_attach_waits_for_a_bot_that_is_started_by_hand(played):
    seat = str(record_in(played, 1)["bots"].index("dice"))
    command = [*ARENA, "debug", "games.jsonl", "--attach", "--seat", seat]
    with subprocess.Popen(command, cwd=played, stdout=subprocess.PIPE, text=True) as waiting:
        try:
            lines = [waiting.stdout.readline().strip() for _ in range(3)]
            variables = dict(line.split("=", 1) for line in lines[1:])
            subprocess.run([sys.executable, "dice.py"], cwd=played, env=os.environ | variables, timeout=60, check=True)
            assert SAME.search(waiting.stdout.read()) and waiting.wait(60) == 0
        finally:
            waiting.kill()


def test_ending_the_command_ends_a_bot_that_hangs(played):
    bot = write_bot(played, "stuck", "print(os.getpid()); time.sleep(600)")
    command = [*ARENA, "debug", "games.jsonl", bot, "--seat", "0"]
    with subprocess.Popen(command, cwd=played, stdout=subprocess.PIPE, text=True) as debugging:
        debugging.stdout.readline()
        pid = int(debugging.stdout.readline())
        debugging.terminate()
        assert debugging.wait(60) == 130
    assert eventually(lambda: not psutil.pid_exists(pid), 5)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("greedy",), 'The seats are 0 ("'),
        (("greedy", "--seat", 2), "no seat 2"),
        (("greedy", "--seat", 0, "--record", 5), "no record 5. It holds 4 records"),
        (("greedy", "--seat", 0, "--match", "abc"), 'no match "abc"'),
        (("greedy", "--seat", 1, "--turn", 0), "no choice to make at turn 0"),
        (("greedy", "--seat", 0, "--seed", 8), "not among the first"),
        (("--seat", 0), "--attach"),
    ],
)
def test_a_mistake_is_one_line(played, flags, said):
    assert said in refusal("debug", "games.jsonl", *flags, cwd=played)
