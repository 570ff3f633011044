"""The web application: its routes, and the headers of every answer."""

from typing import Final

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.contest.running import RunningContest
from arena.web.assets import Assets
from arena.web.base_path import under_base_path
from arena.web.data_routes import DATA
from arena.web.errors import refuse
from arena.web.final_routes import final_routes
from arena.web.health_routes import health_routes
from arena.web.install_route import install_route
from arena.web.lookup import read_only_routes
from arena.web.milestone_routes import milestone_routes
from arena.web.open_games import OpenGames
from arena.web.own_bot_routes import own_bot_routes
from arena.web.page_routes import PAGES
from arena.web.people_routes import people_routes
from arena.web.play_routes import play_routes
from arena.web.privacy import for_members_only
from arena.web.rendering import STATIC, content_policy
from arena.web.sessions import Visits, with_sessions
from arena.web.sign_in_routes import sign_in_routes
from arena.web.staff_routes import staff_routes
from arena.web.team_routes import team_routes
from arena.web.upload_route import upload_route
from arena_engine.errors import ArenaError
from arena_tournaments.store.database import Database

_HEADERS: Final = {
    "Content-Security-Policy": content_policy("'self'") + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def create_app(db: Database, running: RunningContest | None = None, base_path: str = "") -> Starlette:
    """With no `running` contest it only reads the store. Whoever serves it keeps the tables fitted."""
    routes: list[BaseRoute] = []
    middleware = [
        Middleware(under_base_path, base_path),
        Middleware(_with_headers),
        Middleware(GZipMiddleware, compresslevel=4),
    ]
    if running:
        visits = Visits(running)
        routes += [*sign_in_routes(visits), *team_routes(visits), upload_route(visits), *own_bot_routes(visits)]
        routes += [*milestone_routes(visits), *staff_routes(visits), *people_routes(visits), *final_routes(visits)]
        routes += health_routes(running.contest)
        middleware.append(Middleware(with_sessions, visits.key, base_path))
        if running.contest.is_private:
            middleware.append(Middleware(for_members_only, visits))
    routes += [
        *read_only_routes(db, PAGES | DATA),
        *play_routes(db, OpenGames()),
        install_route(),
        Mount("/static", Assets(STATIC)),
    ]
    return Starlette(
        routes=routes, middleware=middleware, exception_handlers={HTTPException: refuse, ArenaError: refuse}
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
