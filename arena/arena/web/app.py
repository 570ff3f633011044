"""The web application: its routes, the headers of every answer, and its errors."""

import logging
from typing import Final

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.contest import refusals
from arena.contest.running import RunningContest
from arena.web.data_routes import DATA
from arena.web.install_route import install_route
from arena.web.links import ServerLinks
from arena.web.lookup import read_only_routes
from arena.web.open_games import OpenGames
from arena.web.page_routes import PAGES
from arena.web.play_routes import play_routes
from arena.web.rendering import STATIC, content_policy, render
from arena_engine.errors import ArenaError
from arena_tournaments.store.database import Database, StoreError

_HEADERS: Final = {
    "Content-Security-Policy": content_policy("'self'") + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_STATUSES: Final[dict[type[Exception], int]] = {
    refusals.NotSignedIn: 401,
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.TooSlow: 408,
    refusals.NotNow: 409,
    refusals.NameTaken: 409,
    refusals.OverLimit: 429,
}


def create_app(db: Database, running: RunningContest | None = None) -> Starlette:
    """It only reads the store: whoever serves it keeps the tables fitted."""
    return Starlette(
        routes=[
            *read_only_routes(db, PAGES | DATA),
            *play_routes(OpenGames()),
            install_route(),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[Middleware(_with_headers), Middleware(GZipMiddleware, compresslevel=4)],
        exception_handlers={HTTPException: _refuse, ArenaError: _refuse},
    )


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded


def _refuse(request: Request, error: Exception) -> Response:
    status, message, headers = _STATUSES.get(type(error), 400), str(error), None
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        message = "There is no such page." if error.detail == "Not Found" else error.detail
    elif isinstance(error, StoreError):
        # Its message names the data folder, which visitors must not learn.
        logging.getLogger(__name__).error("%s", error)
        status, message = 503, "The results cannot be read just now."
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    return HTMLResponse(render("error", ServerLinks(), status=status, message=message), status, headers)
