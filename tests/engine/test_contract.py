"""What holds for every game, size and option, and for a game added from outside."""

import copy
import json
import pickle
import random
from collections import Counter

import pytest

from arena_engine import COMPILED, IllegalMove, playout
from arena_engine.games import GAMES
from arena_engine.records import replay, to_record
from support import FULL
from support.cards import every_setup, reference_games, setup_name
from support.duel import DUEL

SEEDS = range(25 if FULL else 2 if COMPILED else 1)
MOST_MOVES = 2000


@pytest.fixture(params=[*every_setup(), DUEL.setup(2), DUEL.setup(4)], ids=setup_name)
def setup(request, monkeypatch):
    monkeypatch.setitem(GAMES, request.param.game.id, request.param.game)
    return request.param


def walk(setup, seed):
    """Every state of a random game, the last included, each with the move made from it."""
    state, rng = setup.new_game(seed), random.Random(seed)
    for _ in range(MOST_MOVES):
        if state.is_over():
            yield state, None
            return
        move = rng.choice(state.legal_moves())
        yield state, move
        state.apply(move)
    pytest.fail("the game does not end")


def everything(state):
    return state.position(), state.legal_moves(), state.shuffles(), state.ranks()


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
            assert len(set(legal)) == len(legal)
            assert all(setup.game.parse_move(state.move_name(each)) == each for each in legal)
            seen.append(state.position())
            moves.append(move)
        replayed = replay(json.loads(json.dumps(to_record(setup, state.shuffles(), moves[:-1]))))
        assert (replayed.setup, replayed.scores, replayed.ranks) == (setup, state.scores(), state.ranks())
        assert [position.position() for position in replayed.positions()] == seen


def test_a_clone_is_independent_and_meets_the_same_cards(setup):
    for seed in SEEDS:
        clones, moves = [], []
        for turn, (state, move) in enumerate(walk(setup, seed)):
            before = everything(state)
            if COMPILED or turn % 20 == 0:
                playout(state.clone(), turn)
                clones.append((turn, copy.deepcopy(state), before))
            assert everything(state) == before
            moves.append(move)
        for turn, clone, before in clones:
            assert everything(clone) == before
            for move in moves[turn:-1]:
                clone.apply(move)
            assert everything(clone) == everything(state)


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


def test_an_illegal_move_raises_and_changes_nothing(setup):
    rng = random.Random(0)
    for state, _ in walk(setup, 3):
        before = everything(state)
        for move in {rng.randrange(setup.game.move_count), -1, setup.game.move_count, 2**70} - {*state.legal_moves()}:
            with pytest.raises(IllegalMove, match="is not legal"):
                state.apply(move)
        assert everything(state) == before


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
            for said, table in ending:
                assert said
                assert (table.round, table.seat()) == (state.round, -1)
                assert len(table.view(0).history) > len(state.view(0).history)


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
