"""What holds for every game, and then for every card game, at every size and option."""

import copy
import json
import pickle
import random
from collections import Counter

import pytest

from arena_engine import COMPILED, IllegalMove, load_game, playout
from arena_engine.games import GAMES
from arena_engine.records import replay, to_record
from support import FULL, plain_game
from support.cards import every_setup, reference_games, setup_name
from support.duel import DUEL

SEEDS = range(25 if FULL else 2 if COMPILED else 1)
MOST_MOVES = 2000


CARD_SETUPS = [*every_setup(), DUEL.setup(2), DUEL.setup(4)]
PLAIN_SETUPS = [load_game(plain_game.__file__).setup(players) for players in (2, 3, 4)]


@pytest.fixture(params=CARD_SETUPS + PLAIN_SETUPS, ids=setup_name)
def any_setup(request):
    return request.param


@pytest.fixture(params=CARD_SETUPS, ids=setup_name)
def setup(request, monkeypatch):
    monkeypatch.setitem(GAMES, request.param.game.id, request.param.game)
    return request.param


def walk(setup, seed):
    """Every state of a random game, the last included, each with the move made from it."""
    return walk_on(setup.new_game(seed), seed)


def walk_on(state, seed):
    rng = random.Random(seed)
    for _ in range(MOST_MOVES):
        if state.is_over():
            yield state, None
            return
        move = rng.choice(state.legal_moves())
        yield state, move
        state.apply(move)
    pytest.fail("the game does not end")


def everything(state):
    hidden = state.position(), state.shuffles()
    return state.view(max(state.seat(), 0)), state.legal_moves(), state.scores(), state.ranks(), hidden


# Any game.


def test_a_game_ends_with_a_rank_for_each_seat(any_setup):
    for seed in SEEDS:
        for state, _ in walk(any_setup, seed):
            legal = state.legal_moves()
            assert len({state.move_name(move) for move in legal}) == len(legal)
            assert (state.seat() == -1 and not legal) if state.is_over() else state.seat() in range(any_setup.players)
        ranks = state.ranks()
        assert len(ranks) == len(state.scores()) == any_setup.players
        assert ranks == [1 + sum(other < rank for other in ranks) for rank in ranks]


def test_the_same_seed_and_moves_give_the_same_game(any_setup):
    views = [[state.view(0) for state, _ in walk(any_setup, 4)] for _ in range(2)]
    assert views[0] == views[1]
    assert views[0][0] == any_setup.new_game(4).view(0) != views[0][-1]
    assert any(any_setup.new_game(seed).view(0) != views[0][0] for seed in range(9))


def test_a_clone_is_independent_and_has_the_same_luck(any_setup):
    for seed in SEEDS:
        clones, moves = [], []
        for turn, (state, move) in enumerate(walk(any_setup, seed)):
            before = everything(state)
            if turn % (1 if FULL else 5 if COMPILED else 20) == 0:
                list(walk_on(state.clone(), turn))
                clones.append((turn, (copy.deepcopy(state) if turn % 3 else state.clone()), before))
            assert everything(state) == before
            moves.append(move)
        for turn, clone, before in clones:
            assert everything(clone) == before
            for move in moves[turn:-1]:
                clone.apply(move)
            assert everything(clone) == everything(state)


def test_an_illegal_move_raises_and_changes_nothing(any_setup):
    rng = random.Random(0)
    for state, _ in walk(any_setup, 3):
        before, legal = everything(state), state.legal_moves()
        for move in {rng.randrange(max(legal, default=0) + 2), -1, 10**4, 2**70} - {*legal}:
            with pytest.raises(IllegalMove, match="is not legal"):
                state.apply(move)
        assert everything(state) == before


# The card games, with their records and extras.


def assert_samples_agree(state, seed):
    for seat in range(state.players):
        view = state.view(seat)
        sample = type(view)(**view.fields()).sample(seed)
        assert sample.view(seat).fields() == view.fields()
        assert (sample.seat(), sample.scores(), sample.ranks()) == (state.seat(), state.scores(), state.ranks())
        assert bool(sample.legal_moves()) != sample.is_over()
        if seat == state.seat():
            assert sample.legal_moves() == state.legal_moves()
        if COMPILED or seed % 50 == 0:
            playout(sample, seed)
            assert view == state.view(seat)


def test_games_end_and_their_records_replay(setup):
    for seed in SEEDS:
        seen, moves = [], []
        for state, move in walk(setup, seed):
            legal = state.legal_moves()
            assert all(setup.game.parse_move(state.move_name(each)) == each for each in legal)
            seen.append(state.position())
            moves.append(move)
        replayed = replay(json.loads(json.dumps(to_record(setup, state.shuffles(), moves[:-1]))))
        assert (replayed.setup, replayed.scores, replayed.ranks) == (setup, state.scores(), state.ranks())
        assert [position.position() for position in replayed.positions()] == seen


def test_a_sample_has_the_same_view_and_moves_for_any_seat_at_any_moment(setup):
    for seed in SEEDS:
        for turn, (state, _) in enumerate(walk(setup, seed)):
            assert_samples_agree(state, turn)


@pytest.mark.parametrize("game_id", GAMES)
def test_samples_agree_in_the_rare_positions_of_the_reference_games(game_id):
    for case in reference_games(game_id)[:: 1 if FULL else 3]:
        for turn, state in enumerate(replay(case["record"]).positions()):
            assert_samples_agree(state, turn)


def test_a_view_accounts_for_every_hidden_card(setup):
    for state, _ in walk(setup, 7):
        hands = state.position().get("hands", [])
        for seat in range(len(hands)):
            view = state.view(seat)
            known = getattr(view, "known", [[]] * setup.players)
            assert view.hand == hands[seat]
            assert all(Counter(known[other]) <= Counter(hand) for other, hand in enumerate(hands))
            others = [other for other in range(setup.players) if other != seat]
            held = Counter(card for other in others for card in hands[other])
            assert held <= Counter(view.unseen + [card for other in others for card in known[other]])


def test_every_move_can_be_told_and_every_view_printed(setup):
    for state, move in walk(setup, 5):
        view = state.view(0)
        assert [line.split()[0] for line in str(view).splitlines()] == list(view.field_names())
        if move is not None:
            before = everything(state)
            assert state.narrate(move, names="ABCDEF")[0].startswith(f"{'ABCDEF'[state.seat()]} ")
            assert everything(state) == before


def test_the_end_of_a_round_is_shown_before_the_next_is_dealt(setup):
    for state, move in walk(setup, 5):
        if move is not None:
            *ending, (_, after) = state.stages(move, None, ())
            assert len(ending) == 1 or (not ending and after.round == state.round)
            for said, ended in ending:
                assert said
                assert (ended.round, ended.seat()) == (state.round, -1)
                assert len(ended.view(0).history) > len(state.view(0).history)


def test_shuffles_do_not_depend_on_the_play(setup):
    one, other = setup.new_game(11), setup.new_game(11)
    playout(one, 1)
    playout(other, 2)
    # The second shuffle of thirteen is of whatever was discarded.
    shared = 1 if setup.game.id == "thirteen" else min(len(one.shuffles()), len(other.shuffles()))
    assert one.shuffles()[:shared] == other.shuffles()[:shared]


def test_setups_and_views_survive_pickling(setup):
    twin = pickle.loads(pickle.dumps(setup))
    assert {twin} == {setup}
    view = twin.new_game(1).view(1)
    assert pickle.loads(pickle.dumps(view)) == setup.new_game(1).view(1) != setup.new_game(2).view(1)
