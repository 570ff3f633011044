from collections import Counter

from arena_engine import playout
from arena_engine.games import GAMES
from support.cards import hold, legal, named, play, stacked


def game(pile, *rows, **options):
    state = stacked("thirteen", pile, players=len(rows), **options)
    return hold(state, *rows, field="rows")


def rows(state):
    return [named(state, row) for row in state.view(0).rows]


def test_each_seat_gets_one_card_of_a_packet_and_then_the_deal_moves_left():
    state = play(game("1 2 3", "", "", ""), "give 1")
    assert legal(state) == {"give 0", "give 2"}
    play(state, "give 0", "give 2")
    assert (rows(state), state.seat()) == (["2", "1", "3"], 1)


def test_a_bust_discards_the_row_while_the_others_bank_and_the_packet_goes_back():
    state = play(game("1 2+ 3+", "4++ 4 4", "3++ 2 0+", ""), "give 0")
    assert (state.scores(), state.view(0).banked_values, rows(state)) == ([0, 3, 0], [0, 3, 0], ["", "", ""])
    assert rows(play(state, "give 0", "give 1")) == ["2+", "3+", ""]


def test_a_limit_card_moves_the_bust_to_18():
    state = play(game("1 2", "4 4 limit 4 4", ""), "give 0")
    assert (state.view(0).totals, state.view(0).limits) == ([17, 0], [18, 13])


def test_an_arrow_takes_the_last_card_with_it():
    state = play(game("arrow", "4 3++", ""), "give 0")
    assert (rows(state), named(state, state.view(0).discard)) == (["4", ""], "arrow 3++")


def test_a_draw_card_brings_the_top_of_the_pile_which_a_hand_can_refuse():
    state = play(game("2d 1 4", "", "hand 1 hand"), "give 1", "accept")
    assert (state.seat(), state.view(0).card, legal(state)) == (1, 4, {"accept", "refuse"})
    assert rows(play(state, "refuse")) == ["", "hand 1 2d"]


def test_equal_plus_signs_are_ranked_by_banked_values():
    state = game("1", "4 4 4", "1+ 1+", "3++")
    state.last_round = True
    assert (play(state, "give 0").scores(), state.ranks()) == ([0, 2, 2], [3, 2, 1])


def test_the_old_piles_last_cards_are_known_to_come_next():
    deck = {"arrow": 4, "+": 4, "1": 1, "2": 1, "3": 1}
    state = stacked("thirteen", "arrow arrow arrow arrow + + + + 1 2 3", players=4, deck=deck)
    play(state, *[f"give {seat}" for seat in range(4)] * 2)
    view = state.view(0)
    assert (view.last_round, view.card, view.next_cards, named(state, view.unseen)) == (
        True,
        1,
        [2, 3],
        "arrow " * 3 + "arrow",
    )
    next_card = Counter(play(view.sample(seed), "give 0").view(0).card for seed in range(40))
    assert next_card.keys() == {2, 3}


def test_the_game_ends_with_nobody_bust_when_a_packet_cannot_be_completed():
    state = stacked("thirteen", players=3, deck={"1+": 10})
    play(state, *["give 0", "give 1", "give 2"] * 3)
    assert (state.is_over(), state.scores(), state.shuffles()[1]) == (True, [3, 3, 3], [])


def test_the_last_sentence_gives_the_sums_only_if_they_break_a_tie():
    seen = set()
    for seed in range(20):
        state = GAMES["thirteen"].setup(5).new_game(seed)
        for move in playout(state.clone(), seed):
            said = state.narrate(move)
            state.apply(move)
        seen.add(is_tied := len(set(state.scores())) < 5)
        sums = f"Ties go to the higher sum of banked values: {state.position()['banked_values'][0]} for Seat 0"
        assert said[-1].startswith(sums) == is_tied
    assert seen == {False, True}
