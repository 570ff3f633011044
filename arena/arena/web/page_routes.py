"""The routes that answer with a page."""

from collections.abc import Callable
from typing import Final
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response

from arena.contest import games
from arena.contest import public as visible
from arena.contest.public import PublicTournament
from arena.contest.refusals import NotFound
from arena.web.links import ServerLinks
from arena.web.lookup import Lookup
from arena.web.open_games import offered_options, opponents_in
from arena.web.pages import Pages
from arena.web.rendering import render
from arena_engine import Setup
from arena_engine.general.plain_game import FileGame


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
    return HTMLResponse(render("games", ServerLinks(), games=[each.game for each in games.offered(lookup.db).values()]))


def _rules(lookup: Lookup) -> Response:
    return HTMLResponse(render("rules", ServerLinks(), game=_setup(lookup).game))


def _play(lookup: Lookup) -> Response:
    game = (setup := _setup(lookup)).game
    choices = {"opponents": opponents_in(game), "options": offered_options(game), "players": setup.players}
    return HTMLResponse(render("play", ServerLinks(), game=game, **choices))


def _files(lookup: Lookup) -> Response:
    if not isinstance(game := _setup(lookup).game, FileGame):
        raise NotFound("That game has no files of its own.")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(game.id)}.zip"}
    return Response(game.files.archive(), media_type="application/zip", headers=headers)


def _pages(public: PublicTournament) -> Pages:
    return Pages(public, ServerLinks(public.tournament.id))


def _setup(lookup: Lookup) -> Setup:
    if not (setup := games.offered(lookup.db).get(lookup.request.path_params["game"])):
        raise NotFound("There is no such game.")
    return setup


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
    "/games/{game}/files.zip": _files,
}
