import random

from arena_engine.cards import from_list
from arena_engine.games.take_that.moves import DECK, moves_by_rule, quick_moves
from support.cards import blocks, legal, named, play, stacked


def game(first, second, pile="", **options):
    """Two seats, whose other cards are the lowest of the deck."""
    return stacked("take-that", f"{blocks(9, first, second)} {pile}", players=2, **options)


def test_a_card_is_laid_within_ten_of_the_last():
    assert legal(play(game("75", "64 65 85 86"), "lay 75")) == {"lay 65", "lay 85", "take"}


def test_a_twist_removes_its_mirror_image_from_anywhere_in_the_row_for_two_points():
    state = play(game("75 57", "78"), "lay 75", "lay 78", "twist 57")
    assert (state.view(0).row, state.scores()) == ([78], [2, 0])


def test_taking_costs_five_a_toad_and_one_a_card_and_the_taker_lays_next():
    state = play(game("75", "77"), "lay 75", "lay 77", "take")
    assert (state.scores(), state.seat()) == ([-6, 0], 0)
    assert "take" not in legal(state)


def test_an_expert_penalty_card_is_hidden_even_from_its_taker_until_the_round_ends():
    state = play(game("75", "", pile="98 88", expert=True), "lay 75", "take")
    view = state.view(1)
    assert (view.scores, view.penalty_counts, 88 in view.unseen) == ([0, -1], [0, 1], True)
    assert named(state, state.position()["penalties"][1]) == "88"
    state.drawn = 79
    assert play(state, "lay 23", "take").scores() == [-1, -6]


def test_the_round_ends_only_if_the_pile_was_empty_before_the_move():
    state = game("75", "57")
    state.drawn = 77
    play(state, "lay 75", "twist 57")
    assert (state.view(0).pile_size, state.view(0).round) == (0, 0)
    play(state, "lay 12", "take")
    assert (state.view(0).round, state.seat()) == (1, 1)


def test_the_quick_moves_are_those_of_the_rule():
    rng, deck = random.Random(0), list(DECK)
    hands = [deck[first : first + 9] for first in range(0, len(deck), 9)]
    cases = [([card for card in hand if card != last], [last]) for hand in hands for last in deck]
    for _ in range(300):
        cards = rng.sample(deck, rng.randint(9, 30))
        cases.append((sorted(cards[: rng.randint(0, 9)]), cards[9:]))
    for hand, row in cases:
        assert list(quick_moves(from_list(hand), from_list(row))) == moves_by_rule(hand, row), (hand, row)
