import pytest

from arena_engine.games import GAMES
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.model.entrants import house_entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.matches import BlockResult, PlayedMatch
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.ratings.sequential import SequentialTest
from arena_tournaments.schedules.comparison import Comparison
from arena_tournaments.workers.opening import open_workers
from support import FULL


def random_against_itself(setup, deals, **hypotheses):
    test = SequentialTest(setup.sides, setup.game.drops_ties, **hypotheses)
    bot = house_entrant("random")
    return Comparison(bot, bot, setup, test, deals, TimeLimits(), Key.new("1"))


def deal(number, won):
    ranks = [1, 2] if won else [2, 1]
    matches = [
        PlayedMatch(number, 0, (1, 2), [], ranks, [], b""),
        PlayedMatch(number, 1, (2, 1), [], ranks[::-1], [], b""),
    ]
    return BlockResult("here", matches)


@pytest.mark.parametrize(
    ("game", "players", "options", "even"),
    [
        ("tightrope", 4, {}, 1 / 2),
        ("null-and-void", 4, {"teams": True}, 1 / 2),
        ("dealt", 4, {}, 3 / 4),
        ("dealt", 3, {}, 2 / 3),
        ("take-that", 2, {}, 1 / 2),
        ("thirteen", 5, {}, 1 / 2),
    ],
)
def test_equal_bots_average_the_even_score(game, players, options, even):
    deals = 5000 if FULL else 400
    # Hypotheses this close are never told apart, so every deal is played.
    comparison = random_against_itself(GAMES[game].setup(players, options), deals, elo0=0, elo1=0.001)
    with open_workers(0) as workers:
        drive(Job(comparison), workers)
    test = comparison.test
    assert test.deals == deals and test.expected_score(0) == pytest.approx(even)
    assert abs(test.elo) < 1.5 * test.error < 60
    assert test.score == pytest.approx(even, abs=0.05)


def test_deals_count_in_scheduled_order():
    comparison = random_against_itself(GAMES["thirteen"].setup(2), 1000)
    for number in range(200, 400):
        assert comparison.observe(None, deal(number, won=False))
    for number in range(199, 0, -1):
        assert comparison.observe(None, deal(number, won=True))
    assert comparison.test.deals == 0
    assert not comparison.observe(None, deal(0, won=True))
    assert (comparison.test.verdict, comparison.test.score) == ("better", 1)
