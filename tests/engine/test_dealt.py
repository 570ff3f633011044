import itertools
import random

import pytest

from arena_engine import ArenaError
from arena_engine.cards import from_list
from arena_engine.games.dealt.plays import plays_by_rule, quick_plays
from support.cards import blocks, hold, legal, named, play, printed, stacked


def holding(*hands, reserves=None, pile=""):
    deal = blocks(12 * len(hands), "") + f" {pile}"
    state = hold(stacked("dealt", deal, players=len(hands)), *hands)
    return hold(state, *(reserves or [""] * len(hands)), field="reserves")


def test_combinations_are_neighbours_in_any_order_and_runs_do_not_wrap():
    moves = {move for move in legal(holding("7 5 6 12 1 1 stop", "1", "1")) if not move.startswith("solo")}
    assert moves == {"run3 7 at 0", "run2 6 at 1", "pair 1 at 4", "stop at 6"}


def test_jokers_may_stand_for_different_values():
    moves = {move for move in legal(holding("X 11 X", "1", "1")) if move.startswith(("run3", "triple"))}
    assert moves == {"run3 11 at 0", "run3 12 at 0", "triple 11 at 0"}


def test_a_seat_must_beat_the_best_so_far_or_take_a_reserve_card():
    state = play(holding("5 6 1", "6 5 5", "1", reserves=["3", "9 9", ""]), "run2 6 at 0")
    assert legal(state) == {"pair 5 at 1", *(f"take 9 at {position}" for position in range(4))}


def test_a_seat_with_no_move_loses_at_once_and_leads_the_next_round():
    state = play(holding("9 1", "8", "1"), "solo 9 at 0")
    assert (state.view(0).tokens, state.view(0).round, state.seat()) == ([2, 1, 2], 1, 1)


def test_stop_wins_the_trick_at_once():
    state = play(holding("9 1", "stop 2", "1"), "solo 9 at 0", "stop at 0")
    assert (state.seat(), state.view(0).to_beat) == (1, 0)


def test_the_winner_draws_three_cards_that_only_it_sees_one_at_a_time():
    state = play(holding("3 1", "draw 2", "9", pile="12 11 10"), "solo 3 at 0", "draw at 0", "solo 9 at 0")
    assert (state.seat(), state.view(2).drawn, state.view(0).drawn) == (2, 12, 0)
    assert state.narrate(state.legal_moves()[0], viewer=0) == ["Seat 2 inserts a drawn card."]
    play(state, "insert at 0", "insert at 1", "insert at 1")
    assert named(state, state.view(2).hand) == "12 10 11"


def test_when_the_winner_has_left_the_best_remaining_combination_leads():
    state = play(holding("3 1", "4 1", "5", "6"), "solo 3 at 0", "solo 4 at 0", "solo 5 at 0", "solo 6 at 0")
    assert (state.seat(), state.view(0).in_round) == (1, [1, 1, 0, 0])


def test_with_no_such_combination_the_lead_goes_anticlockwise():
    state = play(holding("3", "1", "1", reserves=["", "2", "2"]), "solo 3 at 0", "take 2 at 0", "take 2 at 0")
    assert state.seat() == 2


def test_when_all_go_out_together_all_but_the_winner_lose():
    state = holding("3", "4", "5")
    state.tokens = from_list([0, 1, 0])
    play(state, "solo 3 at 0", "solo 4 at 0", "solo 5 at 0")
    assert (state.is_over(), state.scores(), state.ranks()) == (True, [0, 1, 1], [3, 1, 1])


def test_others_see_the_cards_played_and_taken_but_no_positions():
    hands, reserves = ("1 6 5", "8 2", "12"), ["", "9", "3"]
    one = play(holding(*hands, reserves=reserves), "run2 6 at 1", "take 9 at 0")
    other = play(holding("5 6 1", *hands[1:], reserves=reserves), "run2 6 at 0", "take 9 at 2")
    assert one.view(2) == other.view(2)
    assert (one.view(2).history, one.view(2).played, one.view(2).known) == ([206, 1909], [5, 6], [[], [9], []])


def test_a_sample_puts_a_known_card_anywhere_in_its_holders_hand():
    state = stacked("dealt", blocks(32, "") + " X")
    view = play(state, "solo 1 at 0", "take X at 0").view(0)
    assert {view.sample(seed).view(1).hand.index(13) for seed in range(200)} == set(range(11))


def test_a_sample_gives_the_seat_to_move_a_hand_that_has_a_move():
    state = play(holding("11 11 11 1", "12 12 12", "1"), "triple 11 at 0")
    view = state.view(0)
    view.unseen = [1, 2, 3, 4, 5, 6, 7, 8, 12, 12, 12]
    assert {tuple(view.sample(seed).view(1).hand) for seed in range(5)} == {(12, 12, 12)}


def test_a_view_that_no_game_has_cannot_be_sampled(monkeypatch):
    monkeypatch.setattr(
        "arena_engine.games.dealt.rules.MOST_GUESSES", 100
    )  # Spares the interpreted engine a long wait.
    view = play(holding("11 1", "12", "1"), "solo 11 at 0").view(0)
    view.unseen = [1, 2]
    with pytest.raises(ArenaError, match="no hand would give it a move"):
        view.sample(0)


def test_the_quick_plays_are_those_of_the_rule():
    rng = random.Random(0)
    cards, deeds = range(1, 16), [kind * 100 + value for kind in range(1, 6) for value in range(1, 13)]
    cases = [(list(hand), 0) for hand in itertools.product(cards, repeat=3)]
    cases += [(rng.choices(cards, k=rng.randint(0, 17)), deed) for deed in deeds for _ in range(5)]
    cases += [([13, 13, 12, 13], deed) for deed in deeds]
    for hand, to_beat in cases:
        assert list(quick_plays(from_list(hand), to_beat)) == plays_by_rule(hand, to_beat), (hand, to_beat)


def test_a_printed_view_names_the_combinations():
    state = holding("7 1", "9 9 1", "12 12 1")
    assert printed(state.view(0))["to_beat"] == "-"
    lines = printed(play(state, "solo 7 at 0", "pair 9 at 0").view(2))
    assert (lines["to_beat"], lines["combinations"]) == ("pair 9", "solo 7 | pair 9 | -")
