import re
import shlex

import pytest

from arena.workbench.conditions import server_conditions
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES, find_game
from arena_protocol.v1.arena_pb2 import GameSetup, GetServerInfoResponse
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.readers.tournament_file import gather_settings
from support import ARENA, arena, need, refusal
from support.server import Server
from support.workbench import write_bot


def rows(done):
    """The result of each game in the report's table."""
    return dict(re.findall(r"^([\w-]+), \d players.*  (\w[\w ]*?) *$", done.stdout, re.M))


def test_a_sound_bot_passes_every_game_and_leaves_nothing_behind(tmp_path):
    done = arena("check", write_bot(tmp_path, "fox", ""), "--deals", 1, cwd=tmp_path)
    assert rows(done) == dict.fromkeys(GAMES, "ok")
    assert re.search(r"^Start-up: \d", done.stdout, re.M) and re.search(r"\d [µm]s +ok", done.stdout)
    assert done.stdout.endswith("Passed: 20 matches, no fault.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["fox.py"]


def test_only_the_games_of_its_hello_are_checked(tmp_path):
    bot = write_bot(tmp_path, "fox", "assert turn.game == 'thirteen'", games=["thirteen"])
    assert rows(arena("check", bot, "--deals", 1, cwd=tmp_path)) == {"thirteen": "ok"}
    done = arena("check", bot, "--game", "dealt", "--deals", 1, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "it plays thirteen, and none of dealt" in done.stdout


def test_a_fault_comes_with_its_position_the_output_and_a_line_that_repeats_it(tmp_path):
    body = """
        if turn.game == "take-that" and turn.rng.random() < 0.1:
            print("\\x1b[2J[bold]my hand", turn.view.hand)
            raise KeyError(f"unlucky with {turn.view.hand}")
    """
    bot = write_bot(tmp_path, "sly fox", body)
    size = ("--deals", 2, "--seed", 1)
    done = arena("check", bot, "--game", "take-that", "--game", "thirteen", *size, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert rows(done) == {"take-that": "error", "thirteen": "ok"}
    turn, hand = re.search(r"^error in take-that, seat \d, turn (\d+): .*with \[(.*)\]", done.stdout, re.M).groups()
    assert re.search(rf"^ +hand +{hand.replace(',', '')}$", done.stdout, re.M)
    assert "Legal moves: " in done.stdout and "[bold]my hand" in done.stdout and "\x1b" not in done.stdout

    again = arena(*shlex.split(re.search(r"To replay it: arena (.*)", done.stdout)[1]), cwd=tmp_path, check=False)
    assert again.returncode == 1
    assert f"Turn {turn}: the bot failed, error: KeyError: 'unlucky with [{hand}]'" in again.stdout

    write_bot(tmp_path, "sly fox", "")
    mended = arena(*again.args[len(ARENA) :], cwd=tmp_path)
    assert re.search(rf"Turn {turn}: the bot plays .*, with no fault this time", mended.stdout)


def test_a_slow_bot_times_out(tmp_path):
    bot = write_bot(tmp_path, "snail", "time.sleep(60)")
    done = arena("check", bot, "--game", "dealt", "--move-time", "100ms", "--bank", 0, cwd=tmp_path, check=False)
    assert done.returncode == 1 and rows(done) == {"dealt": "timeout"}
    assert "ran out of time (0.1 s a move" in done.stdout


def test_a_bot_that_cannot_start_is_shown_its_traceback_once(tmp_path):
    (tmp_path / "fox.py").write_text("import no_such_module\n")
    done = arena("check", "fox.py", cwd=tmp_path, check=False)
    assert done.returncode == 1 and "no_start" in done.stdout
    assert "ModuleNotFoundError" in done.stdout and done.stdout.count("Traceback") < 4


def test_a_failed_build_is_status_1_with_its_output(tmp_path):
    (tmp_path / "bot.toml").write_text('run = "./bot"\nbuild = "echo first; echo error: second; exit 3"\n')
    done = arena("check", ".", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith("first\nerror: second\nFailed.") and "status 3" in done.stdout


def test_a_missing_file_or_an_unclaimed_game_is_a_mistake(tmp_path):
    assert "no such file" in refusal("check", "fox.py", cwd=tmp_path)
    (tmp_path / "bot.toml").write_text('run = "true"\ngames = ["dealt"]\n')
    assert "does not play thirteen. It plays dealt" in refusal("check", ".", "--game", "thirteen", cwd=tmp_path)


def test_a_server_sets_the_games_the_clock_and_the_sandbox(tmp_path):
    need("bwrap")
    body = """
        assert (turn.game, turn.players, turn.options["expert"]) == ("take-that", 3, True)
        assert turn.time_left <= 3.5 and os.getcwd() == "/bot"
    """
    flags = ("--game", "take-that", "--players", 3, "--option", "expert=true", "--move-time", 0.5, "--bank", 3)
    with Server(tmp_path, *flags, "--memory", 400, "--workers", 0, "--ladder-deals", 0) as server:
        done = server.arena("ada", "check", write_bot(tmp_path, "fox", body), "--deals", 1)
        line = refusal("check", "fox.py", "--game", "dealt", *server.flags_for("ada"), cwd=tmp_path)
    assert rows(done) == {"take-that": "ok"}
    assert "0.5 s a move, a bank of 3 s" in done.stderr and "in the sandbox with 400 MiB" in done.stderr
    assert line == "The server does not play dealt. It plays take-that."


def test_flags_override_a_server_and_what_this_machine_cannot_match_is_said(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    info = GetServerInfoResponse(
        platform="linux-riscv64", sandboxed=True, packages={"numpy": "2", "not-installed-here": "1"},
        ladder=[GameSetup(game="dealt", players=5)], move_time=2, bank=3, start_time=4,
    )  # fmt: skip
    conditions = server_conditions(info, gather_settings(None, {"bank": "0", "players": 3}), tmp_path, find_game)
    assert conditions.limits == TimeLimits(2, 0, 4) and conditions.setups == [GAMES["dealt"].setup(3)]
    platform, packages, sandbox = conditions.caveats
    assert "linux-riscv64" in platform and packages.endswith("here: not-installed-here.")
    assert "this check cannot" in sandbox and conditions.sandbox is None
    with pytest.raises(ArenaError, match="sandbox does not work"):
        server_conditions(info, gather_settings(None, {"sandbox": True}), tmp_path, find_game)


def test_what_processes_print_as_they_start_is_not_shuffled_together(tmp_path):
    lines = (
        "import sys, time\nfor word in ('one', 'two', 'three'):\n    print(word)\n    time.sleep(0.1)\nsys.exit(1)\n"
    )
    (tmp_path / "fox.py").write_text(lines)
    done = arena("check", "fox.py", "--game", "dealt", cwd=tmp_path, check=False)
    assert done.stdout.partition("The bot's output:")[2].split()[:4] == ["one", "two", "three", "Failed"]
