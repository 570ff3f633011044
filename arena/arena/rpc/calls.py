"""What every call shares: finding the caller, and turning a refusal into a status."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Final

import grpc

from arena.contest import refusals
from arena.contest.rights import Caller
from arena.contest.signing_in import WRONG_SECRET_SECONDS
from arena_engine.errors import ArenaError
from arena_tournaments.referee.stream import bearer_token
from arena_tournaments.store.database import Database, StoreError

Context = grpc.aio.ServicerContext[Any, Any]
POLL_SECONDS: Final = 0.25


class HungUp(ArenaError):
    """The server ended a dialled-in bot's stream, and the bot should not try again."""


_STATUSES: Final[dict[type[ArenaError], grpc.StatusCode]] = {
    refusals.NotSignedIn: grpc.StatusCode.UNAUTHENTICATED,
    refusals.Forbidden: grpc.StatusCode.PERMISSION_DENIED,
    refusals.NotFound: grpc.StatusCode.NOT_FOUND,
    refusals.NotNow: grpc.StatusCode.FAILED_PRECONDITION,
    refusals.NameTaken: grpc.StatusCode.ALREADY_EXISTS,
    refusals.OverLimit: grpc.StatusCode.RESOURCE_EXHAUSTED,
    refusals.TooSlow: grpc.StatusCode.DEADLINE_EXCEEDED,
    StoreError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    HungUp: grpc.StatusCode.ABORTED,
    ArenaError: grpc.StatusCode.INVALID_ARGUMENT,
}


@asynccontextmanager
async def calling(db: Database, context: Context) -> AsyncIterator[Caller]:
    """Checks the call's token, and ends the call with the right status if the block raises an `ArenaError`."""
    try:
        yield await asyncio.to_thread(Caller.with_token, db, bearer_token(context))
    except ArenaError as error:
        if isinstance(error, refusals.WrongSecret):
            await asyncio.sleep(WRONG_SECRET_SECONDS)
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        # The message must not reveal where the server keeps its files.
        await context.abort(status, str(error).replace(str(db.path), "The server's store")[:2000])


def in_thread(method: Callable[[Any, Any, Caller], Any]) -> Callable[[Any, Any, Context], Awaitable[Any]]:
    """Makes a unary call of a plain method that takes the caller, and may wait for the disk."""

    async def call(service: Any, request: Any, context: Context) -> Any:
        async with calling(service.contest.db, context) as caller:
            return await asyncio.to_thread(method, service, request, caller)

    return call
