"""A browser's session cookie, and the routes that know who is asking."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Final, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, Headers
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.contest import access_codes
from arena.contest.refusals import Forbidden
from arena.contest.running import RunningContest
from arena.web import forms
from arena.web.links import TeamLinks
from arena.web.lookup import Lookup, caller_of
from arena.web.rendering import render
from arena_engine.errors import ArenaError
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import Database

LINKS: Final = TeamLinks()
MAX_FORM_BYTES: Final = 8192
PRIVATE: Final = {"Cache-Control": "no-store"}

_FORM_TYPES: Final = ("application/x-www-form-urlencoded", "multipart/form-data")

AnyForm = TypeVar("AnyForm", bound=forms.Plain)


def with_sessions(app: ASGIApp, key: str, base_path: str) -> ASGIApp:
    """The cookie is marked Secure whenever the browser uses TLS, with us or with a proxy."""
    # Browsers share a host's cookies among its ports, so each contest's has a name of its own.
    name = f"arena-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
    seconds = access_codes.DAYS[CodeKind.SESSION] * 86400
    plain, secure = (
        SessionMiddleware(app, key, name, seconds, base_path or "/", https_only=each) for each in (False, True)
    )

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        forwarded = Headers(raw=scope.get("headers", [])).get("x-forwarded-proto", "").lower()
        has_tls = scope.get("scheme") == "https" or forwarded.startswith("https")
        await (secure if has_tls else plain)(scope, receive, send)

    return choose


@dataclass(frozen=True)
class Visit(Lookup):
    """One request to a running contest."""

    running: RunningContest
    csrf_key: bytes

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def form(self, kind: type[AnyForm], sent: FormData | None = None) -> AnyForm:
        return kind(sent, meta={"csrf_secret": self.csrf_key, "csrf_context": self.request.session})

    def checked(self, kind: type[AnyForm], sent: FormData) -> AnyForm:
        """The form, if one of our own pages sent it."""
        form = self.form(kind, sent)
        is_valid = form.validate()
        # A sibling host can plant cookies, but cannot make a browser lie in this header.
        if "csrf_token" in form.errors or self.request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Forbidden(
                "That form is from another site or an earlier sign-in, or cookies are off. Reload its page."
            )
        if not is_valid:
            field = next(field for field in form if field.errors)
            raise ArenaError(f"{field.name}: {field.errors[0]}")
        return form

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        csrf = self.form(forms.Plain)["csrf_token"].current_token  # type: ignore[attr-defined]
        return HTMLResponse(render(template, LINKS, person=self.caller.person, csrf=csrf, **values), status, PRIVATE)

    def notice(self) -> list[Any] | None:
        """What `tell` left for this page."""
        return None if self.query("refresh") else self.request.session.pop("notice", None)

    def tell(self, message: str, then: str, is_trouble: bool = False) -> Response:
        """Goes on to a page, which shows the message once."""
        self.request.session["notice"] = [message[:600], is_trouble]
        return RedirectResponse(then, 303)


class Visits:
    """Makes the routes of one contest that take a `Visit`."""

    def __init__(self, running: RunningContest) -> None:
        self.running = running
        self.db: Database = running.contest.db
        self.key = access_codes.cookie_key(self.db)

    def of(self, request: Request) -> Visit:
        return Visit(self.db, request, caller_of(self.db, request), self.running, f"csrf {self.key}".encode())

    def get(self, path: str, answer: Callable[[Visit], Response]) -> Route:
        """The answer sees the store as it was at one moment."""

        def endpoint(request: Request) -> Response:
            with self.db.transaction(writing=False):
                return answer(self.of(request))

        return Route(path, endpoint)

    def get_freely(self, path: str, answer: Callable[[Visit], Response]) -> Route:
        """For an answer that takes long or writes, and so must be in no transaction."""
        return Route(path, lambda request: answer(self.of(request)))

    def post(
        self,
        path: str,
        kind: type[AnyForm],
        answer: Callable[[Visit, AnyForm], Response],
        most_bytes: int = MAX_FORM_BYTES,
    ) -> Route:
        return self.post_async(path, kind, lambda visit, form: run_in_threadpool(answer, visit, form), most_bytes)

    def post_async(
        self,
        path: str,
        kind: type[AnyForm],
        answer: Callable[[Visit, AnyForm], Awaitable[Response]],
        most_bytes: int = MAX_FORM_BYTES,
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            if not request.headers.get("content-type", "").startswith(_FORM_TYPES):
                raise HTTPException(415, "Send a form.")
            visit = await run_in_threadpool(self.of, request)
            if most_bytes > MAX_FORM_BYTES:
                visit.caller.organiser()  # Before reading, since nobody else has so much to send.
            async with request.form(max_files=int(hasattr(kind, "file"))) as sent:
                return await answer(visit, visit.checked(kind, sent))

        return Route(path, endpoint, methods=["POST"], max_body_size=most_bytes)
