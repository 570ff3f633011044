import pytest

from arena.bench.engine import HEARTS_CHANCE_MOVES, Hearts, rows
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
    assert [row.must for row in found] == [2.5, 1.5, 1, 2]
    for row in found:
        assert list(row.by_game) == list(GAMES)
        assert min(row.by_game.values()) < row.ours < max(row.by_game.values())
