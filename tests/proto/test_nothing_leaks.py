"""Two games that a seat cannot tell apart by the rules must send it the very same bytes, at every moment."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from arena_engine.games import GAMES
from arena_engine.records import Stacked
from arena_protocol.turns import TurnEncoder
from support import FULL
from support.eyewitness import WITNESSES, Opening, Step

OPTIONS = {
    "tightrope": [{}, {"tactical": True}, {"simultaneous": True}, {"tactical": True, "simultaneous": True}],
    "null-and-void": [{}, {"teams": True}, {"target": 40}],
    "dealt": [{}, {"tokens": 3}],
    "take-that": [{}, {"expert": True}, {"expert": True, "rounds": 3}],
    "thirteen": [{}, {"deck": {"1": 4, "4+": 4, "2d": 5, "hand": 3, "arrow": 2, "limit": 1, "++": 1}}],
}
STORIES = 5000 if FULL else 300


@cache
def setups(game):
    return [
        GAMES[game].setup(players, options)
        for players in GAMES[game].seats
        for options in OPTIONS[game]
        if not (options.get("teams") and players % 2)
    ]


def random_opening(setup, rng):
    """A random game, cut short at a random turn, often one of the last."""
    game, state, steps = setup.game, setup.new_game(rng.getrandbits(64)), []
    while not state.is_over():
        move = rng.choice(state.legal_moves())
        steps.append(Step(len(state.shuffles()), state.seat(), game.move_name(move).split()))
        state.apply(move)
    cut = rng.choice(range(len(steps))[-5:] if rng.random() < 0.2 else range(len(steps)))
    shuffles = [[game.card_name(card) for card in cards] for cards in state.shuffles()[: steps[cut].shuffles]]
    return Opening(setup, shuffles, steps[:cut], rng.randrange(setup.players), steps[cut])


def other_cards(opening, rng, first):
    """The opening with the unseen cards of each shuffle from `first` on in a new order."""
    shuffles = [list(cards) for cards in opening.shuffles]
    unseen = sorted(WITNESSES[opening.setup.game.id].unseen(opening))
    for number, cards in enumerate(shuffles[first:], first):
        places = [index for shuffle, index in unseen if shuffle == number]
        for index, card in zip(places, rng.sample([cards[index] for index in places], len(places)), strict=True):
            cards[index] = card
    return replace(opening, shuffles=shuffles)


def sent(opening, leak):
    """The viewer's turn as it would be sent before each move and after the last, asked for or not.

    None if other seats come to move than in the opening: in `dealt`, all can see that a hand has no move.
    """
    game, encoder = opening.setup.game, TurnEncoder(opening.setup)
    shuffles = [[game.parse_card(card) for card in cards] for cards in opening.shuffles]
    spare = [shuffles[-1]]  # for a round that the variation ends early
    state, messages = opening.setup.start(Stacked(game, shuffles + spare)), []
    for step in [*opening.steps, opening.next_step]:
        if (len(state.shuffles()), state.seat()) != step[:2]:
            assert game.id == "dealt"
            return None
        view = state.view(opening.viewer)
        if leak:
            leak(view, state)
        messages.append(encoder.encode(view, state.legal_moves() if step.seat == opening.viewer else [], "match", 7))
        if step is not opening.next_step:
            state.apply(game.parse_move(" ".join(step.words)))
    return messages


def comparisons(game, leak=None):
    """For each variation that really differs from its opening: what was varied, and whether the bytes are the same."""
    rng = random.Random(game)
    for number in range(STORIES):
        opening = random_opening(setups(game)[number % len(setups(game))], rng)
        original = sent(opening, leak)
        variations = [("cards", other_cards(opening, rng, first)) for first in {0, len(opening.shuffles) - 1}]
        variations += [("moves", other) for other in WITNESSES[game].other_moves(opening, rng)]
        for varied, other in variations:
            if other != opening and (messages := sent(other, leak)):
                yield varied, messages == original


@pytest.mark.parametrize("game", GAMES)
def test_unseen_cards_and_hidden_moves_change_no_byte_sent_to_a_seat(game):
    counts = Counter(comparisons(game))
    assert counts["cards", False] == counts["moves", False] == 0
    assert counts["cards", True] > STORIES * 0.6
    if game in ("tightrope", "null-and-void", "dealt"):
        assert counts["moves", True] > STORIES * 0.1


def neighbour(view, state, secret):
    return state.position()[secret][(view.seat + 1) % view.players]


def a_card_of_the_neighbours(view, state):
    view.unseen = view.unseen + neighbour(view, state, "hands")[-1:]


def the_bottom_card(view, state):
    view.unseen = view.unseen + state.shuffles()[-1][-1:]


def the_face_down_trick(view, state):
    view.trick = state.position()["trick"]


def the_neighbours_placed_cards(view, state):
    view.placed = neighbour(view, state, "placed")


def anothers_drawn_card(view, state):
    view.drawn = state.position()["drawn"]


def where_a_taken_card_went(view, state):
    hands = state.position()["hands"]
    view.known = [[hand.index(card) for card in known] for hand, known in zip(hands, view.known, strict=True)]


def a_toad_among_the_penalty_cards(view, state):
    view.penalty_counts = [sum(5 if card % 11 == 0 else 1 for card in cards) for cards in state.position()["penalties"]]


def the_packets_next_card(view, state):
    if view.packet_size and not view.offered and view.card < 30 and max(view.totals) < 8:
        after = state.clone()
        after.apply(after.legal_moves()[0])
        view.next_cards = [after.view(0).card]


@pytest.mark.parametrize(
    ("game", "varied", "leak"),
    [
        *[(game, "cards", a_card_of_the_neighbours) for game in ("tightrope", "null-and-void", "dealt", "take-that")],
        *[(game, "cards", the_bottom_card) for game in GAMES],
        ("tightrope", "moves", the_face_down_trick),
        ("null-and-void", "moves", the_neighbours_placed_cards),
        ("dealt", "cards", anothers_drawn_card),
        ("dealt", "moves", where_a_taken_card_went),
        ("take-that", "cards", a_toad_among_the_penalty_cards),
        ("thirteen", "cards", the_packets_next_card),
    ],
)
def test_a_planted_leak_is_caught(game, varied, leak):
    assert (varied, False) in comparisons(game, leak)
