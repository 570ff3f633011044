"""Naming a game, its size, options and moves."""

import numpy as np
import pytest

from arena_engine import ArenaError, new_game
from arena_engine.games import GAMES, find_game


@pytest.mark.parametrize(
    ("name", "game"),
    [
        (" Krass  KARIERT ", "dealt"),
        ("Dealt!", "dealt"),
        ("null und nichtig", "null-and-void"),
        ("Null_and_Void", "null-and-void"),
        ("jetzt schlaegts 13", "thirteen"),
        ("Jetzt schla\u0308gt\u2019s 13!", "thirteen"),
        ("Drahtseilakt", "tightrope"),
    ],
)
def test_a_game_is_found_by_its_title_however_typed(name, game):
    assert find_game(name).id == game


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("delt", {}, '"delt" is not a game. Did you mean "dealt"?'),
        ("dealt", {"players": 6}, "dealt is for 3 to 5 players, not 6."),
        ("dealt", {"players": "4"}, 'dealt is for 3 to 5 players, not "4".'),
        ("dealt", {"token": 3}, 'dealt has no option "token". Did you mean "tokens"?'),
        ("dealt", {"tokens": 4}, "tokens must be 2 or 3, not 4."),
        ("dealt", {"tokens": 3, "Tokens": 2}, "tokens is given twice"),
        ("take-that", {"rounds": True}, "rounds must be a whole number from 1 to 20, not true."),
        ("take-that", {"expert": 1}, "expert must be true or false, not 1."),
        ("null-and-void", {"teams": True, "players": 5}, "with teams is for 4 or 6 players, not 5."),
        ("null-and-void", {"teams": True, "target": 50}, "not both"),
        ("thirteen", {"deck": {"1": 9}}, "needs 10 to 200 cards, not 9."),
        ("thirteen", {"deck": {"1": 200, "2": 1}}, "needs 10 to 200 cards, not 201."),
        ("thirteen", {"deck": {"1": 20, "2": -1}}, '"2" needs a whole number from 0 to 200, not -1.'),
        ("thirteen", {"deck": {"arow": 10}}, '"arow" is not a card. Did you mean "arrow"?'),
        ("thirteen", {"deck": {"hand": 10, "Hand": 1}}, 'gives "Hand" twice'),
    ],
)
def test_a_bad_setup_is_refused_with_its_cause(game, settings, message):
    with pytest.raises(ArenaError) as refusal:
        new_game(game, **settings)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("game", "key", "text", "value"),
    [
        ("take-that", " Expert", "YES ", True),
        ("take-that", "rounds", " 12", 12),
        ("thirteen", "deck", "2+:4, 1:6", {"1": 6, "2+": 4}),
        ("thirteen", "deck", '{"2+": 4, "1": 6, "hand": 0}', {"1": 6, "2+": 4}),
        ("thirteen", "deck", '{"2+" = 4, 1 = 6}', {"1": 6, "2+": 4}),
    ],
)
def test_options_are_read_from_a_command_line(game, key, text, value):
    assert GAMES[game].parse_option(key, text) == value


def test_a_setup_keeps_only_options_that_differ_from_the_default():
    game = GAMES["null-and-void"]
    assert game.setup(4, {"teams": False, "target": 0}) == game.setup(4)
    setup = game.setup(6, {"Teams": True, "target": 0})
    assert (setup.options, setup.sides) == ({"teams": True}, (0, 1, 0, 1, 0, 1))


@pytest.mark.parametrize(
    ("game", "name", "move", "parts"),
    [
        ("tightrope", "play 28", 28, {"card": 28}),
        ("null-and-void", "place y9", 117, {"card": 57}),
        ("dealt", "run3 8 at 4", (35 + 8) * 17 + 4, {"value": 8, "position": 4}),
        ("dealt", "take X at 0", (62 + 13) * 17, {"card": 13, "position": 0}),
        ("dealt", "stop at 4", 60 * 17 + 4, {"position": 4}),
        ("take-that", "twist 94", 194, {"card": 94}),
        ("take-that", "take", 0, {}),
        ("thirteen", "give 2", 2, {"seat": 2}),
    ],
)
def test_a_move_has_its_documented_number(game, name, move, parts):
    assert GAMES[game].move_name(move) == name
    assert GAMES[game].parse_move(f" {name.upper()} ") == move
    assert GAMES[game].move_parts(move) == {"kind": name.split()[0], **parts}


def test_numpy_integers_serve_as_seeds_seats_and_moves():
    state = new_game("tightrope", seed=np.int64(3))
    card = state.view(np.int8(0)).hand[0]
    state.apply(np.int32(card))
    assert state.view(1).trick == [card]


def test_there_is_no_view_for_a_seat_that_is_not_there():
    with pytest.raises(ArenaError, match="no seat -1: the seats are 0 to 3"):
        new_game("dealt").view(-1)


def test_a_view_needs_all_its_fields():
    with pytest.raises(ArenaError, match="takes exactly these fields: seat, players"):
        GAMES["dealt"].view_type(seat=0)
