"""Meeting bots before a tournament of a general game, to learn which of them were written for the five alone."""

import asyncio
from typing import NamedTuple

from arena_protocol.phrases import CANNOT_READ
from arena_protocol.turns import TurnEncoder
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.pool import Locate, Place, Pool
from arena_tournaments.sandbox.machine import usable_cores


class Meeting(NamedTuple):
    # The games that its hello names; none means all.
    games: tuple[str, ...]
    # Why it cannot play the game although it names none, if so. Any other failure is left for the tournament to find.
    obstacle: str


async def meet_all(pool: Pool, block: Block, locate: Locate) -> dict[int, Meeting]:
    game, state = block.setup.game.id, block.setup.new_game(0)
    while len(legal := state.legal_moves()) == 1:
        state.apply(legal[0])
    turns = [TurnEncoder(block.setup).turn_in(state, "meeting", 0)] if legal else []
    room = asyncio.Semaphore(2 * usable_cores())

    async def meet(entrant: Entrant) -> Meeting:
        place = Place(block.run, block.track, entrant.id, 0, 0, 0)
        async with room:
            await pool.admit(block, entrant, locate)
            try:
                seat = (await pool.borrow(block, [place]))[place]
                if not (stream := seat.stream) or stream.games:
                    return Meeting(stream.games if stream else (), "")
                if not stream.plays(game):
                    return Meeting((), f"{CANNOT_READ} {game}: its hello neither names it nor sets any_game")
                failures = [each.message for each in await seat.ask(game, turns, b"") if isinstance(each, Failure)]
                return Meeting((), next((said for said in failures if said.startswith(CANNOT_READ)), ""))
            finally:
                await pool.discard([place])

    return dict(zip(block.entrants, await asyncio.gather(*map(meet, block.entrants.values())), strict=True))
