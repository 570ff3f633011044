"""The calls of a bot that plays from its author's machine: the play stream, and leaving."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import grpc

from arena.contest import dial_in
from arena.contest.context import Contest
from arena.contest.refusals import TooSlow
from arena.contest.rights import Caller
from arena.rpc.calls import Context, HungUp, bearer_token, calling, in_thread
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1.play_pb2 import Hello
from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.stream import PlayCall, read_hello

_HELLO_SECONDS: Final = 30

# Takes an admitted bot's name and token, and plays its stream. It gives a failure if the server hung up for good.
ServeStream = Callable[[str, str, Hello, PlayCall], Awaitable[Failure | None]]


class _NetworkCall:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._unsent: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def read(self) -> bytes | None:
        with suppress(grpc.aio.BaseError):
            if isinstance(data := await self._context.read(), bytes):
                return data
        return None

    def send(self, message: bytes | None) -> None:
        self._unsent.put_nowait(message)

    async def write_all(self) -> None:
        """Until None is sent."""
        with suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            while (message := await self._unsent.get()) is not None:
                await self._context.write(message)


@dataclass
class DialInCalls:
    contest: Contest
    serve_stream: ServeStream

    async def Play(self, _requests: object, context: Context) -> None:
        async with calling(self.contest, context) as caller:
            caller.signed_in()  # Before reading, so that a visitor cannot hold the call open.
            call = _NetworkCall(context)
            try:
                hello = await asyncio.wait_for(read_hello(call), _HELLO_SECONDS)
            except TimeoutError:
                raise TooSlow("The bot did not say hello.") from None
            if isinstance(hello, Failure):
                raise ArenaError(f"The bot {hello.message}.")
            games = dial_in.games_of(self.contest, hello.games, hello.any_game)
            bot = await asyncio.to_thread(dial_in.admit, self.contest.db, caller, hello.name, games)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(call.write_all())
                failure = await self.serve_stream(bot, bearer_token(context), hello, call)
                call.send(None)
            if failure:
                raise HungUp(f"{bot} {failure.message}.")

    @in_thread
    def Leave(self, request: pb.LeaveRequest, caller: Caller) -> pb.LeaveResponse:
        dial_in.leave(self.contest, caller, request.bot)
        return pb.LeaveResponse()
