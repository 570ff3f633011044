"""A milestone's score, and its margin of error."""

import random

from arena_engine.games import GAMES
from arena_tournaments.model.faults import Fault
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.ratings.marks import mark_of

THREE = GAMES["take-that"].setup(3)


def match(deal, ranks, faults=()):
    """The bot, 1, is in the first seat."""
    return PlayedMatch(deal, 0, (1, *[2] * (len(ranks) - 1)), [], ranks, list(faults), b"")


def test_the_score_is_the_share_of_opponents_beaten_and_a_tie_is_a_half():
    played = [
        match(0, [1, 2, 3], [Fault(2, 0, "crash", "")]),
        match(1, [2, 1, 2]),
        match(2, [3, 1, 2], [Fault(0, 0, "error", "")]),
    ]
    mark = mark_of(played, THREE, 1)
    assert (mark.score, mark.deals, mark.faults, mark.opponent_faults) == (round(2.5 / 6, 4), 3, 1, 1)


def test_a_partner_is_no_opponent_and_a_game_with_one_loser_drops_its_ties():
    assert mark_of([match(0, [1, 3, 1, 3])], GAMES["null-and-void"].setup(4, {"teams": True}), 1).score == 1
    one_loser = [match(0, [4, 1, 1, 1]), *(match(deal, [1, 1, 1, 4]) for deal in (1, 2, 3))]
    assert mark_of(one_loser, GAMES["dealt"].setup(4), 1).score == 0.5


def test_a_few_wins_are_not_a_certainty():
    assert mark_of([match(deal, [1, 2, 3]) for deal in range(5)], THREE, 1).error > 0.3


def test_the_margin_covers_the_truth_though_a_deals_matches_go_alike():
    rng, covered = random.Random(1), 0
    for _ in range(400):
        played = [match(deal, ranks) for deal in range(100) for ranks in [rng.sample([1, 2, 3], 3)] * 3]
        mark = mark_of(played, THREE, 1)
        covered += abs(mark.score - 0.5) <= mark.error
    assert 0.92 <= covered / 400 <= 0.98
