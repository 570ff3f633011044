"""The web application and its routes."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database


def create_app(db: Database) -> Starlette:
    def index(request: Request) -> Response:
        return PlainTextResponse("\n".join(["Card Arena", *tournaments.names(db)]))

    return Starlette(routes=[Route("/", index)])
