from support.cards import blocks, hold, legal, play, printed, stacked


def last_trick(*hands, **options):
    """Every seat has one card left, and no piles."""
    state = stacked("null-and-void", players=len(hands), **options)
    state.placing = False
    return play(hold(state, *hands), *(f"play {card}" for card in hands))


def test_placed_cards_stay_hidden_until_all_have_placed():
    state = stacked("null-and-void", blocks(13, "y9 y1 r5", "y2 y3 y4", "r1 r2 r3"))
    assert state.narrate(117, viewer=1) == ["Seat 0 places a card face down."]
    play(state, "place y9", "place y1", "place r5", "place y2", "place y3", "place y4", "place r1", "place r2")
    assert (state.view(1).tops, state.view(1).history, state.view(1).placed) == ([-1] * 15, [], [50, 51, 52])
    assert play(state, "place r3").view(1).tops[:5] == [-1, -1, -1, 5, 1]


def test_two_zeros_of_a_colour_are_one_move():
    assert legal(hold(stacked("null-and-void"), "b0 b0 g1", "", "")) == {"place b0", "place g1"}


def test_the_first_of_equal_values_wins():
    assert last_trick("b2", "g9", "y9").scores() == [0, 20, 0]


def test_the_winner_piles_its_own_card_first_and_then_clockwise():
    assert last_trick("r2", "r9", "r5").scores() == [0, 2, 0]


def test_of_equal_lowest_scorers_the_first_left_of_the_opener_leads():
    assert last_trick("b1", "g9", "y2").seat() == 2


def test_teammates_score_their_total():
    assert last_trick("b1", "g9", "y2", "r3", teams=True).scores() == [0, 15, 0, 15]


def test_a_target_must_be_passed_and_not_just_reached():
    assert not last_trick("b1", "g9", "y2", target=12).is_over()
    assert last_trick("b1", "g9", "y2", target=11).is_over()


def test_a_game_with_a_target_stops_after_100_rounds():
    state = stacked("null-and-void", target=1000)
    state.placing, state.round = False, 99
    assert play(hold(state, "b1", "g9", "y2"), "play b1", "play g9", "play y2").is_over()


def test_a_printed_view_names_the_top_cards():
    state = stacked("null-and-void", blocks(13, "b3 g11 y1", "r2 r5 p7", "y9 y8 y7"))
    assert printed(state.view(0))["tops"] == "- | - | -"
    play(state, *(f"place {card}" for card in ("b3", "g11", "y1", "r2", "r5", "p7", "y9", "y8", "y7")))
    assert printed(state.view(0))["tops"] == "b3 g11 y1 | p7 r5 | y7"
