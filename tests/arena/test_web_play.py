"""The server's side of a game in the browser."""

import random

import pytest
from starlette.exceptions import HTTPException

from arena.web import open_games
from arena.web.open_games import ABANDONED_SECONDS, EXPIRY_SECONDS, OPPONENTS, OpenGames
from arena.web.play_routes import MAX_BODY_BYTES
from arena_engine.games import GAMES
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from support.browser import fetch, serving

SETUP = GAMES["tightrope"].setup()
SECRETIVE = {"tightrope": {"simultaneous": True}, "take-that": {"expert": True}}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return Database(tmp_path_factory.mktemp("data"), create=True)


@pytest.fixture(scope="module")
def url(db):
    with serving(db) as address:
        yield f"{address}/api/play"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.mark.parametrize("game", GAMES)
def test_the_browser_gets_its_seats_view_and_nothing_else(url, db, game, monkeypatch):
    """A twin of the game is dealt the same cards, and its opponents make the same moves."""
    monkeypatch.setattr(open_games.secrets, "randbits", lambda bits: 7)
    setup, seat, rng = GAMES[game].setup(3, SECRETIVE.get(game)), 1, random.Random(0)
    twin, bots_rng = setup.new_game(7), open_games.Rng(7)
    wanted = {"game": game, "players": 3, "options": setup.options, "opponent": "random", "seat": seat}
    report = fetch(url, wanted).json

    def step(said, state, round_over=False):
        scene = {k: v for k, v in state.view(seat).fields().items() if k != "unseen"}
        return {"said": said or ["The cards are dealt."], "scene": scene, "round_over": round_over}

    def steps(move):
        *ending, (said, _) = twin.stages(move, seat, report["names"])
        twin.apply(move)
        return [*(step(*stage, round_over=True) for stage in ending), step(said, twin)]

    expected = [step([], twin)]
    while True:
        while twin.seat() not in (seat, -1):
            legal = twin.legal_moves()
            expected += steps(legal[bots_rng.below(len(legal))] if len(legal) > 1 else legal[0])
        assert report["steps"] == expected
        assert [each["move"] for each in report["moves"]] == twin.legal_moves()
        constant = {"id", "game", "general", "stand_in", "names", "sides", "card_names", "card_fields"}
        assert set(report) == constant | {"turn", "earlier", "steps", "moves", "ranks"}
        if twin.is_over():
            break
        move = rng.choice(twin.legal_moves())
        report = fetch(f"{url}/{report['id']}/moves", {"turn": report["turn"], "move": move}).json
        expected = steps(move)
    assert report["ranks"] == twin.ranks()
    assert tournaments.names(db) == []


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize("game", GAMES)
def test_each_opponent_plays_each_game(url, game, opponent):
    report = fetch(url, {"game": game, "opponent": opponent, "seat": 1}).json
    assert report["turn"] > 0
    assert report["names"][0] == f"{opponent} #1"


def test_an_illegal_or_repeated_move_changes_nothing(url):
    report = fetch(url, {"game": "tightrope", "seat": 0}).json
    game = f"{url}/{report['id']}"
    illegal = fetch(f"{game}/moves", {"turn": 0, "move": 999})
    assert (illegal.status, fetch(game).json) == (400, report)
    assert "The choices are play" in illegal.json["error"]
    moved = fetch(f"{game}/moves", {"turn": 0, "move": report["moves"][0]["move"]}).json
    assert fetch(f"{game}/moves", {"turn": 0, "move": report["moves"][1]["move"]}).status == 409
    assert fetch(game).json == moved


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"game": "delt"}, 400, 'Did you mean "dealt"'),
        ({"game": "dealt", "players": 9}, 400, "3 to 5 players"),
        ({"game": "dealt", "seat": 4}, 400, "the seats are 0 to 3"),
        ({"game": "dealt", "opponent": "search:sims=999999"}, 400, "random, greedy, search"),
        ({"game": "dealt", "options": {"tokens": 50}}, 400, "2 or 3"),
        ({"game": "dealt", "seed": 1}, 400, '"seed"'),
        ({}, 400, '"game"'),
        (b"[" * 1000, 400, "Invalid JSON"),
        (b"\xff", 400, "Invalid JSON"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "at most 2048 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_with_the_cause(url, body, status, words):
    answer = fetch(url, body)
    assert answer.status == status
    assert words in answer.json["error"]


def test_a_plain_form_cannot_open_a_game(url):
    assert fetch(url, {"game": "dealt"}, content_type="text/plain").status == 415


def test_a_game_expires_when_it_is_left_and_not_while_it_is_used():
    clock = Clock()
    games = OpenGames(clock=clock)
    used, left = (games.start(SETUP, 0, "random") for _ in range(2))
    clock.now = EXPIRY_SECONDS - 1
    kept = games.find(used)
    clock.now = EXPIRY_SECONDS
    assert games.find(used) is kept
    with pytest.raises(HTTPException, match="That game has closed"):
        games.find(left)


def test_a_full_house_refuses_a_new_game_until_one_is_abandoned():
    clock = Clock()
    games = OpenGames(most=2, clock=clock)
    used, left = (games.start(SETUP, 0, "random") for _ in range(2))
    with pytest.raises(HTTPException, match="503: All 2 places for a game are taken"):
        games.start(SETUP, 0, "random")
    clock.now = ABANDONED_SECONDS
    kept = games.find(used)
    games.start(SETUP, 0, "random")
    assert games.find(used) is kept
    with pytest.raises(HTTPException, match="404"):
        games.find(left)
