"""The routes of a game in the browser."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Annotated, Any, Final, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.contest.games import offered
from arena.web.open_games import OpenGames, opponents_in
from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.games import find_game
from arena_tournaments.store.database import Database

MAX_BODY_BYTES: Final = 2048
_BODY_SECONDS: Final = 10


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _NewGame(_Body):
    game: str
    players: int | None = None
    options: dict[str, bool | int] = {}
    opponent: str | None = None
    seat: int | None = None


class Move(_Body):
    turn: int
    move: Annotated[int, Field(ge=0, lt=2**31)]


Body = TypeVar("Body", bound=_Body)


def play_routes(db: Database, games: OpenGames) -> list[Route]:
    # Bots think for one visitor at a time, and those who wait hold no thread that a page could use.
    one_at_a_time = asyncio.Lock()

    async def answer(work: Callable[[], str]) -> Response:
        async with one_at_a_time:
            id = await run_in_threadpool(work)
            return JSONResponse({"id": id, **games.find(id).report()}, headers={"Cache-Control": "no-store"})

    async def start(request: Request) -> Response:
        wanted = await read_body(request, _NewGame)
        setup = await run_in_threadpool(_setup, db, wanted)
        opponent, known = (
            setup.game.stand_in if wanted.opponent is None else wanted.opponent,
            opponents_in(setup.game),
        )
        if opponent not in known:
            raise ArenaError(f"{quoted(opponent)} is not an opponent. {suggest(opponent, known)}")
        seat = secrets.randbelow(setup.players) if wanted.seat is None else wanted.seat
        if seat not in range(setup.players):
            raise ArenaError(f"There is no seat {quoted(seat)}: the seats are 0 to {setup.players - 1}.")
        return await answer(lambda: games.start(setup, seat, opponent))

    async def show(request: Request) -> Response:
        return await answer(lambda: request.path_params["id"])

    async def move(request: Request) -> Response:
        made = await read_body(request, Move)
        id: str = request.path_params["id"]

        def play() -> str:
            games.find(id).play(made.turn, made.move)
            return id

        return await answer(play)

    return [
        Route("/api/play", start, methods=["POST"]),
        Route("/api/play/{id}", show),
        Route("/api/play/{id}/moves", move, methods=["POST"]),
    ]


def _setup(db: Database, wanted: _NewGame) -> Setup:
    usual = offered(db).get(wanted.game)
    if usual is None or not usual.game.is_general:
        return find_game(wanted.game).setup(wanted.players, wanted.options)
    if wanted.options:
        raise ArenaError(f"Only the organiser sets the options of {usual.game.id}.")
    return usual if wanted.players in (None, usual.players) else usual.game.setup(wanted.players, usual.options)


async def read_body(request: Request, model: type[Body]) -> Body:
    # Another site's page cannot send this type, so it cannot make its visitors open games here.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY_BYTES:
                    raise HTTPException(413, f"A request may have at most {MAX_BODY_BYTES} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The request did not arrive whole within {_BODY_SECONDS} seconds.") from None
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise ArenaError(_explain(error.errors()[0], model)) from None


def _explain(problem: Any, model: type[_Body]) -> str:
    place = quoted(problem["loc"][0]) if problem["loc"] else "The request"
    return f"{place}: {problem['msg']}. The keys are {', '.join(model.model_fields)}."
