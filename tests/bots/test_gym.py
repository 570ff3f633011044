import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from arena_bots import training
from arena_engine import ArenaError
from arena_engine.games import GAMES

every_game = pytest.mark.parametrize("game", GAMES)


def at_random(env, rng):
    masks = env.action_masks()
    return np.where(masks, rng.random(masks.shape), -1).argmax(axis=-1)


def steps(env, count, seed=0):
    rng = np.random.default_rng(seed)
    return [env.step(at_random(env, rng)) for _ in range(count)]


@every_game
@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes(game):
    check_env(training.gym_env(game), skip_render_check=True)


@every_game
def test_self_play_asks_every_seat_only_for_choices_and_its_rewards_sum_to_zero(game):
    env, rng, seats, games = training.vector_env(game, n=70), np.random.default_rng(0), set(), 0
    seen, info = env.reset(seed=1)
    while games < 70:
        assert seen in env.observation_space and (env.action_masks().sum(axis=1) > 1).all()
        assert (seen[:, env.observer.layout["seat"]].argmax(axis=1) == info["seat"]).all()
        movers = info["seat"]
        seats.update(movers)
        seen, rewards, over, _, info = env.step(at_random(env, rng))
        assert not rewards[~over].any()
        for index in np.flatnonzero(over):
            games, all_rewards = games + 1, info["final_info"]["rewards"][index]
            assert (rewards[index], all_rewards.sum()) == pytest.approx((all_rewards[movers[index]], 0))
            assert not info["final_info"]["illegal"][index]
    assert seats == {0, 1, 2, 3}


def test_a_random_learner_loses_to_greedy_and_is_level_with_random():
    means = {}
    for opponent in ("greedy", "random"):
        env = training.vector_env("take-that", n=100, opponents=opponent, seat=2, rounds=1)
        env.reset(seed=1)
        played = steps(env, 60)
        assert {seat for *_, info in played for seat in info["seat"]} == {2}
        means[opponent] = np.concatenate([rewards[over] for _, rewards, over, _, _ in played]).mean()
    assert means["greedy"] < -0.7 and abs(means["random"]) < 0.15


@pytest.mark.parametrize("opponents", [None, ["random", "greedy", "search:sims=2"]])
def test_a_seed_repeats_and_a_pickled_copy_carries_on_alike(opponents):
    first, second, other = (training.vector_env("tightrope", n=3, opponents=opponents) for _ in range(3))
    for env, seed in (first, 5), (second, 5), (other, 6):
        env.reset(seed=seed)
        steps(env, 20)
    copy = pickle.loads(pickle.dumps(first))
    futures = [np.stack([seen for seen, *_ in steps(env, 150)]).tobytes() for env in (first, second, copy, other)]
    assert futures[0] == futures[1] == futures[2] != futures[3]


def test_the_state_is_every_seats_observation_and_the_hands_in_it_are_disjoint():
    env = training.gym_env("take-that", seat=1)
    seen, _ = env.reset(seed=3)
    by_seat, layout = env.state().reshape(4, -1), env.observer.layout
    assert (by_seat[0] == seen).all() and list(by_seat[:, layout["seat"]].argmax(axis=1)) == [1, 2, 3, 0]
    assert np.count_nonzero(by_seat[:, layout["hand"]].sum(axis=0) == 1) == 4 * 8


def test_an_illegal_move_loses_and_other_mistakes_are_named():
    env = training.gym_env("dealt")
    with pytest.raises(ArenaError, match=r"reset\(\) first"):
        env.step(0)
    env.reset(seed=0)
    _, reward, over, _, info = env.step(env.action_masks().argmin())
    assert (reward, over, info["illegal"], info["rank"]) == (-1, True, True, 4)
    with pytest.raises(ArenaError, match="The game is over"):
        env.step(0)
    with pytest.raises(ArenaError, match="takes 2 whole numbers"):
        training.vector_env("dealt", n=2).step([0.5, 1])
    with pytest.raises(ArenaError, match="needs opponents"):
        training.vector_env("dealt", seat=0)


def test_gymnasiums_vector_wrappers_take_it():
    env = training.vector_env("thirteen", n=4, opponents="random")
    wrapped, rng = DictInfoToList(RecordEpisodeStatistics(env)), np.random.default_rng(0)
    wrapped.reset(seed=0)
    ends = [each for _ in range(200) for each in wrapped.step(at_random(env, rng))[-1] if "final_info" in each]
    assert len(ends) > 3
    for end in ends:
        assert end["episode"]["r"] == pytest.approx(end["final_info"]["rewards"][end["final_info"]["seat"]])
