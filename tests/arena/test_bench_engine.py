import pytest

from arena.bench.engine import HEARTS_CHANCE_MOVES, Hearts, rows
from arena.bench.row import Row
from arena_engine.games import GAMES
from support import unavailable


@pytest.fixture
def pyspiel():
    try:
        import pyspiel
    except ImportError:
        unavailable("needs the `bench` extra")
    return pyspiel


def test_only_the_players_moves_of_hearts_are_counted(pyspiel):
    for state in Hearts(pyspiel).states:
        assert sum(action.player == pyspiel.PlayerId.CHANCE for action in state.full_history()) == HEARTS_CHANCE_MOVES


def test_each_row_is_a_mean_over_all_the_games(pyspiel):
    found = rows(0)
    assert [row.must for row in found] == [2.5, 3.7, 1, 2, 2]
    for row in found:
        assert list(row.by_game) == list(GAMES)
        assert min(row.by_game.values()) < row.ours < max(row.by_game.values())


@pytest.mark.parametrize(("ours", "slowest", "holds"), [(20, 10, True), (19, 19, False), (40, 9, False)])
def test_a_row_holds_when_it_reaches_its_ratio_and_no_game_is_under_half(ours, slowest, holds):
    assert Row("work", "peer", "moves/s", ours, theirs=10, must=2, aim=5, by_game={"dealt": slowest}).holds == holds
