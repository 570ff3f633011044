"""The routes that answer with a page."""

from collections.abc import Callable
from typing import Final

from starlette.responses import HTMLResponse, Response

from arena.contest import public as visible
from arena.contest.public import PublicTournament
from arena.contest.refusals import NotFound
from arena.web.links import ServerLinks
from arena.web.lookup import Lookup
from arena.web.open_games import OPPONENTS, offered_options
from arena.web.pages import Pages
from arena.web.rendering import render
from arena_engine.game import Game
from arena_engine.games import GAMES


def _home(lookup: Lookup) -> Response:
    """The ladder; with none, the latest tournament."""
    db = lookup.db
    if ladder := visible.find(db, None):
        return HTMLResponse(_pages(ladder).overview())
    if latest := visible.latest(db, 1):
        return HTMLResponse(_pages(PublicTournament(db, latest[0])).overview())
    return _tournaments(lookup)


def _tournaments(lookup: Lookup) -> Response:
    found, older = lookup.tournaments()
    return HTMLResponse(render("tournaments", ServerLinks(), tournaments=found, older=older, links_of=ServerLinks))


def _overview(lookup: Lookup) -> Response:
    return HTMLResponse(_pages(lookup.public()).overview())


def _bracket(lookup: Lookup) -> Response:
    if (public := lookup.public()).tournament.schedule != "knockout":
        raise NotFound("Only a knockout has a bracket.")
    return HTMLResponse(_pages(public).bracket())


def _table(lookup: Lookup) -> Response:
    public, event = lookup.table()
    return HTMLResponse(_pages(public).table(event))


def _bot(lookup: Lookup) -> Response:
    public, event, bot = lookup.bot()
    return HTMLResponse(_pages(public).bot(event, bot, lookup.deal_filter()))


def _replay(lookup: Lookup) -> Response:
    public, event = lookup.table()
    return HTMLResponse(_pages(public).replay(event, lookup.number("deal"), lookup.number("rotation")))


def _games(lookup: Lookup) -> Response:
    return HTMLResponse(render("games", ServerLinks(), games=GAMES.values()))


def _rules(lookup: Lookup) -> Response:
    return HTMLResponse(render("rules", ServerLinks(), game=_game(lookup)))


def _play(lookup: Lookup) -> Response:
    game = _game(lookup)
    return HTMLResponse(render("play", ServerLinks(), game=game, opponents=OPPONENTS, options=offered_options(game)))


def _pages(public: PublicTournament) -> Pages:
    return Pages(public, ServerLinks(public.tournament.id))


def _game(lookup: Lookup) -> Game:
    if not (game := GAMES.get(lookup.request.path_params["game"])):
        raise NotFound("There is no such game.")
    return game


PAGES: Final[dict[str, Callable[[Lookup], Response]]] = {
    "/": _home,
    "/tournaments": _tournaments,
    "/tournaments/{tournament}": _overview,
    "/tournaments/{tournament}/bracket": _bracket,
    "/tournaments/{tournament}/tables/{table}": _table,
    "/tournaments/{tournament}/tables/{table}/bots/{bot}": _bot,
    "/tournaments/{tournament}/tables/{table}/deals/{deal}/{rotation}": _replay,
    "/games": _games,
    "/games/{game}": _rules,
    "/games/{game}/play": _play,
}
