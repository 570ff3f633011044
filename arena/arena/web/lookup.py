"""Turns a request's path and query into the tournament, table and bot that they name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.contest import public as visible
from arena.contest import signing_in
from arena.contest.public import Bot, PublicTournament
from arena.contest.refusals import NotFound
from arena.contest.rights import Caller
from arena_engine.errors import quoted
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store.browsing import DealFilter
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, Tournament

TOURNAMENTS_PER_PAGE: Final = 50
_MOST_DIGITS: Final = 15


@dataclass(frozen=True)
class Lookup:
    """One request, who made it, and the store that answers it."""

    db: Database
    request: Request
    caller: Caller

    def public(self) -> PublicTournament:
        """The path's tournament. The ladder answers to its name as well as to its id."""
        id = None if self.request.path_params["tournament"] == LADDER else self.number("tournament")
        if not (found := visible.find(self.db, id, self.caller)):
            raise NotFound("There is no such tournament.")
        return found

    def table(self) -> tuple[PublicTournament, EventProgress]:
        public = self.public()
        return public, public.event(self.number("table"))

    def bot(self) -> tuple[PublicTournament, EventProgress, Bot]:
        public, event = self.table()
        return public, event, public.bot(self.number("bot"))

    def number(self, name: str) -> int:
        if not _is_number(text := self.request.path_params[name]):
            raise NotFound(f"There is no such {name}.")
        return int(text)

    def deal_filter(self) -> DealFilter:
        return DealFilter(self.whole_number("opponent"), bool(self.whole_number("faults")), self.whole_number("before"))

    def tournaments(self) -> tuple[list[Tournament], int | None]:
        """A page of them, newest first, and the `before` of the next page if there is one."""
        found = visible.latest(self.db, TOURNAMENTS_PER_PAGE + 1, self.whole_number("before"), self.caller)
        return found[:TOURNAMENTS_PER_PAGE], found[-2].id if len(found) > TOURNAMENTS_PER_PAGE else None

    def whole_number(self, name: str) -> int | None:
        """From the query."""
        text = self.request.query_params.get(name, "").strip()
        if text and not _is_number(text):
            raise HTTPException(
                400, f"{name} must be a whole number of up to {_MOST_DIGITS} digits, not {quoted(text)}."
            )
        return int(text) if text else None


def caller_of(db: Database, request: Request) -> Caller:
    """Pages that are served with no contest have no sessions, and so only visitors."""
    return signing_in.caller_of(db, request.session.get("code", "") if "session" in request.scope else "")


def read_only_routes(db: Database, answers: dict[str, Callable[[Lookup], Response]]) -> list[Route]:
    """A GET route for each path. An answer sees the store as it was at one moment, and holds up no writer."""

    def route(path: str, answer: Callable[[Lookup], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            with db.transaction(writing=False):
                return answer(Lookup(db, request, caller_of(db, request)))

        return Route(path, endpoint)

    return [route(path, answer) for path, answer in answers.items()]


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS
