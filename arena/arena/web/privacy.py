"""A private contest's door: a visitor gets the ways in, and no other route, whatever is added later."""

from typing import Final

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.contest import small_install
from arena.contest.refusals import NotSignedIn
from arena.web.base_path import own_path
from arena.web.errors import refuse
from arena.web.sessions import Visits
from arena_engine.errors import ArenaError

_OPEN_PATHS: Final = ("/sign-in", "/sign-out", "/join", "/healthz", "/metrics", small_install.PATH)
_OPEN_FOLDERS: Final = ("/static/", "/editor/")


def for_members_only(app: ASGIApp, visits: Visits) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] == "http"
            and (path := own_path(scope)) not in _OPEN_PATHS
            and not path.startswith(_OPEN_FOLDERS)
        ):
            request = Request(scope)
            try:
                if not (await run_in_threadpool(visits.of, request)).caller.person:
                    raise NotSignedIn
            except ArenaError as error:
                return await refuse(request, error)(scope, receive, send)
        await app(scope, receive, send)

    return guarded
