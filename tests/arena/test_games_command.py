import re

import pytest

from arena.rulebook import page
from arena_engine.games import GAMES
from support import ROOT, arena, refusal


def test_the_list_has_every_game_with_its_seats_and_options():
    lines = arena("games", env={"COLUMNS": "200"}).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:6]] == list(GAMES)
    assert re.split(r"  +", lines[3].strip()) == ["dealt", "3-5", "tokens", "Krass Kariert, Dealt!"]


def test_a_published_title_shows_that_games_page():
    assert arena("games", "krass kariert").stdout == page(GAMES["dealt"])


def test_an_unknown_game_gets_a_suggestion():
    assert refusal("games", "delt").startswith('"delt" is not a game. Did you mean "dealt"?')


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_manual_has_each_games_page_with_every_field_of_its_view(game):
    text = (ROOT / "docs" / "games" / f"{game.id}.md").read_text(encoding="utf-8")
    assert text == page(game), f"Update it with: arena games {game.id} > docs/games/{game.id}.md"
    assert re.findall(r"(?m)^## (.*)", text) == ["Rules", "Options", "What a bot sees", "Moves", "House rulings"]
    assert re.findall(r"(?m)^\| `(\w+)` \| `(?:int|bool|list)", text) == list(game.view_type.field_names())
