import json

import pytest

from arena.workbench.comparing import gauge
from arena_tournaments.ratings.sequential import SequentialTest
from support import arena, refusal
from support.workbench import write_bot


def compare(*args, **settings):
    return json.loads(arena("compare", *args, "--seed", 1, "--json", **settings).stdout)


def test_greedy_is_better_than_random_with_the_same_figures_on_ray_as_in_this_process():
    on_ray = compare("greedy", "random", "--game", "tightrope", "--workers", 2)
    assert on_ray["verdict"] == "better" and on_ray["elo"] > on_ray["error"] > 0
    assert on_ray == compare("greedy", "random", "--game", "tightrope", "--workers", 0)


def test_it_takes_its_error_rates_and_keeps_its_games_under_a_name(tmp_path):
    flags = ("greedy", "random", "--game", "tightrope", "--workers", 0, "--alpha", 0.2, "--beta", 0.1)
    result = compare(*flags, "--name", "duel", cwd=tmp_path)
    assert (result["verdict"], result["bound"], result["lower_bound"]) == ("better", 1.504, -2.079)
    assert result == {**compare(*flags), "name": "duel"}
    records = [json.loads(line) for line in arena("export", "duel", cwd=tmp_path).stdout.splitlines()]
    assert len(records) >= result["matches"] and {each["bots"].count("greedy") for each in records} == {1}
    assert "is a comparison" in refusal("extend", "duel", cwd=tmp_path)


def test_random_is_not_better_than_greedy():
    done = arena("compare", "random", "greedy", "--game", "dealt", "--workers", 0, "--seed", 1)
    assert done.stdout.startswith("not better: random is -")


def test_the_cap_leaves_it_undecided():
    result = compare("random", "random", "--game", "take-that", "--players", 3, "--max-deals", 7, "--workers", 0)
    assert (result["verdict"], result["deals"], result["matches"]) == ("undecided", 7, 21)


def test_faults_are_reported_for_the_bot_that_made_them(tmp_path):
    bot = write_bot(tmp_path, "fox", "return 9999")
    flags = ("--game", "thirteen", "--players", 2, "--max-deals", 3, "--workers", 0, "--json")
    done = arena("compare", "random", bot, *flags, cwd=tmp_path)
    result = json.loads(done.stdout)
    assert result["faults"] == {"new": {}, "old": {"illegal": 6}} and result["score"] == 1
    assert "fox had 6 faults" in done.stderr and "arena debug" in done.stderr


def test_a_bot_that_does_not_play_the_game_is_a_mistake_and_not_a_loser(tmp_path):
    bot = write_bot(tmp_path, "fox", "", games=["dealt"])
    flags = ("--game", "thirteen", "--players", 2, "--workers", 0)
    done = arena("compare", bot, "random", *flags, cwd=tmp_path, check=False)
    assert done.returncode == 2 and done.stderr.endswith("fox does not play thirteen. It plays dealt.\n")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ((), "Give --game once"),
        (("--game", "dealt", "--elo0", 30), "must be below elo1"),
        (("--game", "dealt", "--alpha", 5), "For 5%, write 0.05"),
    ],
)
def test_bad_flags_are_refused_before_play(flags, said):
    assert said in refusal("compare", "greedy", "random", *flags)


def test_the_needle_moves_from_the_middle_to_the_verdict():
    test = SequentialTest((0, 1), drop_ties=False)
    assert gauge(test).plain == f"not better {'─' * 15}●{'─' * 15} better"
    while not test.decided:
        test.add_deal([(0, [1, 2])])
    assert "─● better" in gauge(test).plain
