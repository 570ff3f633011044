"""The routes that answer with a page."""

from collections.abc import Callable
from typing import Final

from starlette.responses import HTMLResponse, Response

from arena.web.links import ServerLinks
from arena.web.open_games import OPPONENTS, offered_options
from arena.web.pages import Pages
from arena.web.public import NotFound, PublicTournament
from arena.web.reading import Asked
from arena.web.rendering import render
from arena_engine.game import Game
from arena_engine.games import GAMES
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store import browsing


def _home(asked: Asked) -> Response:
    """The ladder; with none, the latest tournament."""
    db = asked.db
    ladder = browsing.tournament(db, browsing.id_of(db, LADDER) or 0)
    if not (found := [ladder] if ladder else browsing.latest_tournaments(db, 1)):
        return _tournaments(asked)
    return HTMLResponse(_pages(PublicTournament(db, found[0])).overview())


def _tournaments(asked: Asked) -> Response:
    found, older = asked.tournaments()
    return HTMLResponse(render("tournaments", ServerLinks(), tournaments=found, older=older, links_of=ServerLinks))


def _overview(asked: Asked) -> Response:
    return HTMLResponse(_pages(asked.public()).overview())


def _table(asked: Asked) -> Response:
    public, event = asked.table()
    return HTMLResponse(_pages(public).table(event))


def _bot(asked: Asked) -> Response:
    public, event, bot = asked.bot()
    return HTMLResponse(_pages(public).bot(event, bot, asked.deal_filter()))


def _replay(asked: Asked) -> Response:
    public, event = asked.table()
    return HTMLResponse(_pages(public).replay(event, asked.number("deal"), asked.number("rotation")))


def _games(asked: Asked) -> Response:
    return HTMLResponse(render("games", ServerLinks(), games=GAMES.values()))


def _rules(asked: Asked) -> Response:
    return HTMLResponse(render("rules", ServerLinks(), game=_game(asked)))


def _play(asked: Asked) -> Response:
    game = _game(asked)
    return HTMLResponse(render("play", ServerLinks(), game=game, opponents=OPPONENTS, options=offered_options(game)))


def _pages(public: PublicTournament) -> Pages:
    return Pages(public, ServerLinks(public.tournament.id))


def _game(asked: Asked) -> Game:
    if not (game := GAMES.get(asked.request.path_params["game"])):
        raise NotFound("game")
    return game


PAGES: Final[dict[str, Callable[[Asked], Response]]] = {
    "/": _home,
    "/tournaments": _tournaments,
    "/tournaments/{tournament}": _overview,
    "/tournaments/{tournament}/tables/{table}": _table,
    "/tournaments/{tournament}/tables/{table}/bots/{bot}": _bot,
    "/tournaments/{tournament}/tables/{table}/deals/{deal}/{rotation}": _replay,
    "/games": _games,
    "/games/{game}": _rules,
    "/games/{game}/play": _play,
}
