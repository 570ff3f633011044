"""`arena tune`. `pytest -m release -s` prints the figures of the manual."""

import json
from statistics import fmean

import pytest

import arena
from arena.workbench.search_space import Choices, Range, space_of, split_flags
from arena_engine import ArenaError
from support import arena as command
from support.referee import is_alive, pids_in
from support.workbench import write_bot

pytestmark = pytest.mark.slow

DUEL = {"game": "take-that", "players": 2, "workers": 0}
# It plays as greedy does at x = 0.7, and blunders more the further x is from there.
PLANTED = """
    from arena_bots.house import house_bot
    from arena_engine.rng import Rng
    if turn.rng.random() > abs(turn.params.get("x", 0.3) - 0.7):
        return house_bot("greedy").policy(turn.game)(turn.view, turn.legal, Rng(0))
    return turn.legal[-1]
"""


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.release) for seed in range(2, 6))])
def test_it_finds_a_planted_optimum(tmp_path, seed):
    flags = ("--game", "take-that", "--players", 2, "--trials", 14, "--deals", 24, "--seed", seed, "--workers", 0)
    done = command("tune", write_bot(tmp_path, "fox", PLANTED), "--param", "x=0..1", *flags, "--json", cwd=tmp_path)
    found = json.loads(done.stdout)
    print(found["best"], found["gain"], found["gain_error"])
    assert found["best"]["x"] == pytest.approx(0.7, abs=0.1)
    assert found["bot"] == f"fox.py:x={found['best']['x']}"
    assert found["gain"] > found["gain_error"] > 0
    assert all(trial["dropped"] == (trial["deals"] < 24) for trial in found["trials"])
    # A trial that ties with the best third goes on, and with seed 5 most of the first ones lose every match.
    assert any(trial["dropped"] for trial in found["trials"]) or seed == 5


@pytest.mark.parametrize("searches", [12, pytest.param(100, marks=pytest.mark.release)])
def test_the_search_flatters_its_winner_and_the_reported_gain_does_not(searches):
    # The bots in this range differ by a few Elo, and its middle is both the opponent and the bot as given.
    middle, params = "greedy:blunders=0.5", {"blunders": "0.49..0.51"}
    found = [
        arena.tune(middle, against=middle, params=params, trials=12, deals=20, seed=seed, **DUEL)
        for seed in range(searches)
    ]
    searched, fresh, gain = (fmean(getattr(each, key) for each in found) for key in ("search_elo", "elo", "gain"))
    covered = fmean(abs(each.gain) <= each.gain_error for each in found)
    print("in the search", searched, "fresh", fresh, "gain", gain, "covered", covered)
    noise = fmean(each.error for each in found) / searches**0.5
    assert searched > noise > max(abs(fresh), abs(gain)) - 3
    assert covered > 0.8


def test_a_seed_repeats_a_search_and_every_trial_has_the_same_deals():
    def search():
        return arena.tune("greedy", params={"blunders": [0.1, 0.9]}, trials=6, deals=8, seed=1, **DUEL)

    first = search()
    assert first.as_dict() == search().as_dict()
    results = {(trial["params"]["blunders"], trial["deals"], trial["elo"]) for trial in first.trials}
    assert len(results) == len({result[:2] for result in results}) < len(first.trials)


@pytest.mark.release
def test_on_ray_it_finds_the_same_and_keeps_no_process_of_an_earlier_trial(tmp_path):
    (pids := tmp_path / "pids").mkdir()
    note_company = f"""
    if not os.path.exists(own := os.path.join({str(pids)!r}, str(os.getpid()))):
        open(own, "w").write(str(sum(os.path.exists(f"/proc/{{pid}}") for pid in os.listdir({str(pids)!r}))))"""
    bot = write_bot(tmp_path, "fox", note_company + PLANTED)
    flags = ("--param", "x=0..1", "--game", "take-that", "--players", 2, "--trials", 6, "--deals", 8, "--seed", 1)
    here, on_ray = (command("tune", bot, *flags, "--workers", count, "--json", cwd=tmp_path) for count in (0, 2))
    assert json.loads(on_ray.stdout) == json.loads(here.stdout)
    assert len(pids_in(pids)) >= 32 and not any(map(is_alive, pids_in(pids)))
    # Each of the two workers has a process for each rotation.
    assert max(int(file.read_text()) for file in pids.iterdir()) <= 4


def test_it_says_when_the_bot_ignores_its_parameter_or_has_no_default(tmp_path):
    def takes_every_row(turn):
        return turn.legal[turn.params["n"] // 9 - 1]

    found = arena.tune(takes_every_row, params={"n": range(3)}, trials=2, deals=4, seed=1, data=tmp_path, **DUEL)
    assert found.gain is None and found.elo < 0
    assert "fails in every match without" in str(found) and "Does the bot read n?" in str(found)


def test_a_bot_that_cannot_play_ends_the_search(tmp_path):
    with pytest.raises(ArenaError, match=r"fails in every match: error: .*TypeError.*1\.\.5:int"):
        arena.tune(lambda turn: turn.legal[turn.params["n"]], params={"n": "0..1"}, deals=4, data=tmp_path, **DUEL)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("0..1", Range(0, 1)),
        (" -1.5 .. 1e2 ", Range(-1.5, 100)),
        ("1..64:int:log", Range(1, 64, True, True)),
        ("shy, 2,true", Choices(["shy", 2, True])),
        ((0, 2), Range(0, 2)),
        (range(1, 6), Range(1, 5, True)),
        ([[1, 2], "3"], Choices([[1, 2], "3"])),
    ],
)
def test_ranges_and_choices(given, meant):
    assert space_of({"x": given}) == {"x": meant}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "no parameter"),
        (["0..1"], "has no name"),
        (["x=0..1", "x=1,2"], "twice"),
        (["x=0-1"], "neither a range"),
        (["x=0,1..0,9"], "neither a range"),
        (["x=0...1"], "neither a range"),
        (["x=1..0"], "lower one first"),
        (["x=0..1:log"], "above 0"),
        (["x=0.5..2:int"], "whole numbers"),
        (["move_time=1..2"], "cannot be tuned"),
    ],
)
def test_a_mistake_in_them_is_named(flags, words):
    with pytest.raises(ArenaError, match=words):
        space_of(split_flags(flags))
