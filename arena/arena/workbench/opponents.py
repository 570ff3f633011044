"""A person's opponents that are programs. They run as they do in a tournament, and what they print is not shown."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from arena_engine import Setup
from arena_tournaments.bot_files import load_bot
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.faults import Reply
from arena_tournaments.model.settings import TimeLimits
from arena_tournaments.referee.blame import Blame
from arena_tournaments.referee.failure_streak import FailureStreak
from arena_tournaments.referee.process import BotProcess, Program
from arena_tournaments.referee.process_seat import ProcessSeat
from arena_tournaments.referee.service import PlayService
from arena_tournaments.sandbox.procfs import Census


@contextmanager
def programs_at(seats: Mapping[int, Entrant], setup: Setup) -> Iterator[Callable[[int, bytes], Reply]]:
    """Gives a function that asks a seat's program one turn. Each starts when it is first asked."""
    limits, census = TimeLimits(), Census()

    async def open_service() -> PlayService:
        service = PlayService()
        await service.start()
        return service

    def player(bot: Entrant) -> ProcessSeat:
        program = Program.of(bot, load_bot(bot.source), None, limits)
        return ProcessSeat(
            partial(BotProcess, program, service, census),
            program.limits,
            FailureStreak(),
            Blame(setup, limits, None, frozenset(), service, census),
        )

    # The loop runs only while a program is being asked, which leaves the terminal and Ctrl-C to the person.
    with asyncio.Runner() as runner:
        service = runner.run(open_service())
        players: dict[int, ProcessSeat] = {}
        try:
            players.update((seat, player(bot)) for seat, bot in seats.items())
            yield lambda seat, turn: runner.run(players[seat].ask(setup.game.id, [turn], b""))[0]
        finally:
            for each in players.values():
                runner.run(each.stop())
            runner.run(service.stop())
