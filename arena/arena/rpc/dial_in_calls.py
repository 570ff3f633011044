"""The calls of a bot that plays from its author's machine: the play stream, and leaving."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final

from arena.contest import dial_in
from arena.contest.context import Contest
from arena.contest.refusals import TooSlow
from arena.contest.rights import Caller
from arena.rpc.calls import Context, HungUp, calling, in_thread
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1.play_pb2 import Hello
from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.stream import read_hello

_HELLO_SECONDS: Final = 30

# Plays an admitted bot's stream to its end. It gives a failure if the server hung up for good.
ServeStream = Callable[[str, Hello, Context], Awaitable[Failure | None]]


@dataclass
class DialInCalls:
    contest: Contest
    serve_stream: ServeStream

    async def Play(self, _requests: object, context: Context) -> None:
        async with calling(self.contest, context) as caller:
            caller.signed_in()  # Before reading, so that a visitor cannot hold the call open.
            try:
                hello = await asyncio.wait_for(read_hello(context), _HELLO_SECONDS)
            except TimeoutError:
                raise TooSlow("The bot did not say hello.") from None
            if isinstance(hello, Failure):
                raise ArenaError(f"The bot {hello.message}.")
            games = dial_in.games_of(self.contest, hello.games, hello.any_game)
            bot = await asyncio.to_thread(dial_in.admit, self.contest.db, caller, hello.name, games)
            if failure := await self.serve_stream(bot, hello, context):
                raise HungUp(f"{bot} {failure.message}.")

    @in_thread
    def Leave(self, request: pb.LeaveRequest, caller: Caller) -> pb.LeaveResponse:
        dial_in.leave(self.contest, caller, request.bot)
        return pb.LeaveResponse()
