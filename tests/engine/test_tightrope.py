import pytest

from arena_engine.cards import from_list
from support.cards import blocks, hold, play, stacked

HANDS = blocks(9, "40 41", "50 42", "30 43")


def test_the_highest_card_takes_blue_and_leads_and_the_lowest_takes_red():
    state = play(stacked("tightrope", HANDS, "7 4"), "play 40", "play 50", "play 30")
    assert (state.view(0).sticks, state.seat()) == ([0, 7, -7], 1)


def test_blue_and_red_sticks_cancel():
    state = play(stacked("tightrope", HANDS, "7 4"), "play 40", "play 50", "play 30", "play 42", "play 43", "play 41")
    assert state.view(0).sticks == [-4, 7, -3]


@pytest.mark.parametrize(
    ("score_cards", "sticks"), [("blue0 7", [0, 0, -7]), ("red0 7", [0, 7, 0]), ("red0 blue0 7", [0, 7, -7])]
)
def test_one_zero_cancels_its_colour_and_two_cancel_nothing(score_cards, sticks):
    state = play(stacked("tightrope", HANDS, score_cards), "play 40", "play 50", "play 30")
    assert (state.view(0).sticks, state.seat()) == (sticks, 1)


def test_a_round_with_no_sticks_strikes_out_the_worst_earlier_round():
    state = hold(stacked("tightrope", "", "2"), "20", "30", "10")
    state.round, state.round_scores, state.points = 2, from_list([3, 1, 1, 8, 1, 1]), from_list([11, 2, 2])
    play(state, "play 20", "play 30", "play 10")
    assert (state.is_over(), state.scores(), state.ranks()) == (True, [3, 4, 4], [1, 2, 2])


def test_simultaneous_cards_stay_hidden_until_all_have_played():
    state = stacked("tightrope", HANDS, simultaneous=True)
    assert state.narrate(40, viewer=1) == ["Seat 0 plays a card face down."]
    play(state, "play 40", "play 50")
    assert (state.view(1).trick, state.view(1).history, state.position()["trick"]) == ([0, 50], [], [40, 50])
    assert 40 in state.view(1).unseen
    assert play(state, "play 30").view(1).history == [40, 1050, 2030]


def test_a_move_is_told_with_what_it_causes():
    state = play(stacked("tightrope", HANDS, "7 red0 4"), "play 40", "play 50")
    assert state.narrate(30, names=["Ann", "Bo", "Cy"]) == [
        "Cy plays 30.",
        "Bo is highest and takes 7 blue sticks.",
        "Cy is lowest and takes 7 red sticks.",
        "The next stake is 4, and red is not paid.",
    ]
