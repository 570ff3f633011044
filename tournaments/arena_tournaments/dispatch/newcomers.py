"""Which general games each of this machine's bots can play. One that cannot read a game sits it out, with no fault."""

import logging
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_tournaments.bot_files.shipping import locate_here
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import HostFailure
from arena_tournaments.model.keys import Key
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.block import Block
from arena_tournaments.referee.referee import Referee
from arena_tournaments.sandbox.sandbox import Sandbox


def with_readable_games(
    entrants: Sequence[Entrant], setups: Sequence[Setup], limits: TimeLimits, sandbox: Sandbox | None
) -> list[Entrant]:
    """Starts the programs whose files name no games, since only their hello and a turn can tell."""
    general = [setup for setup in setups if setup.game.is_general]
    unknown = {bot.id: bot for bot in entrants if bot.is_program and not bot.games}
    if not (general and unknown):
        return list(entrants)
    named: dict[int, tuple[str, ...]] = {}
    obstacles: dict[int, dict[str, str]] = {id: {} for id in unknown}
    # A machine that cannot start bots may only be the driver of a cluster that can.
    with closing(Referee()) as referee, suppress(HostFailure):
        for setup in general:
            block = Block(setup.game.id, 0, Key.new(), setup, unknown, [], limits, sandbox)
            for id, meeting in referee.meet(block, locate_here).result().items():
                named[id] = meeting.games
                if meeting.obstacle:
                    obstacles[id][setup.game.id] = meeting.obstacle.removesuffix(".")
    for id, bot in unknown.items():
        for obstacle in obstacles[id].values():
            if len(obstacles[id]) == len(setups):
                raise ArenaError(f"{bot.name} {obstacle}. It was written for other games: leave it out.")
            logging.getLogger("arena").warning("%s %s. It sits that game out.", bot.name, obstacle)
        if obstacles[id]:
            named[id] = (*GAMES, *(setup.game.id for setup in general if setup.game.id not in obstacles[id]))
    return [replace(bot, games=named.get(bot.id, bot.games)) for bot in entrants]
