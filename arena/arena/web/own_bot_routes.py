"""A person's game against their team's bot. The page for playing house bots shows it, so the answers have its keys."""

import asyncio
from typing import Any, Final

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from arena.contest.own_bot_games import ID_PREFIX, OwnBotGame, Position
from arena.contest.refusals import NotNow
from arena.web import forms
from arena.web.play_routes import Move, read_body
from arena.web.positions import first_step, match_facts, offered_moves, seat_names, steps_of
from arena.web.sessions import LINKS, PRIVATE, Visit, Visits
from arena.web.team_routes import shown_on_team_page
from arena_engine.errors import ArenaError

_REMEMBERED_MOVES: Final = 300
# A page that is being made holds up others, so a reload waits for the bot only this long.
_RELOAD_SECONDS: Final = 0.3


def own_bot_routes(visits: Visits) -> list[Route]:
    games = visits.running.own_bot_games

    async def start(visit: Visit, form: forms.OwnBotGame) -> Response:
        try:
            game = await run_in_threadpool(games.start, visit.caller, form.bot.data or "", form.game.data or "")
            await game.next_turn()
        except ArenaError as error:
            return shown_on_team_page(visit, error)
        return RedirectResponse(f"{LINKS.rules(game.setup.game.id)}/play#game={game.id}", 303)

    async def show(request: Request) -> Response:
        visit = await run_in_threadpool(visits.of, request)
        game = games.find(visit.caller, ID_PREFIX + request.path_params["id"])
        try:
            return await _answer(game, await asyncio.wait_for(game.next_turn(), _RELOAD_SECONDS))
        except TimeoutError:
            raise NotNow("Your bot is thinking. Reload in a moment.") from None

    async def move(request: Request) -> Response:
        made = await read_body(request, Move)
        visit = await run_in_threadpool(visits.of, request)
        game = games.play(visit.caller, ID_PREFIX + request.path_params["id"], made.turn, made.move)
        return await _answer(game, await game.next_turn())

    return [
        visits.post_async("/team/games", forms.OwnBotGame, start),
        Route(f"/api/play/{ID_PREFIX}{{id}}", show),
        Route(f"/api/play/{ID_PREFIX}{{id}}/moves", move, methods=["POST"]),
    ]


async def _answer(game: OwnBotGame, position: Position) -> Response:
    return JSONResponse(await run_in_threadpool(_report, game, position), headers=PRIVATE)


def _report(game: OwnBotGame, position: Position) -> dict[str, Any]:
    """`steps` has the person's last move and all since; `earlier` has the sentences of the moves before."""
    (played, state), seat = position, game.seat
    names = seat_names(["Guest" if each == seat else game.bot.label for each in range(game.setup.players)])
    last = max((number for number, each in enumerate(played) if each.before.seat() == seat), default=None)
    earlier = played[: last or 0][-_REMEMBERED_MOVES:]
    steps = [first_step(played[0].before if played else state, seat)] if last is None else []
    for each in played[last or 0 :]:
        first, *rest = steps_of(each.before, each.move, seat, names)
        steps += [{**first, "said": [*each.fault_sentences(names), *first["said"]]}, *rest]
    return {
        "id": game.id,
        **match_facts(game.setup, names),
        "turn": len(played),
        "earlier": [[*each.fault_sentences(names), *each.before.narrate(each.move, seat, names)] for each in earlier],
        "steps": steps,
        "moves": offered_moves(game.setup, state),
        "ranks": state.ranks() if state.is_over() else None,
    }
