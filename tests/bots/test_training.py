import hashlib
import json
import pickle
import random
import shutil
import subprocess
import sys
import warnings
from itertools import pairwise

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from arena_bots import training
from arena_bots.examples import policy_bot
from arena_engine import IllegalMove, new_game
from arena_engine.games import GAMES
from support import FULL, arena, need
from support.server import Server

SIZES = {"tightrope": 423, "null-and-void": 436, "dealt": 346, "take-that": 384, "thirteen": 504}
every_game = pytest.mark.parametrize("game", GAMES)


def play_out(env, seed):
    """Yields each agent before its move, and returns at the end of the game."""
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    while not env.terminations[env.agent_selection]:
        yield env.agent_selection
        env.step(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))


@every_game
def test_pettingzoo_accepts_the_environment(game):
    with warnings.catch_warnings():
        # It warns of every masked environment that is not one of its own.
        warnings.filterwarnings("ignore", "Observation (is not a NumPy array|space for each agent probably)")
        api_test(training.env(game), num_cycles=1000 if FULL else 200)
        seed_test(lambda: training.env(game), num_cycles=500 if FULL else 100)


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("tightrope", 3, {"simultaneous": True, "tactical": True}),
        ("null-and-void", 6, {"teams": True}),
        ("dealt", 5, {"tokens": 3}),
        ("take-that", 2, {"expert": True}),
        ("thirteen", 2, {"deck": {"1+": 30, "hand": 5, "4d": 5}}),
    ],
)
def test_observations_fit_their_space_and_rewards_sum_to_zero_by_rank(game, players, options):
    env = training.env(game, players, **options)
    for agent in play_out(env, 1):
        assert env.observation_space(agent).contains(env.observe(agent))
    assert sum(env.rewards.values()) == pytest.approx(0)
    outcomes = sorted({(env.infos[agent]["rank"], env.rewards[agent]) for agent in env.agents})
    assert len(outcomes) > 1 and all(better[1] > worse[1] for better, worse in pairwise(outcomes))


@every_game
def test_different_views_have_different_observations(game):
    env = training.env(game)
    seen = {str(env.view(agent)): env.observe(agent)["observation"].tobytes() for agent in play_out(env, 2)}
    assert len(set(seen.values())) == len(seen) > 50


def test_the_layout_finds_each_field_and_puts_ones_own_seat_first():
    state, eyes = new_game("take-that", players=3, seed=1), training.observer("take-that", 3)
    state.apply(state.legal_moves()[0])
    state.apply(0)  # Seat 1 takes the row.
    view = state.view(1)
    numbers, cards = eyes.observe(view), sorted(GAMES["take-that"].card_names)
    assert [cards[place] for place in np.flatnonzero(numbers[eyes.layout["hand"]])] == view.hand
    assert list(numbers[eyes.layout["seat"]]) == [0, 1, 0]
    assert list(np.sign(numbers[eyes.layout["scores"]])) == [-1, 0, 0]


def test_the_sizes_that_saved_weights_depend_on_do_not_drift():
    assert {game: training.observer(game).size for game in GAMES} == SIZES


@pytest.mark.parametrize(
    ("game", "players", "options", "digest"),
    [
        ("tightrope", 4, {}, "1ba7ef45ffa64a6d"),
        ("null-and-void", 4, {}, "703aefc46692890d"),
        ("dealt", 4, {}, "17753990f7c27682"),
        ("take-that", 4, {}, "ba7acb3b895b9418"),
        ("thirteen", 4, {}, "0e212bdf8ff519b2"),
        ("tightrope", 3, {"simultaneous": True, "tactical": True}, "e29629d72fd9a902"),
        ("null-and-void", 6, {"teams": True}, "93811212680edb56"),
        ("dealt", 5, {"tokens": 3}, "9c442e01d9de3d61"),
        ("take-that", 2, {"expert": True}, "4db98bdad49e9bb4"),
        ("thirteen", 2, {"deck": {"1+": 30, "hand": 5, "4d": 5}}, "8af3b0272051e564"),
    ],
)
def test_observations_are_bit_for_bit_those_of_the_first_release(game, players, options, digest):
    eyes, found = training.observer(game, players, **options), hashlib.sha256()
    for seed in range(1000, 1003):
        state, rng = new_game(game, players, seed, **options), random.Random(seed)
        while not state.is_over():
            state.apply(rng.choice(state.legal_moves()))
            found.update(eyes.observe(state.view(rng.randrange(players))).tobytes())
    assert found.hexdigest()[:16] == digest


def test_the_mask_is_the_legal_moves_and_an_illegal_action_changes_nothing():
    env = pickle.loads(pickle.dumps(training.env("tightrope")))
    env.reset(seed=5)
    mask = env.observe("player_0")["action_mask"]
    assert list(np.flatnonzero(mask)) == new_game("tightrope", seed=5).legal_moves()
    assert not env.observe("player_1")["action_mask"].any()
    with pytest.raises(IllegalMove):
        env.step(mask.argmin())
    assert env.agent_selection == "player_0" and (env.observe("player_0")["action_mask"] == mask).all()


def test_without_the_extra_the_observer_works_and_the_environment_says_what_to_install():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "from arena_bots import training; print(training.observer('thirteen').size); training.env('thirteen')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert int(done.stdout) > 0 and done.stderr.endswith("pip install '.[train]'\n")


def test_the_example_bot_plays_a_networks_weights_in_the_sandbox(tmp_path):
    need("bwrap")
    rng, size = np.random.default_rng(0), policy_bot.facts_of(np.ones((1, policy_bot.EYES.size))).shape[-1]
    arrays = [rng.normal(size=shape) for shape in ((size, 8), 8, (8, 1), 1)]
    np.savez(tmp_path / "policy.npz", *arrays)
    shutil.copyfile(policy_bot.__file__, tmp_path / "bot.py")
    (tmp_path / "bot.toml").write_text('run = "python bot.py policy.npz"\ngames = "tightrope"')
    assert "Passed" in arena("check", tmp_path, "--sandbox", "--deals", 1, cwd=tmp_path).stdout


@pytest.mark.release
@pytest.mark.timeout(1200)
def test_the_trained_example_beats_greedy_and_passes_a_servers_trial(tmp_path):
    need("bwrap")
    subprocess.run([sys.executable, "-m", "arena_bots.examples.train_policy", "learner"], cwd=tmp_path, check=True)
    bots = ("--bot", "learner", "--bot", "greedy")
    flags = ("--game", "tightrope", "--deals", 300, "--seed", 1, "--sandbox", "--workers", 0, "--json")
    done = arena("run", *bots, *flags, cwd=tmp_path)
    (table,) = json.loads(done.stdout)["tables"]
    learner, greedy = table["rows"]
    assert (learner["bot"], learner["faults"]) == ("learner", 0)
    lead, error = learner["elo"] - greedy["elo"], learner["error"] + greedy["error"]
    print(f"{lead:.0f} ± {error:.0f}")
    assert lead - error > 100
    with Server(tmp_path, "--game", table["game"], "--house", "random", "--workers", 0) as server:
        assert "passed its trial" in server.arena("ada", "submit", tmp_path / "learner").stdout
