"""The routes by which people come in: signing in and out, joining, invitations and new links."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from arena.client.addresses import address_beside
from arena.contest import access_codes, joining, settings, signing_in
from arena.contest.refusals import WrongSecret
from arena.web import forms
from arena.web.errors import status_of
from arena.web.sessions import LINKS, Visit, Visits
from arena_engine.errors import ArenaError
from arena_tournaments.store.access_codes import CodeKind
from arena_tournaments.store.database import StoreError
from arena_tournaments.store.people import Person

Found = TypeVar("Found")


class _Guesses:
    """Links from one address are checked one at a time, and a wrong one holds up the next.

    So guessing is slow however many are sent at once, and a class behind one address is never locked out.
    """

    def __init__(self) -> None:
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def check(self, visit: Visit, look_up: Callable[[], Found]) -> Found:
        client = visit.request.client
        async with self._turns.setdefault(client.host if client else "", asyncio.Lock()):
            try:
                # It is one read by key. Waiting for a thread would add up over a whole class.
                return look_up()
            except WrongSecret:
                await asyncio.sleep(signing_in.WRONG_SECRET_SECONDS)
                raise


def sign_in_routes(visits: Visits) -> list[Route]:
    guesses = _Guesses()
    return [
        visits.get("/sign-in", _sign_in_page),
        visits.post_async("/sign-in", forms.SignIn, partial(_sign_in, guesses)),
        visits.post("/sign-out", forms.Plain, _sign_out),
        visits.get("/join", lambda visit: _join_page(visit, visit.form(forms.Join))),
        visits.post_async("/join", forms.Join, partial(_join, guesses)),
        visits.post("/team/invitation", forms.ForTeam, _invite),
        visits.post("/team/link", forms.NewLink, _replace_link),
    ]


def _sign_in_page(visit: Visit, trouble: str = "") -> Response:
    return visit.page("sign_in", 401 if trouble else 200, trouble=trouble, is_open=joining.is_open(visit.db))


async def _sign_in(guesses: _Guesses, visit: Visit, form: forms.SignIn) -> Response:
    try:
        person = await guesses.check(visit, lambda: signing_in.identify(visit.db, form.link.data or ""))
    except WrongSecret as error:
        return await run_in_threadpool(_sign_in_page, visit, str(error))
    await run_in_threadpool(_begin_session, visit, person)
    return RedirectResponse(LINKS.staff() if person.is_staff else LINKS.team(), 303)


def _begin_session(visit: Visit, person: Person) -> None:
    _end_session(visit)
    visit.request.session["code"] = signing_in.open_session(visit.db, person)


def _end_session(visit: Visit) -> None:
    if code := visit.request.session.get("code"):
        signing_in.close_session(visit.db, code)
    visit.request.session.clear()


def _sign_out(visit: Visit, form: forms.Plain) -> Response:
    _end_session(visit)
    return RedirectResponse(LINKS.home(), 303)


def _join_page(visit: Visit, form: forms.Join, error: ArenaError | None = None) -> Response:
    status, size = status_of(error) if error else 200, settings.read(visit.db).team_size
    return visit.page("join", status, form=form, trouble=str(error or ""), team_size=size)


async def _join(guesses: _Guesses, visit: Visit, form: forms.Join) -> Response:
    link, name, email, team = (form.data[field] or "" for field in ("link", "name", "email", "team"))

    def join() -> Response:
        given = joining.join(visit.db, link, name, email, team)
        _begin_session(visit, given.person)
        return _show_secrets(visit, f"You are in {given.person.team}", link=given.link)

    try:
        await guesses.check(visit, lambda: joining.invited_team(visit.db, link))
        return await run_in_threadpool(join)
    except StoreError:
        raise
    except ArenaError as error:
        return await run_in_threadpool(_join_page, visit, form, error)


def _invite(visit: Visit, form: forms.ForTeam) -> Response:
    invitation = joining.invite(visit.db, visit.caller, form.team.data or "")
    return _show_secrets(visit, "Invite a team-mate", invitation=invitation)


def _replace_link(visit: Visit, form: forms.NewLink) -> Response:
    if form.token_only.data:
        return _show_secrets(visit, "Your new token", token=signing_in.replace_token(visit.db, visit.caller).token)
    given = signing_in.replace_link(visit.db, visit.caller)
    _begin_session(visit, given.person)
    return _show_secrets(visit, "Your new link", link=given.link, token=given.token)


def _show_secrets(visit: Visit, heading: str, link: str = "", token: str = "", invitation: str = "") -> Response:
    return visit.page(
        "secrets",
        heading=heading,
        link=link,
        token=token,
        invitation=invitation,
        link_days=access_codes.DAYS[CodeKind.LINK],
        invitation_days=access_codes.DAYS[CodeKind.INVITATION],
        wheel=settings.wheel_url(visit.running.contest),
        server=address_beside(access_codes.url(visit.db), visit.running.grpc_port, visit.running.has_tls),
    )
