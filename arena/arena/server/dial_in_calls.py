"""The calls of a bot that plays from its author's machine: the play stream, and leaving."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import grpc

from arena.server import accounts, registry
from arena.server.access import Context, calling
from arena.server.errors import Refusal
from arena.server.lobby import REPLACED, REVOKED, Lobby
from arena.server.registry import BotState
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.faults import Failure, FaultKind
from arena_tournaments.referee.stream import bearer_token, read_hello
from arena_tournaments.store.database import Database

_HELLO_SECONDS: Final = 30
log = logging.getLogger("arena")


@dataclass
class DialInCalls:
    db: Database
    lobby: Lobby
    wake: Callable[[], None]

    async def Play(self, _requests: object, context: Context) -> None:
        async with calling(self.db, context) as caller:
            caller.signed_in()
            try:
                hello = await asyncio.wait_for(read_hello(context), _HELLO_SECONDS)
            except TimeoutError:
                raise Refusal(grpc.StatusCode.DEADLINE_EXCEEDED, "The bot did not say hello.") from None
            if isinstance(hello, Failure):
                raise ArenaError(f"The bot {hello.message}.")
            if not hello.name:
                raise ArenaError("A bot that dials in must give its name in its hello.")
            reference = caller.own_bot(hello.name)
            await asyncio.to_thread(accounts.find, self.db, reference.owner)
            await asyncio.to_thread(registry.add_dial_in, self.db, reference, hello.games)
            guest = self.lobby.guest(reference.bot)
            stream = guest.arrive(hello, bearer_token(context))
            self.wake()
            log.info("%s has dialled in.", reference.bot)
            try:
                await stream.serve(context)
            finally:
                guest.depart(stream)
            if (failure := stream.failure) and (failure in (REPLACED, REVOKED) or failure.kind is FaultKind.PROTOCOL):
                raise Refusal(grpc.StatusCode.ABORTED, f"{reference.bot} {failure.message}.")

    async def Leave(self, request: pb.LeaveRequest, context: Context) -> pb.LeaveResponse:
        async with calling(self.db, context) as caller:
            bot = caller.own_bot(request.bot).bot
            if bot not in self.lobby.connected():
                raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, f"{bot} is not dialled in.")
            self.lobby.guest(bot).leaving = True
            return pb.LeaveResponse()

    async def review_guests(self) -> None:
        """Hangs up on revoked tokens, and lets go of bots that were retired or replaced by an upload."""
        guests = {bot: self.lobby.guest(bot) for bot in self.lobby.connected()}
        streams = {bot: guest.stream for bot, guest in guests.items()}
        revoked, active = await asyncio.to_thread(self._standing, {guest.token for guest in guests.values()})
        for bot, guest in guests.items():
            if guest.stream and guest.stream is streams[bot]:
                if guest.token in revoked:
                    guest.stream.close(REVOKED)
                guest.leaving |= bot not in active

    def _standing(self, tokens: set[str]) -> tuple[set[str], set[str]]:
        active = {
            version.bot for version in registry.in_state(self.db, BotState.ACTIVE) if version.kind is Kind.DIAL_IN
        }
        return {token for token in tokens if accounts.holder_of(self.db, token) is None}, active
