"""Turns a request's path and query into the tournament, table and bot that they name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.contest import public as visible
from arena.contest.public import Bot, PublicTournament
from arena.contest.refusals import NotFound
from arena_engine.errors import quoted
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store.browsing import DealFilter
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, Tournament

TOURNAMENTS_PER_PAGE: Final = 50
_MOST_DIGITS: Final = 15


@dataclass(frozen=True)
class Lookup:
    """One request, and the store that answers it."""

    db: Database
    request: Request

    def public(self) -> PublicTournament:
        """The path's tournament. The ladder answers to its name as well as to its id."""
        id = None if self.request.path_params["tournament"] == LADDER else self.number("tournament")
        if not (found := visible.find(self.db, id)):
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
        return DealFilter(self._query("opponent"), bool(self._query("faults")), self._query("before"))

    def tournaments(self) -> tuple[list[Tournament], int | None]:
        """A page of them, newest first, and the `before` of the next page if there is one."""
        found = visible.latest(self.db, TOURNAMENTS_PER_PAGE + 1, self._query("before"))
        return found[:TOURNAMENTS_PER_PAGE], found[-2].id if len(found) > TOURNAMENTS_PER_PAGE else None

    def _query(self, name: str) -> int | None:
        text = self.request.query_params.get(name, "").strip()
        if text and not _is_number(text):
            raise HTTPException(
                400, f"{name} must be a whole number of up to {_MOST_DIGITS} digits, not {quoted(text)}."
            )
        return int(text) if text else None


def read_only_routes(db: Database, answers: dict[str, Callable[[Lookup], Response]]) -> list[Route]:
    """A GET route for each path. An answer sees the store as it was at one moment, and holds up no writer."""

    def route(path: str, answer: Callable[[Lookup], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            with db.transaction(writing=False):
                return answer(Lookup(db, request))

        return Route(path, endpoint)

    return [route(path, answer) for path, answer in answers.items()]


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS
